"""Documents and their passages."""

import sqlalchemy as sa

from quizwright.errors import NotFound
from quizwright.runtime.paging import PageRequest, page
from quizwright.runtime.tables import Serialised, metadata, owned_by
from quizwright.v1.document_pb2 import Document, ListDocumentsRequest, Reading
from quizwright.v1.question_pb2 import Citation

documents = sa.Table(
    "documents",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    owned_by("tenant"),
    owned_by("profile", nullable=True),
    sa.Column("document", Serialised(Document), nullable=False),
    sa.Index(None, "tenant_id", "id"),
    sa.Index(None, "profile_id"),
)

passages = sa.Table(
    "passages",
    metadata,
    owned_by("document", primary_key=True),
    sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("passage", Serialised(Citation), nullable=False),
)


def add_document(connection: sa.Connection, tenant_id: str, reading: Reading) -> None:
    document = reading.document
    owners = {"tenant_id": tenant_id, "profile_id": document.profile_id or None}
    connection.execute(documents.insert().values(id=document.id, **owners, document=document))
    for passage in reading.passages:
        passage.document_id, passage.title = document.id, document.title
    rows = [{"document_id": document.id, "number": each.passage_number, "passage": each} for each in reading.passages]
    connection.execute(passages.insert(), rows)


def get_document(connection: sa.Connection, tenant_id: str, document_id: str) -> Document:
    query = sa.select(documents.c.document).filter_by(id=document_id, tenant_id=tenant_id)
    document: Document | None = connection.scalar(query)
    if document is None:
        raise NotFound(f"there is no document with the id {document_id!r}")
    return document


def list_documents(
    connection: sa.Connection, tenant_id: str, request: ListDocumentsRequest
) -> tuple[list[Document], str]:
    query = sa.select(documents).filter_by(tenant_id=tenant_id)
    of_profile = query.filter_by(profile_id=request.profile_id) if request.profile_id else query
    rows, token = page(connection, of_profile, documents.c.id, request)
    return [row.document for row in rows], token


def delete_document(connection: sa.Connection, tenant_id: str, document_id: str) -> None:
    get_document(connection, tenant_id, document_id)
    connection.execute(documents.delete().filter_by(id=document_id))


def middle_passage(connection: sa.Connection, tenant_id: str, document_id: str) -> Citation:
    """More like the rest than the first is, which may be a title page."""
    number = get_document(connection, tenant_id, document_id).passage_count // 2 + 1
    query = sa.select(passages.c.passage).filter_by(document_id=document_id, number=number)
    passage: Citation = connection.execute(query).scalar_one()
    return passage


def all_passages(connection: sa.Connection, tenant_id: str, document_id: str) -> list[Citation]:
    query = sa.select(passages.c.passage).filter_by(document_id=document_id).order_by(passages.c.number)
    found = list(connection.scalars(query))
    # Asked last, so that a deletion between the two cannot pass for a document with no passages.
    get_document(connection, tenant_id, document_id)
    return found


def list_passages(
    connection: sa.Connection, tenant_id: str, document_id: str, request: PageRequest
) -> tuple[list[Citation], str]:
    get_document(connection, tenant_id, document_id)
    query = sa.select(passages).filter_by(document_id=document_id)
    rows, token = page(connection, query, passages.c.number, request, ascending=True)
    return [row.passage for row in rows], token
