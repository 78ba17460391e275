"""Measuring a judge on questions that people have keyed or labelled."""

import random
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace

from quizwright.errors import FailedPrecondition, InvalidArgument
from quizwright.judge import checks, panel
from quizwright.judge.agreement import Agreement, acceptance_threshold, agreement, dispute_threshold
from quizwright.judge.asking import Judge
from quizwright.judge.calibration import Calibration
from quizwright.judge.prompts import PROMPTS_NAME
from quizwright.judge.rubric import Rubric
from quizwright.questions.options import distractors, keys
from quizwright.runtime.concurrency import for_each
from quizwright.v1.judge_pb2 import Scoring
from quizwright.v1.question_pb2 import Brief, Question

FEWEST = 5
"""Of each label. Fewer would give an interval that means nothing."""
AT_ONCE = 16


class TooFewVerdicts(FailedPrecondition):
    pass


@dataclass(frozen=True)
class Labelled:
    question: Question
    brief: Brief
    good: bool


Scorer = Callable[[Labelled], Awaitable[float | None]]
"""From 0 to 1."""


def with_half_the_keys_changed(questions: Sequence[Question], brief: Brief, seed: int) -> list[Labelled]:
    """Makes labels from a bank whose keys are trusted. Only single-choice questions serve."""
    rng = random.Random(seed)
    keyed = [each for each in questions if len(each.options) > 1 and len(keys(each)) == 1]
    labelled = [Labelled(question, brief, good=True) for question in keyed]
    for index in rng.sample(range(len(keyed)), len(keyed) // 2):
        changed = Question()
        changed.CopyFrom(keyed[index])
        (key,), wrong = keys(changed), rng.choice(distractors(changed))
        key.correct, wrong.correct, changed.answer = False, True, wrong.text
        labelled[index] = replace(labelled[index], question=changed, good=False)
    return labelled


def key_scorer(judge: Judge) -> Scorer:
    async def score(each: Labelled) -> float | None:
        outcome = await checks.blind_solve(judge, each.question, each.brief.passage)
        return outcome.key_confidence if outcome else None

    return score


def dimension_scorer(judges: Sequence[Judge], rubric: Rubric, name: str, *, reasons: bool) -> Scorer:
    if name not in rubric.dimensions:
        raise InvalidArgument(f"{rubric.name} has no criterion {name!r}; it has {', '.join(rubric.dimensions)}")
    scale = rubric.dimensions[name].scale.values()

    async def score(each: Labelled) -> float | None:
        scores = await panel.score(judges, rubric, Scoring(reasons=reasons), each.brief, each.question, [name])
        return (scores.composite - min(scale)) / (max(scale) - min(scale)) if scores else None

    return score


async def split_scores(scorer: Scorer, labelled: Sequence[Labelled]) -> tuple[list[float], list[float]]:
    """The scores of the good questions, and of the others. One without a readable score is left out."""
    scores: dict[int, float | None] = {}

    async def score(index: int) -> None:
        scores[index] = await scorer(labelled[index])

    await for_each(range(len(labelled)), score, at_once=AT_ONCE)
    readable = [(each.good, value) for at, each in enumerate(labelled) if (value := scores[at]) is not None]
    yes, no = [value for good, value in readable if good], [value for good, value in readable if not good]
    if min(len(yes), len(no)) < FEWEST:
        raise TooFewVerdicts(
            f"the judge gave a readable verdict on {len(yes)} good questions and {len(no)} bad ones; "
            f"it takes {FEWEST} of each"
        )
    return yes, no


async def measure(scorer: Scorer, labelled: Sequence[Labelled]) -> Agreement:
    return agreement(*await split_scores(scorer, labelled))


async def calibrate(judge: str, scorer: Scorer, labelled: Sequence[Labelled]) -> Calibration:
    yes, no = await split_scores(scorer, labelled)
    return Calibration(
        judge=judge,
        prompts=PROMPTS_NAME,
        key=agreement(yes, no),
        accept_from=round(acceptance_threshold(no), 3),
        dispute_below=round(dispute_threshold(yes), 3),
    )
