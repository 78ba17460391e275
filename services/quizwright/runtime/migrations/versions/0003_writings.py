"""What an evaluation's arms wrote is kept for later ones."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "writings",
        sa.Column("tenant_id", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("job_id", sa.Text(), nullable=False),
        sa.Column("written", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["tenant_id"], ["tenants.id"], name="writings_tenant_id_fk", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], name="writings_job_id_fk", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("tenant_id", "key", name="writings_pk"),
    )
    op.create_index("writings_job_id_ix", "writings", ["job_id"])
