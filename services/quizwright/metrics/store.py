"""The finished trials of each evaluation, and what its arms wrote."""

import sqlalchemy as sa

from quizwright.runtime.database import insert_if_absent
from quizwright.runtime.jobs import store as jobs
from quizwright.runtime.paging import PageRequest, page
from quizwright.runtime.tables import Serialised, metadata, owned_by
from quizwright.v1.metrics_pb2 import Evaluation, Trial, Written

EVALUATION = jobs.Kind("evaluation", "eval", Evaluation)

trials = sa.Table(
    "trials",
    metadata,
    owned_by("job", primary_key=True),
    sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("trial", Serialised(Trial), nullable=False),
)

writings = sa.Table(
    "writings",
    metadata,
    owned_by("tenant", primary_key=True),
    sa.Column("key", sa.Text, primary_key=True),
    owned_by("job"),
    sa.Column("written", Serialised(Written), nullable=False),
    sa.Index(None, "job_id"),
)


def find_written(connection: sa.Connection, tenant_id: str, key: str) -> Written | None:
    written: Written | None = connection.scalar(sa.select(writings.c.written).filter_by(tenant_id=tenant_id, key=key))
    return written


def keep_written(connection: sa.Connection, tenant_id: str, job_id: str, key: str, written: Written) -> None:
    insert_if_absent(connection, writings, tenant_id=tenant_id, key=key, job_id=job_id, written=written)


def add_trials(connection: sa.Connection, evaluation_id: str, finished: list[Trial]) -> None:
    connection.execute(
        trials.insert(), [{"job_id": evaluation_id, "number": each.number, "trial": each} for each in finished]
    )


def all_trials(connection: sa.Connection, evaluation_id: str) -> list[Trial]:
    return list(connection.scalars(sa.select(trials.c.trial).filter_by(job_id=evaluation_id).order_by(trials.c.number)))


def list_trials(
    connection: sa.Connection, tenant_id: str, evaluation_id: str, request: PageRequest
) -> tuple[list[Trial], str]:
    jobs.get(connection, tenant_id, EVALUATION, evaluation_id)
    rows, token = page(connection, sa.select(trials).filter_by(job_id=evaluation_id), trials.c.number, request)
    return [row.trial for row in rows], token
