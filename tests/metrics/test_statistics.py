import random

import numpy as np
import pytest
from scipy import stats

from quizwright.metrics import report
from quizwright.metrics.statistics import breadth_weighted, composite, contrast, liking, mean, summarise
from quizwright.v1.metrics_pb2 import Arm, Estimate, Evaluation, Trial
from quizwright.v1.question_pb2 import Brief, Question, Scores


def trial(topic, **scores):
    """A score of None is a question that the judge could not score."""
    questions = {arm: Question(scores=it and Scores(composite=it)) for arm, it in scores.items()}
    return Trial(brief=Brief(topic=topic), questions=questions, likings={arm: it for arm, it in scores.items() if it})


def test_a_gain_is_over_the_trials_where_both_were_scored_and_writing_nothing_loses():
    trials = [trial("a", base=2, new=3), trial("a", base=4, new=4), trial("a", base=2, new=None), trial("a", base=5)]
    found = contrast([*trials, trial("a")], "new", "base")
    assert (found.difference.sample_size, found.difference.mean) == (2, 0.5)
    assert found.relative_gain == found.composite.gain.mean == pytest.approx(1 / 6)
    assert (found.liking.wins.sample_size, found.liking.wins.mean) == (4, (1 + 0.5 + 0 + 0.5) / 4)
    assert found.liking.head_to_head.mean == 0.75


def test_an_interval_resamples_topics_so_that_repeats_of_one_add_no_certainty():
    by_topic = np.random.default_rng(1).uniform(1, 5, 30)
    found = mean([trial(str(at), base=it) for at, it in enumerate(by_topic) for _ in range(10)], composite, "base")
    expected = stats.bootstrap([by_topic], np.mean, method="percentile", rng=2).confidence_interval
    assert (found.sample_size, found.low, found.high) == pytest.approx((300, *expected), abs=0.04)


def test_arms_that_differ_only_by_chance_mostly_have_zero_in_their_interval():
    rng = random.Random(0)

    def has_zero():
        trials = [trial(str(at // 4), base=rng.uniform(1, 5), again=rng.uniform(1, 5)) for at in range(120)]
        difference = contrast(trials, "again", "base").difference
        return difference.low < 0 < difference.high

    assert 88 <= sum(has_zero() for _ in range(100)) < 100


def test_too_small_a_sample_gives_no_interval_and_an_empty_one_no_mean():
    assert mean([trial("a", base=3)], liking, "base") == Estimate(sample_size=1, mean=3)
    assert mean([trial("a", base=None)], liking, "base") == Estimate()


def test_only_drafts_that_were_checked_count_towards_the_unsound_share():
    trials = [trial("a", base=3), trial("a", base=3), trial("a")]
    trials[0].rejections["base"].counts.update({"disputed_key": 1, "off_the_fact": 5, "unfinished": 2})
    summarise(evaluation := Evaluation(arms=[Arm(name="base")]), trials)
    assert evaluation.arms[0].unsound.mean == pytest.approx(1 / 3)


def test_breadth_weighs_as_much_as_the_other_dimensions_together():
    scores = Scores(dimensions={"conceptual_breadth": 5, "difficulty": 1, "distractor_quality": 3})
    assert breadth_weighted(Trial(questions={"base": Question(scores=scores)}), "base") == 3.5


def test_a_report_shows_any_text_as_text_and_an_arm_that_wrote_nothing():
    trials = [trial("<script>alert(1)</script>", base=3)]
    trials[0].questions["base"].stem = "Is <b> bold?"
    summarise(evaluation := Evaluation(arms=[Arm(name="base"), Arm(name="sft")]), trials)
    page = report.render(evaluation, trials)
    assert "<script>" not in page
    assert all(each in page for each in ("Is &lt;b&gt; bold?", "No usable question", "0 of 1"))
