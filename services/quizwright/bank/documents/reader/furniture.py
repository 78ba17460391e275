"""Taking out what is on a page but not in the text: running headers, page numbers and tables of contents."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from quizwright.bank.documents.reader.sentences import ends_sentence

MARGIN = 0.2
"""The share of a page, at its top and at its bottom, where a running header can be."""
MARGIN_LINES = 2

_ROMAN = r"(?=[ivxl])l?x{0,3}(?:ix|iv|v?i{0,3})"
_NUMBER = rf"(?:\d{{1,4}}|{_ROMAN})"
_PAGE_NUMBER = re.compile(rf"[-\u2013\u2014\[ ]*(?:[Pp]age )?{_NUMBER}(?: ?(?:of|/) ?\d+)?[-\u2013\u2014\] ]*")
_CONTENTS = re.compile(
    r"(table of |brief )?contents|list of (figures|tables)|(tabla de )?contenidos?|[ií]ndice( general)?"
    r"|sum[aá]rio|sommaire|table des matières|inhalt(sverzeichnis)?|目\s*[录錄次]",
    re.IGNORECASE,
)
_ENTRY = re.compile(rf"[\s.]{_NUMBER}$")
_LED_ENTRY = re.compile(rf"(?:[.·\u2026] ?){{4}}\s*{_NUMBER}$")


class HasText(Protocol):
    @property
    def text(self) -> str: ...


@dataclass(frozen=True)
class Line:
    text: str
    page: int
    y: float
    """How far down the page it is, in any unit."""
    size: float = 1


@dataclass(frozen=True)
class Page:
    lines: list[Line]
    height: float


def without_margins(pages: Sequence[Page], pitch: float, heading_size: float) -> list[Line]:
    """`pitch` is the usual step from one line to the next."""
    outermost: set[Line] = set()
    apart: set[Line] = set()
    for page in pages:
        for inwards in _edges(page):
            outermost.update(inwards[:1])
            in_margin = (line for line in _set_apart(inwards, pitch) if not MARGIN < line.y / page.height < 1 - MARGIN)
            apart.update(line for line in in_margin if line.size < heading_size)
    outer = outermost | apart
    labels = {
        line for line in outer if line.size < heading_size and len(line.text) < 80 and not ends_sentence(line.text)
    }
    most = max(len(pages) // 2 + 1, 2)

    running = {line for line in outer if line.page and _PAGE_NUMBER.fullmatch(line.text.strip())}
    running |= _repeated(apart, _form, min(3, most))
    running |= _repeated(labels, lambda line: line.text, most)
    # A header that names a short section never repeats, but it sits where those that do repeat sit.
    heights = Counter(round(line.y) for line in running)
    running |= {line for line in apart & labels if heights[round(line.y)] >= max(3, len(pages) / 4)}
    return [line for page in pages for line in page.lines if line not in running]


def without_contents[T: HasText](items: Iterable[T]) -> Iterator[T]:
    """Drops each entry with dot leaders, and under a title such as "Contents", each that ends in a page number."""
    doubtful: list[T] | None = None
    for item in items:
        text = item.text.strip()
        if _CONTENTS.fullmatch(text):
            yield from doubtful or ()
            doubtful = []
        elif _LED_ENTRY.search(text[-40:]) or (doubtful is not None and len(text) < 150 and _ENTRY.search(text)):
            doubtful = None if doubtful is None else []
        # Within the table, a line with no number is a part's title, or the start of an entry that wraps.
        elif doubtful is not None and len(doubtful) < 2 and len(text) < 150 and not text.endswith("."):
            doubtful.append(item)
        else:
            yield from (*(doubtful or ()), item)
            doubtful = None
    yield from doubtful or ()


def _edges(page: Page) -> tuple[list[Line], list[Line]]:
    """A page's lines from its top inwards, and from its bottom inwards."""
    lines = sorted(page.lines, key=lambda line: line.y)
    return lines[: MARGIN_LINES + 1], lines[::-1][: MARGIN_LINES + 1]


def _set_apart(inwards: Sequence[Line], pitch: float) -> Sequence[Line]:
    gaps = (count for count in range(1, len(inwards)) if abs(inwards[count].y - inwards[count - 1].y) > 1.5 * pitch)
    return inwards[: next(gaps, 0)]


def _repeated(lines: set[Line], key: Callable[[Line], str], pages: int) -> set[Line]:
    counts = Counter(form for form, _ in {(key(line), line.page) for line in lines})
    return {line for line in lines if counts[key(line)] >= pages}


def _form(line: Line) -> str:
    return re.sub(r"\d+", "0", " ".join(line.text.split()))
