"""A job that tunes the base model. Its files outlast an attempt, so the next carries on from a checkpoint."""

import asyncio
import shutil
from dataclasses import dataclass
from pathlib import Path

from quizwright.engines.adapters import AdapterFolder
from quizwright.errors import Refusal
from quizwright.runtime.concurrency import to_completion
from quizwright.runtime.corpora import Corpora
from quizwright.runtime.database import Database
from quizwright.runtime.jobs.lease import Lease
from quizwright.training import store, telemetry
from quizwright.training.process import TrainerProcess
from quizwright.training.recipe import probe, stage_of
from quizwright.training.serving import require_served
from quizwright.v1.generation_pb2 import MeasureLikelihoodRequest
from quizwright.v1.generation_pb2_grpc import GenerationServiceStub
from quizwright.v1.job_pb2 import JobEvent, Progress
from quizwright.v1.model_pb2 import Adapter
from quizwright.v1.training_pb2 import TrainerTask, TrainingJob


@dataclass
class BaseTuner:
    database: Database
    generation: GenerationServiceStub
    trainer: TrainerProcess
    adapters: AdapterFolder
    model: str
    corpora: Corpora

    async def __call__(self, lease: Lease[TrainingJob]) -> None:
        await self._sweep()
        folder = self.adapters.tunings / lease.job_id
        try:
            if not lease.resource.tuned_rounds:
                await self._tune(lease, folder)
        except Refusal:
            await _remove(folder)
            raise
        await _remove(folder)

    async def _tune(self, lease: Lease[TrainingJob], folder: Path) -> None:
        job, record = lease.resource, telemetry.recording(lease.report)

        async def report(progress: Progress) -> None:
            is_headway = progress.stage == "checkpoint"
            await (lease.write(lambda _: None, JobEvent(progress=progress)) if is_headway else record(progress))

        task = TrainerTask(
            job_id=job.id,
            model=self.model,
            # The files of an attempt at another model must not be taken up.
            folder=str(folder / self.model.replace("/", "--")[-200:]),
            tuning=job.tuning,
            lessons=await self.database.read(store.lessons_of, job.id),
            source=self.corpora.source(job.tuning.corpus) if job.tuning.corpus else "",
        )
        result = await self.trainer.run(task, report)
        with self.adapters.workspace(job.id, lease.fence) as copies:
            for each in result.rounds:
                stage = stage_of(each.round)
                copy = await to_completion(shutil.copytree, Path(task.folder, stage), copies / stage)
                adapter_id = await to_completion(self.adapters.install, copy)
                each.adapter.CopyFrom(Adapter(id=adapter_id, base_model=self.model))
        brief, question = probe()
        asked = MeasureLikelihoodRequest(brief=brief, question=question, adapter=result.rounds[-1].adapter)
        await require_served(self.generation, asked, result)
        job.tuned_rounds.extend(result.rounds)
        await lease.save()

    async def _sweep(self) -> None:
        """A job that was cancelled or given up on could not clear its own files."""
        for folder in await asyncio.to_thread(list, self.adapters.tunings.glob("*")):
            if not await self.database.read(store.is_unfinished, folder.name):
                await _remove(folder)


async def _remove(folder: Path) -> None:
    await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)
