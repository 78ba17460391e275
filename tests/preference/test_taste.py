import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit

from quizwright.preference import starters, taste
from quizwright.preference.lessons import lessons
from quizwright.questions.style.features import features
from quizwright.v1.preference_pb2 import Pair
from tests.support.teachers import comparisons_in, diagnosed


def chance(margin):
    return taste.SLIPS + (1 - 2 * taste.SLIPS) * expit(margin)


def likes_stories(question):
    return features(question)["scenario"] - len(question.explanation) / 1000


@pytest.mark.parametrize(("count", "strength"), [(0, 1), (10, 1), (2000, 1), (2000, 1000)])
def test_the_belief_is_centred_on_the_posteriors_mode_even_for_a_teacher_who_never_wavers(count, strength):
    rng = np.random.default_rng(count)
    gaps = rng.uniform(-1, 1, (count, 5))
    won = rng.random(count) < expit(strength * gaps @ rng.normal(0, 2, 5))

    def cost(weights):
        return (
            weights @ weights / (2 * taste.PRIOR_DEVIATION**2) - np.log(chance((2 * won - 1) * (gaps @ weights))).sum()
        )

    assert taste.fit(gaps, won.astype(float)).mean_F == pytest.approx(minimize(cost, np.zeros(5)).x, abs=1e-3)


def test_a_leaning_is_right_about_as_often_as_it_is_sure():
    rng, claims = np.random.default_rng(0), []
    for _ in range(300):
        gaps, weights = rng.integers(-1, 2, (25, 12)).astype(float), rng.normal(0, taste.PRIOR_DEVIATION, 12)
        belief = taste.fit(gaps, (rng.random(25) < chance(gaps @ weights)).astype(float))
        truth = taste.named(weights)
        claims += [(it.certainty, it.weight * truth[it.feature] > 0) for it in taste.in_words(belief).leanings]
    sure, right = np.mean([claim for claim in claims if claim[0] >= taste.LIKELY], axis=0)
    assert right == pytest.approx(sure, abs=0.03)


def test_it_says_what_it_has_learnt_and_steers_only_after_a_few_choices():
    pairs = diagnosed(likes_stories, 25)
    learnt = taste.in_words(taste.believe(pairs))
    assert learnt.summary[0].startswith("You clearly prefer real-life situations (9")
    assert max(learnt.style.weights, key=learnt.style.weights.get) == "scenario"
    assert "calculation" not in learnt.style.weights
    assert not taste.in_words(taste.believe(pairs[:4])).style.weights


def test_a_teacher_who_tosses_a_coin_is_seldom_told_of_a_taste():
    rng = np.random.default_rng(0)
    told = [bool(taste.in_words(taste.believe(diagnosed(lambda _: rng.random(), 25))).summary) for _ in range(20)]
    assert sum(told) <= 9


@pytest.mark.parametrize(("verdict", "count"), [(Pair.TIE, 10), (Pair.SKIP, 0), (Pair.BOTH_BAD, 0)])
def test_ties_count_as_indifference_and_other_verdicts_not_at_all(verdict, count):
    pairs = diagnosed(likes_stories, 10)
    for pair in pairs:
        pair.verdict = verdict
    learnt = taste.in_words(taste.believe(pairs))
    assert (learnt.choice_count, list(learnt.summary), dict(learnt.style.weights)) == (count, [], {})


def test_starter_pairs_lean_to_the_teachers_subject_and_never_repeat_a_question():
    pairs = diagnosed(likes_stories, 500, subject="AP Biology")
    shown = [(side.stimulus, side.stem) for pair in pairs for side in (pair.a, pair.b)]
    assert len(set(shown)) == len(shown) == len(starters.concepts()) * 4
    assert sum(pair.brief.subject == "Biology" for pair in pairs[:25]) >= 8


def test_training_imitates_what_suits_the_taste_and_the_models_labels_are_the_teachers():
    pairs = diagnosed(likes_stories, 25)
    taught = lessons(taste.believe(pairs), comparisons_in(pairs), labelled_count=12)
    own, labelled = taught[:25], taught[25:]
    assert [each.pair_id for each in own] == [pair.id for pair in pairs]
    assert {features(each.chosen)["scenario"] for each in taught if not each.contrast_only} == {1}
    assert len({each.brief.topic for each in labelled}) == 12
    assert all(likes_stories(each.chosen) > likes_stories(each.rejected) for each in labelled)
