"""Resolving a key that was written as a letter or as text, once, or refusing it as ambiguous."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from quizwright.questions.findings import excerpt
from quizwright.questions.kinds import truth_of
from quizwright.questions.maths.answers import answer_in, number_in
from quizwright.questions.options import comparable

_LABEL = re.compile(r"(?:(?:option|choice|answer) ?)?\(?([a-z]|\d{1,2})[).:]?", re.IGNORECASE)
_LABEL_AND_TEXT = re.compile(r"\(?([a-z])(?:[).:]| -) (.+)", re.IGNORECASE | re.DOTALL)
# 3/4 is a fraction, and not the keys 3 and 4.
_SEPARATORS = (re.compile(r"[;|\n]"), re.compile(r"[,&]|/(?! ?\d)| and "), re.compile(" "))
_MAX_KEYS = 26


class Choice(NamedTuple):
    label: str
    """What the file calls it, such as "B" or "2"; empty if nothing does."""
    text: str
    correct: bool = False
    id: str = ""


class Unresolved(Exception):
    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


def resolve(key: str, choices: Sequence[Choice]) -> set[int]:
    """The positions of the options that `key` names."""
    if not key:
        raise Unresolved("missing_key", "no key is given")
    if (position := _one(key, choices)) is not None:
        return {position}
    splits = [separator.split(key, _MAX_KEYS) for separator in _SEPARATORS]
    if key.isalpha() and key.isupper() and list(key) == sorted(set(key)):
        splits.append(list(key))
    for split in splits:
        positions = [_one(part.strip(), choices) for part in split if part.strip()]
        if positions and None not in positions:
            return {position for position in positions if position is not None}
    if key == "0" and _labelled("1", choices) is not None:
        raise Unresolved("ambiguous_key", "the key 0 names no option; if all keys count from 0, the others are misread")
    if key.isdecimal() and len(key) < 3 and int(key) <= len(choices):
        raise Unresolved("ambiguous_key", f"the key {key} could count from 0 or from 1; give a letter")
    raise Unresolved("missing_key", f"the key {excerpt(key)} is neither the letter nor the text of an option")


def confirm(key: str, choices: Sequence[Choice]) -> None:
    """Where options are marked as correct, a key that is also given must not name others."""
    marked = {at: choice.text for at, choice in enumerate(choices) if choice.correct}
    if key in ("", "; ".join(marked.values())):
        return
    try:
        named = resolve(key, choices)
    except Unresolved:
        return
    if named != marked.keys():
        raise Unresolved("ambiguous_key", f"the key {excerpt(key)} is not the option that is marked as correct")


def with_value(digits: str, choices: Sequence[Choice]) -> list[int]:
    """The options that a whole number may stand for, as 4 does for "4.0" and "4 cm"."""
    return [at for at, choice in enumerate(choices) if digits in choice.text and number_in(choice.text) == int(digits)]


def _one(key: str, choices: Sequence[Choice]) -> int | None:
    label = _LABEL.fullmatch(key)
    by_label = _labelled(label[1], choices) if label else None
    by_text = _with_text(key, choices, loosely=by_label is None)
    if by_label is not None and not by_text and key.isdecimal():
        by_text = with_value(key, choices)
    if by_label is not None and by_text and by_label not in by_text:
        other = choices[by_text[0]].label
        raise Unresolved("ambiguous_key", f"the key {excerpt(key)} names one option and is the text of option {other}")
    if by_label is not None:
        return by_label
    if by_text:
        return by_text[0]
    if (both := _LABEL_AND_TEXT.fullmatch(key)) and (named := _labelled(both[1], choices)) is not None:
        if named in _with_text(both[2].strip(), choices, loosely=True):
            return named
        raise Unresolved("ambiguous_key", f"the letter and the text of the key {excerpt(key)} disagree")
    return None


def _labelled(label: str, choices: Sequence[Choice]) -> int | None:
    """A letter also names an option of a numbered column: B is "Option 2", or "Option 1" after an "Option 0"."""
    first = 0 if any(choice.label == "0" for choice in choices) else 1
    names = (label.upper(), str(ord(label.upper()[0]) - ord("A") + first) if label.isalpha() else label)
    return next((at for at, choice in enumerate(choices) if choice.label in names), None)


def _with_text(key: str, choices: Sequence[Choice], *, loosely: bool) -> list[int]:
    """Matches by the strictest reading that finds anything, so that Co is not taken for CO."""
    readings: list[Callable[[str], object]] = [str, comparable]
    for reading in [*readings, str.casefold, truth_of, _quantity] if loosely else readings:
        wanted = reading(key)
        found = [at for at, choice in enumerate(choices) if wanted is not None and reading(choice.text) == wanted]
        if len(found) > 1 and reading not in readings:
            raise Unresolved("ambiguous_key", f"the key {excerpt(key)} fits several options")
        if found:
            return found
    return []


def _quantity(text: str) -> object:
    """A spreadsheet turns the key 0.50 into 0.5."""
    answer = answer_in(text)
    return answer and (answer.number.figure, answer.unit)
