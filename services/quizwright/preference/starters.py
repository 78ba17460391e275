"""Pairs from the starter library: the one that a teacher's choice would tell most by, and some for training."""

import re
import tomllib
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from itertools import combinations

import numpy as np

from quizwright.preference.taste import Array, Belief, vector
from quizwright.questions.style.features import appeal
from quizwright.questions.style.library import Starter, concepts
from quizwright.v1.preference_pb2 import Comparison, Pair
from quizwright.v1.question_pb2 import Question

_SUBJECTS = tomllib.loads(files(__package__).joinpath("shelves.toml").read_text(encoding="utf-8"))

NEAR_SUBJECT = 1.5
SEEN_CONCEPT = 0.6
"""A pair's worth is multiplied by these."""
SURE_DEVIATIONS = 1.5
"""How far from even the odds must be for the taste model to label a pair itself."""


@cache
def _pairs() -> tuple[list[tuple[str, Starter, Starter]], Array]:
    pairs = [(concept.shelf, *sides) for concept in concepts() for sides in combinations(concept.versions, 2)]
    return pairs, np.array([vector(one.features) - vector(other.features) for _, one, other in pairs])


def most_telling(belief: Belief, subject: str, shown: Sequence[Pair]) -> tuple[Starter, Starter] | None:
    """Neither side has been shown before. None once the library is used up."""
    pairs, gaps_NF = _pairs()
    near = {shelf for shelf, pattern in _SUBJECTS.items() if re.search(pattern, subject, re.IGNORECASE)}
    seen = {_wording(side) for pair in shown for side in (pair.a, pair.b)}
    times = Counter(pair.brief.topic for pair in shown)
    worth_N = belief.worth(gaps_NF) * [
        NEAR_SUBJECT ** (shelf in near)
        * SEEN_CONCEPT ** times[one.brief.topic]
        * seen.isdisjoint((_wording(one.question), _wording(other.question)))
        for shelf, one, other in pairs
    ]
    return pairs[worth_N.argmax()][1:] if worth_N.any() else None


def labelled(belief: Belief, weights: Mapping[str, float], count: int) -> list[Comparison]:
    """The questions that `weights` like best, each against another on its concept that surely loses."""
    pairs, gaps_NF = _pairs()
    mean_N, variance_N = belief.margin(gaps_NF)
    ranked = []
    for at in np.flatnonzero(np.abs(mean_N) > SURE_DEVIATIONS * np.sqrt(variance_N)):
        chosen, rejected = pairs[at][1:] if mean_N[at] > 0 else pairs[at][:0:-1]
        # Generation gives the model its key, so these are the pairs that teach it what it will be asked.
        if chosen.asks_for_term and rejected.has_term_key:
            ranked.append((appeal(weights, chosen.features), abs(mean_N[at]), chosen, rejected))
    best: dict[str, Comparison] = {}
    for *_, chosen, rejected in sorted(ranked, key=lambda each: each[:2], reverse=True):
        comparison = Comparison(brief=chosen.brief, chosen=chosen.question, rejected=rejected.question)
        best.setdefault(chosen.brief.topic, comparison)
    return list(best.values())[:count]


def _wording(question: Question) -> tuple[str, str]:
    return question.stimulus, question.stem
