"""An HTML table as a Markdown one."""

from collections.abc import Callable, Iterator

from lxml.etree import _Element

from quizwright.questions.formats.export import Note
from quizwright.questions.formats.richtext.dialect import CELL_BORDER
from quizwright.questions.formats.richtext.elements import children, name_of

_RULES = {"left": ":---", "center": ":---:", "right": "---:"}
_MAX_SPAN = 20


def table(element: _Element, read: Callable[[_Element], str], note: Note) -> str:
    caption = [read(child) for child in children(element) if name_of(child) == "caption"]
    rows = [cells for row in _rows(element) if (cells := list(children(row)))]
    if all(len(cells) == 1 for cells in rows):
        return "\n\n".join([*caption, *(read(cell) for [cell] in rows)])
    head, *body = grid = _grid(rows, lambda cell: _one_line(read(cell), note))
    width = max(map(len, grid))
    rule = [_RULES.get(cell.get("align", ""), "---") for cell in rows[0]]
    lines = [head + [""] * (width - len(head)), rule + ["---"] * (width - len(rule)), *body]
    if sum(map(len, grid)) > sum(map(len, rows)):
        note("a table's merged cells are split")
    return "\n\n".join([*caption, "\n".join(f"| {' | '.join(line)} |" for line in lines)])


def _rows(element: _Element) -> Iterator[_Element]:
    for child in children(element):
        if name_of(child) == "tr":
            yield child
        elif name_of(child) != "caption":
            yield from _rows(child)


def _grid(rows: list[list[_Element]], read: Callable[[_Element], str]) -> list[list[str]]:
    """A merged cell leaves empty ones in the places that it covers, so that the others stay in their columns."""
    grid: list[dict[int, str]] = [{} for _ in rows]
    for at, cells in enumerate(rows):
        column = 0
        for cell in cells:
            while column in grid[at]:
                column += 1
            covered = dict.fromkeys(range(column, column + _span(cell, "colspan")), "")
            for row in grid[at : at + _span(cell, "rowspan")]:
                row.update(covered)
            grid[at][column] = read(cell)
    return [[row.get(column, "") for column in range(max(row) + 1)] for row in grid]


def _span(cell: _Element, name: str) -> int:
    span = cell.get(name, "")[:9]
    return min(max(int(span), 1), _MAX_SPAN) if span.isdecimal() else 1


def _one_line(text: str, note: Note) -> str:
    if "\n" in text:
        note("the lines of a table's cell are joined")
    return CELL_BORDER.sub(r"\\|", " ".join(filter(None, text.split("\n"))))
