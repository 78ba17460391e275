"""One question as a model writes it: in Quizwright's text form, or with lettered options."""

import re
from contextlib import suppress
from string import ascii_uppercase

from quizwright.errors import InvalidArgument
from quizwright.questions import options, text
from quizwright.questions.formats.entry import Entry, build, unreadable
from quizwright.questions.formats.keys import Choice
from quizwright.v1.question_pb2 import Question

_FIELDS = {"stimulus": "stimulus", "question": "stem", "explanation": "explanation", "answer": "answer"}
_LABEL = re.compile(r"\**(?:correct )?(stimulus|question|explanation|(?:wrong )?answer)\**:\**(.*)", re.IGNORECASE)
_OPTION = re.compile(r"(?:[-*] )?\**\(?([a-z])[.):]\**\s(.*)", re.IGNORECASE)
_HEADING = re.compile(r"\**(options|choices)\**:\**", re.IGNORECASE)


def read_question(place: str, written: str, kind: Question.Type.ValueType) -> Entry:
    """`kind` is what was asked for, if that is known."""
    for tried in [kind] if kind else [Question.SINGLE_CHOICE, Question.MULTIPLE_SELECT]:
        with suppress(text.Malformed):
            question = text.parse(written, tried)
            if len(question.options) > 1 or tried not in options.CHOICE_TYPES:
                choices = [Choice("", each.text, each.correct) for each in question.options]
                cells = {name: getattr(question, name) for name in _FIELDS.values()}
                return build(place, cells | {"type": Question.Type.Name(tried)}, choices)
    try:
        cells, choices = _lettered(written)
    except InvalidArgument as cause:
        return unreadable(place, str(cause))
    return build(place, cells | {"type": Question.Type.Name(kind)}, choices)


def _lettered(written: str) -> tuple[dict[str, str], list[Choice]]:
    parts: dict[str, list[str]] = {"": (current := [])}
    listed: list[list[str]] = []
    for line in written.splitlines():
        option = None if parts.keys() & {"answer", "explanation"} else _OPTION.fullmatch(line.strip())
        if label := _LABEL.fullmatch(line.strip()):
            if (name := _FIELDS.get(label[1].lower(), "")) in parts:
                raise InvalidArgument(f'its "{label[1]}:" is out of place; it may hold more than one question')
            parts[name] = current = [label[2].removesuffix("**") if name == "answer" else label[2]]
        elif option and option[1].upper() == ascii_uppercase[len(listed) :][:1]:
            listed.append(current := [option[2]])
        elif option and listed:
            raise InvalidArgument("its options are not lettered in order")
        elif not _HEADING.fullmatch(line.strip()):
            current.append(line)

    cells = {name: "\n".join(lines).strip() for name, lines in parts.items()}
    if (preamble := cells.pop("")) and "stem" in cells:
        raise InvalidArgument('it has text before "Question:"; label that "Stimulus:", or remove it')
    cells.setdefault("stem", preamble)
    # An adapter that learnt to leave the explanation empty would have its drafts rejected.
    if not all(cells.get(name) for name in ("stem", "answer", "explanation")):
        raise InvalidArgument('it needs a question, and lines that begin "Answer:" and "Explanation:"')
    if len(listed) == 1 or (not listed and _names_an_option(cells)):
        raise InvalidArgument("its options must each begin a line, as A. and B.")
    return cells, [
        Choice(letter, "\n".join(lines).strip()) for letter, lines in zip(ascii_uppercase, listed, strict=False)
    ]


def _names_an_option(cells: dict[str, str]) -> bool:
    """As the answer "B" does when the question has "B)" in it."""
    label = re.fullmatch(r"\(?(\w)[.)]?", cells["answer"])
    return bool(label and re.search(rf"(?:^|\s)\W{{0,3}}{label[1]}[.)]\s*\S", cells["stem"], re.IGNORECASE))
