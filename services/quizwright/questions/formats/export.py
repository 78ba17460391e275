"""What every format is written from, and its account of what the format could not carry."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from quizwright.questions.kinds import type_of
from quizwright.questions.options import CHOICE_TYPES, keys
from quizwright.v1.question_pb2 import Question

MAX_VERSIONS = 26

Note = Callable[[str], None]
"""Reports a part of a question that the file goes without."""


class Unfit(Exception):
    """The format cannot hold the question at all."""


class Loss(NamedTuple):
    number: int
    """The question's place among those given, from 1."""
    message: str
    left_out: bool


@dataclass(frozen=True)
class Export:
    questions: Sequence[Question]
    title: str = "Questions"
    versions: int = 1
    """How many shuffled papers to make, in a format for printing."""
    seed: int = 0
    losses: list[Loss] = field(default_factory=list)

    def each[T](self, write: Callable[[Question, Note], T]) -> Iterator[T]:
        """A question without a key is left out of every format, since a platform would mark all answers wrong."""
        for number, question in enumerate(self.questions, start=1):
            try:
                if not _has_key(question):
                    raise Unfit("it has no key")
                yield write(question, partial(self._note, number))
            except Unfit as cause:
                self.losses.append(Loss(number, str(cause), left_out=True))

    def _note(self, number: int, message: str) -> None:
        self.losses.append(Loss(number, message, left_out=False))


def _has_key(question: Question) -> bool:
    kind = type_of(question)
    if kind in CHOICE_TYPES or question.options:
        return bool(keys(question))
    return kind == Question.OPEN_RESPONSE or bool(question.answer.strip())
