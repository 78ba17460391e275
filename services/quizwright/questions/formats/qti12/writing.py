"""A quiz in the layout of Canvas's own exports."""

from decimal import Decimal
from itertools import count

from quizwright.questions.formats.archives import zipped
from quizwright.questions.formats.export import Export, Note
from quizwright.questions.formats.lms.outgoing import Item, prepared
from quizwright.questions.formats.xml_writing import DECLARATION, attribute, encoded, identifier, text
from quizwright.v1.question_pb2 import Question

ID_FIELD = "quizwright_id"
GENERAL_FEEDBACK = "general_fb"
TYPES = {
    Question.SINGLE_CHOICE: "multiple_choice_question",
    Question.MULTIPLE_SELECT: "multiple_answers_question",
    Question.TRUE_FALSE: "true_false_question",
    Question.FILL_IN_THE_BLANK: "short_answer_question",
    Question.NUMERIC: "numerical_question",
    Question.OPEN_RESPONSE: "essay_question",
}

_MANIFEST = """\
<manifest identifier="{quiz}_manifest" xmlns="http://www.imsglobal.org/xsd/imscp_v1p1">
<metadata><schema>IMS Content</schema><schemaversion>1.1.3</schemaversion></metadata>
<organizations/>
<resources>
<resource identifier="{quiz}" type="imsqti_xmlv1p2">
<file href="{quiz}/{quiz}.xml"/><dependency identifierref="{quiz}_meta"/>
</resource>
<resource identifier="{quiz}_meta" type="associatedcontent/imscc_xmlv1p1/learning-application-resource" \
href="{quiz}/assessment_meta.xml">
<file href="{quiz}/assessment_meta.xml"/>
</resource>
</resources>
</manifest>
"""
# Shuffling would move "none of the above".
_SETTINGS = """\
<quiz identifier="{quiz}" xmlns="http://canvas.instructure.com/xsd/cccv1p0">
<title>{title}</title><shuffle_answers>false</shuffle_answers><quiz_type>assignment</quiz_type>
</quiz>
"""
_OPENING = """\
<questestinterop xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2">
<assessment ident="{quiz}" title={title}>
<section ident="root_section">
"""
_CLOSING = b"</section>\n</assessment>\n</questestinterop>\n"
_OUTCOMES = '<outcomes><decvar maxvalue="100" minvalue="0" varname="SCORE" vartype="Decimal"/></outcomes>'
_SHOW_FEEDBACK = (
    '<respcondition continue="Yes"><conditionvar><other/></conditionvar>'
    f'<displayfeedback feedbacktype="Response" linkrefid="{GENERAL_FEEDBACK}"/></respcondition>'
)


def write(export: Export) -> bytes:
    quiz, numbers = identifier(export), count(1)
    items = export.each(lambda question, note: _item(question, f"{quiz}_{next(numbers)}", note))
    opening = encoded(DECLARATION + _OPENING.format(quiz=quiz, title=attribute(export.title)))
    settings = encoded(DECLARATION + _SETTINGS.format(quiz=quiz, title=text(export.title)))
    return zipped(
        [
            ("imsmanifest.xml", encoded(DECLARATION + _MANIFEST.format(quiz=quiz))),
            (f"{quiz}/{quiz}.xml", b"".join([opening, *items, _CLOSING])),
            (f"{quiz}/assessment_meta.xml", settings),
        ]
    )


def _item(question: Question, ident: str, note: Note) -> bytes:
    item = prepared(question, note)
    fields = _field("question_type", TYPES[item.kind]) + _field("points_possible", "1") + _field(ID_FIELD, question.id)
    feedback = item.feedback and (
        f'<itemfeedback ident="{GENERAL_FEEDBACK}"><flow_mat>{_material(item.feedback)}</flow_mat></itemfeedback>'
    )
    return encoded(
        f'<item ident="{ident}" title={attribute(item.title)}>'
        f"<itemmetadata><qtimetadata>{fields}</qtimetadata></itemmetadata>"
        f"<presentation>{_material(item.prompt)}{_response(item, ident)}</presentation>"
        f"<resprocessing>{_OUTCOMES}{feedback and _SHOW_FEEDBACK}{_marking(item, ident)}</resprocessing>"
        f"{feedback}</item>\n",
        note,
    )


def _field(label: str, entry: str) -> str:
    content = f"<fieldlabel>{label}</fieldlabel><fieldentry>{text(entry)}</fieldentry>"
    return f"<qtimetadatafield>{content}</qtimetadatafield>"


def _material(html: str) -> str:
    return f'<material><mattext texttype="text/html">{text(html)}</mattext></material>'


def _response(item: Item, ident: str) -> str:
    if not item.options:
        box = ' fibtype="Decimal"' if item.kind == Question.NUMERIC else ""
        return (
            '<response_str ident="response1" rcardinality="Single">'
            f'<render_fib{box}><response_label ident="answer1" rshuffle="No"/></render_fib></response_str>'
        )
    cardinality = "Multiple" if item.kind == Question.MULTIPLE_SELECT else "Single"
    labels = "".join(
        f'<response_label ident="{ident}_{at}">{_material(html)}</response_label>'
        for at, (html, _) in enumerate(item.options)
    )
    return (
        f'<response_lid ident="response1" rcardinality="{cardinality}">'
        f"<render_choice>{labels}</render_choice></response_lid>"
    )


def _marking(item: Item, ident: str) -> str:
    score = "" if item.kind == Question.OPEN_RESPONSE else '<setvar action="Set" varname="SCORE">100</setvar>'
    return f'<respcondition continue="No"><conditionvar>{_condition(item, ident)}</conditionvar>{score}</respcondition>'


def _condition(item: Item, ident: str) -> str:
    chosen = [(_test("varequal", f"{ident}_{at}"), correct) for at, (_, correct) in enumerate(item.options)]
    match item.kind:
        case Question.OPEN_RESPONSE:
            return "<other/>"
        case Question.FILL_IN_THE_BLANK:
            return _test("varequal", item.key)
        case Question.NUMERIC:
            key, margin = Decimal(item.key), Decimal(item.margin)
            low, high = (f"{key - margin:f}", f"{key + margin:f}") if margin else (item.key, item.key)
            return f"<or>{_test('varequal', item.key)}<and>{_test('vargte', low)}{_test('varlte', high)}</and></or>"
        case Question.MULTIPLE_SELECT:
            return f"<and>{''.join(test if correct else f'<not>{test}</not>' for test, correct in chosen)}</and>"
    return next(test for test, correct in chosen if correct)


def _test(name: str, value: str) -> str:
    return f'<{name} respident="response1">{text(value)}</{name}>'
