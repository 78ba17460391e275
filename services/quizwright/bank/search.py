"""Finding questions by their filters and their words."""

from typing import Any

import sqlalchemy as sa

from quizwright.bank.store import bank_question, questions
from quizwright.errors import InvalidArgument, NotFound
from quizwright.questions.catalogue import folded
from quizwright.questions.formats import MAX_QUESTIONS
from quizwright.runtime.paging import page
from quizwright.v1.question_pb2 import Question
from quizwright.v1.review_pb2 import BankQuestion, ListQuestionsRequest, ListQuestionsResponse

MAX_EXPORT_BYTES = 128 << 20

_FILTERS = {
    "profile_id": questions.c.profile_id,
    "question_set_id": questions.c.job_id,
    "import_id": questions.c.import_id,
    "review": questions.c.review,
    "type": questions.c.type,
    "key_check": questions.c.key_check,
    "worst_finding": questions.c.worst_finding,
}


def find(connection: sa.Connection, tenant_id: str, asked: ListQuestionsRequest) -> ListQuestionsResponse:
    matching = _matching(tenant_id, asked)
    rows, token = page(connection, matching, questions.c.id, asked, ascending=asked.oldest_first)
    total = None if asked.page_token else connection.scalar(matching.with_only_columns(sa.func.count()))
    return ListQuestionsResponse(questions=map(bank_question, rows), next_page_token=token, total_count=total)


def page_for_class(
    connection: sa.Connection, tenant_id: str, asked: ListQuestionsRequest
) -> tuple[list[Question], str]:
    rows, token = page(connection, _for_class(tenant_id, asked), questions.c.id, asked, ascending=True)
    return [row.question for row in rows], token


def all_for_class(connection: sa.Connection, tenant_id: str, asked: ListQuestionsRequest) -> list[Question]:
    matching = _for_class(tenant_id, asked)
    extent = matching.with_only_columns(sa.func.count(), sa.func.sum(sa.func.length(questions.c.question)))
    count, size = connection.execute(extent).one()
    if not count:
        raise NotFound("there is no question to export: none matches, or all that do are rejected")
    if count > MAX_QUESTIONS or size > MAX_EXPORT_BYTES:
        raise InvalidArgument(
            f"{count:,} questions of {size >> 20} MiB match, and an export takes up to {MAX_QUESTIONS:,} "
            f"and {MAX_EXPORT_BYTES >> 20} MiB: narrow it with a filter"
        )
    return list(connection.scalars(matching.with_only_columns(questions.c.question).order_by(questions.c.id)))


def _for_class(tenant_id: str, asked: ListQuestionsRequest) -> sa.Select[*tuple[Any, ...]]:
    """A rejected question reaches students only if it is asked for as such."""
    matching = _matching(tenant_id, asked)
    return matching if asked.review else matching.where(questions.c.review != BankQuestion.REJECTED)


def _matching(tenant_id: str, asked: ListQuestionsRequest) -> sa.Select[*tuple[Any, ...]]:
    return sa.select(questions).where(
        questions.c.tenant_id == tenant_id,
        *(column == value for name, column in _FILTERS.items() if (value := getattr(asked, name))),
        *(questions.c.words.contains(word, autoescape=True) for word in set(folded(asked.search).split())),
    )
