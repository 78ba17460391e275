"""A question's Markdown as HTML, and back."""

from quizwright.questions.formats.richtext.blocks import TOO_DEEP, Html, from_html, split_html
from quizwright.questions.formats.richtext.dialect import PARSER
from quizwright.questions.formats.richtext.elements import name_of
from quizwright.questions.formats.richtext.render import labelled, to_html
from quizwright.questions.formats.richtext.spacing import literal, with_rigid_code

__all__ = [
    "PARSER",
    "TOO_DEEP",
    "Html",
    "from_html",
    "labelled",
    "literal",
    "name_of",
    "split_html",
    "to_html",
    "with_rigid_code",
]
