"""How Quizwright lays a bank out as a sheet, for CSV and XLSX alike."""

from collections.abc import Iterator
from contextlib import suppress
from string import ascii_uppercase

from quizwright.questions.formats.columns import column
from quizwright.questions.formats.export import Export, Unfit
from quizwright.questions.formats.keys import Choice, Unresolved, resolve
from quizwright.questions.kinds import type_of
from quizwright.v1.question_pb2 import Question

BEFORE_OPTIONS = ("id", "type", "stimulus", "question")
_AFTER_OPTIONS = ("answer", "explanation")
_FEWEST_OPTION_COLUMNS = 4
_SPELLINGS = ("{}", "({})", "Option {}")


def header(export: Export) -> list[str]:
    count = max([_FEWEST_OPTION_COLUMNS, *(len(question.options) for question in export.questions)])
    options = [letter if column(letter) else f"Option {letter}" for letter in ascii_uppercase[:count]]
    return [*BEFORE_OPTIONS, *options, *_AFTER_OPTIONS]


def cells(question: Question, header: list[str]) -> Iterator[str]:
    kind = Question.Type.Name(type_of(question)).lower().replace("_", " ")
    yield from (question.id, kind, question.stimulus, question.stem)
    yield from (option.text for option in question.options)
    yield from [""] * (len(header) - len(BEFORE_OPTIONS) - len(question.options) - len(_AFTER_OPTIONS))
    yield from (_letters(question) if question.options else question.answer, question.explanation)


def _letters(question: Question) -> str:
    """Spelt so as to have one reading: among blood groups, a bare B may be the text of option A."""
    choices = [Choice(letter, option.text) for letter, option in zip(ascii_uppercase, question.options, strict=False)]
    keyed = [at for at, option in enumerate(question.options) if option.correct]
    for spelling in _SPELLINGS:
        letters = ", ".join(spelling.format(ascii_uppercase[at]) for at in keyed)
        with suppress(Unresolved):
            if resolve(letters, choices) == set(keyed):
                return letters
    raise Unfit("its options read like letters, so no letter can name the key")
