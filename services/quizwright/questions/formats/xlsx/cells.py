"""A workbook's cells as the text that its author sees."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from html import escape

from lxml.etree import _Element

from quizwright.questions.findings import excerpt
from quizwright.questions.formats.sheet import Doubtful, Illegible
from quizwright.questions.formats.xlsx.numbers import BUILT_IN, shown
from quizwright.questions.formats.xlsx.parts import each
lazy from quizwright.questions.formats.richtext import from_html

_CODED = re.compile(r"_x([0-9A-Fa-f]{4})_")
_MAX_FORMAT = 255
_SCRIPTS = {"superscript": "sup", "subscript": "sub"}
_AS_TEXT = "if it is meant as text, put an apostrophe before it"


@dataclass
class Cells:
    """What the cells of all sheets share."""

    epoch: date = date(1899, 12, 30)
    strings: list[str] = field(default_factory=list)
    formats: list[str] = field(default_factory=list)

    def text(self, cell: _Element) -> str:
        parts = {_name(part): part for part in cell}
        try:
            text = self._value(cell, parts)
        except ValueError, ArithmeticError, IndexError:
            return Illegible("?", "is damaged")
        if "f" not in parts or isinstance(text, Illegible):
            return text
        formula = f"is the formula {excerpt('=' + (parts['f'].text or '…'))}"
        if text:
            return Doubtful(text, f"{formula}, read as its result {excerpt(text)}; {_AS_TEXT}")
        # Only a spreadsheet works formulas out: a script that writes one leaves no result.
        return text if cell.get("t") == "str" else Illegible("=", f"{formula}, with no result; {_AS_TEXT}")

    def _value(self, cell: _Element, parts: dict[str, _Element]) -> str:
        if "is" in parts:
            return string(parts["is"])
        if not (stored := parts["v"].text if "v" in parts else ""):
            return ""
        match cell.get("t", "n"):
            case "s":
                return self.strings[int(stored)]
            case "b":
                return str(stored == "1")
            case "e":
                return Illegible(stored, f"shows the error {excerpt(stored)}; {_AS_TEXT}")
            case "d":
                stored = str((date.fromisoformat(stored[:10]) - self.epoch).days)
            case "str":
                return _decoded(stored)
        return shown(stored, self.formats[int(cell.get("s", "0"))] if self.formats else "General", self.epoch)


def formats(styles: bytes) -> list[str]:
    """The number format of each style."""
    codes, found = {str(number): code for number, code in BUILT_IN.items()}, []
    for listed in each(styles, "numFmts", "cellXfs"):
        if _name(listed) == "numFmts":
            codes |= {code.get("numFmtId", ""): code.get("formatCode", "")[:_MAX_FORMAT] for code in listed}
        else:
            found = [codes.get(style.get("numFmtId", ""), "General") for style in listed.iterchildren("{*}xf")]
    return found


def string(element: _Element) -> str:
    return _decoded("".join(_runs(element)))


def _runs(element: _Element) -> Iterator[str]:
    for part in element:
        if (name := _name(part)) == "t":
            yield part.text or ""
        elif name == "r":
            raised = part.find("{*}rPr/{*}vertAlign")
            tag = None if raised is None else _SCRIPTS.get(raised.get("val", ""))
            text = part.findtext("{*}t") or ""
            yield _script(tag, text) if tag and text.strip() else text


def _script(tag: str, text: str) -> str:
    """Without it, 10⁵ would be read as 105."""
    return text.replace(text.strip(), from_html(f"<{tag}>{escape(text.strip())}</{tag}>", lambda _: None))


def _decoded(text: str) -> str:
    if "_x" in text:
        text = _CODED.sub(lambda code: chr(int(code[1], 16)), text)
    return text.replace("\r\n", "\n").strip()


def _name(element: _Element) -> str:
    return str(element.tag).rpartition("}")[2]
