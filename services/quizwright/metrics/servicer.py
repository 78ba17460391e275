import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass

from quizwright.errors import FailedPrecondition, InvalidArgument
from quizwright.messages import random_seed
from quizwright.metrics import presets, report, store
from quizwright.metrics.trials import Peers
from quizwright.runtime import files
from quizwright.runtime.caller import tenant
from quizwright.runtime.jobs.api import JobApi
from quizwright.runtime.server import Context
from quizwright.v1 import metrics_pb2 as pb
from quizwright.v1.file_pb2 import FilePiece
from quizwright.v1.job_pb2 import Job, JobEvent
from quizwright.v1.judge_pb2 import GetPanelRequest, Scoring
from quizwright.v1.metrics_pb2_grpc import MetricsServiceServicer
from quizwright.v1.preference_pb2 import GetProfileRequest
from quizwright.v1.training_pb2 import ListAdapterVersionsRequest

DEFAULT_TRIAL_COUNT = 20


@dataclass
class MetricsServicer(MetricsServiceServicer):
    jobs: JobApi[pb.Evaluation]
    peers: Peers
    model: str

    async def CreateEvaluation(self, request: pb.CreateEvaluationRequest, context: Context) -> pb.Evaluation:
        return await self.jobs.get(await self.jobs.create(request, lambda: self._plan(request.evaluation)))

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
        evaluation = await self.jobs.get(request.evaluation_id)
        if evaluation.state != Job.SUCCEEDED:
            raise FailedPrecondition(f"there is no report yet: the evaluation is {Job.State.Name(evaluation.state)}")
        trials = await self.jobs.database.read(store.all_trials, evaluation.id)
        page = await asyncio.to_thread(report.render, evaluation, trials)
        async for piece in files.pieces(f"{evaluation.id}.html", "text/html", iter([page.encode()])):
            yield piece

    async def _plan(self, asked: pb.Evaluation) -> pb.Evaluation:
        if bool(asked.profile_id) == bool(asked.preset):
            raise InvalidArgument("give a profile_id or a preset, and not both")
        if asked.topics if asked.preset else (asked.only_arms or asked.only_studies):
            raise InvalidArgument("topics go with a profile_id, and only_arms and only_studies with a preset")
        resolved = await self.peers.judge.ResolveScoring(Scoring(weights=asked.weights))
        judges = (await self.peers.judge.GetPanel(GetPanelRequest())).models
        planned = presets.planned(asked) if asked.preset else await self._of_profile(asked)
        planned.MergeFrom(pb.Evaluation(seed=random_seed(), weights=resolved.weights, model=self.model, judges=judges))
        planned.MergeFrom(asked)
        return planned

    async def _of_profile(self, asked: pb.Evaluation) -> pb.Evaluation:
        profile = await self.peers.preference.GetProfile(GetProfileRequest(id=asked.profile_id))
        topics = [] if asked.topics else profile.topics or [profile.subject]
        return pb.Evaluation(trial_count=DEFAULT_TRIAL_COUNT, topics=topics, arms=await self._arms(profile.id))

    async def _arms(self, profile_id: str) -> list[pb.Arm]:
        newest = await self.peers.training.ListAdapterVersions(
            ListAdapterVersionsRequest(profile_id=profile_id, page_size=1)
        )
        if not newest.adapter_versions:
            raise FailedPrecondition("this profile has no adapters to evaluate: train it first")
        (version,) = newest.adapter_versions
        return [
            pb.Arm(name="base"),
            pb.Arm(name="sft", adapter=version.sft),
            pb.Arm(name="sft+dpo", adapter=version.dpo),
        ]
