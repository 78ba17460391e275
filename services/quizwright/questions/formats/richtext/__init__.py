"""A question's Markdown as HTML, and back."""

from quizwright.questions.formats.richtext.blocks import from_html, split_html
from quizwright.questions.formats.richtext.dialect import PARSER
from quizwright.questions.formats.richtext.render import labelled, to_html
from quizwright.questions.formats.richtext.spacing import literal, with_rigid_code

__all__ = ["PARSER", "from_html", "labelled", "literal", "split_html", "to_html", "with_rigid_code"]
