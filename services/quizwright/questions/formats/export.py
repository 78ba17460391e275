"""What every format is written from, and its account of what the format could not carry."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple, TypeVar

from quizwright.v1.question_pb2 import Question

Written = TypeVar("Written")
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

    def each(self, write: Callable[[Question, Note], Written]) -> Iterator[Written]:
        for number, question in enumerate(self.questions, start=1):
            try:
                yield write(question, partial(self._note, number))
            except Unfit as cause:
                self.losses.append(Loss(number, str(cause), left_out=True))

    def _note(self, number: int, message: str) -> None:
        self.losses.append(Loss(number, message, left_out=False))
