"""The personas by name, and how one chooses."""

import random
from collections.abc import Callable
from dataclasses import dataclass

from quizwright.metrics.personas import exam, quantitative, recall, scenario
from quizwright.runtime.channels import SLOW_SECONDS
from quizwright.v1.judge_pb2 import ScoreQuestionRequest, Scoring
from quizwright.v1.judge_pb2_grpc import JudgeServiceStub
from quizwright.v1.model_pb2 import Priority
from quizwright.v1.preference_pb2 import Pair
from quizwright.v1.question_pb2 import Question


@dataclass(frozen=True)
class Persona:
    taste: Callable[[Question], float] | str
    """Its rules, or the rubric that the judge scores by in its place."""
    flips: float = 0
    """The share of choices in which it picks the question that it likes less."""

    async def liking(self, judge: JudgeServiceStub, question: Question) -> float | None:
        """From 1 to 5. None if the judge's verdict was unreadable."""
        if callable(self.taste):
            return self.taste(question)
        asked = ScoreQuestionRequest(
            question=question, scoring=Scoring(rubric=self.taste), priority=Priority.BACKGROUND
        )
        reply = await judge.ScoreQuestion(asked, timeout=SLOW_SECONDS)
        return reply.scores.composite if reply.HasField("scores") else None

    async def choose(self, judge: JudgeServiceStub, pair: Pair, seed: int) -> Pair.Verdict.ValueType:
        """The choice is forced, as in the alignment paper. It is the same whichever side a question is on."""
        first, second = sorted([pair.a, pair.b], key=lambda each: (each.stimulus, each.stem))
        lead = (await self.liking(judge, first) or 0) - (await self.liking(judge, second) or 0)
        flipped = random.Random(f"{seed} {first.stem} {second.stem}").random() < self.flips
        return Pair.A if (first if (lead >= 0) != flipped else second) == pair.a else Pair.B


PERSONAS = {
    "exam": Persona(exam.liking),
    "recall": Persona(recall.liking),
    "scenario": Persona(scenario.liking),
    "quantitative": Persona(quantitative.liking),
    "noisy": Persona(exam.liking, flips=0.15),
    "examiner": Persona("examiner"),
}
