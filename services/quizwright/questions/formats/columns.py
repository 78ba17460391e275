"""What the headers of a sheet, or the names in a JSON object, stand for."""

import re
from functools import lru_cache
from typing import NamedTuple

from quizwright.errors import InvalidArgument
from quizwright.questions import words
from quizwright.questions.formats.entry import plain
from quizwright.questions.formats.keys import Choice
from quizwright.questions.kinds import truth_of
from quizwright.questions.options import is_catch_all

_FIELDS = words.table("columns")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_OPTION_WORDS = "option|choice|answer|opt|alternative|opción|respuesta|réponse|antwort"
_OPTION = re.compile(rf"(?:(?:answer )?(?:{_OPTION_WORDS}) ?)?([a-z]|\d{{1,2}})")
_LETTER = re.compile(r"\(?[A-E][).]?", re.IGNORECASE)
_DISTRACTOR = re.compile(r"(?:distractor|(?:wrong|incorrect)(?: answer| option)?) ?(?:[a-z]|\d{1,2})?")
_KAHOOT_LIMIT = re.compile(r" max \d+ characters$")
_KAHOOT_KEYS = "correct answer choose at least one"
_NUMBER = re.compile(r"\d+")


class Column(NamedTuple):
    role: str
    """A field of the question, "option", "distractor", or "positions" for keys that are always counted from 1."""
    label: str = ""


@lru_cache(maxsize=256)
def column(header: str) -> Column | None:
    name = _KAHOOT_LIMIT.sub("", plain(_CAMEL_HUMP.sub(" ", header)))
    if name == _KAHOOT_KEYS:
        return Column("positions")
    if name in _FIELDS:
        return Column(_FIELDS[name])
    if _DISTRACTOR.fullmatch(name):
        return Column("distractor")
    option = _OPTION.fullmatch(name)
    # A lone N or Q is more likely a count than an option.
    return Column("option", option[1].upper()) if option and not (len(name) == 1 and name > "j") else None


def gather(row: list[tuple[Column | None, str]]) -> tuple[dict[str, str], list[Choice]]:
    """Sorts a row's cells into the question's fields and its options."""
    named = [(column, text) for column, text in row if column and text]
    cells = {column.role: text for column, text in named}
    choices = [Choice(column.label, text) for column, text in named if column.role == "option"]
    if "positions" in cells:
        cells["answer"] = _NUMBER.sub(r"Option \g<0>", cells["positions"].replace(".", ","))
    if wrong := [Choice("", text) for column, text in named if column.role == "distractor"]:
        if choices:
            raise InvalidArgument("it has both options and distractors; use one kind of column")
        key = [Choice("", cells["answer"], correct=True)] if "answer" in cells else []
        choices = sorted([*key, *wrong], key=_alphabetical)
    if not (choices or "options" in cells) and _names_one_of(cells, [text for column, text in row if not column]):
        raise InvalidArgument("its key names an option, but no column of options is known; head them A, B, C and so on")
    return cells, choices


def _alphabetical(choice: Choice) -> tuple[bool, bool, str]:
    """In the order of their columns, every key on a student's paper would be A."""
    return is_catch_all(choice.text), truth_of(choice.text) is False, choice.text.casefold()


def _names_one_of(cells: dict[str, str], unknown: list[str]) -> bool:
    """Otherwise a choice whose options have odd headers would pass for an open question with the answer B."""
    key, texts = cells.get("answer", ""), [text for text in unknown if text]
    letter, _, rest = key.partition(" ")
    is_letter = bool(_LETTER.fullmatch(letter)) and rest in ("", *texts)
    # A number or a truth may as well be the points, or a setting.
    is_text = key in texts and not key.isdecimal() and truth_of(key) is None
    return "type" not in cells and len(texts) > 1 and (is_letter or is_text)
