"""The features that a taste is a taste for. Each is read from a question's text, and runs from 0 to 1."""

import math
import re
import tomllib
from collections.abc import Mapping
from importlib.resources import files
from statistics import fmean

from quizwright.questions import options, words
from quizwright.v1.question_pb2 import Question

_DATA = tomllib.loads(files(__package__).joinpath("features.toml").read_text(encoding="utf-8"))
_PATTERNS = {name: re.compile(pattern, re.IGNORECASE) for name, pattern in _DATA["patterns"].items()}
PREFERENCES: dict[str, list[str]] = _DATA["preferences"]
OPENINGS: dict[str, str] = _DATA["openings"]

LONG_WORD = 9
READ_CHARACTERS = 1500
"""Every feature is settled well before this."""
COST_OF_A_STORY = 0.75
_NUMBER = re.compile(r"\W{0,4}\d")

Features = Mapping[str, float]


def features(question: Question) -> Features:
    asked, stem = f"{question.stimulus} {question.stem}".strip()[:READ_CHARACTERS], question.stem[:READ_CHARACTERS]
    said, key = words.terms(asked) or [""], options.key_text(question)[:READ_CHARACTERS]
    wrong = [each.text[:READ_CHARACTERS] for each in options.distractors(question)]
    return {
        "stimulus": float(bool(question.stimulus)),
        "scenario": _matches("scenario", asked),
        "calculation": float(bool(_NUMBER.match(key)) and "=" in question.explanation),
        "reasoning": _matches("reasoning", stem),
        "breadth": _matches("breadth", asked),
        "difficulty": _between(0, fmean(len(word) >= LONG_WORD for word in said), 0.3),
        "length": _between(math.log(6), math.log(len(said)), math.log(70)),
        "formal": _matches("formal", stem),
        "friendly": _matches("friendly", asked),
        "long_options": _between(1, fmean(len(each.split()) for each in [key, *wrong]), 10),
        "close_distractors": _between(0, fmean([_resemblance(key, each) for each in wrong] or [0]), 0.4),
        "thorough": _between(5, len(question.explanation.split()), 40),
    }


def appeal(weights: Mapping[str, float], of: Features) -> float:
    """Its difference between two questions is the log-odds that a teacher with these weights picks the first."""
    return sum(weight * of.get(name, 0) for name, weight in weights.items())


def pursued(weights: Mapping[str, float]) -> dict[str, float]:
    """What to write towards. A made-up story is the likeliest form to go wrong, so it must be clearly wanted."""
    return {name: weight - COST_OF_A_STORY * (name == "scenario") for name, weight in weights.items()}


def _matches(name: str, text: str) -> float:
    return float(bool(_PATTERNS[name].search(text)))


def _between(low: float, value: float, high: float) -> float:
    return min(1, max(0, (value - low) / (high - low)))


def _resemblance(one: str, other: str) -> float:
    ours, theirs = ({text[at : at + 3] for at in range(len(text))} for text in (one.casefold(), other.casefold()))
    return len(ours & theirs) / (len(ours | theirs) or 1)
