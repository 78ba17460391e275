"""An item of QTI 2.1. Those of 2.0 and 2.2 differ in nothing that is read here."""

from collections.abc import Iterator
from decimal import Decimal

from lxml import etree
from lxml.etree import _Element

from quizwright.questions.findings import excerpt
from quizwright.questions.formats.lms.incoming import (
    BLANK,
    NO_QUESTION,
    Answer,
    Draft,
    Unsupported,
    check_identifiers,
    number,
    on,
    paragraphs,
)
from quizwright.questions.formats.qti21.writing import TOOL
from quizwright.questions.formats.richtext import name_of
from quizwright.questions.formats.xml_reading import Document, Reader, later, setting, text_in, unsupported
from quizwright.v1.question_pb2 import Question

_CHOICE, _MENU = "choiceinteraction", "inlinechoiceinteraction"
_BOX, _ESSAY = "textentryinteraction", "extendedtextinteraction"
_OPTIONS = ("simplechoice", "inlinechoice")
_FEEDBACK = ("feedbackinline", "feedbackblock", "modalfeedback")


def questions(document: Document) -> Iterator[Reader]:
    return (later(_read, item) for item in document.elements("assessmentitem"))


def shared_texts(document: Document) -> Iterator[Reader]:
    """A test holds no questions, but it may hold a passage that they are about."""
    for element in document.elements("assessmentitemref", "rubricblock"):
        if name_of(element) == "rubricblock" and "".join(element.itertext()).strip():
            yield unsupported(NO_QUESTION)


def _read(item: _Element, draft: Draft) -> None:
    body, interaction = _only_interaction(item)
    name = interaction.get("responseidentifier")
    declaration = next((each for each in item.iter("responsedeclaration") if each.get("identifier") == name), None)
    if declaration is None:
        raise Unsupported("its response is not declared")
    draft.id = item.get("label" if item.get("toolname") == TOOL else "identifier", "")
    draft.kind = _kind(interaction, declaration)
    weights = _weights(declaration)
    _take_asides(item, draft)
    if interaction.tag in (_CHOICE, _MENU):
        draft.answers = _options(interaction, weights, draft)
    elif draft.kind == Question.OPEN_RESPONSE:
        draft.wording = draft.wording or next(iter(weights), "")
    else:
        margin = _margin(item, next(iter(weights), "0"))
        draft.answers = [Answer(text, weight, margin=margin) for text, weight in weights.items()]
    _replace(interaction, body)
    draft.set_prompt(body)


def _only_interaction(item: _Element) -> tuple[_Element, _Element]:
    if item.find("templatedeclaration") is not None:
        raise Unsupported("its values are drawn at random, which is not supported")
    if setting(item, "adaptive") == "true":
        raise Unsupported("it changes as it is answered, which is not supported")
    body = item.find("itembody")
    # Ending an attempt is a button, as for a hint.
    etree.strip_elements(item, "endattemptinteraction", with_tail=False)
    found = [each for each in item.iter() if name_of(each).endswith("interaction")]
    if body is None or not found:
        raise Unsupported(NO_QUESTION)
    if len(found) > 1:
        raise Unsupported(f"it asks for {len(found)} answers, and a question has one")
    if found[0].tag not in (_CHOICE, _MENU, _BOX, _ESSAY):
        raise Unsupported(f"its type, {excerpt(name_of(found[0]).removesuffix('interaction'))}, is not supported")
    return body, found[0]


def _kind(interaction: _Element, declaration: _Element) -> Question.Type.ValueType:
    if interaction.tag in (_CHOICE, _MENU):
        several = setting(declaration, "cardinality") == "multiple" and interaction.get("maxchoices") != "1"
        return Question.MULTIPLE_SELECT if several else Question.TYPE_UNSPECIFIED
    if interaction.tag == _ESSAY:
        return Question.OPEN_RESPONSE
    return Question.NUMERIC if setting(declaration, "basetype") in ("float", "integer") else Question.FILL_IN_THE_BLANK


def _weights(declaration: _Element) -> dict[str, float]:
    """The declared key comes first, and nothing outweighs it."""
    keys = [text_in(value) for value in declaration.iterfind("correctresponse/value")]
    mapped = {
        entry.get("mapkey", "").strip(): float(number(entry.get("mappedvalue", ""), "mapped value"))
        for entry in declaration.iter("mapentry")
    }
    if keys and setting(declaration, "cardinality") == "multiple":
        return dict.fromkeys(keys, 1)
    top = max(mapped.values(), default=0)
    if any(mapped.get(key, top) < top for key in keys):
        raise Unsupported("one answer is marked as correct and another earns more, so its key cannot be told")
    declared = dict.fromkeys(keys, top if top > 0 else 1)
    return declared | mapped | declared


def _take_asides(item: _Element, draft: Draft) -> None:
    """Hides all that a student does not see while answering, since it may give the key away."""
    asides = [each for each in item.iter("rubricblock", *_FEEDBACK) if "candidate" not in setting(each, "view")]
    for aside in asides:
        aside.set("hidden", "")
    options = {each.get("identifier"): each for each in item.iter(*_OPTIONS)}
    cases: dict[_Element, str] = {}
    for aside in asides:
        option = next(aside.iterancestors(*_OPTIONS), options.get(aside.get("identifier")))
        if aside.tag == "rubricblock":
            draft.wording = paragraphs(draft.wording, draft.markdown(aside))
        elif option is None or setting(aside, "showhide") == "hide":
            draft.add_general_feedback(aside)
        else:
            cases[option] = cases.get(option) or on(draft.markdown(option))
            draft.feedback.append((cases[option], draft.markdown(aside)))


def _options(interaction: _Element, weights: dict[str, float], draft: Draft) -> list[Answer]:
    options = list(interaction.iter(*_OPTIONS))
    names = [option.get("identifier", "").strip() for option in options]
    check_identifiers(names, weights)
    return [Answer(draft.markdown(option), weights.get(name, 0)) for name, option in zip(names, options, strict=True)]


def _margin(item: _Element, key: str) -> Decimal:
    for test in item.iter("equal"):
        if (mode := setting(test, "tolerancemode")) in ("absolute", "relative"):
            margin = max((number(each, "tolerance") for each in test.get("tolerance", "").split()), default=Decimal(0))
            return margin if mode == "absolute" else abs(number(key, "key")) * margin / 100
    return Decimal(0)


def _replace(interaction: _Element, body: _Element) -> None:
    """By its prompt, or by a blank if it stands in the text."""
    etree.strip_elements(interaction, *_OPTIONS)
    if interaction.tag in (_CHOICE, _ESSAY):
        interaction.tag = "div"
    elif not _ends(body, interaction):
        interaction.text = BLANK


def _ends(body: _Element, box: _Element) -> bool:
    """Whether it is the last thing, in a paragraph of its own."""
    paragraph = box.getparent()
    return paragraph is not None and body[-1:] == [paragraph] and not "".join(paragraph.itertext()).strip()
