"""What every protobuf message shares: ids, JSON, and the rules declared in the contracts."""

import json
import math
import re
import secrets
import time
from collections.abc import Iterable
from functools import cache
from typing import Any

from google.protobuf import json_format
from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message
from google.protobuf.timestamp_pb2 import Timestamp

from quizwright.errors import InvalidArgument
from quizwright.v1 import rules_pb2
from quizwright.v1.job_pb2 import Job

ID = re.compile(r"[a-z]+_[0-9a-f]+")
ENDED = (Job.SUCCEEDED, Job.FAILED, Job.CANCELLED)


def new_id(prefix: str) -> str:
    """Ids sort by age, so that one index serves both look-ups and paging."""
    return f"{prefix}_{time.time_ns() // 1000:014x}{secrets.token_hex(6)}"


def timestamp(seconds: float) -> Timestamp:
    stamp = Timestamp()
    stamp.FromMicroseconds(round(seconds * 1e6))
    return stamp


def random_seed() -> int:
    return secrets.randbits(32)


def to_dict(message: Message) -> dict[str, Any]:
    return json_format.MessageToDict(
        message, preserving_proto_field_name=True, always_print_fields_with_no_presence=True
    )


def to_json(message: Message) -> str:
    """One line of ASCII."""
    return json.dumps(to_dict(message))


def project[M: Message](source: Message, target: type[M]) -> M:
    """Builds a `target` from the fields of `source` that have the same names."""
    shared = target.DESCRIPTOR.fields_by_name
    return target(**{field.name: value for field, value in source.ListFields() if field.name in shared})


@cache
def rule_of(field: FieldDescriptor) -> rules_pb2.Rule:
    rule: rules_pb2.Rule = field.GetOptions().Extensions[rules_pb2.rule]
    return rule


def is_map(field: FieldDescriptor) -> bool:
    return field.message_type is not None and field.message_type.GetOptions().map_entry


def enforce_rules(request: Message) -> None:
    """Drops the fields that only a server may set, and refuses a request that breaks a rule."""
    field: Any
    for field in request.DESCRIPTOR.fields:
        rule, value = rule_of(field), getattr(request, field.name)
        if rule.output_only:
            request.ClearField(field.name)
        elif field.is_repeated:
            if rule.max_items and len(value) > rule.max_items:
                raise InvalidArgument(f"{field.name} has {len(value)} entries; the limit is {rule.max_items}")
            _check(field, value.values() if is_map(field) else value)
        elif rule.required and not _is_given(request, field):
            raise InvalidArgument(f"{field.name} is required and must not be empty")
        elif not field.has_presence or request.HasField(field.name):
            _check(field, [value])


def _is_given(request: Message, field: FieldDescriptor) -> bool:
    if field.has_presence:
        return request.HasField(field.name)
    value = getattr(request, field.name)
    return bool(value.strip() if isinstance(value, str) else value)


def _check(field: FieldDescriptor, values: Iterable[object]) -> None:
    rule, name = rule_of(field), field.name
    for value in values:
        match value:
            case Message():
                enforce_rules(value)
            case str() if rule.max_length and len(value) > rule.max_length:
                raise InvalidArgument(f"{name} has {len(value)} characters; the limit is {rule.max_length}")
            case str() if field.is_repeated and not value.strip():
                raise InvalidArgument(f"{name} has an empty entry")
            # PostgreSQL cannot hold or compare it.
            case str() if "\0" in value:
                raise InvalidArgument(f"{name} contains a NUL character")
            case int() if field.enum_type and value not in field.enum_type.values_by_number:
                names = ", ".join(known.name for known in field.enum_type.values[1:])
                raise InvalidArgument(f"{name} must be one of {names}")
            case float() if not math.isfinite(value):
                raise InvalidArgument(f"{name} must be a finite number")
            case int() | float() if rule.HasField("min") and value < rule.min:
                raise InvalidArgument(f"{name} must be at least {rule.min:g}, not {value}")
            case int() | float() if rule.HasField("max") and value > rule.max:
                raise InvalidArgument(f"{name} must be at most {rule.max:g}, not {value}")
