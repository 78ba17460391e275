"""The files of `submit questions`. A fault in either is found before anything is submitted."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from google.protobuf.message import Message

from quizwright.errors import FailedPrecondition, InvalidArgument
from quizwright.gateway.reading import fill
from quizwright.messages import enforce_rules
from quizwright.v1.bank_pb2 import QuestionSet


def read_briefs(path: Path) -> dict[str, QuestionSet]:
    """Labels each brief with its line, and holds it to the rules that the gateway would."""
    try:
        lines = path.read_text(encoding="utf-8-sig").split("\n")
    except OSError as error:
        raise InvalidArgument(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InvalidArgument(f"{path} is not UTF-8 text") from error
    briefs = {}
    for number, line in enumerate(lines, 1):
        try:
            if line.strip():
                briefs[f"line {number}"] = parsed(line, QuestionSet, "a brief")
        except InvalidArgument as error:
            raise InvalidArgument(f"{path}, line {number}: {error}") from None
    if not briefs:
        raise InvalidArgument(f'{path} has no briefs: give one a line, like {{"topic": "inflation", "count": 3}}')
    return briefs


def parsed[M: Message](line: str, kind: type[M], what: str) -> M:
    try:
        members = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise InvalidArgument(f"not valid JSON: {getattr(error, 'msg', error)}") from None
    fill(asked := kind(), members, what)
    enforce_rules(asked)
    return asked


@contextmanager
def output(path: Path | None) -> Iterator[TextIO]:
    if path is None:
        yield sys.stdout
        return
    try:
        with path.open("w", encoding="utf-8") as file:
            yield file
    except OSError as error:
        raise FailedPrecondition(f"cannot write to {path}: {error.strerror}") from error
