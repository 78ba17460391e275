"""Prompt sets, ratings, and what an evaluation gives a tuning."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "prompt_sets",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("tenant_id", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("prompt_set", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["tenant_id"], ["tenants.id"], name="prompt_sets_tenant_id_fk", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="prompt_sets_pk"),
        sa.UniqueConstraint("tenant_id", "digest", name="prompt_sets_tenant_id_digest_uq"),
    )
    op.create_table(
        "problems",
        sa.Column("prompt_set_id", sa.Text(), nullable=False),
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("problem", sa.LargeBinary(), nullable=False),
        sa.Column("prompt", sa.LargeBinary(), nullable=True),
        sa.ForeignKeyConstraint(
            ["prompt_set_id"], ["prompt_sets.id"], name="problems_prompt_set_id_fk", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("prompt_set_id", "number", name="problems_pk"),
    )
    op.create_table(
        "ratings",
        sa.Column("job_id", sa.Text(), nullable=False),
        sa.Column("rater", sa.Text(), nullable=False),
        sa.Column("ratings", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], name="ratings_job_id_fk", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("job_id", "rater", name="ratings_pk"),
    )
    op.create_table(
        "lessons",
        sa.Column("job_id", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("lessons", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], name="lessons_job_id_fk", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("job_id", name="lessons_pk"),
    )
    op.create_index("lessons_digest_ix", "lessons", ["digest"])
