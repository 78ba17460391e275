"""The life of a process that runs one service, or all of them."""

import asyncio
import gc
import secrets
import socket
from collections.abc import AsyncIterator, Collection, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, closing, contextmanager
from dataclasses import dataclass

import prometheus_client
import structlog
from grpc_health.v1 import health_pb2_grpc
from grpc_health.v1.health import aio as health_aio
from grpc_health.v1.health_pb2 import HealthCheckResponse

from quizwright.cli.models import Models
from quizwright.cli.services import Role, Service
from quizwright.cli.wiring import Wiring
from quizwright.errors import FailedPrecondition, InvalidArgument
from quizwright.gateway.server import serving_http
from quizwright.runtime import schema
from quizwright.runtime.channels import Channels
from quizwright.runtime.database import Database
from quizwright.runtime.server import create_server, listen
from quizwright.runtime.settings import Settings
from quizwright.training.process import TrainerProcess

log = structlog.get_logger()

GRACE_SECONDS = 5


@dataclass(frozen=True)
class Addresses:
    api: str
    grpc: str
    metrics: str


@asynccontextmanager
async def hosting(
    services: Collection[Service], settings: Settings, roles: Collection[Role] = tuple(Role)
) -> AsyncIterator[Addresses]:
    """Yields once the services are ready. On the way out, hands jobs back and lets calls finish."""
    alone = len(services) == len(Service)
    if not alone and not settings.service_token:
        raise InvalidArgument("set QUIZWRIGHT_SERVICE_TOKEN to a secret that all the services share")
    token = settings.service_token.get_secret_value() if settings.service_token else secrets.token_hex(32)

    async with AsyncExitStack() as stack:
        # Ports first: a clash should not wait for a model to load.
        listener = None
        if Service.GATEWAY in services:
            with _binding(settings.host, settings.port):
                listener = stack.enter_context(socket.create_server((settings.host, settings.port)))
        with _binding(settings.host, settings.metrics_port):
            metrics, _ = prometheus_client.start_http_server(settings.metrics_port, settings.host)
        stack.callback(metrics.shutdown)
        server = create_server(token, settings.calls_per_service)
        with _binding(settings.host, settings.grpc_port):
            grpc_port = listen(server, f"{settings.host}:{settings.grpc_port}", settings.tls)
        addresses = Addresses(
            api=f"http://{settings.host}:{listener.getsockname()[1]}" if listener else "",
            grpc=f"{settings.host}:{grpc_port}",
            metrics=f"http://{settings.host}:{metrics.server_port}/metrics",
        )

        database = stack.enter_context(closing(Database(settings.database)))
        if any(service.has_tables for service in services):
            await database.read(schema.require_migrated)
        channels = Channels(dict.fromkeys(services, addresses.grpc) | settings.peers, token, settings.tls)
        stack.push_async_callback(channels.close)
        wiring = Wiring(
            settings, roles, server, channels, database, Models(settings), TrainerProcess(resident=not alone)
        )
        for service in services:
            wiring.add(service)
        stack.push_async_callback(wiring.close)

        health = health_aio.HealthServicer()
        health_pb2_grpc.add_HealthServicer_to_server(health, server)
        await health.set("", HealthCheckResponse.NOT_SERVING)
        await server.start()
        stack.push_async_callback(server.stop, GRACE_SECONDS)
        if listener:
            await stack.enter_async_context(serving_http(listener, database, channels))

        await wiring.models.start()
        # A large bank brings on collections, and each would stop every request to go through all that torch has made.
        gc.freeze()
        background = await stack.enter_async_context(asyncio.TaskGroup())
        for loop in wiring.loops:
            stack.callback(background.create_task(loop()).cancel)
        await health.set("", HealthCheckResponse.SERVING)
        stack.push_async_callback(health.enter_graceful_shutdown)
        log.info("ready", services=list(services), roles=list(roles), **vars(addresses))
        yield addresses


@contextmanager
def _binding(host: str, port: int) -> Iterator[None]:
    try:
        yield
    # gRPC raises RuntimeError, and does not say why.
    except (OSError, RuntimeError) as error:
        cause = error.strerror if isinstance(error, OSError) else "it may be in use"
        raise FailedPrecondition(f"cannot listen on port {port} of {host}: {cause}") from error
