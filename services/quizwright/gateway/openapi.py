"""The OpenAPI document's parts, derived from the contracts: their types, their rules and their comments."""

from functools import cache
from importlib.resources import files
from typing import Any

from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.descriptor_pb2 import FileDescriptorSet

from quizwright.gateway.routes import NEXT_PAIR, Route
from quizwright.messages import is_map, rule_of
from quizwright.runtime.wire import MAX_FILE_BYTES
from quizwright.v1.gateway_pb2 import Problem
from quizwright.v1.preference_pb2 import Pair

Json = dict[str, Any]

_FILE = {"schema": {"type": "string", "format": "binary"}}
_SCALARS: dict[int, Json] = {
    FieldDescriptor.TYPE_STRING: {"type": "string"},
    FieldDescriptor.TYPE_BOOL: {"type": "boolean"},
    FieldDescriptor.TYPE_DOUBLE: {"type": "number"},
    FieldDescriptor.TYPE_INT32: {"type": "integer", "format": "int32"},
    FieldDescriptor.TYPE_UINT32: {"type": "integer", "minimum": 0, "maximum": 2**32 - 1},
}


class Schemas:
    """Describes operations, and collects the schemas that they refer to."""

    def __init__(self) -> None:
        self.components: Json = {}

    def operation(self, route: Route) -> Json:
        fields = route.method.input_type.fields_by_name
        places = [
            *(("path", name, name) for name in route.path_fields),
            *(("query", name, name) for name in route.query_fields),
            *(("header", header, name) for header, name in route.headers.items()),
        ]
        operation: Json = {
            "description": _comments().get(route.method.full_name, ""),
            "parameters": [
                {
                    "in": place,
                    "name": name,
                    "required": place == "path" or rule_of(fields[field]).required,
                    "schema": self._field(fields[field]),
                }
                for place, name, field in places
            ],
            "responses": self._responses(route)
            | {"default": self._response("An error", Problem.DESCRIPTOR, "application/problem+json")},
        }
        if body := self._body(route):
            operation["requestBody"] = {"required": True, **body}
        return operation

    def _body(self, route: Route) -> Json | None:
        if route.body_is_request:
            return {"content": {"application/json": {"schema": self._message(route.method.input_type)}}}
        if route.body is None:
            return None
        if route.body_is_file:
            limit = f"It is the raw body, not a form, and at most {MAX_FILE_BYTES >> 20} MiB."
            return {
                "description": f"{_comments()[route.body.full_name]} {limit}",
                "content": {"application/octet-stream": _FILE},
            }
        return {"content": {"application/json": {"schema": self._field(route.body)}}}

    def _responses(self, route: Route) -> Json:
        if route is NEXT_PAIR:
            return {
                "200": self._response("The pair to choose from", Pair.DESCRIPTOR),
                "202": {"description": "No pair is ready yet: ask again"},
                "204": {"description": "The diagnostic is complete"},
            }
        if route.status == 204:
            return {"204": {"description": "Success"}}
        if route.reply_is_file:
            return {"200": {"description": "The file", "content": {"*/*": _FILE}}}
        output = route.method.output_type
        if route.method.server_streaming:
            return {
                "200": self._response("Server-sent events, each with this data", output, "text/event-stream"),
                "204": {"description": "The job has ended, and has no later event"},
            }
        return {str(route.status): self._response("Success", output)}

    def _response(self, description: str, message: Descriptor, media_type: str = "application/json") -> Json:
        return {"description": description, "content": {media_type: {"schema": self._message(message)}}}

    def _message(self, message: Any) -> Json:
        if message.full_name == "google.protobuf.Timestamp":
            return {"type": "string", "format": "date-time"}
        if message.name not in self.components:
            self.components[message.name] = _without_empties(
                type="object",
                description=_comments().get(message.full_name),
                properties={field.name: self._field(field) for field in message.fields},
                required=[field.name for field in message.fields if rule_of(field).required],
            )
        return {"$ref": f"#/components/schemas/{message.name}"}

    def _field(self, field: Any) -> Json:
        rule = rule_of(field)
        value = self._value(field.message_type.fields_by_name["value"] if is_map(field) else field)
        value |= _without_empties(maxLength=rule.max_length)
        value |= {key: getattr(rule, key[:3]) for key in ("minimum", "maximum") if rule.HasField(key[:3])}  # type: ignore[arg-type]
        if is_map(field):
            value = _without_empties(type="object", additionalProperties=value, maxProperties=rule.max_items)
        elif field.is_repeated:
            value = _without_empties(type="array", items=value, maxItems=rule.max_items)
        return value | _without_empties(description=_comments().get(field.full_name), readOnly=rule.output_only)

    def _value(self, field: FieldDescriptor) -> Json:
        if field.message_type:
            return self._message(field.message_type)
        if field.enum_type:
            return {"type": "string", "enum": [value.name for value in field.enum_type.values]}
        return dict(_SCALARS[field.type])


def _without_empties(**members: Any) -> Json:
    return {key: value for key, value in members.items() if value}


@cache
def _comments() -> dict[str, str]:
    """By full name. Generated Python drops comments, so they are read from the compiler's descriptor set."""
    contracts = FileDescriptorSet.FromString(files("quizwright.v1").joinpath("contracts.binpb").read_bytes())
    comments = {}
    for file in contracts.file:
        for location in file.source_code_info.location:
            if location.leading_comments:
                node, names = file, [file.package]
                # A path alternates the number of a repeated field with an index into it.
                for number, index in zip(location.path[::2], location.path[1::2], strict=False):
                    node = getattr(node, node.DESCRIPTOR.fields_by_number[number].name)[index]
                    names.append(node.name)
                comments[".".join(names)] = " ".join(location.leading_comments.split())
    return comments
