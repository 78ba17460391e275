"""Cohen's kappa among raters, and between them and the judge (section 4.3 and appendix D of the CPQG paper)."""

import warnings
from collections.abc import Iterable, Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from quizwright.metrics.rating.sheet import Items
from quizwright.metrics.statistics import RESAMPLES
from quizwright.v1.judge_pb2 import Rubric
from quizwright.v1.metrics_pb2 import Agreement, Estimate
from quizwright.v1.rating_pb2 import Ratings

Marks = NDArray[np.float64]
"""A score for each item, or NaN."""


def agreement(raters: Sequence[Ratings], items: Items, rubric: Rubric) -> Agreement:
    result = Agreement(raters=[each.rater for each in raters])
    rated = sorted({item for each in raters for item in each.items})
    for name, scale in rubric.scales.items():
        people = [np.array([_mark(each, item, name) for item in rated]) for each in raters]
        judged = (items[item][1].scores.dimensions.get(name) for item in rated)
        judge = np.array([_nearest(scale.replies.values(), score) for score in judged])
        result.among_raters[name].CopyFrom(mean_kappa(list(combinations(people, 2))))
        result.with_judge[name].CopyFrom(mean_kappa([(each, judge) for each in people]))
    return result


def mean_kappa(pairs: Sequence[tuple[Marks, Marks]]) -> Estimate:
    """Each pair counts over the items that both marked. One whose kappa is undefined is left out."""
    used_N = np.any([~np.isnan(one + other) for one, other in pairs], axis=0)
    if not (count := int(used_N.sum())):
        return Estimate()
    resampled_RN = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), RESAMPLES)
    weights_RN = np.vstack([np.ones(count), resampled_RN])
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        value, *again = np.nanmean([_kappa(one[used_N], other[used_N], weights_RN) for one, other in pairs], axis=0)
    if np.isnan(value):
        return Estimate(sample_size=count)
    low, high = np.nanquantile(again, [0.025, 0.975])
    return Estimate(sample_size=count, mean=value, low=low, high=high)


def _kappa(one_N: Marks, other_N: Marks, weights_RN: NDArray[np.float64]) -> NDArray[np.float64]:
    both_N = ~np.isnan(one_N + other_N)
    one_N, other_N, weights_RN = one_N[both_N], other_N[both_N], weights_RN[:, both_N]
    levels_L, total_R = np.union1d(one_N, other_N), weights_RN.sum(1)
    first_RL, second_RL = (weights_RN @ (each[:, None] == levels_L) for each in (one_N, other_N))
    agreed_R, by_chance_R = weights_RN @ (one_N == other_N) * total_R, (first_RL * second_RL).sum(1)
    kappa_R: NDArray[np.float64] = (agreed_R - by_chance_R) / (total_R**2 - by_chance_R)
    return kappa_R


def _mark(ratings: Ratings, item: str, name: str) -> float:
    return ratings.items[item].scores.get(name, np.nan) if item in ratings.items else np.nan


def _nearest(levels: Iterable[float], score: float | None) -> float:
    return np.nan if score is None else min(sorted(levels), key=lambda level: abs(level - score))
