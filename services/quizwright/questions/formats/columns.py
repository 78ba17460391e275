"""What the headers of a sheet, or the names in a JSON object, stand for."""

import re
from functools import lru_cache
from typing import NamedTuple

from quizwright.errors import InvalidArgument
from quizwright.questions import words
from quizwright.questions.formats.entry import plain, stated_type
from quizwright.questions.formats.keys import Choice, Unresolved, resolve
from quizwright.questions.kinds import truth_of
from quizwright.questions.options import is_catch_all
from quizwright.v1.question_pb2 import Question

_FIELDS = words.table("columns")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_OPTION_WORDS = "option|choice|answer|opt|alternative|opción|respuesta|réponse|antwort"
_OPTION = re.compile(rf"(?:(?:answer )?(?:{_OPTION_WORDS}) ?)?([a-z]|\d{{1,2}})")
_DISTRACTOR = re.compile(r"(?:distractor|(?:wrong|incorrect)(?: answer| option)?) ?(?:[a-z]|\d{1,2})?")
_REMARK = re.compile(r" (?:max \d+ characters|optional|required)$")
_BOOKKEEPING = re.compile(
    r"(?:question |item |q )?(?:n|no|num|number|index|points?|marks?|score|weight|difficulty|level|grade|subject|course"
    r"|topic|subtopic|unit|chapter|section|lesson|standards?|category|tags?|blooms?|objective|author|source|split|date"
    r"|year|status|notes?|comments?|time(?: .*)?)"
)
_MAY_HAVE_OPTIONS = (Question.TYPE_UNSPECIFIED, Question.SINGLE_CHOICE, Question.MULTIPLE_SELECT)
_KAHOOT_KEYS = "correct answer choose at least one"
_LISTED = re.compile(r"(?:^|\s)\(?([A-Fa-f])[.)] ")
_COUNTER = re.compile(r"^(?:question ?)?#$", re.IGNORECASE)
_NUMBER = re.compile(r"\d+")


class Column(NamedTuple):
    role: str
    """A field of the question, "option", "distractor", or "positions" for keys that are always counted from 1."""
    label: str = ""


def _name(header: str) -> str:
    return _REMARK.sub("", plain(_CAMEL_HUMP.sub(" ", _COUNTER.sub("number", header.strip()))))


@lru_cache(maxsize=256)
def is_unknown(header: str) -> bool:
    """Whether it may hold a part of a question that is not read. Points, topics and the like do not."""
    return column(header) is None and not _BOOKKEEPING.fullmatch(_name(header))


@lru_cache(maxsize=256)
def column(header: str) -> Column | None:
    name = _name(header)
    if name == _KAHOOT_KEYS:
        return Column("positions")
    if name in _FIELDS:
        return Column(_FIELDS[name])
    if _DISTRACTOR.fullmatch(name):
        return Column("distractor")
    option = _OPTION.fullmatch(name)
    # A lone N or Q is more likely a count than an option.
    return Column("option", option[1].upper()) if option and not (len(name) == 1 and name > "j") else None


def gather(row: list[tuple[Column, str]], unknown: list[str]) -> tuple[dict[str, str], list[Choice]]:
    """Sorts a row's cells into the question's fields and its options. `unknown` are those that may be options too."""
    named = [(column, text) for column, text in row if text]
    cells = {column.role: text for column, text in named}
    choices = [Choice(column.label, text) for column, text in named if column.role == "option"]
    if "positions" in cells:
        cells["answer"] = _NUMBER.sub(r"Option \g<0>", cells["positions"].replace(".", ","))
    if wrong := [Choice("", text) for column, text in named if column.role == "distractor"]:
        if choices:
            raise InvalidArgument("it has both options and distractors; use one kind of column")
        key = [Choice("", cells["answer"], correct=True)] if "answer" in cells else []
        choices = sorted([*key, *wrong], key=_alphabetical)
    if not (choices or "options" in cells):
        _check_for_lost_options(cells, list(filter(None, unknown)))
    return cells, choices


def _alphabetical(choice: Choice) -> tuple[bool, bool, str]:
    """In the order of their columns, every key on a student's paper would be A."""
    return is_catch_all(choice.text), truth_of(choice.text) is False, choice.text.casefold()


def _check_for_lost_options(cells: dict[str, str], unknown: list[str]) -> None:
    """Otherwise a choice whose options were not found would pass for an open question with the answer B, or 2."""
    kind, key = stated_type(cells), cells.get("answer", "")
    # A truth may as well be in another column as a setting.
    if kind not in _MAY_HAVE_OPTIONS or truth_of(key) is not None:
        return
    if len(unknown) > 1 and (kind or _names_one_of(key, unknown)):
        cause = "its key seems to name an option, but no column of options is known"
    elif {"A", "B", key.strip("().").upper()} <= set(map(str.upper, _LISTED.findall(cells.get("stem", "")))):
        cause = "its options seem to be in its stem"
    else:
        return
    raise InvalidArgument(f'{cause}; put them under A, B, C and so on, or say under "type" that it is numeric or open')


def _names_one_of(key: str, texts: list[str]) -> bool:
    try:
        return bool(resolve(key, [Choice(str(at), text) for at, text in enumerate(texts, start=1)]))
    except Unresolved as cause:
        return cause.code == "ambiguous_key"
