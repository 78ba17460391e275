"""MathML as TeX. Read as plain text, a half would be 12."""

from lxml.etree import _Element

from quizwright.questions.formats.export import Note
from quizwright.questions.formats.richtext.elements import children, name_of

_FORMS = {
    ("mfrac", 2): r"\frac{{{0}}}{{{1}}}",
    ("mroot", 2): r"\sqrt[{1}]{{{0}}}",
    ("msup", 2): "{{{0}}}^{{{1}}}",
    ("msub", 2): "{{{0}}}_{{{1}}}",
    ("msubsup", 3): "{{{0}}}_{{{1}}}^{{{2}}}",
    ("mover", 2): r"\overset{{{1}}}{{{0}}}",
    ("munder", 2): r"\underset{{{1}}}{{{0}}}",
    ("munderover", 3): "{0}_{{{1}}}^{{{2}}}",
}
_ESCAPED = str.maketrans({each: "\\" + each for each in "{}%#&_$"} | {"\\": r"\backslash "})


def tex(math: _Element, note: Note) -> str:
    for each in math.iter("{*}*"):
        if name_of(each) == "annotation" and "tex" in each.get("encoding", "").lower().replace("text", ""):
            return (each.text or "").strip()
    return _converted(math, note)


def _converted(element: _Element, note: Note) -> str:
    name, text = name_of(element), (element.text or "").strip().translate(_ESCAPED)
    parts = [_converted(child, note) for child in children(element) if not name_of(child).startswith("annotation")]
    if form := _FORMS.get((name, len(parts))):
        return form.format(*parts)
    match name:
        case "mi" | "mn" | "mo":
            return rf"\operatorname{{{text}}}" if len(text) > 1 and text.isalpha() else text
        case "mtext" | "ms":
            return rf"\text{{{(element.text or '').translate(_ESCAPED)}}}"
        case "msqrt":
            return rf"\sqrt{{{''.join(parts)}}}"
        case "mfenced":
            opening, closing = element.get("open", "("), element.get("close", ")")
            inner = element.get("separators", ",")[:1].join(parts)
            return opening.translate(_ESCAPED) + inner + closing.translate(_ESCAPED)
        case "mtable":
            return r"\begin{matrix}" + r" \\ ".join(parts) + r"\end{matrix}"
        case "mtr":
            return " & ".join(parts)
        case "mspace" | "mphantom":
            return r"\ "
        case "math" | "mrow" | "mstyle" | "mpadded" | "mtd" | "semantics":
            return text + "".join(parts)
    note(f"an equation may be wrong, since its <{name}> was read as plain text")
    return " ".join([text, *parts]).strip()
