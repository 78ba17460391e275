"""What every table is made of: columns for what is queried, and a serialised message for the rest."""

from typing import Any

import sqlalchemy as sa
from google.protobuf.message import Message

metadata = sa.MetaData(
    naming_convention={
        "pk": "%(table_name)s_pk",
        "fk": "%(table_name)s_%(column_0_name)s_fk",
        "uq": "%(table_name)s_%(column_0_N_name)s_uq",
        "ix": "%(table_name)s_%(column_0_N_name)s_ix",
    }
)


class Serialised(sa.TypeDecorator[Message]):
    impl = sa.LargeBinary
    cache_ok = True

    def __init__(self, message_type: type[Message]) -> None:
        super().__init__()
        self.message_type = message_type

    def process_bind_param(self, value: Message | None, dialect: sa.Dialect) -> bytes | None:
        return None if value is None else value.SerializeToString()

    def process_result_value(self, value: bytes | None, dialect: sa.Dialect) -> Message | None:
        return None if value is None else self.message_type.FromString(value)


def owned_by(owner: str, *, nullable: bool = False, primary_key: bool = False) -> sa.Column[Any]:
    """A reference to an owner, such as a tenant, a profile or a job, whose deletion takes the row with it."""
    key = sa.ForeignKey(f"{owner}s.id", ondelete="CASCADE")
    return sa.Column(f"{owner}_id", sa.Text, key, nullable=nullable, primary_key=primary_key)
