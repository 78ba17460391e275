"""Markdown as HTML that is also well-formed XML, in the elements that QTI allows."""

import re
from collections.abc import Iterator, Sequence
from html import escape

from markdown_it.token import Token

from quizwright.questions.formats.richtext.dialect import PARSER
from quizwright.questions.formats.richtext.spacing import NBSP, literal

TIGHT = "tight"
"""The class of a block that has no blank line above it."""

_MARKUP = re.compile(r"[`*|]|~~~")
_BLANK_LINES = re.compile(r"\n(?:[ \t]*\n)+")
_LINE_END = re.compile(r"\r\n?")
_LONE_HEAD = re.compile(r"<thead>((?:[^<]|<(?!/thead>))*+)</thead></table>")
_CLOSING = {r"\(": r"\)", r"\[": r"\]"}


def to_html(markdown: str) -> str:
    """A lone paragraph has no <p>, so that an option stays beside its button."""
    markdown = _LINE_END.sub("\n", markdown).strip()
    if _MARKUP.search(markdown):
        # QTI wants a body in every table.
        return _LONE_HEAD.sub(r"<tbody>\1</tbody></table>", "".join(_blocks(PARSER.parse(markdown))))
    if len(paragraphs := _BLANK_LINES.split(markdown)) == 1:
        return literal(markdown)
    return "".join(f"<p>{_indented(literal(paragraph))}</p>" for paragraph in paragraphs)


def labelled(label: str, html: str) -> str:
    """A part of a longer text, which can be told from the rest again."""
    spaced = html if html.startswith(("<p", "<table")) else f"<p>{html}</p>"
    return html and f'<div class="{label}">{spaced}</div>'


def _blocks(tokens: Sequence[Token]) -> Iterator[str]:
    last_line = None
    for token in tokens[1:2] if len(tokens) == 3 and tokens[0].tag == "p" else tokens:
        attributes = ""
        if token.level == 0 and token.map:
            attributes = f' class="{TIGHT}"' if token.map[0] == last_line else ""
            last_line = token.map[1]
        elif style := token.attrs.get("style"):
            attributes = f' align="{str(style).removeprefix("text-align:")}"'
        if token.type == "fence":
            yield f"<pre{attributes}>{_code(token)}</pre>"
        elif token.type == "inline":
            yield _indented("".join(map(_inline, token.children or [])))
        else:
            yield _tag(token, attributes)


def _code(fence: Token) -> str:
    language = f' class="language-{escape(fence.info.strip())}"' if fence.info.strip() else ""
    code = escape(fence.content.removesuffix("\n"), quote=False)
    return f"<code{language}>{code}</code>"


def _inline(token: Token) -> str:
    match token.type:
        case "text":
            return literal(token.content)
        case "maths":
            return literal(token.markup + token.content + _CLOSING[token.markup])
        case "code_inline":
            return f"<code>{literal(token.content)}</code>"
    return _tag(token)


def _tag(token: Token, attributes: str = "") -> str:
    return f"<{token.tag}{attributes}>" if token.nesting > 0 else f"</{token.tag}>"


def _indented(html: str) -> str:
    return NBSP + html[1:] if html.startswith(" ") else html
