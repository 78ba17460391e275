"""From the lines on pages, which are all that a PDF or a text file has, to paragraphs and headings."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import median_low

from quizwright.bank.documents.reader.blocks import TITLE, Block, Role
from quizwright.bank.documents.reader.furniture import Line, Page, without_contents, without_margins
from quizwright.bank.documents.reader.sentences import ends_sentence, sentence_starts

FULL = 0.7
"""The share of the usual width from which a line has met the margin."""
WIDEST_LINE = 200
"""A longer line was not wrapped: it is a whole paragraph."""

_ITEM = re.compile(r"\s*(?:[-*•◦▪\u2013]|\(?\w{1,2}[.)])\s")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_BROKEN_WORD = re.compile(r"([^\W\d_]+)-$")
_UNSPACED = re.compile(r"[\u3000-\u30ff\u4e00-\u9fff\uff00-\uffef]")


@dataclass(frozen=True)
class Typography:
    """What is usual in a document."""

    heading_size: float
    pitch: float
    width: int
    words: Collection[str]

    @classmethod
    def of(cls, lines: Sequence[Line]) -> Typography:
        sizes: Counter[float] = Counter()
        for line in lines:
            sizes[line.size] += len(line.text)
        [(size, _)] = sizes.most_common(1)
        width = sorted(len(line.text) for line in lines)[len(lines) * 3 // 4]
        wrapped = ((a, b) for a, b in pairwise(lines) if len(a.text) >= FULL * width and not ends_sentence(a.text))
        return cls(
            heading_size=1.15 * size,
            pitch=median_low([b.y - a.y for a, b in wrapped if a.size == size and b.y > a.y] or [1.2 * size]),
            width=width,
            words=set(_WORD.findall("\n".join(line.text for line in lines).casefold())),
        )

    def wraps(self, line: Line) -> bool:
        """Whether the line ends because it met the margin."""
        return max(FULL * self.width, 30 if line.text.isascii() else 0) <= len(line.text) <= WIDEST_LINE


def compose(pages: Sequence[Page]) -> list[Block]:
    if not (lines := [line for page in pages for line in page.lines]):
        return []
    usual = Typography.of(lines)
    paragraphs = _paragraphs(list(without_contents(without_margins(pages, usual.pitch, usual.heading_size))), usual)
    blocks: list[Block] = []
    for paragraph, following in pairwise([*paragraphs, []]):
        if _is_heading(paragraph, following, usual):
            blocks.append(Block(" ".join(line.text.strip() for line in paragraph), Role.HEADING, paragraph[0].page))
        else:
            blocks += _prose(paragraph, usual)
    return blocks


def _paragraphs(lines: Sequence[Line], usual: Typography) -> list[list[Line]]:
    paragraphs = [[line] for line in lines[:1]]
    for above, line in pairwise(lines):
        if _continues(above, line, usual):
            paragraphs[-1].append(line)
        else:
            paragraphs.append([line])
    return paragraphs


def _continues(above: Line, line: Line, usual: Typography) -> bool:
    step = line.y - above.y
    if max(above.size, line.size) >= usual.heading_size:
        return above.size == line.size and above.page == line.page and 0 <= step < 1.6 * line.size
    if above.page != line.page or step < -usual.pitch:
        return above.text.endswith("-") or (usual.wraps(above) and not ends_sentence(above.text))
    return step < 1.25 * usual.pitch and (usual.wraps(above) or not ends_sentence(above.text))


def _is_heading(paragraph: Sequence[Line], following: Sequence[Line], usual: Typography) -> bool:
    if paragraph[0].size >= usual.heading_size:
        # On slides, large type above more of its size is a list.
        above_smaller = bool(following) and following[0].size < paragraph[0].size
        return above_smaller and len(paragraph) <= 3 and not paragraph[-1].text.endswith(".")
    # With no larger type to go by, it is a title alone on its line, above prose.
    above_prose = sum(len(line.text) for line in following) > 100 and ends_sentence(following[-1].text)
    return len(paragraph) == 1 and above_prose and bool(TITLE.fullmatch(paragraph[0].text.strip()))


def _prose(paragraph: Sequence[Line], usual: Typography) -> Iterator[Block]:
    """A block for each page. A sentence that runs over goes with the page that it starts on."""
    parts = [_ending(line, below, usual) for line, below in pairwise(paragraph)] + [paragraph[-1].text]
    on_pages = groupby(zip(paragraph, parts, strict=True), key=lambda pair: pair[0].page)
    (page, text), *later = ((page, "".join(part for _, part in pairs)) for page, pairs in on_pages)
    for next_page, more in later:
        start = next(iter(sentence_starts(more)), len(more))
        text += more[:start]
        if more[start:]:
            yield Block(text.rstrip(), page=page)
            page, text = next_page, more[start:]
    yield Block(text.rstrip(), page=page)


def _ending(line: Line, below: Line, usual: Typography) -> str:
    """A line's text, with what joins it to the line below."""
    if (start := _BROKEN_WORD.search(line.text[-40:])) and (rest := _WORD.match(below.text)):
        compound, whole = f"{start[1]}-{rest[0]}".casefold(), f"{start[1]}{rest[0]}".casefold()
        # How the document spells the word elsewhere tells "well-known" from "photo-synthesis".
        keep = whole not in usual.words and (compound in usual.words or not rest[0].islower() or "-" in rest[0])
        return line.text if keep else line.text[:-1]
    if not usual.wraps(line) or _ITEM.match(below.text) or below.text[0].isspace():
        return line.text + "\n"
    return line.text if _UNSPACED.match(line.text[-1]) else line.text + " "
