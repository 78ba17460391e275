"""What an element is, whether it came from HTML or from XML with any namespace."""

import re
from collections.abc import Iterator

from lxml.etree import _Element

_UNSEEN = {"", "head", "noscript", "script", "style", "template"}
# Canvas and KaTeX give each equation twice: once to see, and once for a screen reader.
_SECOND_COPIES = {"hidden-readable", "katex-html"}


def name_of(element: _Element) -> str:
    """Empty for a comment."""
    tag = element.tag
    return tag.rpartition("}")[2].rpartition(":")[2] if isinstance(tag, str) else ""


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
