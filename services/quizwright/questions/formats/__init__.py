"""Banks in the files that teachers' tools read and write. A format's module is loaded only when it is used."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import PurePath
from pkgutil import resolve_name
from typing import NamedTuple

from quizwright.errors import InvalidArgument, TooLarge
from quizwright.questions.findings import excerpt
from quizwright.questions.formats.entry import Entry, Row
from quizwright.questions.formats.export import MAX_VERSIONS, Export, Loss

__all__ = [
    "FORMATS",
    "SUFFIXES",
    "Entry",
    "Export",
    "Loss",
    "Written",
    "check_export",
    "decode",
    "find_rows",
    "read_bank",
    "write_bank",
]

MAX_BYTES = 128 * 2**20
MAX_QUESTIONS = 100_000
MAX_LINES = 2_000_000
MAX_PRINTED = 20_000
"""Questions on paper, counted once in each version."""

_LINE_END = re.compile(r"\r\n?")
_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"

_TEXT_READERS = {
    ".csv": "delimited:read",
    ".tsv": "delimited:read",
    ".jsonl": "jsonl:read",
    ".gift": "gift.reading:read",
    ".aiken": "aiken:read",
    ".txt": "text_banks:read",
}
_BINARY_READERS = {
    ".xlsx": "xlsx.reading:read",
    ".xml": "xml_banks:read_xml",
    ".qti": "xml_banks:read_xml",
    ".zip": "xml_banks:read_zip",
    ".imscc": "xml_banks:read_zip",
}
_WRITERS = {
    "qti12": ("qti12.writing:write", ".zip", "application/zip"),
    "qti21": ("qti21.writing:write", ".zip", "application/zip"),
    "moodle": ("moodle.writing:write", ".xml", "application/xml"),
    "gift": ("gift.writing:write", ".gift", "text/plain; charset=utf-8"),
    "csv": ("delimited:write", ".csv", "text/csv; charset=utf-8"),
    "xlsx": ("xlsx.writing:write", ".xlsx", _XLSX),
    "kahoot": ("xlsx.kahoot:write", ".xlsx", _XLSX),
    "jsonl": ("jsonl:write", ".jsonl", "application/jsonl"),
    # The students' copies and the key are separate documents, so they travel in an archive.
    "docx": ("docx:write", ".zip", "application/zip"),
}
FORMATS = tuple(_WRITERS)
SUFFIXES = {format: suffix for format, (_, suffix, _) in _WRITERS.items()}


class Written(NamedTuple):
    suffix: str
    media_type: str
    content: bytes


def write_bank(format: str, export: Export) -> Written:
    """What the format could not carry is left in `export.losses`."""
    check_export(format, len(export.questions), export.versions)
    writer, suffix, media_type = _WRITERS[format]
    return Written(suffix, media_type, resolve_name(f"{__name__}.{writer}")(export))


def check_export(format: str, count: int, versions: int) -> None:
    """It needs only the number of questions, so that none is read in vain."""
    if format not in FORMATS:
        raise InvalidArgument(f"{excerpt(format)} is not a format: choose from {', '.join(FORMATS)}")
    if not 1 <= versions <= MAX_VERSIONS:
        raise InvalidArgument(f"versions must be from 1 to {MAX_VERSIONS}, not {versions}")
    if versions > 1 and format != "docx":
        raise InvalidArgument(f"only docx has shuffled versions, and {format} does not")
    if format == "docx" and count * versions > MAX_PRINTED:
        raise TooLarge(f"the papers would have {count * versions:,} questions in all; the limit is {MAX_PRINTED:,}")


def read_bank(name: str, content: bytes) -> list[Entry]:
    """An entry for each question, in file order. The extension of `name` tells the format."""
    return [row() for row in find_rows(name, content)]


def find_rows(name: str, content: bytes) -> list[Row]:
    if len(content) > MAX_BYTES:
        raise TooLarge(f"the bank has {len(content):,} bytes; the limit is {MAX_BYTES:,}")
    rows = list(islice(_rows(name, content), MAX_QUESTIONS + 1))
    if len(rows) > MAX_QUESTIONS:
        raise TooLarge(f"the bank has more than {MAX_QUESTIONS:,} questions")
    if not rows:
        raise InvalidArgument("the bank has no questions")
    return rows


def _rows(name: str, content: bytes) -> Iterator[Row]:
    suffix, readers = PurePath(name).suffix.lower(), _TEXT_READERS | _BINARY_READERS
    if suffix not in readers:
        raise InvalidArgument(f"cannot read {excerpt(name)}: a bank's name ends in {', '.join(readers)}")
    if suffix in _TEXT_READERS and max(content.count(b"\n"), content.count(b"\r")) > MAX_LINES:
        raise TooLarge(f"the bank has more than {MAX_LINES:,} lines")
    read = resolve_name(f"{__name__}.{readers[suffix]}")
    yield from read(_LINE_END.sub("\n", decode(content)) if suffix in _TEXT_READERS else content)


def decode(content: bytes) -> str:
    # Excel's "Unicode text" and Notepad's "Unicode" are UTF-16, and always say so.
    marked_as_wide = content.startswith((b"\xff\xfe", b"\xfe\xff"))
    try:
        return content.decode("utf-16" if marked_as_wide else "utf-8-sig")
    except UnicodeDecodeError as cause:
        line = cause.object.count(b"\n", 0, cause.start) + 1
        raise InvalidArgument(f'line {line} is not UTF-8: save the file as UTF-8 ("CSV UTF-8" in Excel)') from cause
