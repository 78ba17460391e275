"""The starter library: concepts from across the curriculum, each asked about in several styles."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from quizwright.questions import text
from quizwright.questions.style.features import Features, features
from quizwright.v1.question_pb2 import Brief, Origin, Question

WRITER = "the starter library (model-written)"


@dataclass(frozen=True, eq=False)
class Starter:
    brief: Brief
    question: Question
    features: Features
    has_term_key: bool
    traits: frozenset[str]
    """What it was written to be."""

    @property
    def asks_for_term(self) -> bool:
        """Shown a stem that asks for a cause, a small model writes one whatever its key is."""
        return self.has_term_key and not self.features["reasoning"]


@dataclass(frozen=True, eq=False)
class Concept:
    brief: Brief
    shelf: str
    """The family of subjects that it belongs to."""
    versions: tuple[Starter, ...]


@cache
def concepts() -> tuple[Concept, ...]:
    shelves = sorted(files(__package__).joinpath("starters").iterdir(), key=lambda file: file.name)
    return tuple(
        _concept(file.name.removesuffix(".toml"), **entry)
        for file in shelves
        for entry in tomllib.loads(file.read_text(encoding="utf-8"))["concepts"]
    )


def starters() -> list[Starter]:
    return [version for concept in concepts() for version in concept.versions]


def _concept(shelf: str, subject: str, topic: str, key: str, fact: str, versions: list[dict[str, str]]) -> Concept:
    brief = Brief(subject=subject, topic=topic)

    def starter(version: dict[str, str]) -> Starter:
        question = text.parse(version["text"])
        question.MergeFrom(Question(origin=Origin(model=WRITER, idea=fact), key_check=Question.RULES_ONLY))
        if question.stimulus:
            question.stimulus_source = Question.MODEL_WRITTEN
        traits = frozenset(version["traits"].split())
        return Starter(brief, question, features(question), question.answer == key, traits)

    return Concept(brief, shelf, tuple(map(starter, versions)))
