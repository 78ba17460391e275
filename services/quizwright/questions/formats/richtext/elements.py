"""What an element is, whether it came from HTML or from XML with any namespace."""

import re
from collections.abc import Iterator
from functools import lru_cache

from lxml.etree import _Element

_UNSEEN = {"", "head", "noscript", "script", "style", "template"}
# Canvas and KaTeX give each equation twice: once to see, and once for a screen reader.
_SECOND_COPIES = {"hidden-readable", "katex-html"}
_TAG = r"""[!?]|/?[a-z][\w:-]*+(?:[\s/](?:[^<>"']|"[^"]*+"|'[^']*+')*+)?>"""
_OPENING = re.compile(rf"<(?:(?P<bare>[a-z]\w*+)>|(?!{_TAG}))", re.IGNORECASE)
_CLOSING = re.compile(r"</(\w+)")
_LEFT_OPEN = {
    *("b", "body", "br", "center", "code", "dd", "div", "dt", "em", "hr", "html", "i", "li", "ol", "p", "pre", "span"),
    *("strong", "sub", "sup", "table", "tbody", "td", "tfoot", "th", "thead", "tr", "u", "ul", "wbr"),
}


def with_strays_escaped(html: str) -> str:
    """HTML typed by hand has x<y and List<Integer>, which a parser would take for tags and hide."""
    tags = _LEFT_OPEN.union(_CLOSING.findall(html.lower()))

    def escaped(opening: re.Match[str]) -> str:
        return opening[0] if (opening["bare"] or "").lower() in tags else "&lt;" + opening[0][1:]

    return _OPENING.sub(escaped, html)


def name_of(element: _Element) -> str:
    """In lower case and without a namespace, since every tool has its own habits. Empty for a comment."""
    return _local(tag) if isinstance(tag := element.tag, str) else ""


@lru_cache(maxsize=512)
def _local(tag: str) -> str:
    return tag.rpartition("}")[2].rpartition(":")[2].lower()


def children(element: _Element) -> Iterator[_Element]:
    return element.iterchildren("{*}*")


def contents(element: _Element) -> Iterator[str | _Element]:
    """The texts and the elements that a student sees in it."""
    if element.text:
        yield element.text
    for child in element:
        if not _is_hidden(child):
            yield child
        if child.tail:
            yield child.tail


def style(element: _Element, name: str) -> str:
    found = re.search(rf"(?<![\w-]){name}\s*:\s*([\w-]+)", element.get("style", ""))
    return found[1] if found else ""


def _is_hidden(element: _Element) -> bool:
    if name_of(element) in _UNSEEN:
        return not (name_of(element) == "script" and element.get("type", "").startswith("math/tex"))
    return bool(element.attrib) and (
        "hidden" in element.attrib
        or style(element, "display") == "none"
        or not _SECOND_COPIES.isdisjoint(element.get("class", "").split())
    )
