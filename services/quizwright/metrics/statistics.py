"""From trials to figures. A question without a score is left out of them, never counted as 0."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import combinations
from statistics import fmean, stdev

import numpy as np
lazy from scipy.special import ndtr, stdtrit

from quizwright.questions.rejections import unsound
from quizwright.v1.metrics_pb2 import Contrast, Estimate, Evaluation, Faults, Lead, Rejections, Study, Trial

Measure = Callable[[Trial, str], float | None]
"""An arm's score in a trial."""

RESAMPLES = 2000
FEWEST_TOPICS = 5
"""With fewer, trials are resampled instead, and an interval holds for those topics only."""
BREADTH = "conceptual_breadth"


def composite(trial: Trial, arm: str) -> float | None:
    question = trial.questions.get(arm)
    return question.scores.composite if question and question.HasField("scores") else None


def dimension(name: str) -> Measure:
    return lambda trial, arm: trial.questions[arm].scores.dimensions.get(name) if arm in trial.questions else None


def breadth_weighted(trial: Trial, arm: str) -> float | None:
    if (breadth := dimension(BREADTH)(trial, arm)) is None:
        return None
    return (breadth + fmean(it for name, it in trial.questions[arm].scores.dimensions.items() if name != BREADTH)) / 2


def liking(trial: Trial, arm: str) -> float | None:
    return trial.likings.get(arm)


def solved(trial: Trial, arm: str) -> float | None:
    return trial.solved.get(arm)


MEASURES: dict[str, Measure] = {"composite": composite, "breadth_weighted": breadth_weighted, "liking": liking}


def summarise(evaluation: Evaluation, trials: Sequence[Trial]) -> None:
    trials = sorted(trials, key=lambda trial: trial.number)
    _fill(evaluation, trials, evaluation.weights)
    for study in evaluation.studies:
        _fill(study, [trial for trial in trials if trial.study == study.name], evaluation.weights)


def _fill(part: Evaluation | Study, trials: Sequence[Trial], dimensions: Iterable[str]) -> None:
    for arm in part.arms:
        arm.question_count = sum(arm.name in trial.questions for trial in trials)
        for counts in (trial.rejections[arm.name].counts for trial in trials if arm.name in trial.rejections):
            for code, count in counts.items():
                arm.rejections[code] += count
        arm.unsound.CopyFrom(_unsound(trials, arm.name))
        arm.faults.update(Counter(kind for trial in trials for kind in trial.faults.get(arm.name, Faults()).kinds))
        for name, measure in (MEASURES | {"solved": solved}).items():
            getattr(arm, name).CopyFrom(mean(trials, measure, arm.name))
        for name in dimensions:
            arm.dimensions[name].CopyFrom(mean(trials, dimension(name), arm.name))
            if len(means := _by_generation(trials, dimension(name), arm.name)) > 1:
                arm.deviations[name] = stdev(means)
    # A reference is scored on fewer dimensions, so its composite cannot be compared.
    names = [arm.name for arm in part.arms if not arm.reference.id]
    part.contrasts.extend(contrast(trials, arm, baseline) for baseline, arm in combinations(names, 2))


def _by_generation(trials: Sequence[Trial], measure: Measure, arm: str) -> list[float]:
    scores = defaultdict(list)
    for trial in trials:
        if (score := measure(trial, arm)) is not None:
            scores[trial.generation].append(score)
    return list(map(fmean, scores.values()))


def _unsound(trials: Sequence[Trial], arm: str) -> Estimate:
    failed = [(trial, unsound(trial.rejections.get(arm, Rejections()).counts)) for trial in trials]
    return ratio([(trial, count, checked) for trial, count in failed if (checked := count + (arm in trial.questions))])


def mean(trials: Sequence[Trial], measure: Measure, arm: str) -> Estimate:
    return ratio([(trial, score, 1) for trial in trials if (score := measure(trial, arm)) is not None])


def difference(trials: Sequence[Trial], measure: Measure, arm: str, baseline: str) -> Estimate:
    return ratio([(trial, ours - theirs, 1) for trial, ours, theirs in _paired(trials, measure, arm, baseline)])


def contrast(trials: Sequence[Trial], arm: str, baseline: str) -> Contrast:
    leads = {name: lead(trials, measure, arm, baseline) for name, measure in MEASURES.items()}
    gain = leads["composite"].gain
    return Contrast(
        arm=arm,
        baseline=baseline,
        difference=difference(trials, composite, arm, baseline),
        relative_gain=gain.mean if gain.HasField("mean") else None,
        composite=leads["composite"],
        breadth_weighted=leads["breadth_weighted"],
        liking=leads["liking"],
        solved=difference(trials, solved, arm, baseline),
    )


def lead(trials: Sequence[Trial], measure: Measure, arm: str, baseline: str) -> Lead:
    if not (paired := _paired(trials, measure, arm, baseline)):
        return Lead()
    walkovers = [
        (trial, float(arm in trial.questions), float(baseline in trial.questions))
        for trial in trials
        if arm not in trial.questions or baseline not in trial.questions
    ]
    points = [(trial, (ours > theirs) + (ours == theirs) / 2, 1) for trial, ours, theirs in paired + walkovers]
    return Lead(
        gain=ratio([(trial, ours - theirs, theirs) for trial, ours, theirs in paired]),
        wins=ratio(points),
        head_to_head=ratio(points[: len(paired)]),
    )


def ratio(terms: Sequence[tuple[Trial, float, float]]) -> Estimate:
    """Of the sum of each trial's first number to that of its second. Trials on one topic are resampled together."""
    if not any(below for _, _, below in terms):
        return Estimate()
    trials, above, below = zip(*terms, strict=True)
    topics = [trial.brief.topic or trial.brief.instructions for trial in trials]
    group_N = np.unique(topics, return_inverse=True)[1] if len(set(topics)) >= FEWEST_TOPICS else np.arange(len(terms))
    above_G, below_G = np.bincount(group_N, above), np.bincount(group_N, below)
    estimate = Estimate(sample_size=len(terms), mean=above_G.sum() / below_G.sum())
    if len(terms) > 1:
        drawn_RG = np.random.default_rng(0).integers(len(above_G), size=(RESAMPLES, len(above_G)))
        above_R, below_R = above_G[drawn_RG].sum(1), below_G[drawn_RG].sum(1)
        estimate.low, estimate.high = np.quantile(above_R[below_R > 0] / below_R[below_R > 0], _tails(len(above_G)))
    return estimate


def _tails(groups: int) -> list[float]:
    """Percentiles are too close together for a small sample, so they are moved out to Student's t."""
    tail = float(ndtr(stdtrit(groups - 1, 0.025) * np.sqrt(groups / (groups - 1))))
    return [tail, 1 - tail]


def _paired(trials: Sequence[Trial], measure: Measure, arm: str, baseline: str) -> list[tuple[Trial, float, float]]:
    scored = ((trial, measure(trial, arm), measure(trial, baseline)) for trial in trials)
    return [(trial, ours, theirs) for trial, ours, theirs in scored if ours is not None and theirs is not None]
