"""A question made ready for a platform: its texts as HTML, and its key as something that a program can mark."""

from dataclasses import dataclass

from quizwright.questions.findings import excerpt
from quizwright.questions.formats.export import Note, Unfit
from quizwright.questions.formats.lms.typed import figure_of, text_of
from quizwright.questions.formats.richtext import labelled, to_html
from quizwright.questions.kinds import type_of
from quizwright.questions.options import CHOICE_TYPES
from quizwright.v1.question_pb2 import Question

STIMULUS, ANSWER = "stimulus", "answer"
"""The labels of the parts that platforms have no field for, by which an import finds them again."""

_TITLE_LENGTH = 60


@dataclass(slots=True)
class Item:
    kind: Question.Type.ValueType
    title: str
    prompt: str
    """With the stimulus in it, since Canvas's New Quizzes drop a block that is only text."""
    options: list[tuple[str, bool]]
    """Each with whether it is a key."""
    explanation: str
    key: str = ""
    """What a student has to type."""
    margin: str = "0"
    answer: str = ""
    """As the question words it, if `key` does not."""

    @property
    def feedback(self) -> str:
        return labelled(ANSWER, self.answer) + self.explanation


def prepared(question: Question, note: Note) -> Item:
    if not question.stem.strip():
        raise Unfit("it has no stem")
    item = Item(
        kind=type_of(question),
        title=excerpt(question.stem, _TITLE_LENGTH)[1:-1],
        prompt=labelled(STIMULUS, to_html(question.stimulus)) + to_html(question.stem),
        options=[(to_html(option.text), option.correct) for option in question.options],
        explanation=to_html(question.explanation),
    )
    if item.kind in CHOICE_TYPES:
        _check_options(item, note)
    elif item.options:
        raise Unfit("it is answered in writing, yet it has options")
    else:
        _add_key(item, question.answer.strip(), note)
    return item


def _check_options(item: Item, note: Note) -> None:
    texts = [text for text, _ in item.options]
    if len(texts) < 2:
        raise Unfit("it has only one option")
    if not all(texts):
        raise Unfit("one of its options is empty")
    if item.kind != Question.MULTIPLE_SELECT and sum(correct for _, correct in item.options) > 1:
        raise Unfit("it has several keys, but a student can choose only one")
    if item.kind == Question.TRUE_FALSE and texts != ["True", "False"]:
        item.kind = Question.SINGLE_CHOICE
        note('its options are not "True" and "False", so it is written as a single choice')


def _add_key(item: Item, answer: str, note: Note) -> None:
    if item.kind == Question.NUMERIC and (figure := figure_of(answer)):
        item.key, item.margin = figure
        if item.key != answer:
            within = f", give or take {item.margin}" if item.margin != "0" else ""
            note(f"a student must type the key {excerpt(answer)} as {item.key}{within}")
    elif item.kind == Question.FILL_IN_THE_BLANK and (text := text_of(answer)):
        item.key = text
    elif item.kind != Question.OPEN_RESPONSE:
        item.kind = Question.OPEN_RESPONSE
        note(f"a platform cannot mark the key {excerpt(answer)}, so it is written as an essay, to be marked by hand")
    if item.key != answer:
        item.answer = to_html(answer)
