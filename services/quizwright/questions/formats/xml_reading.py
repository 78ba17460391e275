"""XML from outside, read a question at a time so that a large file never becomes a large tree."""

import re
from codecs import iterdecode
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from html import escape
from io import BytesIO
from itertools import chain
from typing import NoReturn

from lxml import etree
from lxml.etree import _Element

from quizwright.errors import InvalidArgument, TooLarge
from quizwright.questions.formats.lms.incoming import Draft, Unsupported
from quizwright.questions.formats.richtext import TOO_DEEP, name_of

MAX_MARKUP = 200_000
"""Tags and attributes, within a question or between two."""

_CHUNK = 2**16
# Text pasted into an editor often has a blank line above its declaration.
_PADDING = re.compile(rb"\A(\xef\xbb\xbf)?\s+")
_LATIN = re.compile(rb"<\?xml[^>]{,99}iso-8859-1\b", re.IGNORECASE)
_PARSER = etree.XMLParser(huge_tree=True)

Reader = Callable[[Draft], None]
"""Fills a draft from one question, or raises Unsupported."""


class Document:
    def __init__(self, content: bytes) -> None:
        self._markup = 0
        ended = self._parsed(_PADDING.sub(rb"\1", content))
        tree = (first := next(ended)).getroottree()
        if (declared := tree.docinfo.internalDTD) is not None and declared.entities():
            raise InvalidArgument("the XML declares entities, which a bank has no need of: remove its DOCTYPE")
        self._ended = chain([first], ended)
        self.kind = name_of(tree.getroot())

    def elements(self, *names: str) -> Iterator[_Element]:
        """Each is whole and still has its ancestors, but only until the next is asked for."""
        for element in self._ended:
            if name_of(element) in names:
                yield element
                self._forget(element)

    def _forget(self, element: _Element) -> None:
        element.clear()
        for parent in element.iterancestors():
            while element.getprevious() is not None:
                del parent[0]
            element = parent
        self._markup = 0

    def _parsed(self, content: bytes) -> Iterator[_Element]:
        # Moodle puts a whole video in one text, which is past the stock limit.
        parser = etree.XMLPullParser(
            encoding=_encoding(content),
            resolve_entities="internal",
            huge_tree=True,
            remove_comments=True,
            remove_pis=True,
        )
        try:
            for at in range(0, len(content), _CHUNK):
                chunk = content[at : at + _CHUNK]
                self._markup += chunk.count(b"<") + chunk.count(b"=")
                if self._markup > MAX_MARKUP:
                    raise TooLarge(f"the XML has more than {MAX_MARKUP:,} tags and attributes in one question")
                parser.feed(chunk)
                yield from (element for _, element in parser.read_events())
            parser.close()
            yield from (element for _, element in parser.read_events())
        except etree.XMLSyntaxError as cause:
            raise InvalidArgument(f"the XML is not well-formed: {cause.msg}") from cause


def later(read: Callable[[_Element, Draft], None], element: _Element) -> Reader:
    """The question waits as text, in a fraction of the memory. `read` gets it with plain names throughout."""
    return partial(_read, read, etree.tostring(element, encoding="utf-8", with_tail=False))


def unsupported(cause: str) -> Reader:
    def refuse(_: Draft) -> NoReturn:
        raise Unsupported(cause)

    return refuse


def text_in(element: _Element | None) -> str:
    return "" if element is None else (element.text or "").strip()


def setting(element: _Element, attribute: str, default: str = "") -> str:
    """A value from a fixed list, in lower case."""
    return element.get(attribute, default).strip().lower()


def html_in(element: _Element) -> str:
    """It should be escaped or in CDATA, but people also type it as it is."""
    typed = "".join(etree.tostring(child, encoding="unicode", method="html") for child in element)
    return escape(element.text or "", quote=False) + typed if typed else element.text or ""


def _encoding(content: bytes) -> str | None:
    """None leaves it to the file. An editor that saves in another encoding does not change the declaration."""
    if b"\0" in content[:4]:
        return None
    try:
        if not content.isascii():
            deque(iterdecode(iter(partial(BytesIO(content).read, _CHUNK), b""), "utf-8"), maxlen=0)
    except UnicodeDecodeError:
        # As in a browser, since Latin-1 would read curly quotation marks as control characters.
        return "windows-1252" if _LATIN.match(content) else None
    return "utf-8"


def _read(read: Callable[[_Element, Draft], None], xml: bytes, draft: Draft) -> None:
    question = etree.fromstring(xml, _PARSER)
    if TOO_DEEP(question):
        raise Unsupported("its XML is nested too deeply")
    for element in question.iter():
        element.tag = name_of(element)
        for attribute, value in element.items():
            if not attribute.islower() and "{" not in attribute:
                element.set(attribute.lower(), value)
    read(question, draft)
