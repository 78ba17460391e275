"""The HTML within a paragraph, as Markdown."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from lxml.etree import _Element

from quizwright.questions.findings import excerpt
from quizwright.questions.formats.export import Note
from quizwright.questions.formats.richtext.dialect import AFTER_EMPHASIS, BEFORE_EMPHASIS
from quizwright.questions.formats.richtext.elements import contents, name_of, style
from quizwright.questions.formats.richtext.mathml import tex
from quizwright.questions.formats.richtext.spacing import BREAK

_ITALIC, _UNDERLINE, _STRUCK = "*", "_", "~~"
_MARKS = {"em": _ITALIC, "i": _ITALIC, "strong": "**", "b": "**", "u": _UNDERLINE, "s": _STRUCK, "del": _STRUCK}
# Text pasted from a word processor has styles in place of tags.
_STYLED = {
    "vertical-align": {"super": "sup", "sub": "sub"},
    "text-decoration": {"underline": "u", "line-through": "s"},
    "font-weight": {"bold": "b", "700": "b"},
    "font-style": {"italic": "i"},
}
_SCRIPTS = {
    "sup": ("^", dict(zip("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻", strict=True))),
    "sub": ("_", dict(zip("0123456789+-−", "₀₁₂₃₄₅₆₇₈₉₊₋₋", strict=True))),
}
_MEDIA = {"img": "image", "svg": "image", "audio": "audio", "video": "video"} | dict.fromkeys(
    ("iframe", "object", "embed"), "media"
)


class _Run(NamedTuple):
    text: str
    mark: str = ""


def inline(parts: Iterable[str | _Element], note: Note) -> str:
    """Its spaces have yet to collapse."""
    by_mark = groupby(_runs(parts, note), key=lambda run: run.mark)
    runs = [_Run(""), *(_Run("".join(run.text for run in same), mark) for mark, same in by_mark), _Run("")]
    return "".join(
        _marked(run, before.text, after.text, note) if run.mark else run.text
        for before, run, after in zip(runs, runs[1:], runs[2:], strict=False)
    )


def backticks(code: str, at_least: int) -> str:
    """More of them than the code has in a row."""
    return "`" * max([at_least, *(len(run) + 1 for run in re.findall("`+", code))])


def _runs(parts: Iterable[str | _Element], note: Note) -> Iterator[_Run]:
    for part in parts:
        if isinstance(part, str):
            yield _Run(part)
        elif (name := _styled_name(part)) in _MARKS:
            yield _Run(inline(contents(part), note), _MARKS[name])
        elif (text := _special(name, part, note)) is not None:
            yield _Run(text)
        else:
            yield from _runs(contents(part), note)


def _styled_name(element: _Element) -> str:
    if (name := name_of(element)) == "span" and "style" in element.attrib:
        return next((tags[value] for each, tags in _STYLED.items() if (value := style(element, each)) in tags), name)
    return "s" if name == "strike" else name


def _marked(run: _Run, before: str, after: str, note: Note) -> str:
    if not (words := run.text.strip()):
        return "____" if run.mark == _UNDERLINE and len(run.text) > 2 else run.text
    lead, _, trail = run.text.partition(words)
    # In "*a**" the spare star is text beside the emphasis.
    left, right = (before + lead).rstrip("*")[-1:], (trail + after).lstrip("*")[:1]
    whole = BEFORE_EMPHASIS.fullmatch(left) and AFTER_EMPHASIS.fullmatch(right)
    if whole or run.mark == _STRUCK:
        return f"{lead}{run.mark}{words}{run.mark}{trail}"
    # Stars would turn 2<i>x</i> into a product.
    if run.mark != _ITALIC:
        note(f"{excerpt(words)} is part of a word, so it is no longer bold or underlined")
    return run.text


def _special(name: str, element: _Element, note: Note) -> str | None:
    match name:
        case "br":
            return BREAK
        case "code" | "kbd" | "samp" | "tt":
            return _code(inline(contents(element), note))
        case "sup" | "sub":
            return _script(name, inline(contents(element), note))
        case "math":
            return _maths(tex(element, note), display=element.get("display") == "block")
        case "script":
            return _maths((element.text or "").replace("&lt;", "<"), display="display" in element.get("type", ""))
        case "img" if equation := _equation(element):
            return _maths(equation, display=False)
        case "a":
            return _link(inline(contents(element), note), element.get("href", ""), note)
        case "q":
            return f"“{inline(contents(element), note)}”"
    return _placeholder(_MEDIA[name], element, note) if name in _MEDIA else None


def _code(code: str) -> str:
    ticks, pad = backticks(code, 1), " " * ("`" in (code[:1], code[-1:]))
    return f"{ticks}{pad}{code}{pad}{ticks}" if code else ""


def _script(name: str, text: str) -> str:
    sign, small = _SCRIPTS[name]
    if not (bare := text.strip()) or (name == "sup" and bare in ("st", "nd", "rd", "th", "®", "™")):
        return text
    if set(bare) <= small.keys():
        return text.translate(str.maketrans(small))
    nested = re.sub(r"\\[()]", "", bare)
    return text.replace(bare, rf"\({sign}{{{nested}}}\)")


def _maths(source: str, *, display: bool) -> str:
    return rf"\[{source}\]" if display else rf"\({source}\)"


def _equation(image: _Element) -> str:
    """The TeX of one of Canvas's equations."""
    older = image.get("title") or image.get("alt", "").removeprefix("LaTeX: ")
    return image.get("data-equation-content") or (older if "equation_image" in image.get("class", "") else "")


def _link(text: str, address: str, note: Note) -> str:
    if address.startswith(("http://", "https://")):
        return text if text.strip() == address else f"{text} ({address})"
    if address and not address.startswith("#"):
        note(f"the link {excerpt(text)} is left out")
    return text


def _placeholder(kind: str, element: _Element, note: Note) -> str:
    description = element.get("alt") or element.get("title")
    source = description or element.get("src") or element.get("data")
    note(f"the {kind} {excerpt(source)} is left out" if source else f"the {kind} is left out")
    return f"[{kind}: {description}]" if description else f"[{kind}]"
