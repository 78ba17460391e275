from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass
from typing import Any

from google.protobuf.empty_pb2 import Empty

from quizwright.gateway import store
from quizwright.gateway.takeout import Takeout
from quizwright.runtime.caller import tenant
from quizwright.runtime.database import Database
from quizwright.runtime.server import Context
from quizwright.v1 import gateway_pb2 as pb
from quizwright.v1.file_pb2 import FilePiece
from quizwright.v1.gateway_pb2_grpc import GatewayServiceServicer


@dataclass
class GatewayServicer(GatewayServiceServicer):
    database: Database
    stubs: Mapping[str, Any]
    """By service."""

    async def GetTenant(self, request: pb.GetTenantRequest, context: Context) -> pb.Tenant:
        return await self.database.read(store.get_tenant, tenant())

    async def ExportTenant(self, request: pb.ExportTenantRequest, context: Context) -> AsyncIterator[FilePiece]:
        owner = await self.database.read(store.get_tenant, tenant())
        yield FilePiece(filename=f"{owner.name}.zip", media_type="application/zip")
        async for block in Takeout(self.stubs).zipped(owner):
            yield FilePiece(content=block)

    async def DeleteTenant(self, request: pb.DeleteTenantRequest, context: Context) -> Empty:
        await self.database.write(store.delete_tenant, tenant(), request.name)
        return Empty()
