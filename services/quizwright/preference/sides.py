"""The two sides of a pair on a profile's own topic. Either function may come back empty-handed."""

import numpy as np

from quizwright.messages import random_seed
from quizwright.preference.taste import Belief, vector
from quizwright.questions.style.features import features
from quizwright.v1.generation_pb2 import GenerateCandidatesRequest as Request
from quizwright.v1.generation_pb2_grpc import GenerationServiceStub
from quizwright.v1.question_pb2 import Question

LEAST_CONTRAST = 1.0
"""Summed over the features. A teacher could only toss a coin between questions that differ less."""


async def plain(generation: GenerationServiceStub, asked: Request) -> list[Question]:
    """Two samples, as in the alignment paper."""
    sides = await _written(generation, asked, Request(count=2))
    return sides if len(sides) == 2 else []


async def contrasting(generation: GenerationServiceStub, asked: Request, belief: Belief) -> list[Question]:
    """One idea in two styles."""
    one, other = belief.rivals(np.random.default_rng())
    if sides := await _written(generation, asked, Request(count=1, style=one)):
        sides += await _written(generation, asked, Request(count=1, style=other, twin=sides[0]))
    return sides if len(sides) == 2 and _contrast(*sides) >= LEAST_CONTRAST else []


def _contrast(one: Question, other: Question) -> float:
    return float(np.abs(vector(features(one)) - vector(features(other))).sum())


async def _written(generation: GenerationServiceStub, asked: Request, request: Request) -> list[Question]:
    request.MergeFrom(asked)
    request.seed = random_seed()
    return [each.question async for each in generation.GenerateCandidates(request) if not each.rejection]
