"""Regular expressions for what a model may write of a question's text form."""

import re
from dataclasses import dataclass

from quizwright.v1.question_pb2 import Question

# Prose keeps to one line, or a small model lists lettered options under the stem.
LINE = r"[^ \t\r\n][^\n]*"
TERM = r"[^ \t\r\n:][^\n:]{0,39}"
_CODE = r"(\n```[a-z]*\n(([^`\n][^\n]*)?\n)+```)?"
# After "Question:", a small model begins with "What" or "How" unless it cannot. The engines have no look-ahead.
_STATEMENT = r"([^WH \t\r\n?]|W[^h\n?]|H[^o\n?]|Ho[^w\n?])[^\n?]*"
# A blank is not required: a model that has passed the place for one would write on without end.
_STEMS = {Question.FILL_IN_THE_BLANK: _STATEMENT, Question.TRUE_FALSE: _STATEMENT}
_NUMBER = r"-?[$€£]?[0-9][^\n]{0,30}"


@dataclass(frozen=True)
class Form:
    stimulus: bool | None = None
    """None leaves it to the model."""
    stimulus_opening: str = ""
    stem_opening: str = ""
    """Both are regular expressions."""
    long_stimulus: bool = False
    """Of at least two sentences."""


def of_asking(kind: Question.Type.ValueType, form: Form) -> str:
    """What a student reads, up to the label that shows it to be complete."""
    more = rf"\. {LINE}" if form.long_stimulus else ""
    stimulus = rf"(Stimulus: {form.stimulus_opening}{LINE}{more}{_CODE}\n)"
    opening = {True: stimulus, None: f"{stimulus}?", False: ""}[form.stimulus]
    return rf"{opening}Question: {form.stem_opening}{_STEMS.get(kind, LINE)}{_CODE}\nExplanation:"


def of_answering(
    kind: Question.Type.ValueType, *, keys: int = 1, distractors: int = 0, answer: str = "", worked: bool = False
) -> str:
    """The rest. A model that would go on to another line may end with a newline instead."""
    explanation = rf"{LINE}= -?[$€£]?[0-9][^\n]*" if worked else LINE
    key = literal(answer) or (_NUMBER if worked or kind == Question.NUMERIC else LINE)
    return rf" {explanation}(\nAnswer: {key}){{{keys}}}{of_distractors(distractors)}"


def literal(text: str) -> str:
    """`re.escape` also escapes spaces and the like, which other engines may refuse."""
    return re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", text)


def of_distractors(count: int) -> str:
    return rf"(\nWrong answer: {LINE}){{{count}}}\n?"
