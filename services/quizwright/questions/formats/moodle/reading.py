"""A <question> as Moodle's own import understands it."""

import re
from collections.abc import Iterator

from lxml.etree import _Element

from quizwright.questions.findings import excerpt
from quizwright.questions.formats.lms.incoming import (
    IF_PARTLY_RIGHT,
    IF_RIGHT,
    IF_WRONG,
    Answer,
    Draft,
    Unsupported,
    number,
    without_patterns,
)
from quizwright.questions.formats.moodle.writing import TYPES
from quizwright.questions.formats.richtext import literal, name_of, to_html
from quizwright.questions.formats.xml_reading import Document, Reader, html_in, later, setting, text_in
from quizwright.questions.kinds import truth_of
from quizwright.v1.question_pb2 import Question

_KINDS = {name: kind for kind, name in TYPES.items()}
_OUTCOMES = {"correctfeedback": IF_RIGHT, "partiallycorrectfeedback": IF_PARTLY_RIGHT, "incorrectfeedback": IF_WRONG}
_STOCK_FEEDBACK = re.compile(r"Your answer is (?:correct|partially correct|incorrect)\.")
_BETWEEN_TAGS = re.compile(r">\s++<")


def questions(document: Document) -> Iterator[Reader]:
    for element in document.elements("question"):
        if not any(name.lower() == "type" and value.lower() == "category" for name, value in element.items()):
            yield later(_read, element)


def _read(question: _Element, draft: Draft) -> None:
    if (name := setting(question, "type")) not in _KINDS:
        raise Unsupported(f"its type, {excerpt(name)}, is not supported")
    draft.kind, draft.id = _KINDS[name], text_in(question.find("idnumber"))
    prompt = question.find("questiontext")
    style = "html" if prompt is None else setting(prompt, "format", "html")
    draft.set_prompt(_html(prompt, style))
    draft.wording = draft.markdown(_html(question.find("graderinfo"), style))
    draft.add_general_feedback(_html(question.find("generalfeedback"), style))
    for outcome in question.iterchildren(*_OUTCOMES):
        if not _STOCK_FEEDBACK.fullmatch(feedback := draft.markdown(_html(outcome, style))):
            draft.feedback.append((_OUTCOMES[name_of(outcome)], feedback))
    if draft.kind != Question.OPEN_RESPONSE:
        draft.answers = [_answer(answer, style, draft) for answer in question.iterchildren("answer")]
    _settle(question, draft)
    if image := text_in(question.find("image")):
        draft.note(f"the image {excerpt(image)} is left out")
    if question.find("hint") is not None:
        draft.note("its hints are left out")


def _html(field: _Element | None, inherited: str) -> str:
    if field is None or (text := field.find("text")) is None:
        return ""
    content = html_in(text).strip()
    match setting(field, "format", inherited):
        case "plain_text":
            return literal(content)
        case "markdown":
            return to_html(content)
        case "moodle_auto_format":
            return _BETWEEN_TAGS.sub("> <", content).replace("\n", "<br>")
    return content


def _answer(answer: _Element, style: str, draft: Draft) -> Answer:
    typed = draft.kind != Question.SINGLE_CHOICE
    # Old files give it as an element, out of 1.
    old = text_in(answer.find("fraction"))
    return Answer(
        text=text_in(answer.find("text")) if typed else draft.markdown(_html(answer, style)),
        weight=float(number(old, "fraction") * 100 if old else number(answer.get("fraction") or "0", "fraction")),
        feedback=draft.markdown(_html(answer.find("feedback"), style)),
        margin=abs(number(text_in(answer.find("tolerance")) or "0", "tolerance")),
    )


def _settle(question: _Element, draft: Draft) -> None:
    """What is peculiar to each type."""
    match draft.kind:
        case Question.SINGLE_CHOICE if question.findtext("single", "true").strip().lower() in ("false", "0", ""):
            draft.kind = Question.MULTIPLE_SELECT
        case Question.TRUE_FALSE:
            draft.answers = _true_and_false(draft.answers)
        case Question.FILL_IN_THE_BLANK:
            draft.answers = without_patterns(draft)
            if text_in(question.find("usecase")) == "1":
                draft.note("letter case will no longer count in its key")
        case Question.NUMERIC:
            draft.answers = without_patterns(draft)
            draft.unit = _unit(question, draft)


def _true_and_false(answers: list[Answer]) -> list[Answer]:
    """Old files name them in the site's language, with true first."""
    truths = [truth_of(each.text) for each in answers]
    if len(answers) == 1 and truths[0] is not None and answers[0].weight > 0:
        answers, truths = [*answers, Answer("", 0)], [*truths, not truths[0]]
    if len(answers) != 2 or truths in ([True, True], [False, False]):
        raise Unsupported("its answers are not one true and one false")
    true, false = reversed(answers) if truths[0] is False or truths[1] else answers
    return [true._replace(text="True"), false._replace(text="False")]


def _unit(question: _Element, draft: Draft) -> str:
    """Moodle's first unit is the key's own."""
    unit, *others = [text_in(name) for name in question.iterfind("units/unit/unit_name")] or [""]
    if others:
        draft.note(f"units other than {excerpt(unit)} will no longer be accepted")
    return unit
