"""What the taste model makes of a teacher's choices for training."""

from collections.abc import Sequence
from statistics import fmean

from quizwright.preference import starters
from quizwright.preference.taste import Belief, in_words
from quizwright.questions.style.features import appeal, features, pursued
from quizwright.v1.preference_pb2 import Comparison


def lessons(belief: Belief, choices: Sequence[Comparison], labelled_count: int) -> list[Comparison]:
    """A telling pair is often two questions that the teacher cares little for, and imitating either would mislead."""
    if not (weights := pursued(in_words(belief).style.weights)) or not choices:
        return list(choices)
    appeals = [appeal(weights, features(each.chosen)) for each in choices]
    bar = min(fmean(appeals), max(appeals))
    own = [
        Comparison(
            pair_id=each.pair_id, brief=each.brief, chosen=each.chosen, rejected=each.rejected, contrast_only=it < bar
        )
        for each, it in zip(choices, appeals, strict=True)
    ]
    return own + starters.labelled(belief, weights, labelled_count)
