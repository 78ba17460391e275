"""Paired trials: every arm writes for the same brief with the same seed."""

import random
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from quizwright.errors import DeadlineExceeded, FailedPrecondition
from quizwright.messages import ENDED, project
from quizwright.metrics.persona import Persona
from quizwright.metrics.writing import Writing
from quizwright.runtime.channels import SLOW_SECONDS
from quizwright.runtime.concurrency import for_each
from quizwright.v1.generation_pb2 import GenerateCandidatesRequest
from quizwright.v1.generation_pb2_grpc import GenerationServiceStub
from quizwright.v1.job_pb2 import Job
from quizwright.v1.judge_pb2 import ScoreQuestionRequest, Scoring
from quizwright.v1.judge_pb2_grpc import JudgeServiceStub
from quizwright.v1.metrics_pb2 import Evaluation, Trial
from quizwright.v1.model_pb2 import Adapter, Priority
from quizwright.v1.preference_pb2_grpc import PreferenceServiceStub
from quizwright.v1.question_pb2 import Brief, Question
from quizwright.v1.style_pb2 import Style
from quizwright.v1.training_pb2 import GetTrainingJobRequest, TrainingJob, WatchTrainingJobRequest
from quizwright.v1.training_pb2_grpc import TrainingServiceStub

SET_SIZE = 4
QUESTIONS_AT_ONCE = 64


class Peers(NamedTuple):
    training: TrainingServiceStub
    preference: PreferenceServiceStub
    generation: GenerationServiceStub
    judge: JudgeServiceStub


async def succeeded(training: TrainingServiceStub, job_id: str, purpose: str) -> TrainingJob:
    job = TrainingJob()
    while job.state not in ENDED:
        # A tuning can outlast many streams, and waiting must not use up the evaluation's attempts.
        with suppress(DeadlineExceeded):
            async for _ in training.WatchTrainingJob(WatchTrainingJobRequest(id=job_id)):
                pass
        job = await training.GetTrainingJob(GetTrainingJobRequest(id=job_id))
    if job.state != Job.SUCCEEDED:
        raise FailedPrecondition(f"training for {purpose} failed: {job.error or 'it was cancelled'}")
    return job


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


def seated(trials: Sequence[Trial], written: Mapping[str, Sequence[Question]]) -> Iterator[tuple[Trial, str, Question]]:
    """Deals each arm's set to the trials. Questions with the same key meet, so that they differ mostly in style."""
    seat_of: dict[str, int] = {}
    for arm, questions in written.items():
        free = list(range(len(trials)))
        for question in sorted(questions, key=lambda each: (each.answer not in seat_of, each.answer)):
            seat = seat_of.setdefault(question.answer, free[0])
            free.remove(seat := seat if seat in free else free[0])
            yield trials[seat], arm, question


@dataclass(frozen=True)
class Referee:
    evaluation: Evaluation
    writing: Writing
    judge: JudgeServiceStub
    persona: Persona | None
    raw: bool

    async def play(self, round_: Round, contenders: Sequence[Contender]) -> None:
        written = {each.name: list[Question]() for each in contenders}

        async def write(contender: Contender) -> None:
            result = await self.writing(self._request(round_, contender))
            written[contender.name] += result.questions
            round_.trials[0].rejections[contender.name].CopyFrom(result.rejections)

        await for_each(contenders, write, at_once=len(contenders))
        entries = list(seated(round_.trials, written))
        await for_each(entries, lambda entry: self._enter(*entry), at_once=len(entries))

    def _request(self, round_: Round, contender: Contender) -> GenerateCandidatesRequest:
        return GenerateCandidatesRequest(
            brief=round_.trials[0].brief,
            count=len(round_.trials),
            adapter=contender.adapter,
            style=contender.style,
            seed=round_.seed ^ contender.reseeded,
            priority=Priority.BACKGROUND,
            raw=self.raw,
            rules_only=self.evaluation.rules_only,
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
