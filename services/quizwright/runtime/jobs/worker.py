"""Running one attempt at a job: claim it, keep the lease alive, and record how it went."""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

import structlog
from google.protobuf.message import Message
from prometheus_client import Histogram

from quizwright.errors import Unavailable
from quizwright.runtime.caller import act_for
from quizwright.runtime.database import Database
from quizwright.runtime.jobs.lease import Lease, LeaseLost, claim
from quizwright.runtime.jobs.store import Kind
from quizwright.runtime.server import explain
from quizwright.runtime.settings import Settings
from quizwright.v1.job_pb2 import Job

log = structlog.get_logger()

JOB_BUCKETS = (1, 2.5, 5, 10, 20, 40, 60, 120, 300, 600, 1200, 1800, 3600, 7200)
OUTCOMES = ("succeeded", "failed", "gave_up", "retried", "handed_back", "lost")
ATTEMPTS = Histogram(
    "quizwright_job_attempt_seconds", "Time taken by an attempt at a job", ["kind", "outcome"], buckets=JOB_BUCKETS
)

RENEW_SECONDS = 2.0
"""A renewal is also how a worker learns that its job was cancelled."""
MAX_RETRY_SECONDS = 300.0

type Work[M: Message] = Callable[[Lease[M]], Awaitable[None]]
"""Does a job. It may be run again after a crash, and must then carry on from what it had written."""


@dataclass(frozen=True)
class Worker[M: Message]:
    kind: Kind[M]
    work: Work[M]
    slots: int
    """How many jobs one process runs at once."""
    database: Database
    settings: Settings

    def __post_init__(self) -> None:
        # Prometheus sees no increase in a series that first appears at 1.
        for outcome in OUTCOMES:
            ATTEMPTS.labels(self.kind.name, outcome)

    async def attempt(self, job_id: str) -> str | None:
        """Runs the job if it can be claimed. Returns the cause if that used up its attempts."""
        seconds = self.settings.lease_seconds
        row = await self.database.write(claim, self.kind, job_id, seconds, self.settings.job_attempts)
        if row is None:
            return None
        if row.state == Job.FAILED:
            # The workers that died on this job could not count it.
            ATTEMPTS.labels(self.kind.name, "gave_up").observe(0)
            return str(row.error)
        lease = Lease(self.database, self.kind, row, seconds)
        act_for(lease.caller)
        structlog.contextvars.bind_contextvars(job_id=job_id)
        log.info("job started", kind=self.kind.name, attempt=lease.attempt)
        started, outcome, cause = time.perf_counter(), "lost", ""
        try:
            outcome, cause = await self._run(lease)
        except LeaseLost, Unavailable:
            # Either the job is no longer this worker's, or it will be claimed again when the lease runs out.
            pass
        except asyncio.CancelledError:
            outcome = "handed_back"
            with contextlib.suppress(LeaseLost, Unavailable):
                await lease.hand_back()
            raise
        finally:
            ATTEMPTS.labels(self.kind.name, outcome).observe(time.perf_counter() - started)
            log.info("job stopped", kind=self.kind.name, outcome=outcome, cause=cause)
        return cause if outcome == "gave_up" else None

    async def _run(self, lease: Lease[M]) -> tuple[str, str]:
        try:
            async with asyncio.TaskGroup() as tasks:
                renewing = tasks.create_task(self._keep_alive(lease))
                await self.work(lease)
                renewing.cancel()
        except ExceptionGroup as errors:
            if errors.subgroup(LeaseLost):
                raise LeaseLost from None
            error = explain(errors)
        else:
            await lease.succeed()
            return "succeeded", ""

        if not error.transient:
            await lease.fail(str(error))
            return "failed", str(error)
        if lease.attempt >= self.settings.job_attempts and not lease.published:
            await lease.fail(cause := f"gave up after {lease.attempt} attempts: {error}")
            return "gave_up", cause
        backoff = max(self.settings.retry_seconds * 3 ** min(lease.attempt - 1, 20), error.retry_after or 0)
        await lease.retry(str(error), after=min(backoff, MAX_RETRY_SECONDS))
        return "retried", str(error)

    async def _keep_alive(self, lease: Lease[M]) -> None:
        while True:
            await asyncio.sleep(min(RENEW_SECONDS, self.settings.lease_seconds / 4))
            await lease.renew()
