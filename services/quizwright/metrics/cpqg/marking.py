"""Scoring a protocol's questions, and naming their faults for the error census (section 5.2)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from quizwright.messages import project
from quizwright.runtime.channels import SLOW_SECONDS
from quizwright.v1.judge_pb2 import ListRubricsRequest, Rubric, ScoreQuestionRequest, Scoring
from quizwright.v1.judge_pb2_grpc import JudgeServiceStub
from quizwright.v1.metrics_pb2 import Faults
from quizwright.v1.model_pb2 import Priority
from quizwright.v1.question_pb2 import Brief, Question

CENSUS = {"solvability": "solvability", "explanation_soundness": "explanation", "answer_accuracy": "answer"}
"""The criteria whose failures are counted, and how the names of their faults begin."""
OF_THE_PROMPT = ("knowledge_coverage", "question_type", "educational_value")
"""A reference question was not written for a prompt, so these do not apply to it."""


async def rubric_called(judge: JudgeServiceStub, name: str) -> Rubric:
    """An empty name is the judge's default."""
    name = (await judge.ResolveScoring(Scoring(rubric=name))).rubric
    return next(each for each in (await judge.ListRubrics(ListRubricsRequest())).rubrics if each.id == name)


@dataclass(frozen=True)
class Marker:
    judge: JudgeServiceStub
    scoring: Scoring
    fault_kinds: Sequence[str]

    async def scored(self, brief: Brief, question: Question, *, is_reference: bool = False) -> Question:
        """Without scores if no judge gave a readable verdict."""
        only = [name for name in self.scoring.weights if name not in OF_THE_PROMPT] if is_reference else []
        scoring = Scoring(rubric=self.scoring.rubric) if is_reference else self.scoring
        marked = await self._ask(brief, question, scoring, only)
        marked.MergeFrom(question)
        return marked

    async def faults(self, brief: Brief, scored: Question) -> Faults:
        failed = [CENSUS[name] for name, score in scored.scores.dimensions.items() if name in CENSUS and score < 0.5]
        if not (kinds := [each for each in self.fault_kinds if each.startswith(tuple(failed))]):
            return Faults()
        beliefs = (await self._ask(brief, scored, Scoring(rubric="faults"), kinds)).scores.dimensions
        return Faults(kinds=[_likeliest(group, beliefs) for group in sorted(failed)])

    async def _ask(self, brief: Brief, question: Question, scoring: Scoring, only: Sequence[str]) -> Question:
        asked = ScoreQuestionRequest(
            brief=brief, question=question, scoring=scoring, dimensions=only, priority=Priority.BACKGROUND
        )
        return project(await self.judge.ScoreQuestion(asked, timeout=SLOW_SECONDS), Question)


def _likeliest(group: str, beliefs: Mapping[str, float]) -> str:
    believed = sorted(name for name, belief in beliefs.items() if name.startswith(group) and belief >= 0.5)
    return max(believed, key=beliefs.__getitem__, default=f"{group}_other")
