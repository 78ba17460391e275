"""A question's Markdown as HTML, and back."""

from quizwright.questions.formats.richtext.blocks import from_element, from_html
from quizwright.questions.formats.richtext.dialect import PARSER
from quizwright.questions.formats.richtext.render import to_html

__all__ = ["PARSER", "from_element", "from_html", "to_html"]
