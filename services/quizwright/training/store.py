"""Each profile's adapter versions, the lessons of tunings, and which jobs have files."""

from collections.abc import Sequence

import sqlalchemy as sa

from quizwright.errors import NotFound
from quizwright.runtime.database import insert_if_absent
from quizwright.runtime.jobs.store import Kind, jobs
from quizwright.runtime.paging import PageRequest, page
from quizwright.runtime.tables import Serialised, metadata, owned_by
from quizwright.v1.job_pb2 import Job
from quizwright.v1.training_pb2 import AdapterVersion, TrainingJob
from quizwright.v1.tuning_pb2 import Lessons

TRAINING_JOB = Kind("training-job", "train", TrainingJob)

versions = sa.Table(
    "adapter_versions",
    metadata,
    owned_by("profile", primary_key=True),
    sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
    owned_by("tenant"),
    owned_by("job"),
    sa.Column("version", Serialised(AdapterVersion), nullable=False),
    sa.UniqueConstraint("job_id"),
)

lessons = sa.Table(
    "lessons",
    metadata,
    owned_by("job", primary_key=True),
    sa.Column("digest", sa.Text, nullable=False, index=True),
    sa.Column("lessons", Serialised(Lessons), nullable=False),
)

# A row outlives its job, as the reminder to remove the files. It holds nothing of the tenant's but that job's id.
job_files = sa.Table(
    "job_files",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("job_id", sa.Text, sa.ForeignKey("jobs.id", ondelete="SET NULL"), index=True),
    # When to look for the second and last time.
    sa.Column("sweep_time", sa.Double),
)

SWEPT_AT_ONCE = 1000


def add_version(connection: sa.Connection, tenant_id: str, version: AdapterVersion) -> AdapterVersion:
    """Gives the version the profile's next number. Two jobs that finish together cannot both take it."""
    while True:
        last = sa.select(sa.func.max(versions.c.number)).filter_by(profile_id=version.profile_id)
        version.number = (connection.scalar(last) or 0) + 1
        version.create_time.GetCurrentTime()
        row = {"profile_id": version.profile_id, "number": version.number, "job_id": version.training_job_id}
        insert_if_absent(connection, versions, **row, tenant_id=tenant_id, version=version)
        if published := version_of_job(connection, version.training_job_id):
            return published


def version_of_job(connection: sa.Connection, job_id: str) -> AdapterVersion | None:
    version: AdapterVersion | None = connection.scalar(sa.select(versions.c.version).filter_by(job_id=job_id))
    return version


def get_version(connection: sa.Connection, tenant_id: str, profile_id: str, number: int) -> AdapterVersion:
    query = sa.select(versions.c.version).filter_by(tenant_id=tenant_id, profile_id=profile_id, number=number)
    version: AdapterVersion | None = connection.scalar(query)
    if version is None:
        raise NotFound(f"there is no version {number} of a profile with the id {profile_id!r}")
    return version


def list_versions(
    connection: sa.Connection, tenant_id: str, profile_id: str, request: PageRequest
) -> tuple[list[AdapterVersion], str]:
    query = sa.select(versions).filter_by(tenant_id=tenant_id, profile_id=profile_id)
    rows, token = page(connection, query, versions.c.number, request)
    return [row.version for row in rows], token


def add_lessons(connection: sa.Connection, job_id: str, digest: str, given: Lessons) -> None:
    connection.execute(lessons.insert().values(job_id=job_id, digest=digest, lessons=given))


def lessons_of(connection: sa.Connection, job_id: str) -> Lessons | None:
    given: Lessons | None = connection.scalar(sa.select(lessons.c.lessons).filter_by(job_id=job_id))
    return given


def find_tuning(connection: sa.Connection, tenant_id: str, digest: str) -> str | None:
    """The id of a job with this digest that has succeeded, or still may."""
    same = sa.select(jobs.c.id).join(lessons).where(jobs.c.tenant_id == tenant_id, lessons.c.digest == digest)
    alive = same.where(jobs.c.state.not_in([Job.FAILED, Job.CANCELLED]))
    job_id: str | None = connection.scalar(alive.order_by(jobs.c.id).limit(1))
    return job_id


def is_unfinished(connection: sa.Connection, job_id: str) -> bool:
    return connection.scalar(sa.select(jobs.c.id).filter_by(id=job_id, end_time=None)) is not None


def is_deleted(connection: sa.Connection, job_id: str) -> bool:
    return connection.scalar(sa.select(jobs.c.id).filter_by(id=job_id)) is None


def register_files(connection: sa.Connection, job_id: str) -> None:
    insert_if_absent(connection, job_files, name=job_id, job_id=job_id)


def due_for_sweeping(connection: sa.Connection, now: float) -> Sequence[str]:
    due = sa.select(job_files.c.name).filter_by(job_id=None).where(sa.func.coalesce(job_files.c.sweep_time, 0) <= now)
    return connection.scalars(due.limit(SWEPT_AT_ONCE)).all()


def mark_swept(connection: sa.Connection, job_ids: Sequence[str], now: float, again: float) -> None:
    swept = job_files.c.name.in_(job_ids)
    connection.execute(job_files.delete().where(swept, job_files.c.sweep_time <= now))
    connection.execute(job_files.update().where(swept).filter_by(sweep_time=None).values(sweep_time=again))
