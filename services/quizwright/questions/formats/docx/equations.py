"""TeX as Word's own equations (Office Math), by way of MathML."""

import re
from collections.abc import Iterator, Sequence
from html import escape, unescape
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

_LAYOUTS = {
    "mfrac": ("f", "num", "den"),
    "msup": ("sSup", "e", "sup"),
    "msub": ("sSub", "e", "sub"),
    "msubsup": ("sSubSup", "e", "sub", "sup"),
    "mover": ("limUpp", "e", "lim"),
    "munder": ("limLow", "e", "lim"),
}
_LIMITS = {
    **dict.fromkeys(("msub", "munder"), ("sub",)),
    **dict.fromkeys(("msup", "mover"), ("sup",)),
    **dict.fromkeys(("msubsup", "munderover"), ("sub", "sup")),
}
_LARGE_OPERATORS = frozenset("∑∏∐∫∬∭∮\N{N-ARY UNION}⋂")
_RELATIONS = frozenset("=<>≤≥≠≈→⇒")
_COMBINING = dict(zip("^~¯→˙¨ˇ˘", "\u0302\u0303\u0305\u20d7\u0307\u0308\u030c\u0306", strict=True))
_BAR = "\N{HORIZONTAL BAR}"
_BRACES = {"⏟": "", "⏞": '<m:pos m:val="top"/><m:vertJc m:val="bot"/>'}
_BRACKETS = frozenset("()[]{}|‖⟨⟩")
_UNARY = frozenset("+−±")
# An empty slot would be drawn as a dotted box.
_NOTHING = "<m:r><m:rPr><m:nor/></m:rPr><m:t>\N{ZERO WIDTH SPACE}</m:t></m:r>"
_FONT = '<w:rPr><w:rFonts w:ascii="Cambria Math" w:hAnsi="Cambria Math"/></w:rPr>'
_STYLES = {"bold": "b", "italic": "i", "bold-italic": "bi"}
_HIDDEN_SIDES = "".join(f'<m:hide{side} m:val="1"/>' for side in ("Top", "Bot", "Left", "Right"))
_ENCLOSURES = {"box": "", "updiagonalstrike": f'{_HIDDEN_SIDES}<m:strikeBLTR m:val="1"/>'}
# The converter knows these by one name only, and takes the rest of a line after "50%" for a comment.
_ALIGNED = re.compile(r"(?<=\{)(?:aligned|align|gathered)(?=\})")
_PERCENT = re.compile(r"(?<!\\)%")
_ESCAPED = re.compile(r"\\([&%$#_{}])")
_NEGATED = re.compile(r"\\not\s*(=|\\in\b)")


class Unconvertible(Exception):
    pass


def equation(tex: str) -> str:
    tex = _NEGATED.sub(lambda sign: r"\neq " if sign[1] == "=" else r"\notin ", tex)
    try:
        mathml = convert_to_element(_PERCENT.sub(r"\\%", _ALIGNED.sub("align*", tex)))
    # Its errors have no common base, and bad TeX also raises built-in ones.
    except Exception as cause:
        raise Unconvertible from cause
    try:
        return f"<m:oMath>{_converted(mathml)}</m:oMath>"
    except RecursionError as cause:
        raise Unconvertible from cause


def _converted(element: Element) -> str:
    match element.tag, list(element):
        case "mi" | "mn" | "mo" | "mtext", []:
            return _run(element)
        case "math" | "mrow" | "mstyle" | "mtd", parts:
            return _row(parts)
        case "mpadded", parts if element.get("width") != "0":
            return _row(parts)
        case "mspace" | "mphantom", _ if "linebreak" not in element.attrib:
            return _text("\N{THIN SPACE}" if element.get("width", "0").startswith(("0", "-")) else "\N{EM SPACE}")
        case "msqrt", parts:
            return _node("rad", '<m:degHide m:val="1"/>', deg="", e=_row(parts))
        case "mroot", [base, degree]:
            return _node("rad", deg=_converted(degree), e=_converted(base))
        case "mfrac", [above, below] if element.get("linethickness") == "0":
            return _node("f", '<m:type m:val="noBar"/>', num=_converted(above), den=_converted(below))
        case "mover" | "munder", [base, mark] if _sign(mark) == _BAR:
            return _node("bar", f'<m:pos m:val="{"top" if element.tag == "mover" else "bot"}"/>', e=_converted(base))
        case "mover" | "munder", [base, mark] if _sign(mark) in _BRACES:
            return _node("groupChr", f'<m:chr m:val="{_sign(mark)}"/>{_BRACES[_sign(mark)]}', e=_converted(base))
        case "mover", [base, mark] if _sign(mark) in _COMBINING:
            return _node("acc", f'<m:chr m:val="{_COMBINING[_sign(mark)]}"/>', e=_converted(base))
        case "msub", [base, limit] if _sign(base) == "lim":
            return _node("limLow", e=_converted(base), lim=_converted(limit))
        case "munderover", [base, below, above]:
            return _node("limUpp", e=_node("limLow", e=_converted(base), lim=_converted(below)), lim=_converted(above))
        case "menclose", parts if (notation := element.get("notation", "")) in _ENCLOSURES:
            return _node("borderBox", _ENCLOSURES[notation], e=_row(parts))
        case "mtable", [_, *_] as rows:
            return _matrix(rows)
        case tag, parts if tag in _LAYOUTS and len(parts) == len(_LAYOUTS[tag]) - 1:
            name, *slots = _LAYOUTS[tag]
            return _node(name, **{slot: _row([part]) for slot, part in zip(slots, parts, strict=True)})
    raise Unconvertible


