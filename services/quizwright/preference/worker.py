"""Writing a round of pairs on a profile's topics."""

import asyncio
from dataclasses import dataclass
from functools import partial

from quizwright.errors import FailedPrecondition
from quizwright.preference import diagnostic, store
from quizwright.preference.sides import contrasting, plain
from quizwright.preference.taste import believe
from quizwright.runtime.caller import tenant
from quizwright.runtime.concurrency import for_each
from quizwright.runtime.database import Database
from quizwright.runtime.jobs.lease import Lease
from quizwright.v1.generation_pb2 import GenerateCandidatesRequest
from quizwright.v1.generation_pb2_grpc import GenerationServiceStub
from quizwright.v1.job_pb2 import Job
from quizwright.v1.model_pb2 import Priority
from quizwright.v1.preference_pb2 import Profile
from quizwright.v1.question_pb2 import Brief, Question

FIRST_ROUND = 2
"""A small batch finishes sooner, and the teacher may be waiting."""
ROUND = 24
"""After each round the profile goes to the back of its tenant's line, so that no colleague waits long to start."""
PAIRS_AT_ONCE = 16
TOPICS_TRIED = 4


@dataclass
class PairWriter:
    database: Database
    generation: GenerationServiceStub

    async def __call__(self, lease: Lease[Job]) -> None:
        profile = await self.database.read(store.get_profile, tenant(), lease.profile_id)
        shown = await self.database.read(store.all_pairs, profile.id)
        own = [pair for pair in shown if not pair.starter]
        made, topics = len(own), profile.topics or [profile.subject]
        count = min(await self.database.read(diagnostic.wanted, profile), ROUND if own else FIRST_ROUND)
        belief = None if profile.pair_source == Profile.SAMPLED else await asyncio.to_thread(believe, shown)

        async def sides_on(brief: Brief) -> list[Question]:
            if belief:
                asked = GenerateCandidatesRequest(brief=brief, priority=Priority.SOON, taken=[pair.a for pair in own])
                return await contrasting(self.generation, asked, belief)
            priority = Priority.NOW if count <= FIRST_ROUND else Priority.SOON
            return await plain(self.generation, GenerateCandidatesRequest(brief=brief, priority=priority))

        async def add_pair(number: int) -> None:
            for at in range(number, number + TOPICS_TRIED):
                brief = Brief(topic=topics[at % len(topics)], subject=profile.subject, grade=profile.grade)
                if sides := await sides_on(brief):
                    own.append(pair := diagnostic.new_pair(profile, brief, *sides))
                    await lease.write(partial(store.add_pair, tenant_id=tenant(), pair=pair))
                    return

        await for_each(range(made, made + count), add_pair, at_once=PAIRS_AT_ONCE)
        if count > 0 and len(own) == made:
            raise FailedPrecondition("the model keeps writing unusable questions for this profile's topics")
        await lease.write(partial(diagnostic.supply, caller=lease.caller, profile=profile, finishing=lease.job_id))
