"""From a method's reply, or its error, to an HTTP response."""

import asyncio
import contextlib
import math
import re
from collections.abc import AsyncIterator, Mapping
from http import HTTPStatus
from urllib.parse import quote

from fastapi import Response
from fastapi.responses import JSONResponse, StreamingResponse
from fastapi.sse import KEEPALIVE_COMMENT, format_sse_event
from google.protobuf.message import Message

from quizwright.errors import QuizwrightError, TooLarge, Unconditional
from quizwright.messages import to_dict, to_json
from quizwright.runtime.caller import caller
from quizwright.v1.file_pb2 import FilePiece
from quizwright.v1.gateway_pb2 import Problem
from quizwright.v1.job_pb2 import JobEvent
from quizwright.v1.preference_pb2 import GetNextPairResponse

STATUSES = {
    "INVALID_ARGUMENT": 400,
    "UNAUTHENTICATED": 401,
    "NOT_FOUND": 404,
    "ALREADY_EXISTS": 409,
    "FAILED_PRECONDITION": 409,
    "ABORTED": 412,
    "RESOURCE_EXHAUSTED": 429,
    "INTERNAL": 500,
    "UNAVAILABLE": 503,
    "DEADLINE_EXCEEDED": 504,
}
_FINER_STATUSES: dict[type[QuizwrightError], int] = {TooLarge: 413, Unconditional: 428}

_UNFIT_FOR_A_NAME = re.compile(r'[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\\/:*?"<>|]|^[. ]')
_UNFIT_FOR_A_HEADER = re.compile(r"[^ -~]|[%;]")


def reply(message: Message, status: int = 200) -> Response:
    if status == 204:
        return Response(status_code=status)
    etag = getattr(message, "etag", "")
    return JSONResponse(to_dict(message), status, {"ETag": etag} if etag else None)


def next_pair(response: GetNextPairResponse) -> Response:
    if response.complete:
        return Response(status_code=204)
    return reply(response.pair) if response.HasField("pair") else JSONResponse({}, 202, {"Retry-After": "1"})


async def download(pieces: AsyncIterator[FilePiece]) -> Response:
    """A failure after the first piece breaks the connection, so that half a file cannot pass for a whole one."""
    first = await anext(pieces)
    headers = {"Content-Disposition": _attachment(first.filename), "X-Content-Type-Options": "nosniff"}
    if first.HasField("loss_count"):
        headers["Quizwright-Losses"] = str(first.loss_count)
    return StreamingResponse((piece.content async for piece in pieces), headers=headers, media_type=first.media_type)


def _attachment(filename: str) -> str:
    """As in RFC 6266. A teacher's title must end neither the name nor the header, and must not become a path."""
    name = _UNFIT_FOR_A_NAME.sub("_", filename)
    plain = _UNFIT_FOR_A_HEADER.sub("_", name)
    return f'attachment; filename="{plain}"' + ("" if plain == name else f"; filename*=UTF-8''{quote(name)}")


async def event_stream(events: AsyncIterator[JobEvent], stopping: asyncio.Event) -> Response:
    # Awaited before the response begins, so that an unknown job is a 404 and not an empty stream.
    if (first := await anext(events, None)) is None:
        # The one status that stops a browser's EventSource from reconnecting.
        return Response(status_code=204)

    async def frames() -> AsyncIterator[bytes]:
        event: JobEvent | None = first
        # A stream that breaks, or outlives this gateway, just ends: the client resumes from its last id.
        with contextlib.suppress(QuizwrightError):
            while event is not None and not stopping.is_set():
                yield _frame(event)
                event = await anext(events, None)

    headers = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
    return StreamingResponse(frames(), headers=headers, media_type="text/event-stream")


def _frame(event: JobEvent) -> bytes:
    if not event.sequence:
        return KEEPALIVE_COMMENT
    return format_sse_event(data_str=to_json(event), event=event.WhichOneof("content"), id=str(event.sequence))


def problem(error: QuizwrightError, status: int | None = None, headers: Mapping[str, str] | None = None) -> Response:
    status = status or _FINER_STATUSES.get(type(error), STATUSES[error.code])
    body = Problem(
        type="about:blank",
        title=HTTPStatus(status).phrase,
        status=status,
        # The detail may quote a lone surrogate from the client's JSON.
        detail=str(error).encode(errors="replace").decode(),
        code=error.code,
        request_id=caller().request_id,
    )
    headers = dict(headers or {})
    if status == 401:
        headers["WWW-Authenticate"] = "Bearer"
    if error.retry_after is not None:
        headers["Retry-After"] = str(math.ceil(error.retry_after))
    return JSONResponse(to_dict(body), status, headers, media_type="application/problem+json")
