"""Sheets saved as text, with commas, semicolons or tabs between the cells."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from itertools import count

from quizwright.errors import InvalidArgument
from quizwright.questions.formats import layout, sheet
from quizwright.questions.formats.entry import Row
from quizwright.questions.formats.export import Export

_DELIMITERS = ",;\t"
_MAX_ROW_LINES = 500
# Each may cost a scan of the lines after it.
_MAX_BROKEN_ROWS = 100
# A cell that already looks guarded gets another apostrophe, so that taking one off always restores it.
_FORMULA = re.compile(r"['\s]*[-=+@]")
_NEGATIVE_NUMBER = re.compile(r"-\d+(?:\.\d+)?")


def write(export: Export) -> bytes:
    header = layout.header(export)
    writer = csv.writer(text := io.StringIO())
    writer.writerow(header)
    writer.writerows(export.each(lambda question, _: [*map(_guarded, layout.cells(question, header))]))
    # Without the mark, Excel reads UTF-8 as something else.
    return text.getvalue().encode("utf-8-sig")


def read(text: str) -> Iterator[Row]:
    if (table := after_header(text, sheet.names_a_bank)) is None:
        raise InvalidArgument(sheet.NO_HEADER)
    # In anyone else's sheet the apostrophe is meant, as in the Java character '+'.
    if set(layout.BEFORE_OPTIONS) <= set(table.header):
        table = table._replace(rows=_unguarded(table.rows))
    return sheet.read(table)


def after_header(text: str, is_header: Callable[[list[str]], bool]) -> sheet.Table | None:
    """The separator is the first that makes a header of an early row."""
    lines = io.StringIO(text, newline=None).readlines()
    tables = (sheet.table_in(_rows(lines, delimiter), is_header) for delimiter in _DELIMITERS)
    return next(filter(None, tables), None)


def as_text(cell: str) -> str:
    """Keeps a spreadsheet from running it as a formula."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def _guarded(cell: str) -> str:
    return cell if _NEGATIVE_NUMBER.fullmatch(cell) else as_text(cell)


def _unguarded(rows: sheet.Rows) -> sheet.Rows:
    for number, row in rows:
        if not isinstance(row, csv.Error):
            row = [cell.removeprefix("'") if _FORMULA.match(cell) else cell for cell in row]
        yield number, row


def _rows(lines: list[str], delimiter: str) -> sheet.Rows:
    """Numbered as a spreadsheet numbers them. After a broken row, reading starts again on the next line."""
    at = broken = 0
    for number in count(1):
        if at >= len(lines):
            return
        reach = _MAX_ROW_LINES if '"' in lines[at] else 1
        reader = csv.reader(lines[at : at + reach], delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            yield number, [cell.strip() for cell in next(reader)]
            at += reader.line_num
        except csv.Error as cause:
            at, broken = at + 1, broken + 1
            if broken > _MAX_BROKEN_ROWS:
                raise InvalidArgument(f"by row {number}, {broken} rows have unmatched quotation marks") from cause
            yield number, cause
