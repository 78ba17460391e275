"""The file that each check was given, and its verdicts."""

from collections.abc import Sequence

import sqlalchemy as sa

from quizwright.errors import NotFound
from quizwright.runtime.jobs import store as jobs
from quizwright.runtime.paging import PageRequest, page
from quizwright.runtime.tables import Serialised, metadata, owned_by
from quizwright.v1.check_pb2 import BankCheck, NumberedVerdict

CHECK = jobs.Kind("check", "chk", BankCheck)

# Apart from the job's row, which is read on every poll.
files = sa.Table(
    "check_files",
    metadata,
    owned_by("job", primary_key=True),
    sa.Column("content", sa.LargeBinary, nullable=False),
)

verdicts = sa.Table(
    "verdicts",
    metadata,
    owned_by("job", primary_key=True),
    sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("verdict", Serialised(NumberedVerdict), nullable=False),
)


def add_file(connection: sa.Connection, check_id: str, content: bytes) -> None:
    connection.execute(files.insert().values(job_id=check_id, content=content))


def get_file(connection: sa.Connection, check_id: str) -> bytes:
    content: bytes | None = connection.scalar(sa.select(files.c.content).filter_by(job_id=check_id))
    if content is None:
        raise NotFound("the check has just been deleted")
    return content


def add_verdicts(connection: sa.Connection, check: BankCheck, batch: Sequence[NumberedVerdict]) -> None:
    """The file goes with the last of them."""
    connection.execute(verdicts.insert(), [{"job_id": check.id, "number": v.number, "verdict": v} for v in batch])
    if batch[-1].number == check.question_count:
        connection.execute(files.delete().filter_by(job_id=check.id))


def list_verdicts(
    connection: sa.Connection, tenant_id: str, check_id: str, request: PageRequest
) -> tuple[list[NumberedVerdict], str]:
    jobs.get(connection, tenant_id, CHECK, check_id)
    query = sa.select(verdicts).filter_by(job_id=check_id)
    rows, token = page(connection, query, verdicts.c.number, request, ascending=True)
    return [row.verdict for row in rows], token
