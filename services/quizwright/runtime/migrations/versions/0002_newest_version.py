"""A profile's active version need not be its newest."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("profiles", sa.Column("newest_version", sa.Integer(), nullable=False, server_default="0"))
    op.execute("UPDATE profiles SET newest_version = active_version")
