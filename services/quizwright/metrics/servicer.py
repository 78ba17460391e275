import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass

from google.protobuf.empty_pb2 import Empty

from quizwright.errors import FailedPrecondition
from quizwright.metrics import report, store
from quizwright.metrics.cpqg import prompt_sets
from quizwright.metrics.cpqg import store as sets
from quizwright.metrics.cpqg.marking import rubric_called
from quizwright.metrics.planning import Planner
from quizwright.metrics.rating import kappa, sheet
from quizwright.metrics.rating import store as ratings
from quizwright.runtime import files
from quizwright.runtime.caller import tenant
from quizwright.runtime.jobs.api import JobApi
from quizwright.runtime.server import Context
from quizwright.v1 import metrics_pb2 as pb
from quizwright.v1 import prompt_set_pb2 as set_pb
from quizwright.v1.file_pb2 import FilePiece
from quizwright.v1.job_pb2 import Job, JobEvent
from quizwright.v1.judge_pb2 import Rubric
from quizwright.v1.judge_pb2_grpc import JudgeServiceStub
from quizwright.v1.metrics_pb2_grpc import MetricsServiceServicer
from quizwright.v1.rating_pb2 import (
    DownloadRatingSheetRequest,
    GetAgreementRequest,
    ListRatingsRequest,
    ListRatingsResponse,
    Ratings,
    SetRatingsRequest,
)

SHEET_COUNT = 200


@dataclass
class MetricsServicer(MetricsServiceServicer):
    jobs: JobApi[pb.Evaluation]
    plan: Planner
    judge: JudgeServiceStub

    async def CreateEvaluation(self, request: pb.CreateEvaluationRequest, context: Context) -> pb.Evaluation:
        return await self.jobs.get(await self.jobs.create(request, lambda: self.plan(request.evaluation)))

    async def GetEvaluation(self, request: pb.GetEvaluationRequest, context: Context) -> pb.Evaluation:
        return await self.jobs.get(request.id)

    async def ListEvaluations(self, request: pb.ListEvaluationsRequest, context: Context) -> pb.ListEvaluationsResponse:
        evaluations, token = await self.jobs.list(request)
        return pb.ListEvaluationsResponse(evaluations=evaluations, next_page_token=token)

    async def CancelEvaluation(self, request: pb.CancelEvaluationRequest, context: Context) -> pb.Evaluation:
        return await self.jobs.get(await self.jobs.cancel(request.id))

    def WatchEvaluation(self, request: pb.WatchEvaluationRequest, context: Context) -> AsyncIterator[JobEvent]:
        return self.jobs.watch(request.id, request.after)

    async def ListTrials(self, request: pb.ListTrialsRequest, context: Context) -> pb.ListTrialsResponse:
        trials, token = await self.jobs.database.read(store.list_trials, tenant(), request.evaluation_id, request)
        return pb.ListTrialsResponse(trials=trials, next_page_token=token)

    async def DownloadReport(self, request: pb.DownloadReportRequest, context: Context) -> AsyncIterator[FilePiece]:
        evaluation, trials = await self._results(request.evaluation_id, "report")
        page = await asyncio.to_thread(report.render, evaluation, trials)
        async for piece in files.pieces(f"{evaluation.id}.html", "text/html", iter([page.encode()])):
            yield piece

    async def DownloadRatingSheet(
        self, request: DownloadRatingSheetRequest, context: Context
    ) -> AsyncIterator[FilePiece]:
        items, rubric = await self._to_rate(request.evaluation_id)
        content = await asyncio.to_thread(sheet.write, items, rubric, request.count or SHEET_COUNT)
        async for piece in files.pieces(f"{request.evaluation_id}.csv", "text/csv", iter([content])):
            yield piece

    async def SetRatings(self, request: SetRatingsRequest, context: Context) -> Ratings:
        given = await asyncio.to_thread(sheet.read, request.content, *await self._to_rate(request.evaluation_id))
        given.rater = request.rater.strip()
        await self.jobs.database.write(ratings.set_ratings, tenant(), request.evaluation_id, given)
        return given

    async def ListRatings(self, request: ListRatingsRequest, context: Context) -> ListRatingsResponse:
        evaluation = await self.jobs.get(request.evaluation_id)
        return ListRatingsResponse(ratings=await self.jobs.database.read(ratings.all_ratings, evaluation.id))

    async def GetAgreement(self, request: GetAgreementRequest, context: Context) -> pb.Agreement:
        items, rubric = await self._to_rate(request.evaluation_id)
        raters = await self.jobs.database.read(ratings.all_ratings, request.evaluation_id)
        return await asyncio.to_thread(kappa.agreement, raters, items, rubric)

    async def CreatePromptSet(self, request: set_pb.CreatePromptSetRequest, context: Context) -> set_pb.PromptSet:
        return await prompt_sets.from_file(self.jobs.database, request)

    async def GetPromptSet(self, request: set_pb.GetPromptSetRequest, context: Context) -> set_pb.PromptSet:
        return await self.jobs.database.read(sets.get_set, tenant(), request.id)

    async def ListPromptSets(
        self, request: set_pb.ListPromptSetsRequest, context: Context
    ) -> set_pb.ListPromptSetsResponse:
        found, token = await self.jobs.database.read(sets.list_sets, tenant(), request)
        return set_pb.ListPromptSetsResponse(prompt_sets=found, next_page_token=token)

    async def ListProblems(self, request: set_pb.ListProblemsRequest, context: Context) -> set_pb.ListProblemsResponse:
        found, token = await self.jobs.database.read(sets.list_problems, tenant(), request.prompt_set_id, request)
        return set_pb.ListProblemsResponse(problems=found, next_page_token=token)

    async def DeletePromptSet(self, request: set_pb.DeletePromptSetRequest, context: Context) -> Empty:
        await self.jobs.database.write(sets.delete_set, tenant(), request.id)
        return Empty()

    async def _results(self, evaluation_id: str, wanted: str) -> tuple[pb.Evaluation, list[pb.Trial]]:
        evaluation = await self.jobs.get(evaluation_id)
        if evaluation.state != Job.SUCCEEDED:
            raise FailedPrecondition(f"there is no {wanted} yet: the evaluation is {Job.State.Name(evaluation.state)}")
        return evaluation, await self.jobs.database.read(store.all_trials, evaluation.id)

    async def _to_rate(self, evaluation_id: str) -> tuple[sheet.Items, Rubric]:
        evaluation, trials = await self._results(evaluation_id, "rating sheet")
        if not (items := await asyncio.to_thread(sheet.items, evaluation.id, trials)):
            raise FailedPrecondition("the judge scored no question in this evaluation, so there is nothing to rate")
        return items, await rubric_called(self.judge, evaluation.protocol.rubric)
