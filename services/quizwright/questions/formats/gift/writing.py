"""A bank as GIFT. Each text names its format, which also keeps a leading "%50%" or "[" from being markup."""

import re
from decimal import Decimal

from quizwright.questions.formats.export import Export, Note
from quizwright.questions.formats.gift.escapes import escaped
from quizwright.questions.formats.lms.outgoing import Item, prepared
from quizwright.questions.formats.lms.weights import percentages
from quizwright.v1.question_pb2 import Question

_ID = re.compile(r"[^\]\x00-\x1f\x7f]{0,100}")


def write(export: Export) -> bytes:
    return b"\n".join(export.each(_question))


def _question(question: Question, note: Note) -> bytes:
    item = prepared(question, note)
    lines = _marking(item) + [f"####{_html(item.feedback)}"] * bool(item.feedback)
    answers = "".join(f"\n\t{line}" for line in lines)
    return f"{_comment(question.id, note)}::{escaped(item.title)}::{_html(item.prompt)}{{{answers}\n}}\n".encode()


def _comment(name: str, note: Note) -> str:
    if not _ID.fullmatch(name):
        note("its id is left out, since GIFT's are one line of at most 100 characters, without ]")
        return ""
    return name and f"// [id:{name}]\n"


def _marking(item: Item) -> list[str]:
    match item.kind:
        case Question.OPEN_RESPONSE:
            return []
        case Question.TRUE_FALSE:
            return [word.upper() for word, correct in item.options if correct]
        case Question.NUMERIC:
            return [f"#{Decimal(item.key):f}:{item.margin}"]
        case Question.FILL_IN_THE_BLANK:
            # After "=", an arrow would make it a matching question. A bare star would match anything.
            return [f"{'=' * ('->' not in item.key)}[plain]" + escaped(item.key.replace("*", r"\*"))]
        case Question.SINGLE_CHOICE:
            return [f"{'=' if correct else '~'}{_html(html)}" for html, correct in item.options]
    return [f"~%{weight}%{_html(html)}" for (html, _), weight in zip(item.options, percentages(item), strict=True)]


def _html(html: str) -> str:
    return f"[html]{escaped(html)}"
