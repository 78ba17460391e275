"""Removing the files of jobs that were deleted with their profile or tenant.

Only a job that this database knows to be gone is swept, so a folder that is opened with another one loses nothing.
"""

import asyncio
import contextlib
import time
from dataclasses import dataclass

import structlog

from quizwright.engines.adapters import AdapterFolder
from quizwright.errors import Unavailable
from quizwright.runtime.database import Database
from quizwright.runtime.jobs.lease import Lease
from quizwright.runtime.jobs.worker import Work
from quizwright.training import store
from quizwright.v1.training_pb2 import TrainingJob

PAUSE_SECONDS = 1.0
AGAIN_SECONDS = 600.0
"""A worker may write a little more before it learns of the deletion, and be killed before it clears that."""


@dataclass
class Sweeper:
    database: Database
    adapters: AdapterFolder

    def around(self, work: Work[TrainingJob]) -> Work[TrainingJob]:
        async def tidily(lease: Lease[TrainingJob]) -> None:
            await self.database.write(store.register_files, lease.job_id)
            try:
                await work(lease)
            finally:
                with contextlib.suppress(Unavailable):
                    if await self.database.read(store.is_deleted, lease.job_id):
                        await asyncio.to_thread(self.adapters.remove_jobs, {lease.job_id})

        return tidily

    async def keep_sweeping(self) -> None:
        while True:
            await asyncio.sleep(PAUSE_SECONDS)
            try:
                await self.sweep(time.time())
            except Unavailable:
                pass
            except OSError as error:
                structlog.get_logger().warning("a deleted job's files cannot be removed", cause=str(error))
                await asyncio.sleep(AGAIN_SECONDS)

    async def sweep(self, now: float) -> None:
        if job_ids := await self.database.read(store.due_for_sweeping, now):
            await asyncio.to_thread(self.adapters.remove_jobs, set(job_ids))
            await self.database.write(store.mark_swept, job_ids, now, now + AGAIN_SECONDS)
