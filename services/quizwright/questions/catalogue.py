"""What a stored question is looked up by."""

import hashlib
import re
import unicodedata

from quizwright.questions.findings import ERROR
from quizwright.v1.question_pb2 import Question
from quizwright.v1.review_pb2 import BankQuestion

_ACCENTS = re.compile("[\u0300-\u036f]")


def card(question: Question, topic: str) -> dict[str, int | str]:
    """By the name of its column."""
    texts = topic, question.stimulus, question.stem, *(option.text for option in question.options)
    return {
        "type": question.type,
        "key_check": question.key_check,
        "worst_finding": worst_finding(question),
        "fingerprint": fingerprint(question),
        "words": folded("\n".join((*texts, question.answer, question.explanation))),
    }


def folded(text: str) -> str:
    """Without case and accents, which SQLite and PostgreSQL would each treat in their own way."""
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text)).casefold().replace("\0", " ")


def fingerprint(question: Question) -> str:
    """Equal for questions with the same wording and key, in whatever order their options stand."""
    answers = sorted((option.text, option.correct) for option in question.options) or question.answer
    wording = question.type, question.stimulus, question.stem, answers, question.explanation
    return hashlib.sha256(ascii(wording).encode()).hexdigest()[:32]


def worst_finding(question: Question) -> BankQuestion.WorstFinding.ValueType:
    if any(finding.severity == ERROR for finding in question.findings):
        return BankQuestion.ERROR
    return BankQuestion.WARNING if question.findings else BankQuestion.NONE
