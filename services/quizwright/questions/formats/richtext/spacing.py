"""Spaces and line breaks, which count in a field and collapse in HTML. Maths keeps its own both ways."""

import re
from html import escape

from quizwright.questions.formats.richtext.dialect import MATHS

NBSP = "\N{NO-BREAK SPACE}"
BREAK = "\N{LINE SEPARATOR}"
"""Stands for <br> until the line ends of the HTML itself have collapsed."""
TAB = "tab"
"""The class of the spaces that stand for a tab in code."""

_CODE = re.compile(r"(<pre[^>]*><code[^>]*>)([^<]*)")
_RIGID = str.maketrans({" ": NBSP, "\n": "<br/>", "\t": f'<span class="{TAB}">{NBSP * 4}</span>'})
_TYPED = re.compile(rf"(?P<maths>{MATHS.pattern})|[ \t]*+\n[ \t]*|[ \t]{{2,}}|\A\t")
_IN_HTML = re.compile(rf"(?P<maths>{MATHS.pattern})|[ \t\r\n{NBSP}{BREAK}]{{2,}}|[\r\n{BREAK}]|\A{NBSP}")
_COLLAPSING = re.compile(r"[ \t\r\n]+")


def literal(text: str) -> str:
    """As HTML that shows the same."""
    text = escape(text, quote=False)
    return _TYPED.sub(_protect, text) if "\n" in text or "  " in text or "\t" in text else text


def _protect(space: re.Match[str]) -> str:
    if space["maths"]:
        return space[0]
    _, line_end, indentation = space[0].expandtabs(4).rpartition("\n")
    return "<br/>" * len(line_end) + NBSP * len(indentation)


def with_rigid_code(html: str) -> str:
    """Its code keeps its shape even where <pre> is shown like any other text."""
    return _CODE.sub(lambda block: block[1] + block[2].translate(_RIGID), html)


def collapsed(text: str) -> str:
    """As a browser shows it."""
    return _IN_HTML.sub(_collapse, text.lstrip(" \t\r\n")).lstrip("\n").rstrip()


def _collapse(space: re.Match[str]) -> str:
    if space["maths"]:
        return space[0].replace(BREAK, "\n").replace(NBSP, " ")
    *ended, last = _COLLAPSING.sub(" ", space[0]).split(BREAK)
    return "\n" * len(ended) + (last.lstrip(" ") if ended else last).replace(NBSP, " ")
