"""An evaluation's finished trials. They are stored as they finish, and a resumed job goes on from them."""

import asyncio
from dataclasses import dataclass, field
from functools import partial

from quizwright.metrics import store, telemetry
from quizwright.runtime.jobs.lease import Lease
from quizwright.v1.job_pb2 import JobEvent, Progress
from quizwright.v1.metrics_pb2 import Evaluation, Trial


@dataclass
class Ledger:
    lease: Lease[Evaluation]
    finished: dict[int, Trial]
    total: int
    _in_order: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def record(self, trials: list[Trial]) -> None:
        async with self._in_order:
            for trial in trials:
                self.finished[trial.number] = trial
                telemetry.record_trial(trial)
            add = partial(store.add_trials, evaluation_id=self.lease.job_id, finished=trials)
            await self.lease.write(add, JobEvent(progress=self._progress()))

    async def report(self) -> None:
        await self.lease.report(self._progress())

    def _progress(self) -> Progress:
        return Progress(stage="trials", done=len(self.finished), total=self.total)
