r"""The part of Markdown that a field is read as. All else is shown as it was typed.

In full Markdown the options "> 5", "- 3" and "1984." would lose their signs, and a*b*c its product.

The blocks are `paragraph`, `fence` and `table`. Within them are `text`, which keeps its line breaks and indentation,
`code_inline`, `em`, `strong` and `maths`, whose content is the TeX and whose markup is \( or \[.
"""

import re
from itertools import takewhile

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, table
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline, emphasis

# A second opening ends the search, so that no text is scanned twice.
MATHS = re.compile(r"(?<!\\)(?:\\\((?:[^\\]|\\[^()])*+\\\)|\\\[(?:[^\\]|\\[^\[\]])*+\\\])")
BEFORE_EMPHASIS = re.compile(r"""[\s(\["'“‘«¿¡—]|""")
AFTER_EMPHASIS = re.compile(r"""[\s)\]"'”’».,;:!?—-]|""")
CELL_BORDER = re.compile(r"(?<!\\)\|")
_STARS = re.compile(r"\*+")
# The end of a comment or of a cast, in code that has no fence.
_ENDS_CODE = re.compile(r"/(?!\w)|\)")


def _maths(state: StateInline, silent: bool) -> bool:
    if not (maths := MATHS.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        token = state.push("maths", "", 0)
        token.markup, token.content = maths[0][:2], maths[0][2:-2]
    state.pos = maths.end()
    return True


def _emphasis(state: StateInline, silent: bool) -> bool:
    """Only stars around whole words: underscores make blanks and names."""
    if silent or not (stars := _STARS.match(state.src, state.pos)):
        return False
    before, after = state.src[state.pos - 1 : state.pos], state.src[stars.end() : stars.end() + 1]
    opens = bool(BEFORE_EMPHASIS.fullmatch(before) and after.strip() and not _ENDS_CODE.match(state.src, stars.end()))
    closes = bool(AFTER_EMPHASIS.fullmatch(after) and before.strip())
    emphasis.tokenize(state, silent)
    for delimiter in state.delimiters[-len(stars[0]) :]:
        delimiter.open, delimiter.close = opens and not closes, closes and not opens
    return True


def _table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Only rows as wide as the first: the stock rule drops the cells of a wider one, as |x| makes it."""
    borders = (len(CELL_BORDER.findall(state.src, state.bMarks[at], state.eMarks[at])) for at in range(start, end))
    width = next(borders)
    if not width or not table(state, start, end, True):
        return False
    return table(state, start, start + 1 + sum(1 for _ in takewhile(width.__eq__, borders)), silent)


def _keep_indentation(state: StateCore) -> None:
    lines = state.src.split("\n")
    for opening, inline in zip(state.tokens, state.tokens[1:], strict=False):
        if opening.type == "paragraph_open" and opening.map:
            inline.content = "\n".join(lines[slice(*opening.map)])


PARSER = MarkdownIt("zero").enable(["fence", "table", "backticks", "emphasis"])
PARSER.block.ruler.at("table", _table, {"alt": ["paragraph"]})
PARSER.core.ruler.before("inline", "keep_indentation", _keep_indentation)
PARSER.inline.ruler.before("backticks", "maths", _maths)
PARSER.inline.ruler.at("emphasis", _emphasis)
