"""A bank as a workbook of one sheet, in which every text is stored as text."""

import re
from collections.abc import Iterable, Sequence
from html import escape
from importlib.resources import files
from itertools import chain, product
from string import ascii_uppercase

from quizwright.questions.formats import layout, office
from quizwright.questions.formats.export import Export

_MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
_WORKBOOK = (
    f'<workbook xmlns="{_MAIN}" xmlns:r="{office.RELATIONSHIPS}"><bookViews><workbookView/></bookViews>'
    '<sheets><sheet name="Questions" sheetId="1" r:id="worksheet"/></sheets></workbook>'
)
_STYLES = files(__package__).joinpath("styles.xml").read_text(encoding="utf-8")
_TEXT, _HEADER = 1, 2
_COLUMNS = ["".join(letters) for letters in product(["", "A"], ascii_uppercase)]
_WIDTHS = {"id": 10, "type": 16, "stimulus": 40, "question": 60, "answer": 14, "explanation": 60}
_OPTION_WIDTH = 24
# What XML cannot hold is written as _x000C_, and so the underscore of a text that looks like that is too.
_NEEDS_CODE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")

Cells = Sequence[str | int]


def write(export: Export) -> bytes:
    header = layout.header(export)
    rows = export.each(lambda question, _: [*layout.cells(question, header)])
    return workbook([header], rows, [_WIDTHS.get(name, _OPTION_WIDTH) for name in header])


def workbook(heading: Sequence[Cells], rows: Iterable[Cells], widths: Sequence[int]) -> bytes:
    """The rows of `heading` are bold, and stay in view."""
    top = len(heading)
    columns = "".join(
        f'<col min="{at}" max="{at}" width="{width}" style="{_TEXT}" customWidth="1"/>'
        for at, width in enumerate(widths, start=1)
    )
    opening = (
        f'<worksheet xmlns="{_MAIN}"><sheetViews><sheetView workbookViewId="0">'
        f'<pane ySplit="{top}" topLeftCell="A{top + 1}" activePane="bottomLeft" state="frozen"/>'
        f"</sheetView></sheetViews><cols>{columns}</cols><sheetData>"
    )
    data = (_row(at, cells, _HEADER if at <= top else _TEXT) for at, cells in enumerate(chain(heading, rows), start=1))
    sheet = chain([opening], data, ["</sheetData></worksheet>"])
    return office.workbook([_WORKBOOK], office.Part("worksheet", sheet), office.Part("styles", [_STYLES]))


def _row(number: int, cells: Cells, style: int) -> str:
    filled = (_cell(f"{name}{number}", cell, style) for name, cell in zip(_COLUMNS, cells, strict=False) if cell != "")
    return f'<row r="{number}">{"".join(filled)}</row>'


def _cell(place: str, cell: str | int, style: int) -> str:
    if isinstance(cell, int):
        return f'<c r="{place}"><v>{cell}</v></c>'
    text = _NEEDS_CODE.sub(lambda found: f"_x{ord(found[0]):04X}_", escape(cell, quote=False))
    return f'<c r="{place}" s="{style}" t="inlineStr"><is><t xml:space="preserve">{text}</t></is></c>'
