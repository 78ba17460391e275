"""Rows under a header, whether they come from a text file or from a workbook."""

import csv
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from string import ascii_uppercase
from typing import NamedTuple, Self

from quizwright.errors import InvalidArgument
from quizwright.questions.findings import excerpt, warning
from quizwright.questions.formats.columns import Column, column, gather, is_unknown
from quizwright.questions.formats.entry import Entry, Row, build, unreadable

MAX_COLUMNS = 200
MAX_TITLE_ROWS = 20
NO_HEADER = f"none of the first {MAX_TITLE_ROWS} rows is a header: name the columns, as in question, A, B, C, D, answer"

_MAX_NAME = 50
# An open response may have only its worked solution.
_KEYS = frozenset(map(Column, ("answer", "positions", "explanation")))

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
    header = _Header(f"{rows_are} {table.header_number}", table.header)
    told: set[str] = set()
    for number, row in table.rows:
        place = f"{rows_are} {number}"
        if isinstance(row, csv.Error):
            yield partial(unreadable, place, f"a cell is too long or its quotation marks do not match ({row})")
        elif header.is_replaced_by(row):
            header = _Header(place, row + [""] * (len(header.names) - len(row)))
        elif header.has_content(row):
            unread = [name for name, _ in header.unknown_cells(row) if name not in told]
            told.update(unread)
            yield partial(_warned, place, row, header, unread)


class _Header:
    def __init__(self, place: str, names: list[str]) -> None:
        self.names = names[:MAX_COLUMNS]
        self.columns = list(map(column, self.names))
        if fault := _fault_in(self.names, self.columns):
            raise InvalidArgument(f"{place[0].lower()}{place[1:]}: {fault}")
        self.has_options = any(each and each.role in ("option", "distractor") for each in self.columns)
        self._stem = self.columns.index(Column("stem"))
        self._unknown = {
            at: f"the column {excerpt(name)}" if name else f"column {at + 1}, which has no header,"
            for at, name in enumerate(self.names)
            if is_unknown(name)
        }

    def is_replaced_by(self, row: list[str]) -> bool:
        """A bank pasted below another brings its own header, which may have another order."""
        stem = row[self._stem] if self._stem < len(row) else ""
        if len(stem) > _MAX_NAME or column(stem) != Column("stem"):
            return False
        return not _KEYS.isdisjoint(map(column, row[:MAX_COLUMNS]))

    def has_content(self, row: list[str]) -> bool:
        """A template's unused rows often have a number, a type or points already."""
        cells = zip(self.columns, row, strict=False)
        return any(cell for each, cell in cells if each and each.role not in ("id", "type")) or self.is_overrun_by(row)

    def is_overrun_by(self, row: list[str]) -> bool:
        return any(row[len(self.names) :])

    def unknown_cells(self, row: list[str]) -> list[tuple[str, str]]:
        """Those with text, each after what a message calls its column."""
        return [(self._unknown[at], cell) for at, cell in enumerate(row) if cell and at in self._unknown]


def _fault_in(names: list[str], columns: list[Column | None]) -> str | None:
    counts = Counter(each for each in columns if each and each.role != "distractor")
    for repeated in (each for each, times in counts.items() if times > 1):
        first, second, *_ = (excerpt(name) for name, each in zip(names, columns, strict=True) if each == repeated)
        return f"the columns {first} and {second} mean the same; rename one"
    if Column("options") in counts:
        return "give each option its own column, headed A, B, C and so on"
    if _KEYS.isdisjoint(counts):
        return 'no column holds the keys; head one "answer"'
    labels = [each.label for each in counts if each.role == "option"]
    runs = (ascii_uppercase[: len(labels)], *(map(str, range(first, first + len(labels))) for first in (0, 1)))
    # After a misspelt header an option would be lost, and after "correct answer, answer 2" the key.
    if set(labels) not in map(set, runs):
        return f"the columns of options are {', '.join(labels)}; head them in a run from A or from 1"
    return None


def _warned(place: str, row: list[str], header: _Header, unread: list[str]) -> Entry:
    entry = _entry(place, row, header)
    entry.findings.extend(warning("not_imported", f"{place}: {name} is not read, here or below.") for name in unread)
    return entry


def _entry(place: str, row: list[str], header: _Header) -> Entry:
    if header.is_overrun_by(row):
        return unreadable(place, "it has more cells than the header; put quotation marks around a cell with a comma")
    doubts = []
    for name, each, cell in zip(header.names, header.columns, row, strict=False):
        if isinstance(cell, Doubtful) and each and each.role != "id":
            if isinstance(cell, Illegible):
                return unreadable(place, f"the cell under {excerpt(name)} {cell.cause}")
            doubts.append(warning("doubtful_cell", f"{place}: the cell under {excerpt(name)} {cell.cause}."))
    named = [(each, cell) for each, cell in zip(header.columns, row, strict=False) if each]
    try:
        cells, choices = gather(named, [] if header.has_options else [cell for _, cell in header.unknown_cells(row)])
    except InvalidArgument as cause:
        return unreadable(place, str(cause))
    if cells.keys() == {"stem"}:
        doubts.append(warning("doubtful_cell", f"{place}: it has only a stem, so it may be a heading."))
    entry = build(place, cells, choices)
    return Entry(entry.question, [*entry.findings, *doubts])
