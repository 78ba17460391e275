"""A training job: tune, see that the serving model applies the result, put it to the gate, and publish it once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from quizwright.engines.adapters import AdapterFolder
from quizwright.runtime.caller import tenant
from quizwright.runtime.concurrency import to_completion
from quizwright.runtime.database import Database
from quizwright.runtime.jobs.lease import Lease
from quizwright.training import store, telemetry
from quizwright.training.audition import Audition
from quizwright.training.process import TrainerProcess
from quizwright.training.promotion import is_refused
from quizwright.training.recipe import require_choices
from quizwright.training.serving import patiently, require_served
from quizwright.v1.generation_pb2 import MeasureLikelihoodRequest
from quizwright.v1.generation_pb2_grpc import GenerationServiceStub
from quizwright.v1.model_pb2 import Adapter
from quizwright.v1.preference_pb2 import (
    ActivateAdapterRequest,
    Comparison,
    GetProfileRequest,
    GetTasteRequest,
    ListComparisonsRequest,
)
from quizwright.v1.preference_pb2_grpc import PreferenceServiceStub
from quizwright.v1.training_pb2 import AdapterVersion, Promotion, Recipe, TrainerTask, TrainingJob


@dataclass
class Tuner:
    database: Database
    preference: PreferenceServiceStub
    generation: GenerationServiceStub
    trainer: TrainerProcess
    adapters: AdapterFolder
    model: str
    audition: Audition | None
    """None with the promotion gate turned off."""

    async def __call__(self, lease: Lease[TrainingJob]) -> None:
        version = await self.database.read(store.version_of_job, lease.job_id) or await self._train(lease)
        lease.resource.version.CopyFrom(version)
        if lease.resource.keep_inactive:
            return
        await self.preference.ActivateAdapter(
            ActivateAdapterRequest(
                profile_id=version.profile_id,
                adapter=None if is_refused(version) else version.dpo,
                version=version.number,
                choice_revision=version.choice_revision,
            )
        )

    async def _train(self, lease: Lease[TrainingJob]) -> AdapterVersion:
        job = lease.resource
        choices = await self.preference.ListComparisons(
            ListComparisonsRequest(
                profile_id=job.profile_id,
                by_taste=job.recipe.method == Recipe.TASTE,
                labelled_count=job.recipe.labelled_pairs,
            )
        )
        require_choices(len(choices.comparisons))
        with self.adapters.workspace(job.id, lease.fence) as folder:
            task = TrainerTask(
                job_id=job.id,
                model=self.model,
                recipe=job.recipe,
                comparisons=choices.comparisons,
                folder=str(folder),
            )
            result = await self.trainer.run(task, telemetry.recording(lease.report))
            sft, dpo = await self._install(folder / "sft"), await self._install(folder / "dpo")
        first = choices.comparisons[0]
        probe = MeasureLikelihoodRequest(brief=first.brief, question=first.chosen, adapter=dpo)
        await require_served(self.generation, probe, result)
        version = AdapterVersion(
            profile_id=job.profile_id,
            training_job_id=job.id,
            sft=sft,
            dpo=dpo,
            pair_count=sum(bool(each.pair_id) for each in choices.comparisons),
            choice_revision=choices.choice_revision,
            recipe=job.recipe,
            promotion=await patiently(lambda: self._promotion(lease, choices.comparisons, dpo)),
        )
        return await lease.publish(partial(store.add_version, tenant_id=tenant(), version=version))

    async def _promotion(
        self, lease: Lease[TrainingJob], taught: Sequence[Comparison], adapter: Adapter
    ) -> Promotion | None:
        if lease.resource.keep_inactive:
            return Promotion(reasons=["Its job asked for it to be kept inactive."])
        if not self.audition:
            return None
        await self.trainer.make_room()
        profile = await self.preference.GetProfile(GetProfileRequest(id=lease.profile_id))
        taste = await self.preference.GetTaste(GetTasteRequest(profile_id=profile.id))
        return await self.audition(profile, taste, taught, adapter, lease.report)

    async def _install(self, written: Path) -> Adapter:
        return Adapter(id=await to_completion(self.adapters.install, written), base_model=self.model)
