"""Keys that a student types. A platform compares them as plain text or as a decimal number."""

import re
from decimal import Context, Decimal
from typing import NamedTuple

from quizwright.questions.formats.richtext import PARSER
from quizwright.questions.maths import number_in
from quizwright.questions.maths.expressions import places_needed

DECIMAL = re.compile(r"[-+]?(?:[0-9]{1,40}(?:\.[0-9]{0,40})?|\.[0-9]{1,40})(?:[eE][-+]?[0-9]{1,3})?")
_ROUNDED = Context(prec=6)
_EXACT = Context(prec=400)


class Figure(NamedTuple):
    digits: str
    margin: str = "0"


def figure_of(answer: str) -> Figure | None:
    """A number whose decimals never end is right to three significant figures."""
    if DECIMAL.fullmatch(answer):
        return Figure(answer)
    if (number := number_in(answer)) is None:
        return None
    if places_needed(number) is not None:
        return Figure(f"{_EXACT.divide(number.numerator, number.denominator):f}")
    rounded = _ROUNDED.divide(number.numerator, number.denominator)
    return Figure(f"{rounded:f}", f"{Decimal(5).scaleb(rounded.adjusted() - 3):f}")


def text_of(answer: str) -> str | None:
    """Without its markup. None if it cannot be typed in a one-line box."""
    if "\n" in answer:
        return None
    tokens = PARSER.parseInline(answer)[0].children or []
    if any(token.type == "maths" and re.search(r"[\\{]", token.content) for token in tokens):
        return None
    return "".join(token.content for token in tokens).strip()
