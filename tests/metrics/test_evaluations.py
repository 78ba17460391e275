from statistics import fmean

import pytest

from quizwright.metrics.trials import plan, seated
from quizwright.v1.metrics_pb2 import Trial
from quizwright.v1.question_pb2 import Brief, Question
from tests.support.api import assert_problem


def test_an_evaluation_pairs_the_base_with_both_adapters(trained):
    api, profile_id = trained
    [version] = api.every(f"/v1/profiles/{profile_id}/adapter-versions")
    asked = {"trial_count": 5, "topics": ["pens"], "weights": {"conceptual_breadth": 3}}
    path = api.create("/v1/evaluations", profile_id=profile_id, **asked)
    evaluation, trials = api.succeeded(path), list(api.every(f"{path}/trials", page_size=2))

    assert [(trial["number"], trial["brief"]["topic"]) for trial in trials] == [(n, "pens") for n in (5, 4, 3, 2, 1)]
    adapters = {"base": "", "sft": version["sft"]["id"], "sft+dpo": version["dpo"]["id"]}
    assert [arm["name"] for arm in evaluation["arms"]] == list(adapters)
    for arm in evaluation["arms"]:
        questions = [trial["questions"][arm["name"]] for trial in trials if arm["name"] in trial["questions"]]
        scores = [question["scores"]["dimensions"] for question in questions]
        assert {question["origin"]["adapter_id"] for question in questions} == {adapters[arm["name"]]}
        assert arm["composite"]["mean"] == pytest.approx(
            fmean((sum(each.values()) + 2 * each["conceptual_breadth"]) / 6 for each in scores)
        )
    compared = [(each["arm"], each["baseline"]) for each in evaluation["contrasts"]]
    assert compared == [("sft", "base"), ("sft+dpo", "base"), ("sft+dpo", "sft")]
    assert "<polyline" in api.get(f"{path}/report").text


def test_an_evaluation_needs_adapters_and_weights_that_fit(trained):
    api, profile_id = trained
    assert_problem(api.post("/v1/evaluations", json={"profile_id": api.profile()}), 409, "train it first")
    unfit = {"profile_id": profile_id, "weights": {"beauty": 1}}
    assert_problem(api.post("/v1/evaluations", json=unfit), 400, "the dimensions are")


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({}, "give a profile_id or a preset"),
        ({"preset": "best"}, "no preset called 'best': the choices are alignment, personalisation"),
        ({"preset": "alignment", "only_arms": ["dpo"]}, "no arm called 'dpo'"),
        ({"preset": "alignment", "only_studies": ["art"]}, "no study called 'art'"),
        ({"preset": "alignment", "topics": ["art"]}, "topics go with a profile_id"),
    ],
)
def test_a_preset_that_is_asked_for_wrongly_is_refused(api, body, cause):
    assert_problem(api.post("/v1/evaluations", json=body), 400, cause)


def test_the_papers_experiment_is_taught_once_for_a_seed_and_tried_on_unseen_topics(api):
    asked = {"preset": "alignment", "only_studies": ["history"], "trial_count": 3, "seed": 1}
    first, again = (api.succeeded(path := api.create("/v1/evaluations", **asked)) for _ in range(2))
    [profile], [training] = api.every("/v1/profiles"), api.every("/v1/training-jobs")
    trials, [study] = list(api.every(f"{path}/trials")), again["studies"]

    assert (training["recipe"]["method"], profile["active_version"]) == ("PAPER", 0)
    adapters = [None, training["version"]["sft"], training["version"]["dpo"]]
    assert (
        [arm.get("adapter") for arm in study["arms"]]
        == [arm.get("adapter") for arm in first["studies"][0]["arms"]]
        == adapters
    )
    assert not {trial["brief"]["topic"] for trial in trials} & set(profile["topics"])
    for arm in study["arms"]:
        likings = [trial["likings"][arm["name"]] for trial in trials if arm["name"] in trial["likings"]]
        assert arm["liking"]["mean"] == pytest.approx(fmean(likings))
    assert "+13%" in api.get(f"{path}/report").text


def test_a_report_waits_for_its_evaluation(api):
    path = api.create("/v1/evaluations", preset="personalisation", only_arms=["base"], trial_count=2000)
    api.post(f"{path}/cancel")
    assert_problem(api.get(f"{path}/report"), 409, "the evaluation is CANCELLED")


def test_a_plan_covers_its_topics_evenly_and_is_the_same_when_resumed():
    briefs = [Brief(topic=each) for each in "abc"]
    rounds = plan(briefs, range(10, 21), seed=1, size=2)
    assert [trial.number for each in rounds for trial in each.trials] == list(range(10, 21))
    assert sorted(each.trials[0].brief.topic for each in rounds) == list("aabbcc")
    assert len({each.seed for each in rounds}) == 6
    assert plan(briefs, range(10, 21), seed=1, size=2) == rounds


def test_questions_with_the_same_key_meet_in_a_trial_and_none_is_lost():
    keys = {"base": "xyz", "short": "wz", "twice": "zzx"}
    written = {arm: [Question(answer=key) for key in each] for arm, each in keys.items()}
    seats = [
        (arm, trial.number, each.answer) for trial, arm, each in seated([Trial(number=n) for n in range(3)], written)
    ]
    assert {("base", 2, "z"), ("short", 2, "z"), ("twice", 2, "z"), ("twice", 0, "x")} <= set(seats)
    assert len({seat[:2] for seat in seats}) == 8
