"""The taste model: Bayesian Bradley-Terry over named features, with a Gaussian in place of the posterior."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from quizwright.questions.style.features import PREFERENCES, Features, features
from quizwright.v1.preference_pb2 import Leaning, Pair, Taste
from quizwright.v1.style_pb2 import Style

Array = NDArray[np.float64]

PRIOR_DEVIATION = 2.0
"""A feature may well decide nine choices in ten."""
SLIPS = 0.08
"""The share of choices that go against a teacher's taste, however clear it is."""
FEWEST_CHOICES = 5
"""Before that, every difference between two questions that a teacher happened to see would look like a taste."""
LEAST_EVIDENCE = -2
"""A teacher is more often guided by something than not, so slight evidence for a coin is overruled."""
HUNCH, LIKELY, SURE = 0.6, 0.8, 0.95
CHECK_EVERY = 3
MOST_STEPS = 200
OUTCOMES = {Pair.A: 1.0, Pair.B: 0.0, Pair.TIE: 0.5}


@dataclass(frozen=True)
class Belief:
    """About the weight of each of F features."""

    mean_F: Array
    covariance_FF: Array
    choice_count: int
    evidence: float
    """The log-odds that the choices come of some taste, and not of a coin."""

    def margin(self, gaps_NF: Array) -> tuple[Array, Array]:
        """The mean and the variance of the log-odds that the first question of each pair is chosen."""
        return gaps_NF @ self.mean_F, ((gaps_NF @ self.covariance_FF) * gaps_NF).sum(-1)

    def worth(self, gaps_NF: Array) -> Array:
        """Of asking about each pair next. Mostly that is its information, which is greatest where the odds are even.

        No answer to such a pair can contradict the belief, so now and then its firmest prediction is tested.
        """
        mean_N, variance_N = self.margin(gaps_NF)
        if self.choice_count % CHECK_EVERY == CHECK_EVERY - 1:
            return np.abs(mean_N) + np.finfo(float).eps
        chance_N = _sigmoid(mean_N / np.sqrt(1 + np.pi * variance_N / 8))
        return np.log1p(chance_N * (1 - chance_N) * variance_N) / 2

    def rivals(self, rng: np.random.Generator) -> tuple[Style, Style]:
        """Two tastes that the teacher may well have, as far apart as the evidence allows."""
        drawn_F = rng.multivariate_normal(self.mean_F, self.covariance_FF)
        held = {"calculation": in_words(self).style.weights.get("calculation", 0)}
        return Style(weights=named(drawn_F) | held), Style(weights=named(2 * self.mean_F - drawn_F) | held)


def vector(of: Features) -> Array:
    return np.array([of[name] for name in PREFERENCES])


def named(weights_F: Array) -> dict[str, float]:
    return dict(zip(PREFERENCES, weights_F.tolist(), strict=True))


def believe(pairs: Sequence[Pair]) -> Belief:
    judged = [pair for pair in pairs if pair.verdict in OUTCOMES]
    gaps = [vector(features(pair.a)) - vector(features(pair.b)) for pair in judged]
    return fit(np.reshape(gaps, (-1, len(PREFERENCES))), np.array([OUTCOMES[pair.verdict] for pair in judged]))


def fit(gaps_NF: Array, outcomes_N: Array) -> Belief:
    """Laplace's approximation. Fisher scoring finds the mode, in half steps, since slips make the posterior uneven."""
    prior_FF, mean_F = np.eye(gaps_NF.shape[1]) / PRIOR_DEVIATION**2, np.zeros(gaps_NF.shape[1])
    for _ in range(MOST_STEPS):
        meant_N = _sigmoid(gaps_NF @ mean_F)
        chance_N, slope_N = SLIPS + (1 - 2 * SLIPS) * meant_N, (1 - 2 * SLIPS) * meant_N * (1 - meant_N)
        pull_N = slope_N / (chance_N * (1 - chance_N))
        precision_FF = prior_FF + (gaps_NF.T * pull_N * slope_N) @ gaps_NF
        step_F = np.linalg.solve(precision_FF, gaps_NF.T @ ((outcomes_N - chance_N) * pull_N) - prior_FF @ mean_F)
        mean_F = mean_F + step_F / 2
        if np.abs(step_F).max() < 1e-5:
            break
    over_a_coin = (outcomes_N * np.log(2 * chance_N) + (1 - outcomes_N) * np.log(2 - 2 * chance_N)).sum()
    for_freedom = (mean_F @ prior_FF @ mean_F + np.linalg.slogdet(precision_FF * PRIOR_DEVIATION**2).logabsdet) / 2
    return Belief(mean_F, np.linalg.inv(precision_FF).astype(np.float64), len(outcomes_N), over_a_coin - for_freedom)


def in_words(belief: Belief) -> Taste:
    deviations = named(np.sqrt(belief.covariance_FF.diagonal()))
    leanings = [
        Leaning(
            feature=name,
            preference=PREFERENCES[name][weight < 0],
            weight=weight,
            certainty=NormalDist().cdf(abs(weight) / deviations[name]),
        )
        for name, weight in named(belief.mean_F).items()
    ]
    leanings.sort(key=lambda each: -each.certainty)
    taste = Taste(choice_count=belief.choice_count, leanings=leanings)
    if belief.choice_count >= FEWEST_CHOICES and belief.evidence > LEAST_EVIDENCE and leanings[0].certainty >= HUNCH:
        taste.summary.extend(map(_sentence, [each for each in leanings if each.certainty >= LIKELY] or leanings[:1]))
        # Calculations are another kind of question, and are not tried on a hunch. Any other leaning is worth following.
        followed = (each for each in leanings if each.feature != "calculation" or each.certainty >= LIKELY)
        taste.style.weights.update({each.feature: each.weight for each in followed})
    return taste


def _sentence(leaning: Leaning) -> str:
    how = "clearly" if leaning.certainty >= SURE else "probably" if leaning.certainty >= LIKELY else "may"
    return f"You {how} prefer {leaning.preference} ({min(leaning.certainty, 0.99):.0%} sure)."


def _sigmoid(log_odds: Array) -> Array:
    chance: Array = (1 + np.tanh(log_odds / 2)) / 2
    return chance
