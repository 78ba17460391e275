"""From an HTTP request to the message of the method that it calls."""

import asyncio
import json
from collections.abc import Coroutine
from typing import Any

from fastapi import Request
from google.protobuf import json_format, message_factory
from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message
from starlette.requests import ClientDisconnect

from quizwright.errors import InvalidArgument, TooLarge, Unconditional
from quizwright.gateway.routes import Route
from quizwright.messages import is_map, rule_of
from quizwright.runtime.wire import MAX_FILE_BYTES

MAX_JSON_BYTES = 1 << 20

_GONE = "the client closed the connection"


async def read_request(route: Route, request: Request) -> Message:
    if unknown := request.query_params.keys() - route.query_fields:
        raise InvalidArgument(_unknown("query parameter", min(unknown), route.query_fields))
    if route.verb == "PUT" and "If-Match" in route.headers and not request.headers.get("If-Match"):
        raise Unconditional("send the ETag that you read as the header If-Match, so that no other edit is lost")
    message = message_factory.GetMessageClass(route.method.input_type)()
    fields: dict[str, Any] = {name: _flag(route, name, text) for name, text in request.query_params.items()}
    fields |= request.path_params
    fields |= {name: request.headers[header] for header, name in route.headers.items() if header in request.headers}
    fill(message, fields, "the request")
    if route.body_is_request:
        fill(message, await _json(request), "the body")
    elif route.body and route.body_is_file:
        setattr(message, route.body.name, await _file(request))
    elif route.body:
        fill(getattr(message, route.body.name), await _json(request), "the body")
    return message


async def while_connected[T](request: Request, call: Coroutine[Any, Any, T]) -> T:
    """The server does not cancel a request whose client has gone, and a model would work on for nobody."""

    async def disconnection() -> None:
        # A route that takes no body has not read its empty one.
        while (await request.receive())["type"] != "http.disconnect":
            pass

    answer, gone = asyncio.create_task(call), asyncio.create_task(disconnection())
    try:
        await asyncio.wait((answer, gone), return_when=asyncio.FIRST_COMPLETED)
        if not answer.done():
            raise InvalidArgument(_GONE)
        return answer.result()
    finally:
        answer.cancel()
        gone.cancel()


def _flag(route: Route, name: str, text: str) -> str | bool:
    """Protobuf's JSON takes a number in quotes, but not a boolean."""
    is_flag = route.method.input_type.fields_by_name[name].type == FieldDescriptor.TYPE_BOOL
    return {"true": True, "false": False}.get(text.lower(), text) if is_flag else text


async def _body(request: Request, limit: int) -> bytes:
    # FastAPI's own limit answers in its own form, not with a problem.
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > limit:
                raise TooLarge(f"the body is over {limit} bytes ({limit >> 20} MiB)")
    except ClientDisconnect:
        raise InvalidArgument(_GONE) from None
    return bytes(body)


async def _file(request: Request) -> bytes:
    if request.headers.get("Content-Type", "").startswith("multipart/"):
        raise InvalidArgument("send the file itself as the body, not a form: with curl, --data-binary @FILE")
    return await _body(request, MAX_FILE_BYTES)


async def _json(request: Request) -> object:
    body = await _body(request, MAX_JSON_BYTES)
    try:
        return json.loads(body)
    except (ValueError, RecursionError) as error:
        raise InvalidArgument(f"the body is not valid JSON: {error}") from error


def fill(message: Message, members: object, name: str) -> None:
    """Goes field by field, to say in the client's terms what ParseDict would crash on, or say in Python's."""
    if not isinstance(members, dict):
        raise InvalidArgument(f"{name} must be a JSON object")
    message.SetInParent()
    fields: Any = message.DESCRIPTOR.fields_by_name
    for key, value in members.items():
        if not key.isascii() or key not in fields:
            known = [field.name for field in fields.values() if not rule_of(field).output_only]
            raise InvalidArgument(_unknown("field", key, known))
        field = fields[key]
        if rule_of(field).output_only or (value is None and not rule_of(field).required):
            continue
        if field.message_type and not is_map(field):
            (_fill_list if field.is_repeated else fill)(getattr(message, key), value, key)
            continue
        try:
            json_format.ParseDict({key: value}, message)
        except json_format.ParseError, OverflowError:
            raise InvalidArgument(f"{key} must be {_expected(field)}") from None


def _fill_list(messages: Any, items: object, name: str) -> None:
    if not isinstance(items, list):
        raise InvalidArgument(f"{name} must be a list")
    for item in items:
        fill(messages.add(), item, f"each of {name}")


def _expected(field: FieldDescriptor) -> str:
    if field.enum_type:
        return f"one of {', '.join(value.name for value in field.enum_type.values[1:])}"
    if field.message_type:
        numbers = field.message_type.fields_by_name["value"].type != field.TYPE_STRING
        return f"an object of {'numbers' if numbers else 'strings'}"
    if field.is_repeated:
        return "a list of strings"
    nouns = {
        field.TYPE_STRING: "a string",
        field.TYPE_BOOL: "true or false",
        field.TYPE_DOUBLE: "a number",
        field.TYPE_UINT32: "a whole number from 0 to 4294967295",
    }
    return nouns.get(field.type, "a whole number")


def _unknown(what: str, name: str, known: list[str]) -> str:
    return f"unknown {what} {name[:100]!r}; " + (f"the known ones are {', '.join(known)}" if known else "none is taken")
