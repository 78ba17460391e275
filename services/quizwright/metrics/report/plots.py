"""The report's line plots, laid out for plot.svg to draw."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from quizwright.metrics.presets import DESIGNS, Design, treatment_of
from quizwright.metrics.statistics import Measure
from quizwright.v1.metrics_pb2 import Arm, Evaluation, Trial

SETTLING = 0.05
"""The share of a running mean that is left out at its start, where its swings would flatten the rest."""

Point = tuple[float, float]


@dataclass(frozen=True)
class Axis:
    label: str
    ticks: list[float]
    names: Sequence[str] = ()
    """To show in place of the ticks."""

    @classmethod
    def over(cls, label: str, values: Sequence[float]) -> Axis:
        low, high = min(values), max(values)
        rough = (high - low or 1) / 5
        power = 10 ** math.floor(math.log10(rough))
        step = next(each * power for each in (1, 2, 5, 10) if each * power >= rough)
        first = math.floor(low / step)
        return cls(label, [at * step for at in range(first, max(first + 1, math.ceil(high / step)) + 1)])

    def share(self, value: float) -> float:
        return (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])


@dataclass(frozen=True)
class Plot:
    title: str
    x: Axis
    y: Axis
    lines: dict[str, list[Point]]
    intervals: list[tuple[float, float, float]] = field(default_factory=list)
    """Each is an x, with a low and a high y."""


def running_means(title: str, trials: Sequence[Trial], measure: Measure, arms: Sequence[str]) -> Plot:
    lines = {}
    for arm in arms:
        scored = [(at, score) for at, trial in enumerate(trials, 1) if (score := measure(trial, arm)) is not None]
        totals = zip(scored, accumulate(score for _, score in scored), strict=True)
        means = [(float(at), total / count) for count, ((at, _), total) in enumerate(totals, 1)]
        lines[arm] = means[int(SETTLING * len(means)) :]
    scores = [score for line in lines.values() for _, score in line]
    return Plot(title, Axis.over("Trials", [0, len(trials)]), Axis.over("Running mean", scores), lines)


def wins_by_choices(evaluation: Evaluation) -> Plot | None:
    """Of the arms that are only steered. With no choices, that is the base model under another seed."""
    intervals, line = [], []
    for each in evaluation.contrasts:
        design, wins = DESIGNS[each.arm], each.liking.wins
        is_untrained = design in (Design(choices=design.choices), Design(reseeded=True))
        if each.baseline == "base" and is_untrained and wins.HasField("low"):
            line.append((float(design.choices), 100 * wins.mean))
            intervals.append((float(design.choices), 100 * wins.low, 100 * wins.high))
    if len(line) < 2:
        return None
    x = Axis.over("Choices made", [0, *(at for at, _ in line)])
    y = Axis.over("Wins against base, %", [50, 100, *(low for _, low, _ in intervals)])
    return Plot("Before any training", x, y, {"steered": line}, intervals)


def by_criterion(arms: Sequence[Arm], dimensions: Sequence[str]) -> Plot | None:
    def line(arm: Arm) -> list[Point]:
        means = enumerate(arm.dimensions[name] for name in dimensions)
        return [(at, each.mean) for at, each in means if each.sample_size]

    lines = {arm.name.rpartition("/")[2]: line(arm) for arm in arms}
    if len(dimensions) < 2 or not (scores := [score for each in lines.values() for _, score in each]):
        return None
    x = Axis("Criterion", list(map(float, range(len(dimensions)))), list(map(initials, dimensions)))
    return Plot("Each arm on each criterion", x, Axis.over("Mean score", scores), lines)


def by_examples(arms: Sequence[Arm]) -> Plot | None:
    """A line for each number of examples that was tried at several qualities."""
    lines = defaultdict[str, list[Point]](list)
    for arm in sorted(arms, key=lambda each: (treatment_of(each).examples, each.example_score)):
        if arm.HasField("example_score") and arm.composite.sample_size:
            lines[f"{treatment_of(arm).examples}-shot"].append((arm.example_score, arm.composite.mean))
    if all(len(line) < 2 for line in lines.values()):
        return None
    shown, written = zip(*(point for line in lines.values() for point in line), strict=True)
    x, y = Axis.over("Mean score of the examples", shown), Axis.over("Mean score of the questions", written)
    return Plot("What the examples' quality does", x, y, lines)


def initials(dimension: str) -> str:
    """As the CPQG paper abbreviates its criteria."""
    return ("".join(word[0] for word in dimension.split("_")) if "_" in dimension else dimension[:3]).upper()
