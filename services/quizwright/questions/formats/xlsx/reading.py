"""The banks on a workbook's visible sheets.

openpyxl streams a sheet without its merged cells and raised text, and gives a formula or its result but not both.
"""

import re
from collections.abc import Iterator
from datetime import date
from functools import lru_cache, partial
from itertools import islice

from quizwright.errors import InvalidArgument
from quizwright.questions.findings import excerpt
from quizwright.questions.formats import sheet
from quizwright.questions.formats.entry import Row, unreadable
from quizwright.questions.formats.xlsx.cells import Cells, formats, string
from quizwright.questions.formats.xlsx.parts import NOT_A_WORKBOOK, Parts, each

_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d{1,7}):[A-Z]{1,3}(\d{1,7})"')
# Fewer cells to a row are instructions or notes.
_CELLS_OF_A_TABLE = 4


def read(content: bytes) -> Iterator[Row]:
    cells, sheets = _opened(parts := Parts(content))
    found = False
    for name, path in sheets:
        xml, title = parts.read(path), f"Sheet {excerpt(name)}"
        if table := sheet.table_in(_rows(xml, cells, parts), sheet.names_a_bank):
            found = True
            # No stray comma shifts a workbook's cells, so those past the header are only in unnamed columns.
            table = table._replace(header=table.header + [""] * sheet.MAX_COLUMNS)
            yield from sheet.read(table, f"{title}, row" if len(sheets) > 1 else "Row")
        elif any(sum(map(bool, row)) >= _CELLS_OF_A_TABLE for _, row in islice(_rows(xml, cells, parts), 100)):
            yield partial(unreadable, title, sheet.NO_HEADER)
    if not found:
        raise InvalidArgument(sheet.NO_HEADER)


def _opened(parts: Parts) -> tuple[Cells, list[tuple[str, str]]]:
    """With the name and the path of each visible sheet."""
    if not (book := dict(parts.links("").values()).get("officeDocument")):
        raise InvalidArgument(NOT_A_WORKBOOK)
    cells, links, sheets = Cells(), parts.links(book), []
    for element in each(parts.read(book), "workbookPr", "sheet"):
        link = next((links.get(str(value)) for name, value in element.items() if name.endswith("}id")), None)
        if link and link.kind == "worksheet" and element.get("state", "visible") == "visible":
            sheets.append((element.get("name", ""), link.path))
        if element.get("date1904") in ("1", "true"):
            cells.epoch = date(1904, 1, 1)
    if not sheets:
        raise InvalidArgument(NOT_A_WORKBOOK)
    paths = dict(links.values())
    if "sharedStrings" in paths:
        cells.strings = [string(element) for element in each(parts.read(paths["sharedStrings"]), "si")]
    if "styles" in paths:
        cells.formats = formats(parts.read(paths["styles"]))
    return cells, sheets


def _rows(xml: bytes, cells: Cells, parts: Parts) -> Iterator[tuple[int, list[str]]]:
    """Those with any text. A cell that is merged downwards, as a passage over its questions is, counts in each."""
    last_rows = {(int(top), _column(name.decode())): int(bottom) for name, top, bottom in _MERGED.findall(xml)}
    merged: dict[int, tuple[int, str]] = {}
    number = 0
    for element in each(xml, "row"):
        number = int(stated) if (stated := element.get("r", "")[:9]).isdecimal() else number + 1
        texts, at = {}, -1
        for cell in element.iterchildren("{*}c"):
            at = _column(place.rstrip("0123456789")[:3]) if (place := cell.get("r")) else at + 1
            if len(cell) and 0 <= at < sheet.MAX_COLUMNS and (text := cells.text(cell)):
                texts[at] = text
                if (number, at) in last_rows:
                    merged[at] = (last_rows[number, at], text)
        if texts:
            texts |= {at: text for at, (last, text) in merged.items() if number <= last}
            parts.count(sum(map(len, texts.values())))
            yield number, [texts.get(at, "") for at in range(max(texts) + 1)]


@lru_cache(maxsize=sheet.MAX_COLUMNS)
def _column(name: str) -> int:
    """From 0."""
    return sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(name))) - 1
