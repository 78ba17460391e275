"""A question as a student may see it."""

import hashlib

from quizwright.messages import project
from quizwright.questions.options import is_catch_all
from quizwright.questions.rules import cues
from quizwright.v1.question_pb2 import Brief, Option, Question
from quizwright.v1.review_pb2 import StudentOption, StudentQuestion


def for_student(question: Question, seed: int) -> StudentQuestion:
    """Many banks put every key first, so options are ordered by their ids, which the bank drew at random."""

    def place(option: Option) -> tuple[bool, bytes]:
        return is_catch_all(option.text), hashlib.sha256(f"{seed} {option.id}".encode()).digest()

    options = question.options if _order_has_meaning(question) else sorted(question.options, key=place)
    return StudentQuestion(
        id=question.id,
        type=question.type,
        stimulus=question.stimulus,
        stem=question.stem,
        options=[project(option, StudentOption) for option in options],
    )


def _order_has_meaning(question: Question) -> bool:
    """An option such as "Both A and C" would come to name others."""
    found = {finding.code for finding in cues.check(question, Brief())}
    return question.type == Question.TRUE_FALSE or "cites_letters" in found
