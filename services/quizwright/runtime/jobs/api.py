"""The five methods that every kind of job offers: create, get, list, cancel and watch."""

import time
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa
from google.protobuf.message import Message

from quizwright.messages import new_id
from quizwright.runtime.caller import Caller, caller, tenant
from quizwright.runtime.database import Database
from quizwright.runtime.idempotency import create_once, recall
from quizwright.runtime.jobs import store
from quizwright.runtime.jobs.store import Kind
from quizwright.v1.job_pb2 import JobEvent

HEARTBEAT_SECONDS = 5.0


@dataclass(frozen=True)
class JobApi[M: Message]:
    kind: Kind[M]
    database: Database
    pending_per_tenant: int

    async def create(
        self, request: Any, plan: Callable[[], Awaitable[M]], attach: Callable[[sa.Connection, str], None] | None = None
    ) -> str:
        """Returns the job's id. `plan` checks the request and fills in its defaults, unless it is a repeat.

        `attach` is given that id, and stores what else the job needs in the same transaction.
        """
        if request.request_id and (earlier := await self.database.read(recall, tenant(), request)):
            return earlier
        asker, job_id = caller(), new_id(self.kind.id_prefix)
        resource = await plan()
        profile_id = getattr(resource, "profile_id", "")

        def submit(connection: sa.Connection) -> None:
            self.submit(connection, asker, job_id, resource, profile_id)
            if attach:
                attach(connection, job_id)

        return await self.database.write(create_once, asker.tenant_id, request, job_id, submit, profile_id)

    def submit(self, connection: sa.Connection, asker: Caller, job_id: str, resource: M, profile_id: str) -> None:
        store.require_room(connection, asker.tenant_id, self.kind, self.pending_per_tenant)
        store.submit(connection, asker, self.kind, job_id, resource, profile_id)

    async def get(self, job_id: str) -> M:
        return self.kind.resource(await self.database.read(store.get, tenant(), self.kind, job_id))

    async def list(self, request: Any) -> tuple[list[M], str]:
        return await self.database.read(
            store.list_page, tenant(), self.kind, getattr(request, "profile_id", ""), request
        )

    async def cancel(self, job_id: str) -> str:
        await self.database.write(store.cancel, tenant(), self.kind, job_id)
        return job_id

    async def watch(self, job_id: str, after: int) -> AsyncIterator[JobEvent]:
        """Begins with a heartbeat, so that a caller learns at once that there is more to come."""
        next_heartbeat = 0.0
        async for _ in self.database.changes():
            events, ended = await self.database.read(store.events_after, tenant(), self.kind, job_id, after)
            if ended and not events:
                return
            if time.monotonic() >= next_heartbeat:
                next_heartbeat = time.monotonic() + HEARTBEAT_SECONDS
                yield JobEvent()
            for event in events:
                after = event.sequence
                yield event
            if ended:
                return
