from collections.abc import Sequence
from dataclasses import dataclass

from prometheus_client import Counter

from quizwright.engines.engine import Engine
from quizwright.judge import panel
from quizwright.judge.asking import Judge
from quizwright.judge.gate import Gate
from quizwright.judge.rubric import DEFAULT, Rubric, Rubrics
from quizwright.runtime.server import Context
from quizwright.v1 import judge_pb2 as pb
from quizwright.v1.judge_pb2_grpc import JudgeServiceServicer
from quizwright.v1.question_pb2 import Verdict

VERDICTS = Counter("quizwright_verdicts", "Replies from the judge", ["outcome"])


@dataclass
class JudgeServicer(JudgeServiceServicer):
    gate: Gate
    panel: Sequence[Engine]
    rubrics: Rubrics

    async def CheckQuestion(self, request: pb.CheckQuestionRequest, context: Context) -> Verdict:
        return await self.gate.check(request)

    async def ScoreQuestion(self, request: pb.ScoreQuestionRequest, context: Context) -> pb.ScoreQuestionResponse:
        judges, rubric = self._judges(request.priority), self.rubrics[request.scoring.rubric]
        scores = await panel.score(judges, rubric, request.scoring, request.brief, request.question, request.dimensions)
        VERDICTS.labels("scored" if scores else "unreadable").inc()
        return pb.ScoreQuestionResponse(scores=scores)

    async def CompareQuestions(
        self, request: pb.CompareQuestionsRequest, context: Context
    ) -> pb.CompareQuestionsResponse:
        judges, rubric = self._judges(request.priority), self.rubrics[request.rubric]
        return await panel.compare(judges, rubric, request.brief, request.a, request.b)

    async def ListRubrics(self, request: pb.ListRubricsRequest, context: Context) -> pb.ListRubricsResponse:
        return pb.ListRubricsResponse(rubrics=[_described(*each) for each in self.rubrics.items()])

    async def GetPanel(self, request: pb.GetPanelRequest, context: Context) -> pb.Panel:
        return pb.Panel(models=[engine.model for engine in self.panel])

    async def ResolveScoring(self, request: pb.Scoring, context: Context) -> pb.Scoring:
        weights = self.rubrics[request.rubric].resolve(request.weights)
        return pb.Scoring(rubric=request.rubric or DEFAULT, weights=weights, reasons=request.reasons)

    def _judges(self, priority: int) -> list[Judge]:
        return [Judge(engine, priority) for engine in self.panel]


def _described(id_: str, rubric: Rubric) -> pb.Rubric:
    return pb.Rubric(
        id=id_,
        name=rubric.name,
        dimensions={name: each.asks for name, each in rubric.dimensions.items()},
        scales={name: pb.Scale(replies=each.scale) for name, each in rubric.dimensions.items()},
    )
