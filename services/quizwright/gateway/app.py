"""The FastAPI application. Each route authenticates, calls one method, and returns its reply."""

import asyncio
from collections.abc import Awaitable, Callable
from importlib.metadata import version
from typing import Annotated, Any

import grpc
from fastapi import Depends, FastAPI, Request, Response
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub
from starlette.exceptions import HTTPException

from quizwright.errors import NotFound, Unauthenticated, Unavailable
from quizwright.gateway import replies, store
from quizwright.gateway.observing import Observer, start_counting
from quizwright.gateway.openapi import Schemas
from quizwright.gateway.reading import read_request, while_connected
from quizwright.gateway.routes import NEXT_PAIR, ROUTES, STUBS, Route
from quizwright.gateway.uploads import Uploads
from quizwright.runtime.caller import Caller, act_for, caller
from quizwright.runtime.channels import SLOW_SECONDS, Channels
from quizwright.runtime.database import Database

Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


def create_app(database: Database, channels: Channels, stopping: asyncio.Event) -> FastAPI:
    # FastAPI's documentation pages load their scripts from a third party.
    app = FastAPI(title="Quizwright", version=version("quizwright"), docs_url=None, redoc_url=None)
    app.add_middleware(Observer)
    app.add_exception_handler(HTTPException, _no_route)
    app.add_api_route("/healthz", _alive, name="Alive", operation_id="Alive")
    app.add_api_route("/readyz", _readiness(channels), name="Ready", operation_id="Ready")

    async def authenticate(bearer: Bearer) -> None:
        if bearer is None:
            raise Unauthenticated("send an API key, as the header `Authorization: Bearer KEY`")
        if not (tenant_id := await database.read(store.tenant_of, bearer.credentials)):
            raise Unauthenticated("this API key is not known")
        act_for(Caller(tenant_id, caller().request_id))

    stubs = {service: channels.stub(service, stub_type) for service, stub_type in STUBS.items()}
    schemas, uploads = Schemas(), Uploads()
    for route in ROUTES:
        start_counting(route)
        app.add_api_route(
            route.path,
            _endpoint(route, getattr(stubs[route.service], route.rpc), stopping, uploads),
            methods=[route.verb],
            name=route.rpc,
            operation_id=route.rpc,
            tags=[route.service],
            dependencies=[Depends(authenticate)],
            status_code=route.status,
            response_class=Response,
            openapi_extra=schemas.operation(route),
        )
    app.openapi()["components"]["schemas"] = schemas.components
    return app


def _endpoint(
    route: Route, method: Any, stopping: asyncio.Event, uploads: Uploads
) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        message = await read_request(route, request)
        if route.reply_is_file:
            return await replies.download(method(message))
        if route.method.server_streaming:
            return await replies.event_stream(method(message), stopping)
        call = while_connected(request, method(message, timeout=SLOW_SECONDS)) if route.slow else method(message)
        return replies.next_pair(await call) if route is NEXT_PAIR else replies.reply(await call, route.status)

    async def upload(request: Request) -> Response:
        with uploads.one_more(caller().tenant_id):
            return await endpoint(request)

    return upload if route.body_is_file else endpoint


async def _alive() -> dict[str, str]:
    """Answers 200 while the gateway runs. It checks no other part, which restarting the gateway would not mend."""
    return {"status": "alive"}


def _readiness(channels: Channels) -> Callable[[], Awaitable[dict[str, str]]]:
    loading = {service: HealthStub(channels.raw(service)) for service in ("generation", "judge")}

    # It stays ready once it has been: choices and reading still work while a model restarts.
    async def ready() -> dict[str, str]:
        """Answers 200 once the models are loaded, and 503 until then."""
        for service, health in list(loading.items()):
            if not await _is_serving(health):
                raise Unavailable(f"the {service} service has not loaded its model yet", retry_after=1)
            loading.pop(service, None)
        return {"status": "ready"}

    return ready


async def _is_serving(health: Any) -> bool:
    try:
        reply = await health.Check(HealthCheckRequest(), timeout=1)
    except grpc.aio.AioRpcError:
        return False
    return bool(reply.status == HealthCheckResponse.SERVING)


async def _no_route(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    return replies.problem(
        NotFound(f"there is no such route for {request.method}; /openapi.json lists them"),
        error.status_code,
        error.headers,
    )
