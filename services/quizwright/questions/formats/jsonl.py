"""One JSON object on each line: a question as Quizwright writes it, or with a sheet's names."""

import json
from collections.abc import Iterator
from functools import partial
from string import ascii_uppercase

from quizwright.errors import InvalidArgument
from quizwright.messages import to_json
from quizwright.questions.findings import excerpt
from quizwright.questions.formats.columns import Column, column, gather, is_unknown
from quizwright.questions.formats.entry import Entry, Row, build, unreadable
from quizwright.questions.formats.export import Export
from quizwright.questions.formats.keys import Choice, with_value


def write(export: Export) -> bytes:
    return "".join(export.each(lambda question, _: f"{to_json(question)}\n")).encode()


def read(text: str) -> Iterator[Row]:
    # Only a line feed ends a line: a string may hold U+2028.
    for number, line in enumerate(text.split("\n"), start=1):
        if line.strip():
            yield partial(_entry, f"Line {number}", line)


def _entry(place: str, line: str) -> Entry:
    try:
        # Numbers stay as they were written, so that 0.50 keeps its zero.
        record = json.loads(line, parse_float=str, parse_int=_Integer, parse_constant=str)
        return build(place, *_fields(record))
    except json.JSONDecodeError as cause:
        return unreadable(place, f"it is not JSON ({cause.msg}: column {cause.colno})")
    except RecursionError:
        return unreadable(place, "it is nested too deeply")
    except InvalidArgument as cause:
        return unreadable(place, str(cause))


class _Integer(str):
    """A whole number without quotation marks, which as a key may be a position."""

    __slots__ = ()


def _fields(record: object) -> tuple[dict[str, str], list[Choice]]:
    if not isinstance(record, dict):
        raise InvalidArgument("it is not a JSON object")
    given = {role.role: value for name, value in record.items() if (role := column(name))}
    if "stem" not in given:
        raise InvalidArgument('it has no "stem" or "question"')
    unknown = (text for name, value in record.items() if is_unknown(name) for text in _texts(value))
    cells, choices = gather(list(_cells(record)), list(unknown))
    choices = _choices(given.get("options")) or choices
    if not any(each.correct for each in choices):
        positions = list(map(str, range(len(choices) + 1)))
        for key in _listed(given.get("answer")):
            if isinstance(key, _Integer) and key in positions and with_value(key, choices):
                raise InvalidArgument(f"the key {key} could be a position or an option's text; give a letter")
    return cells, choices


def _cells(record: dict[str, object]) -> Iterator[tuple[Column, str]]:
    first_names: dict[Column, str] = {}
    for name, value in record.items():
        if (role := column(name)) is None:
            continue
        if role.role == "distractor":
            yield from ((role, _text(text, role.role)) for text in _listed(value))
        elif value not in (None, ""):
            if record[first := first_names.setdefault(role, name)] != value:
                raise InvalidArgument(f"{excerpt(first)} and {excerpt(name)} mean the same; remove one")
            yield role, name if role.role == "options" else _text(value, role.role)


def _texts(value: object) -> list[str]:
    return [each for each in (value.values() if isinstance(value, dict) else _listed(value)) if isinstance(each, str)]


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def _choices(options: object) -> list[Choice]:
    if isinstance(options, dict):
        return [Choice(label.upper(), _text(text, "option")) for label, text in options.items()]
    if not isinstance(options, list | None):
        raise InvalidArgument("the options are not a list")
    if options and len(options) > len(ascii_uppercase):
        raise InvalidArgument(f"it has {len(options)} options; the limit is {len(ascii_uppercase)}")
    return [_choice(label, option) for label, option in zip(ascii_uppercase, options or [], strict=False)]


def _choice(label: str, option: object) -> Choice:
    if not isinstance(option, dict):
        return Choice(label, _text(option, "option"))
    correct = option.get("correct", False)
    if not isinstance(correct, bool):
        raise InvalidArgument(f'"correct" of option {label} is not true or false')
    own_label, own_id = (_text(option.get(name), f"option's {name}") for name in ("label", "id"))
    # A key names an option by the letter that it bears, wherever it stands.
    label = next((own.upper() for own in (own_label, own_id) if len(own) == 1 and own.isalpha()), label)
    return Choice(label, _text(option.get("text"), "option"), correct, own_id)


def _text(value: object, name: str) -> str:
    if isinstance(value, list) and name == "answer":
        return "; ".join(_text(each, "key") for each in value)
    if not isinstance(value, str | bool | None):
        raise InvalidArgument(f"the {name} is not text")
    # Only spaces and line ends go: a form feed at the start is what is left of \frac.
    return "" if value is None else str(value).strip(" \r\n")
