"""Rows under a header, whether they come from a text file or from a workbook."""

import csv
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

from quizwright.errors import InvalidArgument
from quizwright.questions.findings import excerpt
from quizwright.questions.formats.columns import Column, column, gather
from quizwright.questions.formats.entry import Entry, Row, build, unreadable

MAX_COLUMNS = 200
_MAX_TITLE_ROWS = 20
NO_HEADER = (
    f"none of the first {_MAX_TITLE_ROWS} rows is a header: name the columns, as in question, A, B, C, D, answer"
)

Rows = Iterator[tuple[int, list[str] | csv.Error]]
"""Each with its number, and its cells or the reason why they cannot be had."""


class Table(NamedTuple):
    header_number: int
    header: list[str]
    rows: Rows


def names_a_bank(row: list[str]) -> bool:
    roles = {each.role for each in map(column, row) if each}
    return "stem" in roles and len(roles) > 1


def table_in(rows: Rows, is_header: Callable[[list[str]], bool]) -> Table | None:
    for number, row in islice(rows, _MAX_TITLE_ROWS):
        if not isinstance(row, csv.Error) and is_header(row[:MAX_COLUMNS]):
            return Table(number, row, rows)
    return None


def read(table: Table) -> Iterator[Row]:
    columns = _checked(table.header_number, table.header, [column(header) for header in table.header[:MAX_COLUMNS]])
    for number, row in table.rows:
        if isinstance(row, csv.Error):
            yield partial(
                unreadable, f"Row {number}", f"a cell is too long or its quotation marks do not match ({row})"
            )
        elif row != table.header and _has_content(row, columns):
            yield partial(_entry, f"Row {number}", row, columns)


def _has_content(row: list[str], columns: list[Column | None]) -> bool:
    """A template's unused rows often have a number, a type or points already."""
    named = (cell for each, cell in zip(columns, row, strict=False) if each and each.role not in ("id", "type"))
    return any(named) or any(row[len(columns) :])


def _entry(place: str, row: list[str], columns: list[Column | None]) -> Entry:
    if any(row[len(columns) :]):
        return unreadable(place, "it has more cells than the header; put quotation marks around a cell with a comma")
    return build(place, *gather([(role, cell) for role, cell in zip(columns, row, strict=False) if role]))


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
