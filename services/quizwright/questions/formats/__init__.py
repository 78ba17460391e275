"""Reading the banks that teachers already have."""

from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import PurePath

from quizwright.errors import InvalidArgument, TooLarge
from quizwright.questions.findings import excerpt
from quizwright.questions.formats import delimited, jsonl
from quizwright.questions.formats.entry import Entry, Row

__all__ = ["MAX_BYTES", "MAX_QUESTIONS", "Entry", "decode", "read_bank"]

MAX_BYTES = 64 * 2**20
MAX_QUESTIONS = 100_000
MAX_LINES = 2_000_000


_READERS: dict[str, Callable[[str], Iterator[Row]]] = {
    ".csv": delimited.read,
    ".tsv": delimited.read,
    ".jsonl": jsonl.read,
}


def read_bank(name: str, content: bytes) -> list[Entry]:
    """An entry for each question, in file order. The extension of `name` tells the format."""
    read = _READERS.get(PurePath(name).suffix.lower())
    if read is None:
        raise InvalidArgument(f"cannot read {excerpt(name)}: a bank's name ends in {' or '.join(_READERS)}")
    if len(content) > MAX_BYTES:
        raise TooLarge(f"the bank has {len(content):,} bytes; the limit is {MAX_BYTES:,}")
    if max(content.count(b"\n"), content.count(b"\r")) > MAX_LINES:
        raise TooLarge(f"the bank has more than {MAX_LINES:,} lines")
    rows = list(islice(read(decode(content)), MAX_QUESTIONS + 1))
    if len(rows) > MAX_QUESTIONS:
        raise TooLarge(f"the bank has more than {MAX_QUESTIONS:,} questions")
    if not rows:
        raise InvalidArgument("the bank has no questions")
    return [row() for row in rows]


def decode(content: bytes) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as cause:
        line = cause.object.count(b"\n", 0, cause.start) + 1
        raise InvalidArgument(f'line {line} is not UTF-8: save the file as UTF-8 ("CSV UTF-8" in Excel)') from cause
