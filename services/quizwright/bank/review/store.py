"""Each question's earlier revisions, and the reviews that their profile has yet to hear of."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa

from quizwright.bank import store as bank
from quizwright.bank.store import questions
from quizwright.errors import Aborted
from quizwright.messages import new_id
from quizwright.questions.catalogue import fingerprint
from quizwright.runtime.paging import PageRequest, page
from quizwright.runtime.tables import Serialised, metadata, owned_by
from quizwright.v1.question_pb2 import Question
from quizwright.v1.review_pb2 import BankQuestion

revisions = sa.Table(
    "revisions",
    metadata,
    owned_by("question", primary_key=True),
    sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("fingerprint", sa.Text, nullable=False),
    sa.Column("revision", Serialised(BankQuestion), nullable=False),
)

# An outbox: a row is written with the review, and goes once the preference service has the family's choices.
untold = sa.Table(
    "untold_reviews",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    owned_by("tenant"),
    owned_by("profile"),
    sa.Column("family_id", sa.Text, nullable=False),
)


class Member(NamedTuple):
    now: BankQuestion
    at_first: Question


def require_current(kept: BankQuestion, if_match: str) -> None:
    """A proxy that compresses a reply marks its ETag as weak, and a shell eats its quotation marks."""
    named = {tag.strip().removeprefix("W/").strip('"') for tag in if_match.split(",")}
    if if_match and named.isdisjoint({"*", str(kept.revision)}):
        raise Aborted(f"the question has changed, and its ETag is now {kept.etag}: read it again")


def revise(
    connection: sa.Connection,
    tenant_id: str,
    question_id: str,
    if_match: str,
    review: BankQuestion.Review.ValueType,
    edit: Question | None = None,
) -> BankQuestion:
    kept = bank.get_question(connection, tenant_id, question_id, lock=True)
    require_current(kept, if_match)
    if edit is None and review == kept.review:
        return kept
    outgoing = {"number": kept.revision, "fingerprint": fingerprint(kept.question), "revision": kept}
    connection.execute(revisions.insert().values(question_id=kept.id, **outgoing))
    kept.MergeFrom(BankQuestion(review=review, revision=kept.revision + 1, etag=bank.etag(kept.revision + 1)))
    kept.update_time.GetCurrentTime()
    if edit is not None:
        kept.question.CopyFrom(edit)
        kept.edited = True
    bank.update_question(connection, kept)
    mark_untold(connection, questions.c.id == kept.id)
    return kept


def list_revisions(
    connection: sa.Connection, tenant_id: str, question_id: str, request: PageRequest
) -> tuple[list[BankQuestion], str]:
    bank.get_question(connection, tenant_id, question_id)
    rows, token = page(connection, sa.select(revisions).filter_by(question_id=question_id), revisions.c.number, request)
    return [row.revision for row in rows], token


def mark_untold(connection: sa.Connection, among: sa.ColumnElement[bool]) -> None:
    """Marks the families of those that have been reviewed, and have a profile to learn from it."""
    families = sa.select(questions.c.tenant_id, questions.c.profile_id, questions.c.family_id).distinct()
    reviewed = families.where(among, questions.c.revision > 1, questions.c.profile_id.is_not(None))
    if rows := [{"id": new_id("mark"), **row._asdict()} for row in connection.execute(reviewed)]:
        connection.execute(untold.insert(), rows)


def all_untold(connection: sa.Connection, /, **which: str) -> Sequence[Any]:
    return connection.execute(sa.select(untold).filter_by(**which)).all()


def mark_told(connection: sa.Connection, mark_id: str) -> None:
    connection.execute(untold.delete().filter_by(id=mark_id))


def family(connection: sa.Connection, family_id: str) -> list[Member]:
    """Newest first."""
    first = (revisions.c.question_id == questions.c.id) & (revisions.c.number == 1)
    query = sa.select(questions, revisions.c.revision.label("first")).outerjoin(revisions, first)
    rows = connection.execute(query.where(questions.c.family_id == family_id).order_by(questions.c.id.desc()))
    return [Member(bank.bank_question(row), row.first.question if row.first else row.question) for row in rows]
