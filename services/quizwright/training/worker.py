"""A training job: tune, see that the serving model applies the result, put it to the gate, and publish it once."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

from quizwright.engines.adapters import AdapterFolder
from quizwright.errors import FailedPrecondition, Unavailable
from quizwright.runtime.caller import tenant
from quizwright.runtime.channels import SLOW_SECONDS
from quizwright.runtime.database import Database
from quizwright.runtime.jobs.lease import Lease
from quizwright.training import store, telemetry
from quizwright.training.audition import Audition
from quizwright.training.process import TrainerProcess
from quizwright.training.promotion import is_refused
from quizwright.training.recipe import require_choices
from quizwright.v1.generation_pb2 import Likelihood, MeasureLikelihoodRequest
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
from quizwright.v1.training_pb2 import AdapterVersion, Promotion, Recipe, TrainerReport, TrainerTask, TrainingJob

T = TypeVar("T")

PATIENCE_SECONDS = 600
PAUSE_SECONDS = 1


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
        confirm_applied(await patiently(lambda: self.generation.MeasureLikelihood(probe, timeout=SLOW_SECONDS)), result)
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
        return Adapter(id=await asyncio.to_thread(self.adapters.install, written), base_model=self.model)


async def patiently(call: Callable[[], Awaitable[T]]) -> T:
    """Waits out a model server's restart, since a new attempt would have to train again."""
    give_up = math.inf
    while True:
        try:
            return await call()
        except* Unavailable:
            if time.monotonic() > (give_up := min(give_up, time.monotonic() + PATIENCE_SECONDS)):
                raise
            await asyncio.sleep(PAUSE_SECONDS)


def confirm_applied(served: Likelihood, trained: TrainerReport.Result) -> None:
    """A server can load an adapter that matches none of its modules, and go on serving the base model.

    Its figures then lie much nearer to the trainer's base than to its tuned model. A ratio needs no tolerance for
    each dtype, and lets through a change so slight that rounding hides it.
    """
    logprobs, tuned, base = served.token_logprobs, trained.tuned.token_logprobs, trained.base.token_logprobs
    if len(logprobs) != len(tuned):
        raise FailedPrecondition("the serving model and the trainer use different chat templates or tokenizers")
    # Put this way round, a NaN is refused too.
    if not math.dist(logprobs, tuned) <= 2 * math.dist(logprobs, base):
        raise FailedPrecondition("the new adapter was not activated: the serving model does not apply it")
