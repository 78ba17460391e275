"""Questions are reviewed, searched and imported, and all that belongs to a profile is deleted with it."""

from typing import Any

import sqlalchemy as sa
from alembic import op
from alembic.operations import BatchOperations

from quizwright.messages import project
from quizwright.questions.catalogue import card
from quizwright.v1.bank_pb2 import QuestionSet
from quizwright.v1.question_pb2 import Brief, Question

revision = "0005"
down_revision = "0004"

BATCH = 500


def upgrade() -> None:
    op.create_table(
        "imports",
        sa.Column("id", sa.Text(), nullable=False),
        *_owner("imports", "tenant"),
        *_owner("imports", "profile"),
        sa.Column("report", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="imports_pk"),
    )
    _index("imports", "tenant_id", "id")
    _index("imports", "profile_id")

    # SQLite makes this table anew, which must come before any other refers to it.
    _widen_questions()
    _catalogue_questions()
    _give_documents_to_profiles()
    _give_to_profiles("requests")
    op.execute(
        "UPDATE requests SET profile_id = coalesce((SELECT id FROM profiles WHERE id = resource_id),"
        " (SELECT jobs.profile_id FROM jobs WHERE id = resource_id))"
    )
    op.add_column("pairs", sa.Column("source_id", sa.Text()))

    op.create_table(
        "revisions",
        *_owner("revisions", "question"),
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("revision", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("question_id", "number", name="revisions_pk"),
    )
    op.create_table(
        "untold_reviews",
        sa.Column("id", sa.Text(), nullable=False),
        *_owner("untold_reviews", "tenant"),
        *_owner("untold_reviews", "profile"),
        sa.Column("family_id", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="untold_reviews_pk"),
    )
    op.create_table(
        "job_files",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("job_id", sa.Text()),
        sa.Column("sweep_time", sa.Double()),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], name="job_files_job_id_fk", ondelete="SET NULL"),
        sa.PrimaryKeyConstraint("name", name="job_files_pk"),
    )
    _index("job_files", "job_id")
    op.execute("INSERT INTO job_files (name, job_id) SELECT id, id FROM jobs WHERE kind = 'training-job'")


def _widen_questions() -> None:
    """Each column has a default, so that the release before can still add a question during an upgrade."""
    defaults: dict[str, tuple[Any, Any]] = {
        **dict.fromkeys(("family_id", "fingerprint", "words"), (sa.Text, "")),
        **dict.fromkeys(("revision", "review"), (sa.Integer, "1")),
        **dict.fromkeys(("type", "key_check", "worst_finding"), (sa.Integer, "0")),
        "edited": (sa.Boolean, sa.false()),
        "update_time": (sa.Double, "0"),
    }
    with op.batch_alter_table("questions") as table:
        table.alter_column("job_id", nullable=True, existing_type=sa.Text())
        table.add_column(sa.Column("brief", sa.LargeBinary()))
        for name, (kind, default) in defaults.items():
            table.add_column(sa.Column(name, kind, nullable=False, server_default=default))
        for owner in ("profile", "import"):
            _add_owner(table, "questions", owner)
    for columns in (("tenant_id", "id"), ("profile_id", "id"), ("import_id", "position"), ("family_id",)):
        _index("questions", *columns)


def _catalogue_questions() -> None:
    connection, last = op.get_bind(), ""
    batch = sa.text(
        "SELECT questions.id, question, job_id, jobs.profile_id, resource, create_time FROM questions"
        " JOIN jobs ON jobs.id = job_id WHERE questions.id > :last ORDER BY questions.id LIMIT :size"
    )
    while rows := connection.execute(batch, {"last": last, "size": BATCH}).all():
        filled = [_catalogued(row) for row in rows]
        assignments = ", ".join(f"{name} = :{name}" for name in filled[0] if name != "id")
        connection.execute(sa.text(f"UPDATE questions SET {assignments} WHERE id = :id"), filled)
        last = rows[-1].id


def _catalogued(row: Any) -> dict[str, object]:
    brief = project(QuestionSet.FromString(row.resource), Brief)
    return {
        "id": row.id,
        "profile_id": row.profile_id,
        "family_id": row.job_id,
        "brief": brief.SerializeToString(),
        "update_time": row.create_time,
        **card(Question.FromString(row.question), brief.topic),
    }


def _give_documents_to_profiles() -> None:
    """SQLite makes the table anew, and dropping the old one deletes the passages."""
    remade = op.get_bind().dialect.name == "sqlite"
    if remade:
        op.execute("CREATE TEMPORARY TABLE kept_passages AS SELECT * FROM passages")
    _give_to_profiles("documents")
    if remade:
        op.execute("INSERT INTO passages SELECT * FROM kept_passages")
        op.execute("DROP TABLE kept_passages")


def _give_to_profiles(name: str) -> None:
    with op.batch_alter_table(name) as table:
        _add_owner(table, name, "profile")
    _index(name, "profile_id")


def _add_owner(table: BatchOperations, name: str, owner: str) -> None:
    table.add_column(sa.Column(f"{owner}_id", sa.Text()))
    table.create_foreign_key(f"{name}_{owner}_id_fk", f"{owner}s", [f"{owner}_id"], ["id"], ondelete="CASCADE")


def _owner(table: str, owner: str) -> tuple[sa.Column[str], sa.ForeignKeyConstraint]:
    column, name = f"{owner}_id", f"{table}_{owner}_id_fk"
    key = sa.ForeignKeyConstraint([column], [f"{owner}s.id"], name=name, ondelete="CASCADE")
    return sa.Column(column, sa.Text(), nullable=False), key


def _index(table: str, *columns: str) -> None:
    op.create_index(f"{table}_{'_'.join(columns)}_ix", table, list(columns))
