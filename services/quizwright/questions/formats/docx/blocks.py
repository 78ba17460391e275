"""A field's Markdown as Word's paragraphs and tables."""

from collections.abc import Iterator, Sequence
from html import escape
from typing import NamedTuple

from markdown_it.token import Token

from quizwright.questions.findings import excerpt
from quizwright.questions.formats.docx.equations import Unconvertible, equation
from quizwright.questions.formats.export import Note
from quizwright.questions.formats.richtext import PARSER
from quizwright.questions.formats.xml_writing import FORBIDDEN

BOLD = "<w:b/>"
_ITALIC = "<w:i/>"
_CODE = '<w:rStyle w:val="InlineCode"/>'
_STEP = 540
"""An indent, in twentieths of a point."""
_TABLE_WIDTH = 7200
_TEXT = '<w:t xml:space="preserve">'


class Block(NamedTuple):
    style: str
    content: str
    """The runs of a paragraph, or the rows of a table."""


def blocks(markdown: str, note: Note) -> list[Block]:
    if FORBIDDEN.search(markdown):
        note("a control character is printed as \ufffd")
    found, tokens = [], iter(PARSER.parse(FORBIDDEN.sub("\ufffd", markdown).strip()))
    for token in tokens:
        if token.type == "fence":
            found.append(Block("Code", run(token.content.removesuffix("\n").expandtabs(4))))
        elif token.type == "inline":
            found.append(Block("Normal", "".join(_runs(token, note))))
        elif token.type == "table_open":
            found.append(Block("Table", _table(tokens, note)))
    return found


def laid_out(content: Sequence[Block], label: str = "", depth: int = 1, *, keep_with_next: bool = True) -> str:
    """The label hangs to the left of the first line."""
    if label and (not content or content[0].style != "Normal"):
        content = [Block("Normal", ""), *content]
    parts = []
    for at, block in enumerate(content):
        hanging = run(f"{label}\t", BOLD) if label and not at else ""
        indent = f'<w:ind w:left="{_STEP * depth}" w:hanging="{_STEP if hanging else 0}"/>'
        keep = "<w:keepNext/>" * (keep_with_next or at < len(content) - 1)
        if block.style == "Table":
            placing = f'<w:tblW w:w="0" w:type="auto"/><w:tblInd w:w="{_STEP * depth}" w:type="dxa"/>'
            parts.append(f'<w:tbl><w:tblPr><w:tblStyle w:val="Table"/>{placing}</w:tblPr>{block.content}</w:tbl>')
            # Two tables in a row would become one.
            parts.append(paragraph("Gap", "", keep))
        else:
            parts.append(paragraph(block.style, hanging + block.content, keep + indent))
    return "".join(parts)


def paragraph(style: str, runs: str, properties: str = "") -> str:
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/>{properties}</w:pPr>{runs}</w:p>'


def run(text: str, properties: str = "") -> str:
    text = escape(FORBIDDEN.sub("\ufffd", text), quote=False)
    text = text.replace("\n", f"</w:t><w:br/>{_TEXT}").replace("\t", f"</w:t><w:tab/>{_TEXT}")
    return f"<w:r>{properties and f'<w:rPr>{properties}</w:rPr>'}{_TEXT}{text}</w:t></w:r>"


def _runs(inline: Token, note: Note, *, bold: int = 0) -> Iterator[str]:
    italic = 0
    for token in inline.children or []:
        bold += token.nesting * (token.tag == "strong")
        italic += token.nesting * (token.tag == "em")
        emphasis = BOLD * bool(bold) + _ITALIC * bool(italic)
        if token.type == "maths":
            yield _maths(token, note)
        elif token.content:
            yield run(token.content, _CODE * (token.type == "code_inline") + emphasis)


def _maths(token: Token, note: Note) -> str:
    try:
        converted = equation(token.content)
    except Unconvertible:
        note(f"the equation {excerpt(token.content)} is printed as TeX")
        return run(token.content, _CODE)
    return f"<m:oMathPara>{converted}</m:oMathPara>" if token.markup == r"\[" else converted


def _table(tokens: Iterator[Token], note: Note) -> str:
    rows: list[list[str]] = []
    while (token := next(tokens)).type != "table_close":
        if token.type == "tr_open":
            rows.append([])
        elif token.type in ("th_open", "td_open"):
            side = str(token.attrs.get("style", "left")).removeprefix("text-align:")
            runs = "".join(_runs(next(tokens), note, bold=token.tag == "th"))
            cell = paragraph("Normal", runs, f'<w:keepNext/><w:jc w:val="{side}"/>')
            rows[-1].append(f"<w:tc>{cell}</w:tc>")
    columns = len(rows[0])
    grid = f'<w:gridCol w:w="{_TABLE_WIDTH // max(columns, 4)}"/>' * columns
    return f"<w:tblGrid>{grid}</w:tblGrid>" + "".join(f"<w:tr>{''.join(cells)}</w:tr>" for cells in rows)
