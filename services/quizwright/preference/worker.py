"""Writing pairs on a profile's topics: one idea in two styles, or two plain samples as in the alignment paper."""

import asyncio
from dataclasses import dataclass
from functools import partial

import numpy as np

from quizwright.errors import FailedPrecondition
from quizwright.messages import random_seed
from quizwright.preference import diagnostic, store
from quizwright.preference.taste import Belief, believe, vector
from quizwright.questions.style.features import features
from quizwright.runtime.caller import tenant
from quizwright.runtime.concurrency import for_each
from quizwright.runtime.database import Database
from quizwright.runtime.jobs.lease import Lease
from quizwright.v1.generation_pb2 import GenerateCandidatesRequest
from quizwright.v1.generation_pb2_grpc import GenerationServiceStub
from quizwright.v1.job_pb2 import Job
from quizwright.v1.model_pb2 import Priority
from quizwright.v1.preference_pb2 import Pair, Profile
from quizwright.v1.question_pb2 import Brief, Question

FIRST_ROUND = 2
"""A small batch finishes sooner, and the teacher may be waiting."""
ROUND = 24
"""After each round the profile goes to the back of its tenant's line, so that no colleague waits long to start."""
PAIRS_AT_ONCE = 16
TOPICS_TRIED = 4
LEAST_CONTRAST = 1.0
"""Summed over the features. A teacher could only toss a coin between questions that differ less."""


@dataclass
class PairWriter:
    database: Database
    generation: GenerationServiceStub

    async def __call__(self, lease: Lease[Job]) -> None:
        profile = await self.database.read(store.get_profile, tenant(), lease.profile_id)
        shown = await self.database.read(store.all_pairs, profile.id)
        own = [pair for pair in shown if not pair.starter]
        count = min(await self.database.read(diagnostic.wanted, profile), ROUND if own else FIRST_ROUND)
        sampled = profile.pair_source == Profile.SAMPLED
        belief = None if sampled else await asyncio.to_thread(believe, shown)
        priority = Priority.NOW if sampled and count <= FIRST_ROUND else Priority.SOON
        added: list[Pair] = []

        async def add_pair(number: int) -> None:
            for offset in range(TOPICS_TRIED):
                topics = profile.topics or [profile.subject]
                brief = Brief(
                    topic=topics[(number + offset) % len(topics)], subject=profile.subject, grade=profile.grade
                )
                asked = GenerateCandidatesRequest(brief=brief, priority=priority)
                if belief:
                    asked.taken.extend(pair.a for pair in [*own, *added])
                if sides := await (
                    contrasting(self.generation, asked, belief) if belief else plain(self.generation, asked)
                ):
                    added.append(pair := diagnostic.new_pair(profile, brief, *sides))
                    await lease.write(partial(store.add_pair, tenant_id=tenant(), pair=pair))
                    return

        await for_each(range(len(own), len(own) + count), add_pair, at_once=PAIRS_AT_ONCE)
        if count > 0 and not added:
            raise FailedPrecondition("the model keeps writing unusable questions for this profile's topics")
        await lease.write(partial(diagnostic.supply, caller=lease.caller, profile=profile, finishing=lease.job_id))


async def plain(generation: GenerationServiceStub, asked: GenerateCandidatesRequest) -> list[Question]:
    sides = await _written(generation, asked, GenerateCandidatesRequest(count=2))
    return sides if len(sides) == 2 else []


async def contrasting(
    generation: GenerationServiceStub, asked: GenerateCandidatesRequest, belief: Belief
) -> list[Question]:
    one, other = belief.rivals(np.random.default_rng())
    sides = await _written(generation, asked, GenerateCandidatesRequest(count=1, style=one))
    if sides:
        sides += await _written(generation, asked, GenerateCandidatesRequest(count=1, style=other, twin=sides[0]))
    if len(sides) < 2:
        return []
    return sides if np.abs(vector(features(sides[0])) - vector(features(sides[1]))).sum() >= LEAST_CONTRAST else []


async def _written(
    generation: GenerationServiceStub, asked: GenerateCandidatesRequest, request: GenerateCandidatesRequest
) -> list[Question]:
    request.MergeFrom(asked)
    request.seed = random_seed()
    return [each.question async for each in generation.GenerateCandidates(request) if not each.rejection]