def _row(parts: Sequence[Element]) -> str:
    if len(parts) > 1 and parts[0].get("form") == "prefix":
        closed = parts[-1].get("form") == "postfix"
        return _bracketed(parts[0], parts[1 : len(parts) - closed], parts[-1] if closed else Element("mo"))
    if len(parts) == 1 and _is_operator(_sign(parts[0])):
        return _text(_sign(parts[0]), "<m:nor/>")
    # LibreOffice draws an operator that lacks an operand, as in "> 5", as a red question mark.
    signs = [_sign(part) for part in parts] or [""]
    before, after = _is_operator(signs[0]) and signs[0] not in _UNARY, _is_operator(signs[-1])
    return _NOTHING * before + "".join(_terms(parts)) + _NOTHING * after or _NOTHING


def _is_operator(sign: str) -> bool:
    return len(sign) == 1 and sign not in _BRACKETS


def _terms(parts: Sequence[Element]) -> Iterator[str]:
    """MathML lists a sum's terms beside its sign, and a matrix beside its brackets. Word holds them inside."""
    at = 0
    while at < len(parts):
        part, end = parts[at], at + 1
        if _sign(part[0] if part.tag in _LIMITS and len(part) else part) in _LARGE_OPERATORS:
            end = next((to for to in range(end, len(parts)) if _sign(parts[to]) in _RELATIONS), len(parts))
            yield _large_operator(part, parts[at + 1 : end])
        elif _is_tall_in_brackets(three := parts[at : at + 3]):
            end = at + 3
            yield _bracketed(part, three[1:2], three[2])
        else:
            yield _converted(part)
        at = end


def _is_tall_in_brackets(parts: Sequence[Element]) -> bool:
    return len(parts) == 3 and parts[1].tag in ("mtable", "mfrac") and {_sign(parts[0]), _sign(parts[2])} <= _BRACKETS


def _bracketed(opening: Element, parts: Sequence[Element], closing: Element) -> str:
    signs = f'<m:begChr m:val="{escape(_sign(opening))}"/><m:endChr m:val="{escape(_sign(closing))}"/>'
    return _node("d", signs, e=_row(parts))


def _large_operator(operator: Element, terms: Sequence[Element]) -> str:
    base, *given = list(operator) or [operator]
    limits = {"sub": "", "sup": ""} | dict(zip(_LIMITS.get(operator.tag, ()), map(_converted, given), strict=False))
    hidden = "".join(f'<m:{name}Hide m:val="1"/>' for name, limit in limits.items() if not limit)
    return _node("nary", f'<m:chr m:val="{_sign(base)}"/>{hidden}', **limits, e=_row(terms))


def _matrix(rows: Sequence[Element]) -> str:
    width = max(map(len, rows))
    grid = ([*map(_converted, row), *[_NOTHING] * (width - len(row))] for row in rows)
    lines = ("".join(f"<m:e>{cell}</m:e>" for cell in cells) for cells in grid)
    return f"<m:m>{''.join(f'<m:mr>{line}</m:mr>' for line in lines)}</m:m>"


def _run(token: Element) -> str:
    text = unescape(token.text or "")
    # An unknown command comes through as its name.
    if token.tag != "mtext" and (text == "&" or (text.startswith("\\") and len(text) > 1)):
        raise Unconvertible
    # As text, a bracket needs no partner, which in [0, 1) it does not have.
    if token.tag == "mtext" or text in _BRACKETS - set("{}") or token.get("mathvariant") == "normal":
        return _text(_ESCAPED.sub(r"\1", text), "<m:nor/>")
    upright = token.tag != "mi" or len(text) > 1
    style = _STYLES.get(token.get("mathvariant", ""), "p" if upright else "")
    # "sin x" would otherwise be set as "sinx".
    space = "\N{THIN SPACE}" * (len(text) > 1 and text.isalpha())
    return _text(text + space, style and f'<m:sty m:val="{style}"/>') if text else _NOTHING


def _text(text: str, properties: str = "") -> str:
    properties = properties and f"<m:rPr>{properties}</m:rPr>"
    return f'<m:r>{properties}{_FONT}<m:t xml:space="preserve">{escape(text)}</m:t></m:r>'


def _node(name: str, properties: str = "", /, **slots: str) -> str:
    inner = "".join(f"<m:{slot}>{content}</m:{slot}>" for slot, content in slots.items())
    return f"<m:{name}>{properties and f'<m:{name}Pr>{properties}</m:{name}Pr>'}{inner}</m:{name}>"


def _sign(element: Element) -> str:
    return unescape(element.text or "") if element.tag == "mo" else ""
