"""Jobs and their events. Every change of a job's state is made here, together with the event that tells of it."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa
from google.protobuf.message import Message

from quizwright.errors import NotFound, ResourceExhausted
from quizwright.messages import ENDED, project, timestamp
from quizwright.runtime.caller import Caller
from quizwright.runtime.paging import PageRequest, page
from quizwright.runtime.tables import Serialised, metadata, owned_by
from quizwright.v1.job_pb2 import Job, JobEvent, Progress

_UNFINISHED = sa.text("end_time IS NULL")

jobs = sa.Table(
    "jobs",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    owned_by("tenant"),
    owned_by("profile", nullable=True),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("request_id", sa.Text, nullable=False),
    sa.Column("resource", sa.LargeBinary, nullable=False),
    sa.Column("state", sa.Integer, nullable=False),
    sa.Column("progress", Serialised(Progress)),
    sa.Column("error", sa.Text, nullable=False, default=""),
    sa.Column("event_count", sa.Integer, nullable=False, default=0),
    sa.Column("cancellable", sa.Boolean, nullable=False, default=True),
    sa.Column("attempts", sa.Integer, nullable=False, default=0),
    # Rises with every claim. Only the holder of the latest may write.
    sa.Column("fence", sa.Integer, nullable=False, default=0),
    # No worker may claim the job before this: the end of a lease, or of the pause before a retry.
    sa.Column("claimable_time", sa.Double, nullable=False),
    # The row is its own outbox entry, so that no job can exist without one.
    sa.Column("release_time", sa.Double),
    sa.Column("announce_time", sa.Double),
    sa.Column("create_time", sa.Double, nullable=False),
    sa.Column("end_time", sa.Double),
    sa.Index(None, "tenant_id", "kind", "id"),
    sa.Index(None, "profile_id", "kind", "id"),
    sa.Index(None, "kind", "tenant_id", sqlite_where=_UNFINISHED, postgresql_where=_UNFINISHED),
)

events = sa.Table(
    "job_events",
    metadata,
    owned_by("job", primary_key=True),
    sa.Column("sequence", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("event", Serialised(JobEvent), nullable=False),
)


@dataclass(frozen=True)
class Kind[M: Message]:
    name: str
    id_prefix: str
    resource_type: type[M]

    def resource(self, row: Any) -> M:
        job = Job(
            id=row.id,
            state=row.state,
            progress=row.progress,
            error=row.error,
            create_time=timestamp(row.create_time),
            end_time=row.end_time and timestamp(row.end_time),
        )
        resource = self.resource_type.FromString(row.resource)
        resource.MergeFrom(project(job, self.resource_type))
        return resource

    def serialise(self, resource: M) -> bytes:
        """Leaves out what the job's own columns hold."""
        rest = project(resource, self.resource_type)
        for field in Job.DESCRIPTOR.fields:
            rest.ClearField(field.name)
        return rest.SerializeToString()


def submit[M: Message](
    connection: sa.Connection, caller: Caller, kind: Kind[M], job_id: str, resource: M, profile_id: str
) -> None:
    now = time.time()
    connection.execute(
        jobs.insert().values(
            id=job_id,
            tenant_id=caller.tenant_id,
            profile_id=profile_id or None,
            kind=kind.name,
            request_id=caller.request_id,
            resource=kind.serialise(resource),
            state=Job.QUEUED,
            claimable_time=now,
            create_time=now,
        )
    )
    add_event(connection, job_id, JobEvent(state=Job.QUEUED))


def get(connection: sa.Connection, tenant_id: str, kind: Kind[Any], job_id: str, *, lock: bool = False) -> Any:
    query = sa.select(jobs).filter_by(id=job_id, tenant_id=tenant_id, kind=kind.name)
    row = connection.execute(query.with_for_update(key_share=True) if lock else query).first()
    if row is None:
        raise NotFound(f"there is no {kind.name.replace('-', ' ')} with the id {job_id!r}")
    return row


def list_page[M: Message](
    connection: sa.Connection, tenant_id: str, kind: Kind[M], profile_id: str, request: PageRequest
) -> tuple[list[M], str]:
    query = sa.select(jobs).filter_by(tenant_id=tenant_id, kind=kind.name)
    rows, token = page(connection, query.filter_by(profile_id=profile_id) if profile_id else query, jobs.c.id, request)
    return [kind.resource(row) for row in rows], token


def latest[M: Message](connection: sa.Connection, kind: Kind[M], profile_id: str) -> M | None:
    query = sa.select(jobs).filter_by(profile_id=profile_id, kind=kind.name).order_by(jobs.c.id.desc())
    row = connection.execute(query.limit(1)).first()
    return kind.resource(row) if row else None


def require_room(connection: sa.Connection, tenant_id: str, kind: Kind[Any], limit: int) -> None:
    pending = sa.select(sa.func.count()).select_from(jobs).filter_by(tenant_id=tenant_id, kind=kind.name, end_time=None)
    if connection.execute(pending).scalar_one() >= limit:
        raise ResourceExhausted(f"{limit} jobs of this kind are already waiting, which is the limit", retry_after=30)


def cancel(connection: sa.Connection, tenant_id: str, kind: Kind[Any], job_id: str) -> None:
    row = get(connection, tenant_id, kind, job_id, lock=True)
    if row.state not in ENDED and row.cancellable:
        move(connection, job_id, Job.CANCELLED)


def delete(connection: sa.Connection, **which: str) -> None:
    """Their workers lose their leases. A worker locks its job and then the job's owner, so delete in that order too."""
    connection.execute(jobs.delete().filter_by(**which))


def move(connection: sa.Connection, job_id: str, state: Job.State.ValueType, error: str = "", **columns: Any) -> None:
    end_time = time.time() if state in ENDED else None
    event = JobEvent(state=state, error=error)
    add_event(connection, job_id, event, state=state, error=error, end_time=end_time, **columns)


def add_event(connection: sa.Connection, job_id: str, event: JobEvent, **columns: Any) -> None:
    """Numbers the event under the job's row lock, so that events become visible in order."""
    if event.HasField("progress"):
        columns["progress"] = event.progress
    update = jobs.update().filter_by(id=job_id).values(event_count=jobs.c.event_count + 1, **columns)
    event.sequence = connection.execute(update.returning(jobs.c.event_count)).scalar_one()
    event.time.GetCurrentTime()
    connection.execute(events.insert().values(job_id=job_id, sequence=event.sequence, event=event))


def events_after(
    connection: sa.Connection, tenant_id: str, kind: Kind[Any], job_id: str, sequence: int
) -> tuple[Sequence[JobEvent], bool]:
    """Returns the events, and whether they are the last."""
    job = get(connection, tenant_id, kind, job_id)
    if job.event_count <= sequence:
        return [], job.state in ENDED
    query = sa.select(events.c.event).where(events.c.job_id == job_id, events.c.sequence > sequence)
    return connection.scalars(query.order_by(events.c.sequence)).all(), job.state in ENDED
