"""HTML, as editors write it, as Markdown."""

from collections.abc import Iterator
from html import unescape
from itertools import groupby
from string import ascii_lowercase

from lxml import etree
from lxml.etree import _Element

from quizwright.questions.formats.export import Note
from quizwright.questions.formats.richtext.elements import children, contents, name_of, style, with_strays_escaped
from quizwright.questions.formats.richtext.inline import backticks, inline
from quizwright.questions.formats.richtext.render import TIGHT
from quizwright.questions.formats.richtext.spacing import NBSP, TAB, collapsed
from quizwright.questions.formats.richtext.tables import table

_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_LISTS = {"ul", "ol"}
_BLOCKS = {
    *(*_HEADINGS, *_LISTS, "address", "article", "aside", "blockquote", "center", "dd", "details", "div", "dl"),
    *("dt", "figcaption", "figure", "footer", "header", "hr", "li", "p", "pre", "section", "summary", "table", "tr"),
}
_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_NUMERALS = {"a": ["", *ascii_lowercase], "i": ["x" * tens + units for tens in range(4) for units in _UNITS]}
_LIST_TYPES = {"lower-alpha": "a", "upper-alpha": "A", "lower-roman": "i", "upper-roman": "I"}
_PARSER = etree.HTMLParser(encoding="utf-8", huge_tree=True)

TOO_DEEP = etree.XPath("/*" * 64)
"""Reading recurses, and looks again at what is inside each level."""

Html = str | _Element
"""As text, or as what is inside an element of XHTML that is not too deep."""


def from_html(html: Html, note: Note) -> str:
    if isinstance(html, str) and "<" not in html:
        return collapsed(unescape(html)).lstrip()
    return _markdown(_tree(html, note), note)


def split_html(html: Html, label: str, note: Note) -> tuple[str, str]:
    """As Markdown, the part that `labelled` marked, and the rest."""
    if isinstance(html, str) and label not in html:
        return "", from_html(html, note)
    tree = _tree(html, note)
    if (part := next((div for div in tree.iterdescendants("div") if div.get("class") == label), None)) is None:
        return "", _markdown(tree, note)
    inside = _markdown(part, note)
    part.clear(keep_tail=True)
    return inside, _markdown(tree, note)


def _tree(html: Html, note: Note) -> _Element:
    if not isinstance(html, str):
        return html
    page = etree.fromstring(f"<html><body>{with_strays_escaped(html)}".encode(errors="replace"), _PARSER)
    for element in TOO_DEEP(page):
        element.clear(keep_tail=True)
        note("some text is left out, since its HTML is too deeply nested")
    return page


def _markdown(element: _Element, note: Note) -> str:
    if not len(element):
        return collapsed(element.text or "").lstrip()
    return "".join(gap + text for gap, text in _blocks(element, note) if text.strip()).lstrip()


def _blocks(element: _Element, note: Note) -> Iterator[tuple[str, str]]:
    """Each with the line ends that go before it."""
    for are_blocks, parts in groupby(contents(element), key=_is_block):
        if not are_blocks:
            yield "\n\n", collapsed(inline(parts, note))
            continue
        for block in (part for part in parts if not isinstance(part, str)):
            name = name_of(block)
            tight = block.get("class") == TIGHT or (name in _LISTS and name_of(element) == "li")
            for at, (gap, text) in enumerate(_block(name, block, note)):
                yield "\n" if tight and not at else gap, text


def _is_block(part: str | _Element) -> bool:
    return not isinstance(part, str) and (name_of(part) in _BLOCKS or any(map(_is_block, part)))


def _block(name: str, element: _Element, note: Note) -> Iterator[tuple[str, str]]:
    if name == "pre":
        yield "\n\n", _fence(element, note)
    elif name == "table":
        yield "\n\n", table(element, lambda cell: _markdown(cell, note), note)
    elif name in _LISTS:
        yield "\n\n", "\n".join(_items(element, note))
    elif name == "blockquote":
        yield "\n\n", "\n".join(f"> {line}".rstrip() for line in _markdown(element, note).splitlines())
    elif name in _HEADINGS and (heading := _markdown(element, note)):
        yield "\n\n", heading if "*" in heading else f"**{heading}**"
    else:
        yield from _blocks(element, note)


def _fence(pre: _Element, note: Note) -> str:
    classes = (each.get("class", "") for each in (*children(pre), pre))
    language = next((names.partition("language-")[2] for names in classes if "language-" in names), "")
    code = "".join(_verbatim(pre, note)).replace(NBSP, " ").replace("\r\n", "\n")
    # A browser shows no line for a line end next to either tag.
    code = code.removeprefix("\n") if pre.text else code
    ticks = backticks(code, 3)
    return f"{ticks}{language}\n{code.rstrip()}\n{ticks}"


def _verbatim(element: _Element, note: Note) -> Iterator[str]:
    for part in contents(element):
        if isinstance(part, str):
            yield part
        elif name_of(part) in ("img", "math", "sub", "sup"):
            yield inline([part], note)
        elif part.get("class") == TAB:
            yield "\t"
        else:
            yield from _verbatim(part, note)
            yield "\n" * (name_of(part) in ("br", "div", "p"))


def _items(listing: _Element, note: Note) -> Iterator[str]:
    number = int(start) if (start := listing.get("start", "")[:9]).isdecimal() else 1
    for part in contents(listing):
        if isinstance(part, str) or name_of(part) != "li":
            texts = [part.strip()] if isinstance(part, str) else [text for _, text in _block(name_of(part), part, note)]
            yield from ("  " + text.replace("\n", "\n  ") for text in texts if text)
            continue
        marker = f"{_numeral(number, listing)}. " if name_of(listing) == "ol" else "- "
        yield marker + _markdown(part, note).replace("\n", "\n" + " " * len(marker))
        number += 1


def _numeral(number: int, listing: _Element) -> str:
    """In the list's own style, since an option may say "I and III"."""
    kind = _LIST_TYPES.get(style(listing, "list-style-type")) or listing.get("type", "")
    numerals = _NUMERALS.get(kind.lower(), [])
    numeral = numerals[number] if 0 < number < len(numerals) else str(number)
    return numeral.upper() if kind.isupper() else numeral
