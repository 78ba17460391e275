"""A worker's hold on a job. All that a worker writes goes through it, so a worker that lost it writes nothing."""

import contextlib
import time
from collections.abc import Callable, Sequence
from typing import Any

import sqlalchemy as sa
from google.protobuf.message import Message

from quizwright.errors import Unavailable
from quizwright.runtime.caller import Caller
from quizwright.runtime.database import Database
from quizwright.runtime.jobs import store
from quizwright.runtime.jobs.store import Kind, jobs
from quizwright.v1.job_pb2 import Job, JobEvent, Progress


class LeaseLost(Exception):
    """The job was cancelled or deleted, or the lease ran out."""


def claim(connection: sa.Connection, kind: Kind[Any], job_id: str, seconds: float, max_attempts: int) -> Any:
    """Returns the job's row, now running or given up on, or None if the job is not there to be claimed."""
    job = sa.select(jobs).filter_by(id=job_id, kind=kind.name)
    free = job.filter_by(end_time=None).where(jobs.c.claimable_time <= time.time())
    row = connection.execute(free.with_for_update(key_share=True)).first()
    if row is None:
        return None
    if row.attempts >= max_attempts and row.cancellable:
        store.move(connection, job_id, Job.FAILED, f"gave up after {row.attempts} attempts: its worker stopped")
    else:
        counts = {"attempts": row.attempts + 1, "fence": row.fence + 1}
        store.move(connection, job_id, Job.RUNNING, claimable_time=time.time() + seconds, **counts)
    return connection.execute(job).one()


def is_held(connection: sa.Connection, job_id: str) -> bool:
    held = sa.select(jobs.c.id).filter_by(id=job_id, state=Job.RUNNING).where(jobs.c.claimable_time > time.time())
    return connection.execute(held).first() is not None


class Lease[M: Message]:
    def __init__(self, database: Database, kind: Kind[M], row: Any, seconds: float) -> None:
        self.job_id: str = row.id
        self.profile_id: str = row.profile_id or ""
        self.caller = Caller(row.tenant_id, row.request_id)
        self.attempt: int = row.attempts
        self.fence: int = row.fence
        self.published = not row.cancellable
        self.resource = kind.resource(row)
        """What was asked for. Results set on it are saved with each write, and when the job succeeds."""
        self._database = database
        self._kind = kind
        self._seconds = seconds

    async def write[T](self, work: Callable[[sa.Connection], T], *events: JobEvent) -> T:
        """Stores a result that a later attempt would build on. That is headway, so earlier attempts are forgiven."""
        result = await self._fenced(work, events, attempts=1, resource=self._kind.serialise(self.resource))
        self.attempt = 1
        return result

    async def save(self, *events: JobEvent) -> None:
        """Stores the resource as it stands. That is no headway: a job that only ever saves is given up on."""
        await self._fenced(lambda _: None, events, resource=self._kind.serialise(self.resource))

    async def publish[T](self, work: Callable[[sa.Connection], T]) -> T:
        """Writes what cannot be taken back. From then on the job is neither cancelled nor given up on."""
        result = await self._fenced(work, cancellable=False)
        self.published = True
        return result

    async def renew(self, *events: JobEvent) -> None:
        """The database may be away for a moment without harm, as long as the lease outlasts it."""
        with contextlib.suppress(Unavailable):
            await self._fenced(lambda _: None, events)

    async def report(self, progress: Progress) -> None:
        await self.renew(JobEvent(progress=progress))

    async def succeed(self) -> None:
        await self._move(Job.SUCCEEDED, resource=self._kind.serialise(self.resource))

    async def fail(self, error: str) -> None:
        await self._move(Job.FAILED, error)

    async def retry(self, error: str, *, after: float) -> None:
        await self._move(Job.QUEUED, error, claimable_time=time.time() + after)

    async def hand_back(self) -> None:
        """Returns the job to the queue without counting the attempt: the worker is shutting down."""
        await self._move(Job.QUEUED, claimable_time=time.time(), attempts=self.attempt - 1)

    async def _move(self, state: Job.State.ValueType, error: str = "", **columns: Any) -> None:
        await self._fenced(lambda connection: store.move(connection, self.job_id, state, error, **columns))

    async def _fenced[T](
        self, work: Callable[[sa.Connection], T], events: Sequence[JobEvent] = (), **columns: Any
    ) -> T:
        """Runs `work` and adds the events in one transaction, if the lease still holds, and renews it."""

        def transaction(connection: sa.Connection) -> T:
            now = time.time()
            held = jobs.update().filter_by(id=self.job_id, fence=self.fence, state=Job.RUNNING)
            renew = held.where(jobs.c.claimable_time > now).values(claimable_time=now + self._seconds, **columns)
            if not connection.execute(renew).rowcount:
                raise LeaseLost
            for event in events:
                store.add_event(connection, self.job_id, event)
            return work(connection)

        return await self._database.write(transaction)
