from collections import Counter

import pytest

from tests.support.api import assert_problem

SETS = "/v1/question-sets"


def test_a_set_is_streamed_stored_and_scored_with_its_keys_balanced(api, tiny_model):
    path = api.create(SETS, topic="sums", count=8, difficulty="EASY")
    streamed = [event["question"]["id"] for event in api.events(path) if "question" in event]
    questions = api.succeeded(path)["questions"]

    assert [question["id"] for question in questions] == streamed
    keys = Counter(n for question in questions for n, option in enumerate(question["options"]) if option["correct"])
    assert keys == {0: 2, 1: 2, 2: 2, 3: 2}
    for question in questions:
        assert [option["text"] for option in question["options"] if option["correct"]] == [question["answer"]]
        assert (question["type"], question["key_check"]) == ("SINGLE_CHOICE", "RULES_ONLY")
        assert question["origin"].pop("idea")
        assert question["origin"] == {"model": tiny_model, "adapter_id": "", "prompt": "question/3"}
        assert 1 <= question["scores"]["composite"] <= 5


def test_profiles_served_at_once_each_get_their_own_adapter_and_a_plain_request_none(api):
    profile_ids = [api.trained_profile(), api.trained_profile(), api.profile()]
    adapters = [api.read(f"/v1/profiles/{each}").get("active_adapter", {"id": ""})["id"] for each in profile_ids]
    paths = [api.create(SETS, topic="sums", count=2, profile_id=each) for each in [*profile_ids, ""]]

    used = [{question["origin"]["adapter_id"] for question in api.succeeded(path)["questions"]} for path in paths]
    assert used == [{adapter} for adapter in [*adapters, ""]]
    assert len(set(adapters)) == 3


@pytest.mark.parametrize("focus", ["objective", "passage"])
def test_a_brief_needs_no_topic_and_takes_its_subject_from_the_profile(api, focus):
    question_set = api.succeeded(api.create(SETS, profile_id=api.profile(grade="4"), count=1, **{focus: "sums"}))
    assert (question_set["subject"], question_set["grade"], len(question_set["questions"])) == ("Retail", "4", 1)


def test_a_set_shows_what_its_brief_and_its_scoring_were_resolved_to(api):
    plain = api.read(api.create(SETS, topic="sums", count=1, scoring={"weights": {"difficulty": 2}}))
    assert (plain["type"], plain["option_count"]) == ("SINGLE_CHOICE", 4)
    assert (plain["scoring"]["rubric"], sorted(plain["scoring"]["weights"].values())) == ("alignment", [1, 1, 1, 2])
    worded = api.read(api.create(SETS, instructions="True or false questions about sums, in Spanish", count=1))
    assert (worded["type"], worded["language"]) == ("TRUE_FALSE", "es")


def test_a_set_is_scored_on_the_rubric_that_it_names(api):
    [question] = api.succeeded(api.create(SETS, topic="sums", count=1, scoring={"rubric": "cpqg"}))["questions"]
    assert question["scores"]["rubric"].startswith("cpqg/")
    assert_problem(api.post(SETS, json={"topic": "sums", "scoring": {"rubric": "mine"}}), 400, "mine")
