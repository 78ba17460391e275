"""Aiken: a stem, lettered options, and a line that begins ANSWER."""

import re
from collections.abc import Iterator
from functools import partial
from string import ascii_uppercase

from quizwright.questions.formats.entry import Entry, Row, build, unreadable
from quizwright.questions.formats.keys import Choice

_OPTION = re.compile(r"([A-Z])[.)]\s*(.*)|([a-z])[.)]\s+(.*)")
_ANSWER = re.compile(r"answer\s*:\s*(.*)", re.IGNORECASE)
_MAX_LINES = 500


def read(text: str) -> Iterator[Row]:
    lines: list[str] = []
    first, after_gap, has_options = 0, False, False
    for number, line in enumerate(text.split("\n"), start=1):
        if not (bare := line.strip()):
            after_gap = True
            continue
        is_option, is_answer = _OPTION.fullmatch(bare), _ANSWER.fullmatch(bare)
        # A question that lacks its ANSWER must not swallow the next.
        if has_options and after_gap and not (is_option or is_answer):
            yield partial(_entry, f"Line {first}", lines)
            lines, has_options = [], False
        first = first if lines else number
        lines += ["", line] if after_gap and lines else [line]
        after_gap, has_options = False, has_options or (len(lines) > 1 and _letter(bare) == "A")
        if is_answer:
            yield partial(_entry, f"Line {first}", lines)
            lines, has_options = [], False
    if lines:
        yield partial(_entry, f"Line {first}", lines)


def _entry(place: str, lines: list[str]) -> Entry:
    if not (answer := _ANSWER.fullmatch(lines[-1].strip())):
        return unreadable(place, 'it has no line that begins "ANSWER:"')
    if len(lines) > _MAX_LINES:
        return unreadable(place, f"it has more than {_MAX_LINES} lines")
    # The first line is always the stem, which may begin as "A. Lincoln" does.
    start = next((at for at, line in enumerate(lines) if at and _letter(line) == "A"), len(lines))
    choices: list[Choice] = []
    for line in filter(None, map(str.strip, lines[start:-1])):
        if not (option := _OPTION.fullmatch(line)):
            choices[-1] = choices[-1]._replace(text=f"{choices[-1].text}\n{line}")
        elif _letter(line) == ascii_uppercase[len(choices) :][:1]:
            choices.append(Choice(_letter(line), option[2] or option[4] or ""))
        else:
            return unreadable(place, "its options are not lettered in order, or it runs into the next question")
    if len(choices) < 2:
        return unreadable(place, "it needs a stem, and then at least two options, lettered from A")
    # Here a letter is always a label, even among blood groups.
    keyed = [choice._replace(correct=choice.label == answer[1].upper()) for choice in choices]
    key = "" if any(choice.correct for choice in keyed) else answer[1]
    return build(place, {"stem": "\n".join(lines[:start]).strip(), "answer": key}, keyed)


def _letter(line: str) -> str:
    return line.strip()[0].upper() if _OPTION.fullmatch(line.strip()) else ""
