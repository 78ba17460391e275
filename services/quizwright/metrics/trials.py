"""Paired trials: every arm writes for the same brief with the same seed."""

import asyncio
import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from quizwright.messages import project
from quizwright.metrics.persona import Persona
from quizwright.runtime.channels import SLOW_SECONDS
from quizwright.runtime.concurrency import for_each
from quizwright.v1.generation_pb2 import GenerateCandidatesRequest
from quizwright.v1.generation_pb2_grpc import GenerationServiceStub
from quizwright.v1.judge_pb2 import ScoreQuestionRequest, Scoring
from quizwright.v1.judge_pb2_grpc import JudgeServiceStub
from quizwright.v1.metrics_pb2 import Evaluation, Trial
from quizwright.v1.model_pb2 import Adapter, Priority
from quizwright.v1.preference_pb2_grpc import PreferenceServiceStub
from quizwright.v1.question_pb2 import Brief, Question
from quizwright.v1.style_pb2 import Style
from quizwright.v1.training_pb2_grpc import TrainingServiceStub

SET_SIZE = 4


class Peers(NamedTuple):
    training: TrainingServiceStub
    preference: PreferenceServiceStub
    generation: GenerationServiceStub
    judge: JudgeServiceStub


class Contender(NamedTuple):
    """What an arm writes with."""

    name: str
    adapter: Adapter
    style: Style
    reseeded: bool = False


class Round(NamedTuple):
    """The trials that one request for questions serves."""

    trials: list[Trial]
    seed: int


def plan(briefs: Sequence[Brief], numbers: range, seed: int, size: int) -> list[Round]:
    """No brief is used again before all have been, and a resumed job plans the same."""
    rng = random.Random(seed)
    order = rng.sample(briefs, len(briefs))
    return [
        Round(
            [Trial(number=each, brief=order[index % len(order)]) for each in numbers[at : at + size]],
            rng.getrandbits(32),
        )
        for index, at in enumerate(range(0, len(numbers), size))
    ]


@dataclass
class Writing:
    """Remembers what each request gave, since personas in one course have their untrained arms in common."""

    generation: GenerationServiceStub
    _written: dict[bytes, list[Question]] = field(default_factory=dict)

    async def questions(self, asked: GenerateCandidatesRequest) -> list[Question]:
        if (key := asked.SerializeToString(deterministic=True)) not in self._written:
            stream = self.generation.GenerateCandidates(asked)
            self._written[key] = [each.question async for each in stream if not each.rejection]
        return self._written[key]


@dataclass(frozen=True)
class Referee:
    evaluation: Evaluation
    writing: Writing
    judge: JudgeServiceStub
    persona: Persona | None
    raw: bool

    async def play(self, round_: Round, contenders: Sequence[Contender]) -> None:
        await for_each(contenders, lambda each: self._take_turn(round_, each), at_once=len(contenders))

    async def _take_turn(self, round_: Round, contender: Contender) -> None:
        asked = GenerateCandidatesRequest(
            brief=round_.trials[0].brief,
            count=len(round_.trials),
            adapter=contender.adapter,
            style=contender.style,
            seed=round_.seed ^ contender.reseeded,
            priority=Priority.BACKGROUND,
            raw=self.raw,
            rules_only=self.evaluation.rules_only,
        )
        written = await self.writing.questions(asked)
        # They arrive shortest first, and a set that fell short must not always leave its last trial empty.
        trials = random.Random(f"{round_.seed} {contender.name}").sample(round_.trials, len(written))
        await asyncio.gather(
            *(self._enter(trial, contender.name, each) for trial, each in zip(trials, written, strict=True))
        )

    async def _enter(self, trial: Trial, arm: str, question: Question) -> None:
        trial.questions[arm].CopyFrom(question)
        if self.raw:
            scoring = Scoring(weights=self.evaluation.weights)
            asked = ScoreQuestionRequest(
                brief=trial.brief, question=question, scoring=scoring, priority=Priority.BACKGROUND
            )
            scored = await self.judge.ScoreQuestion(asked, timeout=SLOW_SECONDS)
            trial.questions[arm].MergeFrom(project(scored, Question))
        if self.persona and (liking := await self.persona.liking(self.judge, question)) is not None:
            trial.likings[arm] = liking
