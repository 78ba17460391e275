"""Imports, and the questions that each brought."""

from collections.abc import Sequence

import sqlalchemy as sa

from quizwright.bank.review import store as reviews
from quizwright.bank.review.editing import give_verdict
from quizwright.bank.store import questions
from quizwright.errors import NotFound
from quizwright.messages import project
from quizwright.questions.catalogue import worst_finding
from quizwright.runtime.jobs import store as jobs
from quizwright.runtime.paging import page
from quizwright.runtime.tables import Serialised, metadata, owned_by
from quizwright.v1.check_pb2 import NumberedVerdict
from quizwright.v1.exchange_pb2 import BankImport, ListImportsRequest
from quizwright.v1.question_pb2 import Question, Verdict
from quizwright.v1.review_pb2 import BankQuestion

imports = sa.Table(
    "imports",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    owned_by("tenant"),
    owned_by("profile"),
    sa.Column("report", Serialised(BankImport), nullable=False),
    sa.Index(None, "tenant_id", "id"),
    sa.Index(None, "profile_id"),
)


def add_import(connection: sa.Connection, tenant_id: str, report: BankImport) -> None:
    row = {"id": report.id, "tenant_id": tenant_id, "profile_id": report.profile_id}
    connection.execute(imports.insert().values(**row, report=report))


def get_import(connection: sa.Connection, tenant_id: str, import_id: str) -> BankImport:
    query = sa.select(imports.c.report).filter_by(id=import_id, tenant_id=tenant_id)
    report: BankImport | None = connection.scalar(query)
    if report is None:
        raise NotFound(f"there is no import with the id {import_id!r}")
    return report


def list_imports(
    connection: sa.Connection, tenant_id: str, request: ListImportsRequest
) -> tuple[list[BankImport], str]:
    query = sa.select(imports).filter_by(tenant_id=tenant_id)
    of_profile = query.filter_by(profile_id=request.profile_id) if request.profile_id else query
    rows, token = page(connection, of_profile, imports.c.id, request)
    return [row.report for row in rows], token


def delete_import(connection: sa.Connection, report: BankImport) -> None:
    jobs.delete(connection, id=report.check_id)
    reviews.mark_untold(connection, questions.c.import_id == report.id)
    connection.execute(imports.delete().filter_by(id=report.id))


def fingerprints(connection: sa.Connection, profile_id: str) -> set[str]:
    """With earlier revisions', so that importing a file again does not bring back a fault that was mended."""
    present = sa.select(questions.c.fingerprint).filter_by(profile_id=profile_id)
    earlier = sa.select(reviews.revisions.c.fingerprint).join(questions).where(questions.c.profile_id == profile_id)
    return set(connection.scalars(sa.union_all(present, earlier)))


def sample(connection: sa.Connection, import_id: str, size: int) -> list[Question]:
    """Drawn by fingerprint, which is as good as random and always the same."""
    kept = sa.select(questions.c.question).filter_by(import_id=import_id)
    kept = kept.where(questions.c.review != BankQuestion.REJECTED)
    return list(connection.scalars(kept.order_by(questions.c.fingerprint).limit(size)))


def keep_verdicts(connection: sa.Connection, import_id: str, batch: Sequence[NumberedVerdict]) -> None:
    """A question that has been edited meanwhile has a newer verdict already."""
    verdicts = {each.number: each for each in batch}
    unedited = sa.select(questions.c.position, questions.c.question).filter_by(import_id=import_id, edited=False)
    in_batch = unedited.where(questions.c.position.between(batch[0].number, batch[-1].number))
    rows = []
    for position, question in connection.execute(in_batch.with_for_update(key_share=True)).all():
        _give(question, verdicts[position])
        card = {"key_check": question.key_check, "worst_finding": worst_finding(question)}
        rows.append({"question_id": question.id, "question": question, **card})
    if rows:
        connection.execute(questions.update().where(questions.c.id == sa.bindparam("question_id")), rows)


def _give(question: Question, verdict: NumberedVerdict) -> None:
    give_verdict(question, project(verdict, Verdict))
    # The check read the file for itself, and gave the options ids of its own.
    ids = {read.id: kept.id for read, kept in zip(verdict.question.options, question.options, strict=True)}
    for finding in question.findings:
        finding.option_id = ids.get(finding.option_id, "")
