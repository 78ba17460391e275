"""Giving each draft something of its own to ask about.

Asked again and again about one topic, a model writes the same question. It also states a fact more reliably than
it makes up a question, and writes a sounder question when it is told the answer.
"""

import asyncio
import math
import random
import re
from collections import deque
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from quizwright.generation.drafting import Drafter
from quizwright.questions import prompt, words
from quizwright.questions.markup import SENTENCE_END
from quizwright.questions.maths import is_calculation
from quizwright.questions.options import distractors
from quizwright.v1.question_pb2 import Brief, Question


class Pace(NamedTuple):
    lines: int
    """Written at a time. No draft can begin on one until all are there."""
    context: int
    """How many of a list's last lines the model sees as it goes on."""


TERMS = Pace(lines=8, context=32)
SENTENCES = Pace(lines=3, context=12)
QUESTIONS_PER_LIST = 4
"""A long list drifts from its topic, and every draft would wait for it."""
TRIES = 6
"""A list has run dry when it has been extended this often without giving an idea."""
COVERED = 0.7
"""An idea is spent when one question or earlier idea has this share of its content words."""
FEWEST_WORDS = 5
RIVALS = 5

# The terms in "`int` data type" and "Gross domestic product (GDP)" end early. A sentence or a list is not one.
_TERM = re.compile(r"(?P<code>`[^`]+`)[A-Za-z ]*|(?P<name>[^\s`]+(?: [^\s`(][^\s`]*){0,5})(?: \([^()]*\))?")


@dataclass(frozen=True)
class Idea:
    about: str = ""
    """A fact to test, or a quantity to find."""
    key: str = ""
    """The term that the fact is about, if that is to be the answer."""
    rivals: tuple[str, ...] = ()
    """Other terms of the same topic, which cost nothing as distractors."""


def of_twin(twin: Question, brief: Brief) -> Idea | None:
    """None if there is no twin, or only one of the two is a calculation."""
    if not twin.origin.idea or is_calculation(twin) != (prompt.field_of(brief) == "calculation"):
        return None
    if prompt.ideas_for(brief) != "terms":
        return Idea(twin.origin.idea)
    return Idea(twin.origin.idea, twin.answer, tuple(each.text for each in distractors(twin)))


class Spent:
    """What has been asked about already."""

    def __init__(self, questions: Iterable[Question]) -> None:
        self._gists = [words.content_words(f"{each.stimulus} {each.stem} {each.answer}") for each in questions]

    def claim(self, idea: str) -> bool:
        gist = words.content_words(idea)
        if any(len(gist & other) >= COVERED * len(gist) for other in self._gists):
            return False
        self._gists.append(gist)
        return True


class Ideas:
    """A set's ideas: sentences of its passage, or else lines of lists that the model extends as they are needed."""

    def __init__(self, drafter: Drafter, brief: Brief, spent: Spent, count: int) -> None:
        self._drafter, self._brief, self._spent = drafter, brief, spent
        self._are_terms = prompt.ideas_for(brief) == "terms"
        pace = TERMS if self._are_terms else SENTENCES
        self._keys: set[Hashable] = set()
        self._lists = deque(_List(drafter, brief, pace) for _ in range(math.ceil(count / QUESTIONS_PER_LIST)))

    async def next(self, passage: str, rng: random.Random) -> Idea:
        """Empty once there is nothing new to ask about."""
        if passage:
            return Idea(next(filter(self._spent.claim, _sentences(passage, rng)), ""))
        self._lists.rotate()
        for listed in list(self._lists):
            while line := await listed.next(rng):
                if idea := await self._of_term(line, listed, rng) if self._are_terms else self._of_sentence(line):
                    listed.was_of_use()
                    return idea
        return Idea()

    def _of_sentence(self, line: str) -> Idea | None:
        return Idea(line) if self._spent.claim(line) else None

    async def _of_term(self, line: str, listed: _List, rng: random.Random) -> Idea | None:
        """Facts are written side by side, and only for terms that are new."""
        if not (key := _key(line)) or (gist := words.content_words(key) or key) in self._keys:
            return None
        self._keys.add(gist)
        fact = await self._drafter.fact(self._brief, line, rng)
        if not fact or not self._spent.claim(f"{line} {fact}"):
            return None
        others = [each for each in dict.fromkeys(map(_key, listed.lines)) if each and each != key]
        return Idea(fact, key, tuple(rng.sample(others, min(len(others), RIVALS))))


class _List:
    """Seeing its earlier lines keeps the model from repeating them."""

    def __init__(self, drafter: Drafter, brief: Brief, pace: Pace) -> None:
        self._drafter, self._brief, self._pace = drafter, brief, pace
        self.lines: list[str] = []
        self._read = 0
        self._tries_left = TRIES
        self._writing = asyncio.Lock()

    async def next(self, rng: random.Random) -> str:
        async with self._writing:
            while self._read == len(self.lines) and self._tries_left:
                self._tries_left -= 1
                more = await self._drafter.ideas(self._brief, self.lines[-self._pace.context :], self._pace.lines, rng)
                self.lines = list(dict.fromkeys([*self.lines, *more]))
            unread = self.lines[self._read : self._read + 1]
            self._read += len(unread)
        return "".join(unread)

    def was_of_use(self) -> None:
        self._tries_left = TRIES


def _key(line: str) -> str:
    term = _TERM.fullmatch(line)
    return term["code"] or term["name"] if term else ""


def _sentences(passage: str, rng: random.Random) -> list[str]:
    """A passage states its own facts, and a question on one of them has its support."""
    sentences = [each.strip() for each in SENTENCE_END.split(passage) if len(words.content_words(each)) >= FEWEST_WORDS]
    return rng.sample(sentences, len(sentences))
