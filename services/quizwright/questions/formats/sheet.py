"""Rows under a header, whether they come from a text file or from a workbook."""

import csv
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple, Self

from quizwright.errors import InvalidArgument
from quizwright.questions.findings import excerpt, warning
from quizwright.questions.formats.columns import Column, column, gather
from quizwright.questions.formats.entry import Entry, Row, build, unreadable

MAX_COLUMNS = 200
MAX_TITLE_ROWS = 20
NO_HEADER = f"none of the first {MAX_TITLE_ROWS} rows is a header: name the columns, as in question, A, B, C, D, answer"

Rows = Iterator[tuple[int, list[str] | csv.Error]]
"""Each with its number, and its cells or the reason why they cannot be had."""


class Doubtful(str):
    """A cell whose text may not be what was typed. That matters only in a column that is read."""

    cause: str

    def __new__(cls, text: str, cause: str) -> Self:
        cell = super().__new__(cls, text)
        cell.cause = cause
        return cell


class Illegible(Doubtful):
    """A cell from which what was typed cannot be had."""


class Table(NamedTuple):
    header_number: int
    header: list[str]
    rows: Rows


def names_a_bank(row: list[str]) -> bool:
    roles = {each.role for each in map(column, row) if each}
    return "stem" in roles and len(roles) > 1


def table_in(rows: Rows, is_header: Callable[[list[str]], bool]) -> Table | None:
    for number, row in islice(rows, MAX_TITLE_ROWS):
        if not isinstance(row, csv.Error) and is_header(row[:MAX_COLUMNS]):
            return Table(number, row, rows)
    return None


def read(table: Table, rows_are: str = "Row") -> Iterator[Row]:
    columns = _columns(f"{rows_are[0].lower()}{rows_are[1:]} {table.header_number}", table.header[:MAX_COLUMNS])
    for number, row in table.rows:
        place = f"{rows_are} {number}"
        if isinstance(row, csv.Error):
            yield partial(unreadable, place, f"a cell is too long or its quotation marks do not match ({row})")
        elif row != table.header and _has_content(row, columns):
            yield partial(_entry, place, row, columns, table.header)


def _has_content(row: list[str], columns: list[Column | None]) -> bool:
    """A template's unused rows often have a number, a type or points already."""
    named = (cell for each, cell in zip(columns, row, strict=False) if each and each.role not in ("id", "type"))
    return any(named) or any(row[len(columns) :])


def _entry(place: str, row: list[str], columns: list[Column | None], header: list[str]) -> Entry:
    if any(row[len(columns) :]):
        return unreadable(place, "it has more cells than the header; put quotation marks around a cell with a comma")
    doubts = []
    for name, each, cell in zip(header, columns, row, strict=False):
        if isinstance(cell, Doubtful) and each and each.role != "id":
            if isinstance(cell, Illegible):
                return unreadable(place, f"the cell under {excerpt(name)} {cell.cause}")
            doubts.append(warning("doubtful_cell", f"{place}: the cell under {excerpt(name)} {cell.cause}."))
    try:
        entry = build(place, *gather(list(zip(columns, row, strict=False))))
    except InvalidArgument as cause:
        return unreadable(place, str(cause))
    return Entry(entry.question, [*entry.findings, *doubts])


def _columns(place: str, headers: list[str]) -> list[Column | None]:
    columns = [column(header) for header in headers]
    counts = Counter(each for each in columns if each and each.role != "distractor")
    for repeated in (each for each, times in counts.items() if times > 1):
        names = [excerpt(header) for header, each in zip(headers, columns, strict=False) if each == repeated]
        raise InvalidArgument(f"{place}: the columns {' and '.join(names[:2])} mean the same; rename one")
    if Column("options") in counts:
        raise InvalidArgument(f"{place}: give each option its own column, headed A, B, C and so on")
    if counts.keys().isdisjoint(map(Column, ("answer", "positions", "explanation"))):
        raise InvalidArgument(f'{place}: no column holds the keys; head one "answer"')
    return columns
