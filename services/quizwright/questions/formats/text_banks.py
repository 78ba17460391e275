"""Telling apart the formats that are all saved as .txt."""

import re
from collections.abc import Iterator

from quizwright.errors import InvalidArgument
from quizwright.questions.formats import aiken, delimited, sheet
from quizwright.questions.formats.entry import Row
lazy from quizwright.questions.formats.gift import reading

_AIKEN_KEY = re.compile(r"^[ \t]*answer[ \t]*:", re.IGNORECASE | re.MULTILINE)
_GIFT_ANSWERS = re.compile(r"\{\s*+(?:[=~#]|(?:T|F|TRUE|FALSE)\s*+[#}])")


def read(text: str) -> Iterator[Row]:
    if _is_sheet(text):
        return delimited.read(text)
    # Either may quote the other's marks, as code has braces.
    if len(_AIKEN_KEY.findall(text)) > len(_GIFT_ANSWERS.findall(text)):
        return aiken.read(text)
    if "{" in text:
        return reading.read(text)
    raise InvalidArgument(
        'the text is not GIFT (no answers in braces), Aiken (no "ANSWER:" line) or a sheet (no header with tabs)'
    )


def _is_sheet(text: str) -> bool:
    """Excel saves a sheet as .txt with tabs between the cells."""
    return any(sheet.names_a_bank(line.split("\t")) for line in text.split("\n", sheet.MAX_TITLE_ROWS)[:-1])
