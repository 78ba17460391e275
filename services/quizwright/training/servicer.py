import asyncio
import hashlib
from collections.abc import AsyncIterator
from dataclasses import dataclass
from functools import partial

from quizwright.engines.adapters import AdapterFolder
from quizwright.errors import FailedPrecondition, InvalidArgument, NotFound
from quizwright.messages import to_dict
from quizwright.questions import reasoning
from quizwright.runtime import files
from quizwright.runtime.archive import zipped
from quizwright.runtime.caller import tenant
from quizwright.runtime.corpora import Corpora
from quizwright.runtime.jobs.api import JobApi
from quizwright.runtime.server import Context
from quizwright.training import store
from quizwright.training.promotion import is_refused
from quizwright.training.recipe import DEFAULT_RECIPE, PAPER_RECIPE, require_choices, with_defaults
from quizwright.v1 import training_pb2 as pb
from quizwright.v1.file_pb2 import FilePiece
from quizwright.v1.job_pb2 import JobEvent
from quizwright.v1.model_pb2 import Adapter
from quizwright.v1.preference_pb2 import GetProfileRequest, Profile, RestoreAdapterRequest
from quizwright.v1.preference_pb2_grpc import PreferenceServiceStub
from quizwright.v1.training_pb2_grpc import TrainingServiceServicer


@dataclass
class TrainingServicer(TrainingServiceServicer):
    jobs: JobApi[pb.TrainingJob]
    preference: PreferenceServiceStub
    adapters: AdapterFolder
    model: str
    corpora: Corpora

    async def CreateTrainingJob(self, request: pb.CreateTrainingJobRequest, context: Context) -> pb.TrainingJob:
        return await self.jobs.get(await self.jobs.create(request, lambda: self._plan(request.training_job)))

    async def EnsureTuning(self, request: pb.EnsureTuningRequest, context: Context) -> pb.TrainingJob:
        tuning = with_defaults(request.tuning)
        edition = await asyncio.to_thread(self.corpora.edition, tuning.corpus) if tuning.corpus else ""
        settings = {name: value for name, value in to_dict(tuning).items() if name != "checkpoint_steps"}
        same = repr((self.model, edition, reasoning.PROMPTS["name"], sorted(settings.items()))).encode()
        digest = hashlib.sha256(same + request.lessons.SerializeToString()).hexdigest()

        async def plan() -> pb.TrainingJob:
            return pb.TrainingJob(tuning=tuning)

        keep = partial(store.add_lessons, digest=digest, given=request.lessons)
        earlier = await self.jobs.database.read(store.find_tuning, tenant(), digest)
        return await self.jobs.get(earlier or await self.jobs.create(pb.CreateTrainingJobRequest(), plan, keep))

    async def GetTrainingJob(self, request: pb.GetTrainingJobRequest, context: Context) -> pb.TrainingJob:
        return await self.jobs.get(request.id)

    async def ListTrainingJobs(
        self, request: pb.ListTrainingJobsRequest, context: Context
    ) -> pb.ListTrainingJobsResponse:
        training_jobs, token = await self.jobs.list(request)
        return pb.ListTrainingJobsResponse(training_jobs=training_jobs, next_page_token=token)

    async def CancelTrainingJob(self, request: pb.CancelTrainingJobRequest, context: Context) -> pb.TrainingJob:
        return await self.jobs.get(await self.jobs.cancel(request.id))

    def WatchTrainingJob(self, request: pb.WatchTrainingJobRequest, context: Context) -> AsyncIterator[JobEvent]:
        return self.jobs.watch(request.id, request.after)

    async def ListAdapterVersions(
        self, request: pb.ListAdapterVersionsRequest, context: Context
    ) -> pb.ListAdapterVersionsResponse:
        await self.preference.GetProfile(GetProfileRequest(id=request.profile_id))
        versions, token = await self.jobs.database.read(store.list_versions, tenant(), request.profile_id, request)
        return pb.ListAdapterVersionsResponse(adapter_versions=versions, next_page_token=token)

    async def RestoreAdapterVersion(self, request: pb.RestoreAdapterVersionRequest, context: Context) -> Profile:
        restoring = RestoreAdapterRequest(profile_id=request.profile_id, version=request.number)
        if request.number:
            version = await self._version(request.profile_id, request.number)
            if is_refused(version):
                why = " ".join(version.promotion.reasons)
                raise FailedPrecondition(
                    f"version {version.number} was never promoted, so it cannot be restored. {why}"
                )
            restoring.adapter.CopyFrom(version.dpo)
        return await self.preference.RestoreAdapter(restoring)

    async def DownloadAdapterVersion(
        self, request: pb.DownloadAdapterVersionRequest, context: Context
    ) -> AsyncIterator[FilePiece]:
        version = await self._version(request.profile_id, request.number)
        filename = f"{version.profile_id}-v{version.number}{'-sft' if request.sft else ''}.zip"
        async for piece in await self._download(version.sft if request.sft else version.dpo, filename):
            yield piece

    async def DownloadTunedRound(
        self, request: pb.DownloadTunedRoundRequest, context: Context
    ) -> AsyncIterator[FilePiece]:
        job = await self.jobs.get(request.training_job_id)
        if not 1 <= request.number <= len(job.tuned_rounds):
            raise NotFound(f"there is no round {request.number} in the training job {job.id}")
        adapter = job.tuned_rounds[request.number - 1].adapter
        async for piece in await self._download(adapter, f"{job.id}-round-{request.number}.zip"):
            yield piece

    async def _download(self, adapter: Adapter, filename: str) -> AsyncIterator[FilePiece]:
        folder = await asyncio.to_thread(self.adapters.find, adapter.id)
        return files.pieces(filename, "application/zip", zipped(folder))

    async def _version(self, profile_id: str, number: int) -> pb.AdapterVersion:
        return await self.jobs.database.read(store.get_version, tenant(), profile_id, number)

    async def _plan(self, asked: pb.TrainingJob) -> pb.TrainingJob:
        if asked.HasField("tuning"):
            if asked != pb.TrainingJob(tuning=asked.tuning):
                raise InvalidArgument("a tuning takes no profile_id, recipe or keep_inactive")
            self.corpora.source(asked.tuning.corpus)
            return pb.TrainingJob(tuning=with_defaults(asked.tuning))
        if not asked.profile_id.strip():
            raise InvalidArgument("profile_id is required and must not be empty, unless there is a tuning")
        require_choices((await self.preference.GetProfile(GetProfileRequest(id=asked.profile_id))).choice_count)
        planned = pb.TrainingJob(recipe=PAPER_RECIPE if asked.recipe.method == pb.Recipe.PAPER else DEFAULT_RECIPE)
        planned.MergeFrom(asked)
        return planned
