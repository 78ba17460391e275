"""Aiken: a stem, lettered options, and a line that begins ANSWER."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from string import ascii_uppercase

from quizwright.questions.formats.columns import Column, column
from quizwright.questions.formats.entry import Entry, Row, build, unreadable
from quizwright.questions.formats.keys import Choice

_OPTION = re.compile(r"([A-Z])[.)]\s*(.*)|([a-z])[.)]\s+(.*)")
_ANSWER = re.compile(r"answer\s*:\s*(.*)", re.IGNORECASE)
_LABELLED = re.compile(r"([^:]{1,20}):(.*)")
_MAX_LINES = 500


@dataclass
class _Written:
    first_line: int
    asked: list[str] = field(default_factory=list)
    """The lines of the stem and of the options."""
    has_options: bool = False
    key: str | None = None
    explanation: list[str] = field(default_factory=list)
    """Aiken has none, but people add one. As a part of an option or of the next stem, students would see it."""


def read(text: str) -> Iterator[Row]:
    return (partial(_entry, written) for written in _questions(text.split("\n")))


def _questions(lines: list[str]) -> Iterator[_Written]:
    current, after_gap = None, False
    for at, line in enumerate(lines):
        if not (bare := line.strip()):
            after_gap = True
            continue
        answer, explained = _ANSWER.fullmatch(bare), _explained(bare)
        if current and current.has_options and explained is not None:
            current.explanation.append(explained)
        elif current and current.explanation and not (after_gap or answer or _precedes_options(lines, at)):
            current.explanation.append(line)
        else:
            # A question that lacks its ANSWER must not swallow the next.
            lacks_key = current and current.has_options and after_gap and not (answer or _letter(bare))
            if current and (current.key is not None or lacks_key):
                yield current
                current = None
            current = current or _Written(at + 1)
            if answer:
                current.key = answer[1]
            else:
                current.has_options |= bool(current.asked) and _letter(bare) == "A"
                current.asked += ["", line] if after_gap and current.asked else [line]
        after_gap = False
    if current:
        yield current


def _explained(line: str) -> str | None:
    labelled = _LABELLED.fullmatch(line)
    return labelled[2] if labelled and column(labelled[1]) == Column("explanation") else None


def _precedes_options(lines: list[str], at: int) -> bool:
    """With no blank line between questions, a stem is known only by the option after it."""
    return any(_letter(line) == "A" for line in lines[at + 1 : at + 2])


def _entry(written: _Written) -> Entry:
    place, lines = f"Line {written.first_line}", written.asked
    if written.key is None:
        return unreadable(place, 'it has no line that begins "ANSWER:"')
    if len(lines) > _MAX_LINES:
        return unreadable(place, f"it has more than {_MAX_LINES} lines")
    # The first line is always the stem, which may begin as "A. Lincoln" does.
    start = next((at for at, line in enumerate(lines) if at and _letter(line) == "A"), len(lines))
    choices: list[Choice] = []
    for line in filter(None, map(str.strip, lines[start:])):
        if not (option := _OPTION.fullmatch(line)):
            choices[-1] = choices[-1]._replace(text=f"{choices[-1].text}\n{line}")
        elif _letter(line) == ascii_uppercase[len(choices) :][:1]:
            choices.append(Choice(_letter(line), option[2] or option[4] or ""))
        else:
            return unreadable(place, "its options are not lettered in order, or it runs into the next question")
    if len(choices) < 2:
        return unreadable(place, "it needs a stem, and then at least two options, lettered from A")
    # Here a letter is always a label, even among blood groups.
    keyed = [choice._replace(correct=choice.label == written.key.upper()) for choice in choices]
    cells = {"stem": "\n".join(lines[:start]).strip(), "explanation": "\n".join(written.explanation).strip()}
    return build(place, cells | {"answer": "" if any(each.correct for each in keyed) else written.key}, keyed)


def _letter(line: str) -> str:
    return line.strip()[0].upper() if _OPTION.fullmatch(line.strip()) else ""
