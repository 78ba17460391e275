"""What the students' copy and the key say."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from string import ascii_uppercase

from quizwright.questions.formats.docx.blocks import BOLD, Block, blocks, laid_out, paragraph, run
from quizwright.questions.formats.docx.versions import Placed
from quizwright.questions.formats.export import Note
from quizwright.questions.kinds import type_of
from quizwright.v1.question_pb2 import Question

_LINES_TO_WRITE_ON = {Question.FILL_IN_THE_BLANK: 1, Question.NUMERIC: 1, Question.OPEN_RESPONSE: 5}
_GAP = paragraph("Gap", "")


@dataclass(frozen=True)
class Typeset:
    """A question's fields, converted once for all versions."""

    question: Question
    asked: list[Block]
    options: list[list[Block]]
    answer: list[Block]
    explanation: list[Block]


def typeset(question: Question, note: Note) -> Typeset:
    asked = blocks(question.stimulus, note) + blocks(question.stem, note)
    if type_of(question) == Question.MULTIPLE_SELECT:
        asked += blocks("*Select all that apply.*", note)
    options = [blocks(option.text, note) for option in question.options]
    answer = [] if options else blocks(question.answer, note)
    return Typeset(question, asked, options, answer, blocks(question.explanation, note))


def student_copy(title: str, bank: Sequence[Typeset], version: Sequence[Placed]) -> Iterator[str]:
    yield paragraph("Title", run(title))
    yield paragraph("Name", run("Name \t  Date \t"))
    for number, placed in enumerate(version, start=1):
        each = bank[placed.question]
        yield laid_out(each.asked, f"{number}.")
        for letter, at in zip(ascii_uppercase, placed.options, strict=False):
            yield laid_out(each.options[at], f"{letter}.", depth=2, keep_with_next=at != placed.options[-1])
        if not each.options:
            lines = _LINES_TO_WRITE_ON[type_of(each.question)]
            yield paragraph("Line", run("\t"), "<w:keepNext/>") * (lines - 1) + paragraph("Line", run("\t"))
        yield _GAP


def key(title: str, bank: Sequence[Typeset], versions: Sequence[Sequence[Placed]]) -> Iterator[str]:
    """The first version has the explanations, and the others say where to find them."""
    yield paragraph("Title", run(title))
    for name, version in zip(ascii_uppercase, versions, strict=False):
        is_first = version is versions[0]
        if len(versions) > 1:
            yield paragraph("Heading1", run(f"Version {name}"), "" if is_first else "<w:pageBreakBefore/>")
        for number, placed in enumerate(version, start=1):
            each = bank[placed.question]
            after = (
                each.explanation if is_first else [Block("Aside", run(f"Version A, question {placed.question + 1}"))]
            )
            yield laid_out([*_keys(each, placed), *after], f"{number}.", keep_with_next=False) + _GAP


def _keys(each: Typeset, placed: Placed) -> Iterator[Block]:
    yield from each.answer
    for letter, at in zip(ascii_uppercase, placed.options, strict=False):
        if each.question.options[at].correct:
            text = each.options[at]
            beside = text[0].content if text and text[0].style == "Normal" else ""
            yield Block("Normal", run(f"{letter}. ", BOLD) + beside)
            yield from text[bool(beside) :]
