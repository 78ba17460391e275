"""Tenants and their keys. Only a key's hash is kept."""

import hashlib
import secrets

import sqlalchemy as sa

from quizwright.errors import InvalidArgument, NotFound
from quizwright.messages import new_id
from quizwright.runtime.database import insert_if_absent
from quizwright.runtime.jobs import store as jobs
from quizwright.runtime.tables import metadata, owned_by
from quizwright.v1.gateway_pb2 import Tenant

tenants = sa.Table(
    "tenants",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("name", sa.Text, nullable=False, unique=True),
)

keys = sa.Table(
    "keys",
    metadata,
    sa.Column("hash", sa.Text, primary_key=True),
    owned_by("tenant"),
    sa.Index(None, "tenant_id"),
)


def new_key() -> str:
    return f"qw_{secrets.token_urlsafe(32)}"


def add_key(connection: sa.Connection, tenant_name: str, key: str) -> None:
    """Creates the tenant if it is new."""
    insert_if_absent(connection, tenants, id=new_id("ten"), name=tenant_name)
    tenant_id = connection.scalar(sa.select(tenants.c.id).filter_by(name=tenant_name))
    insert_if_absent(connection, keys, hash=_hash(key), tenant_id=tenant_id)


def has_keys(connection: sa.Connection) -> bool:
    return connection.execute(keys.select().limit(1)).first() is not None


def tenant_of(connection: sa.Connection, key: str) -> str | None:
    tenant_id: str | None = connection.scalar(sa.select(keys.c.tenant_id).filter_by(hash=_hash(key)))
    return tenant_id


def get_tenant(connection: sa.Connection, tenant_id: str) -> Tenant:
    row = connection.execute(tenants.select().filter_by(id=tenant_id)).first()
    if row is None:
        raise NotFound("the tenant has just been deleted")
    return Tenant(**row._asdict())


def delete_tenant(connection: sa.Connection, tenant_id: str, name: str) -> None:
    if name != get_tenant(connection, tenant_id).name:
        raise InvalidArgument("name is not that of this key's tenant, so nothing was deleted")
    jobs.delete(connection, tenant_id=tenant_id)
    connection.execute(tenants.delete().filter_by(id=tenant_id))


def _hash(key: str) -> str:
    # A key made here is 256 random bits, so a slow hash would add nothing but time to every request.
    return hashlib.sha256(key.encode()).hexdigest()
