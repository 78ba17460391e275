"""A package with a file for each question, and a test that puts them in order."""

from collections.abc import Iterator
from itertools import count

from quizwright.questions.formats.archives import zipped
from quizwright.questions.formats.export import Export, Note
from quizwright.questions.formats.lms.outgoing import Item, prepared
from quizwright.questions.formats.richtext import with_rigid_code
from quizwright.questions.formats.xml_writing import DECLARATION, attribute, encoded, identifier, text
from quizwright.v1.question_pb2 import Question

TOOL = "Quizwright"

_NAMESPACE = 'xmlns="http://www.imsglobal.org/xsd/imsqti_v2p1"'
_MANIFEST = """\
<manifest identifier="{test}_manifest" xmlns="http://www.imsglobal.org/xsd/imscp_v1p1">
<metadata><schema>QTIv2.1 Package</schema><schemaversion>1.0.0</schemaversion></metadata>
<organizations/>
<resources>
{resources}</resources>
</manifest>
"""
_TEST = """\
<assessmentTest {namespace} identifier="{test}" title={title}>
<testPart identifier="part" navigationMode="nonlinear" submissionMode="simultaneous">
<assessmentSection identifier="section" title={title} visible="false">
{references}</assessmentSection>
</testPart>
</assessmentTest>
"""
_TEMPLATE = '<responseProcessing template="http://www.imsglobal.org/question/qti_v2p1/rptemplates/{}"/>'
_WITHIN_MARGIN = (
    '<responseProcessing><responseCondition><responseIf><equal toleranceMode="absolute" tolerance="{0} {0}">'
    '<variable identifier="RESPONSE"/><correct identifier="RESPONSE"/></equal>'
    '<setOutcomeValue identifier="SCORE"><baseValue baseType="float">1</baseValue></setOutcomeValue>'
    "</responseIf></responseCondition></responseProcessing>"
)
# Nothing changes FEEDBACK, so the explanation follows every answer.
_OUTCOMES = (
    '<outcomeDeclaration identifier="SCORE" cardinality="single" baseType="float" normalMaximum="1"/>'
    '<outcomeDeclaration identifier="FEEDBACK" cardinality="single" baseType="identifier">'
    "<defaultValue><value>explanation</value></defaultValue></outcomeDeclaration>"
)
_FEEDBACK = '<modalFeedback outcomeIdentifier="FEEDBACK" identifier="explanation" showHide="show">{}</modalFeedback>'


def write(export: Export) -> bytes:
    return zipped(_files(export))


def _files(export: Export) -> Iterator[tuple[str, bytes]]:
    test, numbers, items = identifier(export), count(1), []
    for name, content in export.each(lambda question, note: _item(question, f"{test}_{next(numbers)}", note)):
        items.append(name)
        yield f"{name}.xml", content
    references = "".join(f'<assessmentItemRef identifier="{name}" href="{name}.xml"/>\n' for name in items)
    outline = _TEST.format(namespace=_NAMESPACE, test=test, title=attribute(export.title), references=references)
    yield f"{test}.xml", encoded(DECLARATION + outline)
    needs = "".join(f'<dependency identifierref="{name}"/>' for name in items)
    resources = "".join([_resource(test, "test", needs), *(_resource(name, "item") for name in items)])
    yield "imsmanifest.xml", encoded(DECLARATION + _MANIFEST.format(test=test, resources=resources))


def _resource(name: str, kind: str, needs: str = "") -> str:
    return (
        f'<resource identifier="{name}" type="imsqti_{kind}_xmlv2p1" href="{name}.xml">'
        f'<file href="{name}.xml"/>{needs}</resource>\n'
    )


def _item(question: Question, name: str, note: Note) -> tuple[str, bytes]:
    item = prepared(question, note)
    xml = (
        f'{DECLARATION}<assessmentItem {_NAMESPACE} identifier="{name}" title={attribute(item.title)} '
        f'label={attribute(question.id)} adaptive="false" timeDependent="false" toolName="{TOOL}">'
        f"{_declaration(item)}{_OUTCOMES}<itemBody><div>{item.prompt}</div>{_interaction(item)}</itemBody>"
        f"{_processing(item)}{item.feedback and _FEEDBACK.format(item.feedback)}</assessmentItem>\n"
    )
    # Blackboard Ultra collapses the white space in <pre>.
    return name, encoded(with_rigid_code(xml), note)


def _declaration(item: Item) -> str:
    base = "identifier" if item.options else "float" if item.kind == Question.NUMERIC else "string"
    cardinality = "multiple" if item.kind == Question.MULTIPLE_SELECT else "single"
    keys = [f"choice{at}" for at, (_, correct) in enumerate(item.options) if correct] or [item.key]
    values = "".join(f"<value>{text(key)}</value>" for key in keys)
    content = "" if item.kind == Question.OPEN_RESPONSE else f"<correctResponse>{values}</correctResponse>"
    if item.kind == Question.FILL_IN_THE_BLANK:
        content += f'<mapping><mapEntry mapKey={attribute(item.key)} mappedValue="1" caseSensitive="false"/></mapping>'
    attributes = f'identifier="RESPONSE" cardinality="{cardinality}" baseType="{base}"'
    return f"<responseDeclaration {attributes}>{content}</responseDeclaration>"


def _interaction(item: Item) -> str:
    if item.kind == Question.OPEN_RESPONSE:
        return '<extendedTextInteraction responseIdentifier="RESPONSE"/>'
    # The box follows the stem, since the blank may be inside an equation.
    if not item.options:
        return '<p><textEntryInteraction responseIdentifier="RESPONSE"/></p>'
    choices = "".join(
        f'<simpleChoice identifier="choice{at}">{html}</simpleChoice>' for at, (html, _) in enumerate(item.options)
    )
    most = 0 if item.kind == Question.MULTIPLE_SELECT else 1
    attributes = f'responseIdentifier="RESPONSE" shuffle="false" maxChoices="{most}"'
    return f"<choiceInteraction {attributes}>{choices}</choiceInteraction>"


def _processing(item: Item) -> str:
    if item.kind == Question.OPEN_RESPONSE:
        return ""
    if item.margin != "0":
        return _WITHIN_MARGIN.format(item.margin)
    return _TEMPLATE.format("map_response" if item.kind == Question.FILL_IN_THE_BLANK else "match_correct")
