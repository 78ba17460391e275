"""Sheets saved as text, with commas, semicolons or tabs between the cells."""

import csv
import io
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count, islice
from typing import NamedTuple

from quizwright.errors import InvalidArgument
from quizwright.questions.findings import excerpt
from quizwright.questions.formats.columns import Column, column, gather
from quizwright.questions.formats.entry import Entry, Row, build, unreadable

_DELIMITERS = ",;\t"
_MAX_TITLE_ROWS = 20
_MAX_ROW_LINES = 500
_MAX_COLUMNS = 200
# Each may cost a scan of the lines after it.
_MAX_BROKEN_ROWS = 100


def read(text: str) -> Iterator[Row]:
    if (table := after_header(text, _is_header)) is None:
        advice = "name the columns, as in question, A, B, C, D, answer"
        raise InvalidArgument(f"none of the first {_MAX_TITLE_ROWS} rows is a header: {advice}")
    header_number, headers, rows = table
    columns = _checked(header_number, headers, [column(header) for header in headers[:_MAX_COLUMNS]])
    for number, row in rows:
        if isinstance(row, csv.Error) or (row != headers and _has_content(row, columns)):
            yield partial(_entry, f"Row {number}", row, columns)


def _has_content(row: list[str], columns: list[Column | None]) -> bool:
    """A template's unused rows often have a number, a type or points already."""
    named = (cell for each, cell in zip(columns, row, strict=False) if each and each.role not in ("id", "type"))
    return any(named) or any(row[len(columns) :])


def _entry(place: str, row: list[str] | csv.Error, columns: list[Column | None]) -> Entry:
    if isinstance(row, csv.Error):
        return unreadable(place, f"a cell is too long or its quotation marks do not match ({row})")
    if any(row[len(columns) :]):
        return unreadable(place, "it has more cells than the header; put quotation marks around a cell with a comma")
    return build(place, *gather([(role, cell) for role, cell in zip(columns, row, strict=False) if role]))


_Rows = Iterator[tuple[int, list[str] | csv.Error]]


def _rows(lines: list[str], delimiter: str) -> _Rows:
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


class Table(NamedTuple):
    header_number: int
    header: list[str]
    rows: _Rows


def after_header(text: str, is_header: Callable[[list[str]], bool]) -> Table | None:
    """The separator is the first that makes a header of an early row."""
    lines = io.StringIO(text, newline=None).readlines()
    for delimiter in _DELIMITERS:
        rows = _rows(lines, delimiter)
        for number, row in islice(rows, _MAX_TITLE_ROWS):
            if not isinstance(row, csv.Error) and is_header(row[:_MAX_COLUMNS]):
                return Table(number, row, rows)
    return None


def as_text(cell: str) -> str:
    """Keeps a spreadsheet from running it as a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def _is_header(row: list[str]) -> bool:
    roles = {each.role for each in map(column, row) if each}
    return "stem" in roles and len(roles) > 1


def _checked(number: int, headers: list[str], columns: list[Column | None]) -> list[Column | None]:
    counts = Counter(each for each in columns if each and each.role != "distractor")
    for repeated in (each for each, times in counts.items() if times > 1):
        names = [excerpt(header) for header, each in zip(headers, columns, strict=False) if each == repeated]
        raise InvalidArgument(f"row {number}: the columns {' and '.join(names[:2])} mean the same; rename one")
    if Column("options") in counts:
        raise InvalidArgument(f"row {number}: give each option its own column, headed A, B, C and so on")
    if Column("answer") not in counts and Column("explanation") not in counts:
        raise InvalidArgument(f'row {number}: no column holds the keys; head one "answer"')
    return columns
