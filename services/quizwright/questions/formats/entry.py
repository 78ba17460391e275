"""What every format is read into, and how that becomes a question."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from quizwright.errors import InvalidArgument
from quizwright.messages import enforce_rules
from quizwright.questions import words
from quizwright.questions.findings import error, excerpt
from quizwright.questions.formats.keys import Choice, Unresolved, confirm, resolve
from quizwright.questions.kinds import type_of
from quizwright.questions.options import key_text, keys, new_option
from quizwright.v1.question_pb2 import Finding, Question

_TYPES = words.table("types")
# Before a small letter, as in "B. subtilis", it is part of a name.
_LETTERED = re.compile(r"\(?([A-Za-z])(?:\) |\. (?![a-z]))(.+)", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Entry:
    question: Question
    findings: list[Finding] = field(default_factory=list)
    """The faults met while reading."""

    @property
    def readable(self) -> bool:
        """If not, the question is empty and a finding says why."""
        return not any(finding.code == "unreadable" for finding in self.findings)


Row = Callable[[], Entry]
"""A question that has been found but not yet read, so that an oversized bank is refused cheaply."""


def located(place: str, cause: str) -> str:
    """Whoever shows it gives the question's number. `place` is any other help in finding it, and may be empty."""
    return f"{place}: {cause}." if place else f"{cause[0].upper()}{cause[1:]}."


def unreadable(place: str, cause: str) -> Entry:
    return Entry(Question(), [error("unreadable", located(place, cause))])


def plain(name: str) -> str:
    """A header or a type's name without its case and punctuation."""
    return " ".join(words.WORD.findall(name.casefold().replace("(s)", "")))


def stated_type(cells: dict[str, str]) -> Question.Type.ValueType:
    if (name := plain(cells.get("type", ""))) not in (*_TYPES, "", "type unspecified"):
        raise InvalidArgument(f"{excerpt(cells['type'])} is not a type of question")
    return Question.Type.Value(_TYPES.get(name, "TYPE_UNSPECIFIED"))


def build(place: str, cells: dict[str, str], choices: list[Choice]) -> Entry:
    """`cells` are keyed by the question's field names."""
    try:
        question = Question(type=stated_type(cells))
        for name in ("id", "stimulus", "stem", "explanation", "answer"):
            setattr(question, name, cells.get(name, ""))
        findings = _add_options(question, choices, place)
        enforce_rules(question)
    except InvalidArgument as cause:
        return unreadable(place, str(cause))
    except UnicodeError:
        return unreadable(place, "it has half of a Unicode surrogate pair")
    # Platforms call a question "multiple choice" however many keys it has.
    if len(keys(question)) > 1 and plain(cells.get("type", "")) == "multiple choice":
        question.type = Question.MULTIPLE_SELECT
    question.type = type_of(question)
    return Entry(question, findings)


def _add_options(question: Question, choices: list[Choice], place: str) -> list[Finding]:
    choices = _without_letters(choices) or _true_and_false(question)
    findings = []
    keyed = {at for at, choice in enumerate(choices) if choice.correct}
    try:
        if keyed:
            confirm(question.answer, choices)
        elif choices:
            keyed, question.answer = resolve(question.answer, choices), ""
    except Unresolved as cause:
        findings.append(error(cause.code, located(place, str(cause))))
        keyed, question.answer = set(), ""
    for at, choice in enumerate(choices):
        option = new_option(choice.text, correct=at in keyed)
        option.id = choice.id or option.id
        question.options.append(option)
    question.answer = question.answer or key_text(question)
    return findings


def _without_letters(choices: list[Choice]) -> list[Choice]:
    """Options pasted from a paper each start with their own letter, which would hide twins and a key given as text."""
    bare = [
        choice._replace(text=match[2].strip())
        for choice in choices
        if (match := _LETTERED.fullmatch(choice.text)) and match[1].upper() == choice.label
    ]
    return bare if len(bare) == len(choices) else choices


def _true_and_false(question: Question) -> list[Choice]:
    """A true/false row needs no options."""
    implied = not question.type and question.answer.casefold() in ("true", "false", "t", "f")
    # "Which is the symbol of fluorine?" is answered by F.
    if implied and len(question.answer) == 1 and question.stem.endswith(("?", "_", "_.")):
        return []
    return [Choice("A", "True"), Choice("B", "False")] if implied or question.type == Question.TRUE_FALSE else []
