"""A stored number as its cell shows it. The option 50% is stored as 0.5, and 1/2 often as the second of January."""

import re
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal, localcontext
from fractions import Fraction

from quizwright.questions.formats.sheet import Doubtful, Illegible

_NUMBERS = {1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 11: "0.00E+00", 48: "##0.0E+0"}
_FRACTIONS = {12: "# ?/?", 13: "# ??/??"}
_DATES = {14: "mm-dd-yy", 15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy", 22: "m/d/yy h:mm"}
BUILT_IN = _NUMBERS | _FRACTIONS | _DATES | dict.fromkeys((18, 19, 20, 21, 45, 46, 47), "h:mm")
"""The formats that a file names by number alone: ECMA-376 part 1, 18.8.30."""

_SIGNIFICANT_DIGITS = 15
_TOKEN = re.compile(
    r'"(?P<quoted>[^"]*)"|\\(?P<escaped>.)|\[\$(?P<currency>[^\]-]*)[^\]]*\]|\[(?![hms]+\])[^\]]*\]|[_*].'
    r"|(?P<figure>general|@|(?:[#0?]++\\? )?[#0?]++/[#?\d]+|[#0?.][#0?.,]*(?:e[-+]0+)?)|(?P<sign>.)",
    re.IGNORECASE,
)
_RETYPE = "format it as Text and type it again"


def shown(stored: str, code: str, epoch: date) -> str:
    number = Decimal(f"{float(stored):.{_SIGNIFICANT_DIGITS}g}")
    # Later sections only dress negative numbers and zero, as accountants like them.
    tokens = list(_TOKEN.finditer(code.partition(";")[0]))
    signs = {token["sign"].lower() for token in tokens if token["sign"]}
    if signs & set("dmyhs"):
        return _date(number, signs, epoch)
    magnitude = abs(number) * (100 if "%" in signs else 1)
    figures = [token for token in tokens if token["figure"]]
    if len(figures) != 1:
        return _figure(number, "general")
    parts = (
        _figure(magnitude, token["figure"].lower()) if token["figure"] else token[token.lastindex or 0]
        for token in tokens
        if token.lastindex
    )
    return "-" * (number < 0) + "".join(parts).strip()


def _figure(number: Decimal, pattern: str) -> str:
    if pattern in ("general", "@"):
        return f"{number:f}" if abs(number.adjusted()) < _SIGNIFICANT_DIGITS else f"{number:E}"
    if "/" in pattern:
        return _fraction(Fraction(number), pattern)
    whole, _, decimals = pattern.partition("e")[0].partition(".")
    with localcontext(rounding=ROUND_HALF_UP):
        if "e" in pattern:
            mantissa, _, exponent = f"{number:.{len(decimals)}E}".partition("E")
            return f"{mantissa}E{int(exponent) if number else 0:+03}"
        before, _, after = f"{number:{',' * (',' in whole)}.{len(decimals)}f}".partition(".")
    after = after.rstrip("0").ljust(decimals.count("0"), "0")
    return f"{before.zfill(whole.count('0'))}.{after}".removesuffix(".")


def _fraction(number: Fraction, pattern: str) -> str:
    whole, rest = divmod(number, 1) if " " in pattern else (0, number)
    below = pattern.partition("/")[2]
    if below.isdecimal() and int(below):
        part = f"{round(rest * int(below))}/{below}"
    else:
        part = str(rest.limit_denominator(10 ** len(below) - 1))
    return f"{whole or ''} {part if rest or not whole else ''}".strip()


def _date(days: Decimal, signs: set[str], epoch: date) -> str:
    if signs >= {"d", "y"} and days == int(days) and 60 < days < (date.max - epoch).days:
        day = (epoch + timedelta(int(days))).isoformat()
        return Doubtful(day, f"holds a date, read as {day}; if something else was typed, {_RETYPE}")
    return Illegible(str(days), f"was turned into a date or a time, as 1/2 and 3:4 are; {_RETYPE}")
