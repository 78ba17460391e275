"""Making a create request safe to repeat."""

import hashlib
from collections.abc import Callable
from typing import Any

import sqlalchemy as sa

from quizwright.errors import AlreadyExists
from quizwright.runtime.database import insert_if_absent
from quizwright.runtime.tables import metadata, owned_by

requests = sa.Table(
    "requests",
    metadata,
    owned_by("tenant", primary_key=True),
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("fingerprint", sa.Text, nullable=False),
    sa.Column("resource_id", sa.Text, nullable=False),
    owned_by("profile", nullable=True),
    sa.Index(None, "profile_id"),
)


def recall(connection: sa.Connection, tenant_id: str, request: Any) -> str | None:
    """The id of what an earlier request with this key created."""
    first = connection.execute(sa.select(requests).filter_by(tenant_id=tenant_id, key=request.request_id)).first()
    if first and first.fingerprint != _fingerprint(request):
        raise AlreadyExists("this Idempotency-Key was already used for a different request")
    return first.resource_id if first else None


def create_once(
    connection: sa.Connection,
    tenant_id: str,
    request: Any,
    new_id: str,
    create: Callable[[sa.Connection], None],
    profile_id: str,
) -> str:
    """Runs `create` and returns `new_id`, unless the request repeats an earlier one: then returns that one's id.

    The key and the resource are written in one transaction, so neither exists without the other. The key is deleted
    with the resource's profile, if it has one.
    """
    if request.request_id:
        row = {"tenant_id": tenant_id, "key": request.request_id, "fingerprint": _fingerprint(request)}
        insert_if_absent(connection, requests, **row, resource_id=new_id)
        if (first_id := recall(connection, tenant_id, request)) and first_id != new_id:
            return first_id
    create(connection)
    if request.request_id and profile_id:
        # Only now, since what was created may be the profile itself.
        key = requests.update().filter_by(tenant_id=tenant_id, key=request.request_id)
        connection.execute(key.values(profile_id=profile_id))
    return new_id


def _fingerprint(request: Any) -> str:
    return hashlib.sha256(request.DESCRIPTOR.name.encode() + request.SerializeToString(deterministic=True)).hexdigest()
