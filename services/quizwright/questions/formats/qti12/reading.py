"""The items of a QTI 1.2 file, from Canvas or from any tool that keeps to the standard."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from html import escape
from itertools import repeat

from lxml.etree import _Element

from quizwright.questions.findings import excerpt
from quizwright.questions.formats.lms.incoming import (
    BLANK,
    IF_RIGHT,
    IF_WRONG,
    NO_QUESTION,
    Answer,
    Draft,
    Unsupported,
    on,
    paragraphs,
)
from quizwright.questions.formats.qti12 import marking
from quizwright.questions.formats.qti12.writing import GENERAL_FEEDBACK, ID_FIELD, TYPES
from quizwright.questions.formats.richtext import literal, name_of
from quizwright.questions.formats.xml_reading import Document, Reader, html_in, later, setting, text_in, unsupported
from quizwright.v1.question_pb2 import Question

_KINDS = {name: kind for kind, name in TYPES.items()} | {
    # These two are read only if they have a single blank.
    "fill_in_multiple_blanks_question": Question.FILL_IN_THE_BLANK,
    "multiple_dropdowns_question": Question.SINGLE_CHOICE,
    "cc.true_false.v0p1": Question.TRUE_FALSE,
    "cc.essay.v0p1": Question.OPEN_RESPONSE,
}
_RESPONSES = ("response_lid", "response_str", "response_num", "response_xy", "response_grp")
_CASES = {"correct_fb": [IF_RIGHT], "general_incorrect_fb": [IF_WRONG]}
_MEDIA = {"matimage": "img", "mataudio": "audio", "matvideo": "video"}
_ELSEWHERE = unsupported("it only points to questions that are kept elsewhere")
_TEXT = unsupported(NO_QUESTION)


def questions(document: Document) -> Iterator[Reader]:
    """New Quizzes give a stimulus as an item of its own, before the questions that name it."""
    passages: dict[str, Callable[[], Draft]] = {}
    unclaimed = None
    for element in document.elements("item", "itemref", "bankentry_item", "sourcebank_ref", "presentation_material"):
        fields = _metadata(element)
        parent = fields.get("parent_stimulus_item_ident")
        if unclaimed not in (None, parent):
            yield _TEXT
        unclaimed = None
        # A section's rubric is still there when its first item ends.
        if any(name_of(each) == "rubric" for each in element.itersiblings(preceding=True)):
            yield _TEXT
        if fields.get("question_type") == "text_only_question":
            passages[unclaimed := element.get("ident", "")] = cache(partial(_filled, later(_read_passage, element)))
        elif name_of(element) == "item":
            yield later(partial(_read, passages.get(parent) if parent else None), element)
        else:
            yield _TEXT if name_of(element) == "presentation_material" else _ELSEWHERE
    if unclaimed is not None:
        yield _TEXT


def _metadata(item: _Element) -> dict[str, str]:
    fields = (each for part in item if name_of(part) == "itemmetadata" for each in part.iter())
    return {text_in(each).lower(): text_in(each.getnext()) for each in fields if name_of(each) == "fieldlabel"}


def _filled(read: Reader) -> Draft:
    read(draft := Draft())
    return draft


def _read_passage(item: _Element, draft: Draft) -> None:
    draft.stimulus = draft.markdown(f"{escape(item.get('instructions', ''))}<p>{_html(item, draft)}")


def _read(passage: Callable[[], Draft] | None, item: _Element, draft: Draft) -> None:
    fields = _metadata(item)
    name = (fields.get("question_type") or fields.get("cc_profile", "")).lower()
    if name.endswith("_question") and name not in _KINDS:
        raise Unsupported(f"its type, {excerpt(name)}, is not supported")
    presentation, response = _only_response(item)
    rules = marking.rules(item)
    draft.id, draft.kind = fields.get(ID_FIELD, item.get("ident", "")), _kind(_KINDS.get(name), response, rules)
    draft.set_prompt(_prompt(presentation, response, draft))
    if passage:
        draft.stimulus = paragraphs(passage().stimulus, draft.stimulus)
        draft.notes += passage().notes
    options = {}
    if response.tag == "response_lid":
        options = _options(response, rules, draft)
        draft.answers = list(options.values())
    elif draft.kind != Question.OPEN_RESPONSE:
        draft.answers = marking.typed_answers(rules, draft)
    _add_feedback(item, _cases(rules, options), draft)
    if any(_html(rubric, draft) for rubric in item.iterchildren("rubric", "itemrubric")):
        draft.note("its rubric is left out")


def _only_response(item: _Element) -> tuple[_Element, _Element]:
    presentation = item.find("presentation")
    if presentation is None or not (responses := list(presentation.iter(*_RESPONSES))):
        raise Unsupported(NO_QUESTION)
    if len(responses) > 1:
        raise Unsupported(f"it asks for {len(responses)} answers, and a question has one")
    [response] = responses
    if setting(response, "rcardinality") == "ordered":
        raise Unsupported("putting in order is not supported")
    wanted = "render_choice" if response.tag == "response_lid" else "render_fib"
    if response.tag in ("response_xy", "response_grp") or response.find(wanted) is None:
        raise Unsupported("it is answered neither by choosing nor by typing, which is not supported")
    return presentation, response


def _kind(
    stated: Question.Type.ValueType | None, response: _Element, rules: list[marking.Rule]
) -> Question.Type.ValueType:
    if response.tag == "response_lid":
        if setting(response, "rcardinality") == "multiple" or stated == Question.MULTIPLE_SELECT:
            return Question.MULTIPLE_SELECT
        known = stated in (Question.SINGLE_CHOICE, Question.TRUE_FALSE, Question.FILL_IN_THE_BLANK)
        return stated if stated and known else Question.TYPE_UNSPECIFIED
    if stated in (Question.FILL_IN_THE_BLANK, Question.NUMERIC, Question.OPEN_RESPONSE):
        return stated
    boxes = {setting(box, "fibtype", "string") for box in response.iter("render_fib")}
    if response.tag == "response_num" or boxes != {"string"}:
        return Question.NUMERIC
    return Question.FILL_IN_THE_BLANK if any(rule.tests for rule in rules) else Question.OPEN_RESPONSE


def _prompt(presentation: _Element, response: _Element, draft: Draft) -> str:
    """A box with text after it is a blank in that text."""
    parts = list(presentation.iter("material", "render_fib"))
    while parts and parts[-1].tag == "render_fib":
        parts.pop()
    in_options = {material for label in response.iter("response_label") for material in label.iter("material")}
    texts = [BLANK if part.tag == "render_fib" else _html(part, draft) for part in parts if part not in in_options]
    # Canvas writes a blank as its name in brackets, and gives the name as the response's own text.
    name = escape(response.get("ident", "").partition("response_")[2])
    if name and texts and f"[{name}]" in texts[0]:
        return texts[0].replace(f"[{name}]", BLANK)
    return "<p>".join(texts).replace(f"<p>{BLANK}<p>", BLANK)


def _options(response: _Element, rules: list[marking.Rule], draft: Draft) -> dict[str, Answer]:
    labels = list(response.iter("response_label"))
    idents = [label.get("ident", "").strip() for label in labels]
    weights = marking.option_weights(rules, idents, several=draft.kind == Question.MULTIPLE_SELECT)
    if draft.kind == Question.FILL_IN_THE_BLANK:
        if any(setting(label, "scoring_algorithm") == "textregex" for label in labels):
            raise Unsupported("its key is a pattern, not an answer")
        # Canvas lists every answer that it accepts in a blank, yet scores only the first.
        if all(setting(label, "answer_type", "openentry") == "openentry" for label in labels):
            weights = dict.fromkeys(idents, 1.0)
    return {
        ident: Answer(draft.markdown(_html(label, draft) or escape(text_in(label))), weights.get(ident, 0))
        for ident, label in zip(idents, labels, strict=True)
    }


def _add_feedback(item: _Element, cases: dict[str, list[str]], draft: Draft) -> None:
    feedback = {each.get("ident", ""): _html(each, draft) for each in item.iterchildren("itemfeedback")}
    draft.add_general_feedback(feedback.pop(GENERAL_FEEDBACK, ""))
    for ident, html in feedback.items():
        draft.feedback += zip(cases.get(ident, [""]), repeat(draft.markdown(html)))


def _cases(rules: list[marking.Rule], options: dict[str, Answer]) -> dict[str, list[str]]:
    """When each piece of feedback is shown."""
    cases: dict[str, list[str]] = {}
    scored = False
    for rule in rules:
        if len(rule.chosen) == 1:
            case = on(options[chosen].text if (chosen := rule.chosen[0]) in options else chosen)
        else:
            # A rule without a test is met by any response that has not stopped at a scoring one.
            case = IF_RIGHT if rule.points > 0 else IF_WRONG if rule.tests or scored else ""
        scored |= rule.points > 0
        for feedback in rule.shows:
            cases.setdefault(feedback, []).append(case)
    return cases | _CASES


def _html(element: _Element, draft: Draft) -> str:
    return "<p>".join("".join(_piece(part, draft) for part in material) for material in element.iter("material"))


def _piece(part: _Element, draft: Draft) -> str:
    if part.tag in ("mattext", "matemtext"):
        is_html = "html" in setting(part, "texttype") or len(part)
        html = html_in(part) if is_html else literal(part.text or "")
        return f"<em>{html}</em>" if part.tag == "matemtext" else html
    if tag := _MEDIA.get(name_of(part)):
        return f'<{tag} src="{escape(part.get("uri", ""))}"></{tag}>'
    if part.tag not in ("matbreak", "qticomment", "altmaterial"):
        draft.note(f"its {excerpt(name_of(part))} is left out")
    return "<br>" if part.tag == "matbreak" else ""
