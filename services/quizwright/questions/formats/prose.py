"""One question as a model writes it: in Quizwright's text form, or with lettered options."""

import re
from contextlib import suppress

from quizwright.questions import options, text
from quizwright.questions.formats.entry import Entry, build, unreadable
from quizwright.questions.formats.keys import Choice
from quizwright.v1.question_pb2 import Question

_FIELDS = {"stimulus": "stimulus", "question": "stem", "explanation": "explanation", "answer": "answer"}
_START = re.compile(
    r"^ {0,3}(?:\*{0,2}(?:correct )?(?P<label>stimulus|question|explanation|answer)(?:\*\*:|:\*{0,2})"
    r"|\(?(?P<letter>[a-h])[.)] )",
    re.IGNORECASE | re.MULTILINE,
)


def read_question(place: str, written: str, kind: Question.Type.ValueType) -> Entry:
    """`kind` is what was asked for, if that is known."""
    with suppress(text.Malformed):
        question = text.parse(written, kind or Question.SINGLE_CHOICE)
        if len(question.options) > 1 or kind not in (Question.TYPE_UNSPECIFIED, *options.CHOICE_TYPES):
            choices = [Choice("", each.text, each.correct) for each in question.options]
            cells = {name: getattr(question, name) for name in _FIELDS.values()}
            return build(place, cells | {"type": Question.Type.Name(question.type)}, choices)
    return _lettered(place, written, kind)


def _lettered(place: str, written: str, kind: Question.Type.ValueType) -> Entry:
    preamble, *parts = _START.split(written)
    cells: dict[str, str] = {}
    choices: list[Choice] = []
    for label, letter, value in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        if letter and letter.upper() == chr(ord("A") + len(choices)):
            choices.append(Choice(letter.upper(), value.strip()))
        elif letter or _FIELDS[label.lower()] in cells:
            return unreadable(place, "it has more than one question, or its options are not lettered in order")
        else:
            cells[_FIELDS[label.lower()]] = value.strip()
    cells.setdefault("stimulus" if "stem" in cells else "stem", preamble.strip())
    if not (cells["stem"] and cells.get("answer")):
        return unreadable(place, 'it needs a question, and a line that begins "Answer:"')
    return build(place, cells | {"type": Question.Type.Name(kind)}, choices)
