"""The orders in which the versions of a paper have its questions and their options."""

import random
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from quizwright.questions.kinds import type_of
from quizwright.questions.options import is_catch_all
from quizwright.v1.question_pb2 import Question

# Wide on purpose: options left in place do no harm, and a moved "A and C" changes the key.
_CITES_AN_OPTION = re.compile(
    r"\b[A-Fa-f][.)]?(?:,| (?:and|n?or|y|et|und|&)) \(?[A-Fa-f]\b|\b[A-F] only\b"
    r"|\b(?i:options?|choices?|answers?|only|both|neither) \(?[A-F1-6]\b"
    r"|\b(?i:above|below|previous|preceding|these|anteriores|ci-dessus)\b"
)


class Placed(NamedTuple):
    question: int
    options: Sequence[int]


def versions(questions: Sequence[Question], count: int, seed: int) -> Iterator[list[Placed]]:
    """The first is the bank's own order, which an explanation that names a letter was written for."""
    yield [Placed(at, range(len(question.options))) for at, question in enumerate(questions)]
    rng = random.Random(seed)
    for _ in range(count - 1):
        order = rng.sample(range(len(questions)), len(questions))
        yield [Placed(at, _shuffled(questions[at], rng)) for at in order]


def _shuffled(question: Question, rng: random.Random) -> Sequence[int]:
    texts = [option.text for option in question.options]
    movable = [at for at, text in enumerate(texts) if not is_catch_all(text)]
    if type_of(question) == Question.TRUE_FALSE or any(_CITES_AN_OPTION.search(texts[at]) for at in movable):
        return range(len(texts))
    # "All of the above" means the same only while the same options are above it.
    last = next((at for at in range(len(texts)) if at not in movable), len(texts))
    return [*rng.sample(range(last), last), *range(last, len(texts))]
