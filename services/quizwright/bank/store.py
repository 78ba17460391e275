"""Every question, whether a set wrote it or a file brought it."""

import time
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from quizwright.errors import NotFound
from quizwright.messages import timestamp
from quizwright.questions.catalogue import card, fingerprint
from quizwright.runtime.jobs.store import Kind
from quizwright.runtime.tables import Serialised, metadata, owned_by
from quizwright.v1.bank_pb2 import QuestionSet
from quizwright.v1.question_pb2 import Brief, Question
from quizwright.v1.review_pb2 import BankQuestion

QUESTION_SET = Kind("question-set", "set", QuestionSet)

questions = sa.Table(
    "questions",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    owned_by("tenant"),
    owned_by("profile", nullable=True),
    owned_by("job", nullable=True),
    owned_by("import", nullable=True),
    sa.Column("position", sa.Integer, nullable=False),
    # Shared by questions that answer one brief: those of a set, or an imported one, and whatever replaced them.
    sa.Column("family_id", sa.Text, nullable=False, server_default=""),
    sa.Column("question", Serialised(Question), nullable=False),
    sa.Column("brief", Serialised(Brief)),
    sa.Column("revision", sa.Integer, nullable=False, server_default="1"),
    sa.Column("review", sa.Integer, nullable=False, server_default=str(BankQuestion.UNREVIEWED)),
    sa.Column("edited", sa.Boolean, nullable=False, server_default=sa.false()),
    sa.Column("update_time", sa.Double, nullable=False, server_default="0"),
    # The rest are the question's card in the catalogue.
    sa.Column("type", sa.Integer, nullable=False, server_default="0"),
    sa.Column("key_check", sa.Integer, nullable=False, server_default="0"),
    sa.Column("worst_finding", sa.Integer, nullable=False, server_default="0"),
    sa.Column("fingerprint", sa.Text, nullable=False, server_default=""),
    sa.Column("words", sa.Text, nullable=False, server_default=""),
    sa.UniqueConstraint("job_id", "position"),
    sa.Index(None, "tenant_id", "id"),
    sa.Index(None, "profile_id", "id"),
    sa.Index(None, "import_id", "position"),
    sa.Index(None, "family_id"),
)

Row = dict[str, Any]


def new_row(tenant_id: str, family_id: str, new: BankQuestion) -> Row:
    """Made outside the transaction, so that a large import holds no lock meanwhile."""
    owners = {"profile_id": new.profile_id, "job_id": new.question_set_id, "import_id": new.import_id}
    return {
        "id": new.question.id,
        "tenant_id": tenant_id,
        **{name: owner or None for name, owner in owners.items()},
        "position": new.position,
        "family_id": family_id,
        "question": new.question,
        "brief": new.brief,
        "update_time": time.time(),
        **card(new.question, new.brief.topic),
    }


def add_questions(connection: sa.Connection, rows: Sequence[Row]) -> None:
    connection.execute(questions.insert(), rows)


def get_question(connection: sa.Connection, tenant_id: str, question_id: str, *, lock: bool = False) -> BankQuestion:
    return bank_question(get_row(connection, tenant_id, question_id, lock=lock))


def get_row(connection: sa.Connection, tenant_id: str, question_id: str, *, lock: bool = False) -> Any:
    query = sa.select(questions).filter_by(id=question_id, tenant_id=tenant_id)
    row = connection.execute(query.with_for_update(key_share=True) if lock else query).first()
    if row is None:
        raise NotFound(f"there is no question with the id {question_id!r}")
    return row


def update_question(connection: sa.Connection, kept: BankQuestion) -> None:
    review = {name: getattr(kept, name) for name in ("question", "revision", "review", "edited")}
    values = review | card(kept.question, kept.brief.topic) | {"update_time": kept.update_time.ToMicroseconds() / 1e6}
    connection.execute(questions.update().filter_by(id=kept.id).values(values))


def keep_scores(connection: sa.Connection, tenant_id: str, scored: Question) -> None:
    """Unless the question was edited while the judge read it."""
    kept = get_question(connection, tenant_id, scored.id, lock=True)
    if fingerprint(kept.question) == fingerprint(scored):
        kept.question.scores.CopyFrom(scored.scores)
        update_question(connection, kept)


def list_questions(connection: sa.Connection, tenant_id: str, set_id: str) -> list[Question]:
    query = sa.select(questions.c.question).filter_by(tenant_id=tenant_id, job_id=set_id)
    return list(connection.scalars(query.order_by(questions.c.position)))


def bank_question(row: Any) -> BankQuestion:
    return BankQuestion(
        id=row.id,
        question=row.question,
        review=row.review,
        revision=row.revision,
        etag=etag(row.revision),
        edited=row.edited,
        profile_id=row.profile_id,
        question_set_id=row.job_id,
        import_id=row.import_id,
        position=row.position,
        brief=row.brief,
        update_time=timestamp(row.update_time),
    )


def etag(revision: int) -> str:
    return f'"{revision}"'
