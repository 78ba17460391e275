"""Papers to print: a Word document for each version, and one with the key."""

from collections.abc import Iterable
from importlib.resources import files
from itertools import chain
from string import ascii_uppercase

from quizwright.questions.formats import office
from quizwright.questions.formats.archives import zipped
from quizwright.questions.formats.docx import papers
from quizwright.questions.formats.docx.blocks import paragraph, run
from quizwright.questions.formats.docx.versions import versions
from quizwright.questions.formats.export import Export

_STYLES = files(__package__).joinpath("styles.xml").read_text(encoding="utf-8")
_NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    f'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math" xmlns:r="{office.RELATIONSHIPS}"'
)
# A4, with a foot deep enough that the page also prints on Letter paper.
_PAGE = (
    '<w:sectPr><w:footerReference w:type="default" r:id="footer"/><w:pgSz w:w="11906" w:h="16838"/>'
    '<w:pgMar w:top="1134" w:right="1134" w:bottom="1814" w:left="1134" w:header="567" w:footer="1304" w:gutter="0"/>'
    "</w:sectPr>"
)
_PAGE_NUMBER = f'<w:fldSimple w:instr="PAGE">{run("1")}</w:fldSimple>'
# Without it, Word opens the document in compatibility mode.
_SETTINGS = (
    f'<w:settings {_NAMESPACES}><w:compat><w:compatSetting w:name="compatibilityMode" '
    'w:uri="http://schemas.microsoft.com/office/word" w:val="15"/></w:compat></w:settings>'
)


def write(export: Export) -> bytes:
    bank = list(export.each(papers.typeset))
    orders = list(versions([each.question for each in bank], export.versions, export.seed))
    documents = {}
    for letter, order in zip(ascii_uppercase, orders, strict=False):
        name, title = (f"-{letter}", f"{export.title}, version {letter}") if len(orders) > 1 else ("", export.title)
        documents[f"questions{name}.docx"] = _document(title, papers.student_copy(title, bank, order))
    title = f"{export.title}: key"
    documents["questions-key.docx"] = _document(title, papers.key(title, bank, orders))
    return zipped(documents.items())


def _document(title: str, body: Iterable[str]) -> bytes:
    footer = paragraph("Footer", run(f"{title} · ") + _PAGE_NUMBER)
    return office.document(
        chain([f"<w:document {_NAMESPACES}><w:body>"], body, [_PAGE, "</w:body></w:document>"]),
        office.Part("styles", [_STYLES]),
        office.Part("footer", [f"<w:ftr {_NAMESPACES}>{footer}</w:ftr>"]),
        office.Part("settings", [_SETTINGS]),
    )
