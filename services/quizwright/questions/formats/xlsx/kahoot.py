"""A workbook laid out as Kahoot's template is: the header in row 8, from column B."""

import re

from quizwright.questions.formats.export import Export, Note, Unfit
from quizwright.questions.formats.xlsx.writing import Cells, workbook
from quizwright.v1.question_pb2 import Question

_MAX_STEM = 120
_MAX_OPTION = 75
_OPTIONS = 4
_SECONDS = 30
_HEADER = [
    "",
    f"Question - max {_MAX_STEM} characters",
    *(f"Answer {number} - max {_MAX_OPTION} characters" for number in range(1, _OPTIONS + 1)),
    "Time limit (sec) – 5, 10, 20, 30, 60, 90, 120, or 240 secs",
    "Correct answer(s) - choose at least one",
]
_WIDTHS = [6, 60, *[30] * _OPTIONS, 26, 26]
_MARKUP = re.compile(r"\\[(\[]|`|\n|(?<!\S)\*+\w")


def write(export: Export) -> bytes:
    rows = ([number, *cells] for number, cells in enumerate(export.each(_cells), start=1))
    return workbook([[], ["", export.title], *[[]] * 5, _HEADER], rows, _WIDTHS)


def _cells(question: Question, note: Note) -> Cells:
    options = [option.text for option in question.options]
    if not 2 <= len(options) <= _OPTIONS:
        raise Unfit(f"Kahoot takes 2 to {_OPTIONS} options, and it has {len(options) or 'none'}")
    asked = f"{question.stimulus} {question.stem}".strip()
    if len(asked) > _MAX_STEM:
        counted = "its stimulus and stem have" if question.stimulus else "its stem has"
        raise Unfit(f"{counted} {len(asked)} characters; Kahoot takes {_MAX_STEM}")
    if (longest := max(map(len, options))) > _MAX_OPTION:
        raise Unfit(f"an option has {longest} characters; Kahoot takes {_MAX_OPTION}")
    if any(map(_MARKUP.search, [asked, *options])):
        note("Kahoot's sheet holds plain text, so its maths, code, emphasis or line breaks are as typed")
    if question.explanation:
        note("Kahoot has no place for its explanation")
    keyed = [number for number, option in enumerate(question.options, start=1) if option.correct]
    key = keyed[0] if len(keyed) == 1 else ",".join(map(str, keyed))
    return [asked, *options, *[""] * (_OPTIONS - len(options)), _SECONDS, key]
