"""The promotion gate: whether a new adapter writes more to a teacher's taste than the active one, and no worse."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean

import numpy as np
lazy from scipy.stats import fisher_exact, mannwhitneyu

from quizwright.questions import words
from quizwright.questions.rejections import unfinished, unsound
from quizwright.questions.style.features import appeal, features
from quizwright.v1.generation_pb2 import Candidate
from quizwright.v1.question_pb2 import Question
from quizwright.v1.training_pb2 import AdapterVersion, Promotion, Showing

BY_CHANCE = 0.1
"""A gain or a loss counts if chance would bring one as large less often than this."""
VARIETY_MARGIN = 0.1


@dataclass
class Sample:
    """What one adapter wrote."""

    requested: int
    questions: list[Question] = field(default_factory=list)
    rejections: Counter[str] = field(default_factory=Counter)

    def add(self, candidate: Candidate) -> None:
        if candidate.rejection:
            self.rejections[candidate.rejection] += 1
        else:
            self.questions.append(candidate.question)

    def showing(self) -> Showing:
        return Showing(
            requested_count=self.requested,
            delivered_count=len(self.questions),
            draft_count=len(self.questions) + self.rejections.total(),
            unfinished_count=unfinished(self.rejections),
            unsound_count=unsound(self.rejections),
            variety=variety(self.questions),
        )


def is_refused(version: AdapterVersion) -> bool:
    return version.HasField("promotion") and not version.promotion.promoted


def decide(weights: Mapping[str, float], candidate: Sample, incumbent: Sample, rival: str) -> Promotion:
    """`rival` is what to call the incumbent."""
    promotion = Promotion(candidate=candidate.showing(), incumbent=incumbent.showing())
    new, old = ([appeal(weights, features(each)) for each in side.questions] for side in (candidate, incumbent))
    if new and old:
        test = mannwhitneyu(new, old, alternative="greater")
        promotion.taste_wins = test.statistic / (len(new) * len(old))
        if not test.pvalue < BY_CHANCE:
            share = f"it won {promotion.taste_wins:.0%} of comparisons"
            promotion.reasons.append(f"It does not clearly match your taste better than {rival}: {share}.")
    elif not new:
        promotion.reasons.append("It delivered no question.")
    promotion.reasons.extend(_losses(promotion.candidate, promotion.incumbent, rival))
    promotion.promoted = not promotion.reasons
    return promotion


def _losses(new: Showing, old: Showing, rival: str) -> list[str]:
    def faults(of: Showing) -> dict[str, tuple[int, int]]:
        return {
            "More of its drafts ran on or could not be read": (of.unfinished_count, of.draft_count),
            "More of its drafts were unsound": (of.unsound_count, of.unsound_count + of.delivered_count),
            "It left more places in its sets empty": (of.requested_count - of.delivered_count, of.requested_count),
        }

    losses = []
    for (fault, (ours, of_ours)), (theirs, of_theirs) in zip(faults(new).items(), faults(old).values(), strict=True):
        table = np.array([[ours, of_ours - ours], [theirs, of_theirs - theirs]])
        if fisher_exact(table, alternative="greater").pvalue < BY_CHANCE:
            losses.append(f"{fault}: {ours} of {of_ours}, against {theirs} of {of_theirs} for {rival}.")
    if new.delivered_count and new.variety < old.variety - VARIETY_MARGIN:
        losses.append(f"It repeats itself: its variety is {new.variety:.2f}, against {old.variety:.2f} for {rival}.")
    return losses


def variety(questions: Sequence[Question]) -> float:
    """A run of four words counts for less the more often it comes. A stock opening costs little, and a loop much."""
    runs = [_runs(f"{each.stimulus} {each.stem} {each.explanation}") for each in questions]
    times = Counter(run for each in runs for run in each)
    return fmean(fmean(1 / math.sqrt(times[run]) for run in each) for each in runs) if runs else 0


def _runs(text: str) -> list[tuple[str, ...]]:
    said = words.terms(text.casefold())
    return [tuple(said[at : at + 4]) for at in range(max(1, len(said) - 3))]
