"""A bank in a category of its own. One bad question stops Moodle's import, so none may be written."""

from quizwright.questions.formats.export import Export, Note
from quizwright.questions.formats.lms.outgoing import Item, prepared
from quizwright.questions.formats.lms.weights import percentages
from quizwright.questions.formats.xml_writing import DECLARATION, encoded, text
from quizwright.v1.question_pb2 import Question

TYPES = {
    Question.MULTIPLE_SELECT: "multichoice",
    Question.SINGLE_CHOICE: "multichoice",
    Question.TRUE_FALSE: "truefalse",
    Question.FILL_IN_THE_BLANK: "shortanswer",
    Question.NUMERIC: "numerical",
    Question.OPEN_RESPONSE: "essay",
}
# The widths of Moodle's columns.
_MAX_ID_LENGTH = 100
_MAX_CATEGORY_LENGTH = 255


def write(export: Export) -> bytes:
    # A single slash would start a subcategory.
    name = text(export.title[:_MAX_CATEGORY_LENGTH].replace("/", "//"))
    category = f'<question type="category"><category><text>$course$/top/{name}</text></category></question>'
    return b"".join([encoded(f"{DECLARATION}<quiz>\n{category}\n"), *export.each(_question), b"</quiz>\n"])


def _question(question: Question, note: Note) -> bytes:
    item = prepared(question, note)
    marking = _marking(item)
    if len(number := question.id) > _MAX_ID_LENGTH:
        number = ""
        note(f"its id is left out, since Moodle's have at most {_MAX_ID_LENGTH} characters")
    feedback = item.explanation if item.kind == Question.OPEN_RESPONSE else item.feedback
    return encoded(
        f'<question type="{TYPES[item.kind]}"><name><text>{text(item.title)}</text></name>'
        f"{_html('questiontext', item.prompt)}{_html('generalfeedback', feedback)}"
        f"<defaultgrade>1</defaultgrade><idnumber>{text(number)}</idnumber>{marking}</question>\n",
        note,
    )


def _marking(item: Item) -> str:
    match item.kind:
        case Question.OPEN_RESPONSE:
            return f"<responseformat>editor</responseformat>{_html('graderinfo', item.answer)}"
        case Question.FILL_IN_THE_BLANK:
            # A bare star would match anything.
            return "<usecase>0</usecase>" + _plain(item.key.replace("*", r"\*"), "100")
        case Question.NUMERIC:
            return _plain(item.key, "100", f"<tolerance>{item.margin}</tolerance>")
    weighted = zip(item.options, percentages(item), strict=True)
    if item.kind == Question.TRUE_FALSE:
        return "".join(_plain(word.lower(), weight) for (word, _), weight in weighted)
    # Shuffling would move "none of the above".
    return (
        f"<single>{'false' if item.kind == Question.MULTIPLE_SELECT else 'true'}</single>"
        "<shuffleanswers>false</shuffleanswers><answernumbering>ABCD</answernumbering>"
    ) + "".join(_html("answer", html, f' fraction="{weight}"') for (html, _), weight in weighted)


def _html(name: str, html: str, attributes: str = "") -> str:
    return f'<{name}{attributes} format="html"><text>{text(html)}</text></{name}>'


def _plain(answer: str, weight: str, more: str = "") -> str:
    return f'<answer fraction="{weight}"><text>{text(answer)}</text>{more}</answer>'
