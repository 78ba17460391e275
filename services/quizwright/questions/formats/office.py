"""The zip of XML parts that a workbook and a Word document both are.

They are written directly, since loading openpyxl or python-docx takes longer than converting most banks.
"""

from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

from quizwright.questions.formats.archives import zipped
from quizwright.questions.formats.xml_writing import DECLARATION

RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
_LINKS_TYPE = '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'


class Part(NamedTuple):
    name: str
    """Also the id by which the main part refers to it, and the kind of that relationship."""
    xml: Iterable[str]
    """In pieces: joined as text, one emoji would make all of it take four bytes a character."""


def workbook(main: Iterable[str], *others: Part) -> bytes:
    return _package("xl", "spreadsheetml", "sheet.main", Part("workbook", main), others)


def document(main: Iterable[str], *others: Part) -> bytes:
    return _package("word", "wordprocessingml", "document.main", Part("document", main), others)


def _package(folder: str, language: str, main_kind: str, main: Part, others: tuple[Part, ...]) -> bytes:
    kinds = {main.name: main_kind} | {name: name for name, _ in others}
    overrides = "".join(
        f'<Override PartName="/{folder}/{name}.xml" '
        f'ContentType="application/vnd.openxmlformats-officedocument.{language}.{kind}+xml"/>'
        for name, kind in kinds.items()
    )
    files = {
        "[Content_Types].xml": [f'<Types xmlns="{_PACKAGE}/content-types">', _LINKS_TYPE, overrides, "</Types>"],
        "_rels/.rels": _links([("officeDocument", f"{folder}/{main.name}.xml")]),
        f"{folder}/_rels/{main.name}.xml.rels": _links((name, f"{name}.xml") for name, _ in others),
        **{f"{folder}/{name}.xml": xml for name, xml in (main, *others)},
    }
    return zipped((name, b"".join(map(str.encode, chain([DECLARATION], xml)))) for name, xml in files.items())


def _links(targets: Iterable[tuple[str, str]]) -> list[str]:
    links = (f'<Relationship Id="{kind}" Type="{RELATIONSHIPS}/{kind}" Target="{path}"/>' for kind, path in targets)
    return [f'<Relationships xmlns="{_PACKAGE}/relationships">', *links, "</Relationships>"]
