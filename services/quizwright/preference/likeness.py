"""A past exam as a teacher who takes the diagnostic.

Its own questions are not trained on: most have no explanation, and an adapter would learn to recite them.
"""

from collections.abc import Sequence
from statistics import fmean

from quizwright.errors import FailedPrecondition
from quizwright.preference.diagnostic import starter_pair
from quizwright.questions.markup import SENTENCE_END
from quizwright.questions.style.features import PREFERENCES, appeal, features
from quizwright.questions.style.library import starters
from quizwright.v1.preference_pb2 import Pair, Profile
from quizwright.v1.question_pb2 import Question

CHOICES = 15
"""Enough for a taste, and fewer than a diagnostic has, so that the teacher is still asked."""
FEWEST_QUESTIONS = 5
STIMULUS_WORDS = 12

_READ_FROM = {
    "calculation": "explanation",
    "thorough": "explanation",
    "long_options": "options",
    "close_distractors": "options",
}


def choices_like(exam: Sequence[Question], profile: Profile, shown: Sequence[Pair]) -> list[Pair]:
    if len(exam) < FEWEST_QUESTIONS:
        raise FailedPrecondition(f"a style needs at least {FEWEST_QUESTIONS} questions, and this has {len(exam)}")
    weights, pairs = distinctive(exam), list[Pair]()
    while len(pairs) < CHOICES and (pair := starter_pair(profile, [*shown, *pairs])):
        pair.verdict = Pair.A if appeal(weights, features(pair.a)) > appeal(weights, features(pair.b)) else Pair.B
        pair.inferred_from = Pair.PAST_EXAM
        pairs.append(pair)
    if not pairs:
        raise FailedPrecondition("the profile has seen every starter pair, so a past exam has none to choose between")
    return pairs


def distinctive(exam: Sequence[Question]) -> dict[str, float]:
    """By feature, how far the exam lies from the library. A file without explanations says nothing about them."""
    weights, read = {}, [(question, features(_with_stimulus(question))) for question in exam]
    for name in PREFERENCES:
        if values := [its[name] for question, its in read if getattr(question, _READ_FROM.get(name, "stem"))]:
            weights[name] = fmean(values) - fmean(each.features[name] for each in starters())
    return weights


def _with_stimulus(question: Question) -> Question:
    """Most files have no place for one, so it stands in the stem, before the sentence that asks."""
    *before, asking = SENTENCE_END.split(question.stem.strip())
    if question.stimulus or len((stimulus := " ".join(before)).split()) < STIMULUS_WORDS:
        return question
    parted = Question()
    parted.CopyFrom(question)
    parted.stimulus, parted.stem = stimulus, asking
    return parted
