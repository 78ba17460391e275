"""The XML parts of a workbook from outside, read a piece at a time and within limits."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from lxml import etree
from lxml.etree import _Element

from quizwright.errors import InvalidArgument, TooLarge
from quizwright.questions.findings import excerpt
from quizwright.questions.formats.archives import MAX_UNPACKED_BYTES, opened

MAX_TAGS = 20_000_000
"""About twice what the largest bank needs."""
MAX_ELEMENT_BYTES = 8 * 2**20
NOT_A_WORKBOOK = "the file is not an Excel workbook: save it as .xlsx, without a password"

_CHUNK = 2**16


class Link(NamedTuple):
    kind: str
    path: str


class Parts:
    def __init__(self, content: bytes) -> None:
        # An old or an encrypted workbook is not a zip.
        if not content.startswith(b"PK"):
            raise InvalidArgument(NOT_A_WORKBOOK)
        self._archive = opened(content)
        self._tags = self._size = 0

    def read(self, path: str) -> bytes:
        try:
            xml = self._archive.read(path)
        except KeyError as cause:
            raise InvalidArgument(NOT_A_WORKBOOK) from cause
        self.count(len(xml))
        self._tags += xml.count(b"<")
        if self._tags > MAX_TAGS:
            raise TooLarge(f"the workbook has more than {MAX_TAGS:,} XML tags; remove its unused cells and sheets")
        return xml

    def count(self, size: int) -> None:
        """Any number of sheets can share one part, and any number of cells one text, so each use counts."""
        self._size += size
        if self._size > MAX_UNPACKED_BYTES:
            raise TooLarge(f"the workbook holds more than {MAX_UNPACKED_BYTES >> 20} MiB")

    def links(self, path: str) -> dict[str, Link]:
        """The parts that one refers to, by id. The package's own path is empty."""
        folder, name = posixpath.split(path)
        return {
            link.get("Id", ""): Link(
                posixpath.basename(link.get("Type", "")),
                posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).lstrip("/"),
            )
            for link in each(self.read(posixpath.join(folder, "_rels", f"{name}.rels")), "Relationship")
        }


def each(xml: bytes, *names: str) -> Iterator[_Element]:
    """The elements with these names. Each is emptied when the next is asked for."""
    parser = etree.XMLPullParser(["end"], tag=[f"{{*}}{name}" for name in names], resolve_entities=False)
    last_found = 0
    for at in range(0, len(xml) + 1, _CHUNK):
        try:
            parser.feed(xml[at : at + _CHUNK])
            if at + _CHUNK > len(xml):
                parser.close()
        except etree.XMLSyntaxError as cause:
            raise InvalidArgument(f"the workbook is damaged: {excerpt(cause.msg)}") from cause
        for _, element in parser.read_events():
            if not last_found and element.getroottree().docinfo.doctype:
                raise InvalidArgument("the workbook declares a document type, which no spreadsheet writes")
            last_found = at + _CHUNK
            yield element
            element.clear()
            while (before := element.getprevious()) is not None and (parent := element.getparent()) is not None:
                parent.remove(before)
        if at - last_found > MAX_ELEMENT_BYTES:
            raise TooLarge(f"a row or a list in the workbook is over {MAX_ELEMENT_BYTES >> 20} MiB")
