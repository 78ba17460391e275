from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.api import assert_problem
from tests.support.banks import checked_bank, choices, codes
from tests.support.processes import wait_until

QUESTIONS = "/v1/questions"


def written(api, count, **asked):
    asked = {"topic": "sums", "profile_id": api.profile(pair_source="STARTERS")} | asked
    question_set = api.succeeded(api.create("/v1/question-sets", count=count, **asked))
    return [api.read(f"{QUESTIONS}/{each['id']}") for each in question_set["questions"]]


def review(api, kept, verb, **headers):
    return api.post(f"{QUESTIONS}/{kept['id']}/{verb}", headers=headers)


def stem(kept):
    return kept["question"]["stem"]


def test_each_change_of_review_is_a_revision_and_a_stale_one_is_refused(api):
    first, *_ = checked_bank(api)
    assert api.get(f"{QUESTIONS}/{first['id']}").headers["ETag"] == first["etag"] == '"1"'

    approved = review(api, first, "approve", **{"If-Match": '"1"'})
    assert (approved.json()["review"], approved.headers["ETag"]) == ("APPROVED", '"2"')
    assert review(api, first, "approve").json() == approved.json()
    for verb in ("reject", "regenerate"):
        assert_problem(review(api, first, verb, **{"If-Match": '"1"'}), 412, 'its ETag is now "2"')
    assert review(api, first, "reject", **{"If-Match": '"7", W/"2"'}).json()["review"] == "REJECTED"
    assert list(api.every(f"{QUESTIONS}/{first['id']}/revisions", page_size=1)) == [approved.json(), first]


def test_an_edit_is_checked_again_and_loses_its_scores_and_its_approval(api):
    [kept] = written(api, 1)
    kept = review(api, kept, "approve").json()
    key, distractor, *_ = sorted(kept["question"]["options"], key=lambda option: not option["correct"])
    twin = {"id": "wrong-one", "text": distractor["text"]}
    after = api.edit(kept, options=[key, distractor, twin]).json()

    assert ("scores" in kept["question"], "scores" in after["question"]) == (True, False)
    assert (after["review"], after["revision"], after["edited"]) == ("UNREVIEWED", 3, True)
    assert (codes(after), after["question"]["key_check"]) == (["duplicate_options"], "KEY_CHECK_UNSPECIFIED")
    assert after["question"]["origin"] == kept["question"]["origin"]
    assert [each["id"] in (key["id"], distractor["id"]) for each in after["question"]["options"]] == [True, True, False]
    assert after["question"]["options"][2]["id"] != "wrong-one"
    assert api.read(f"/v1/question-sets/{kept['question_set_id']}")["questions"] == [after["question"]]
    assert choices(api, kept["profile_id"]) == set()

    mended = api.edit(after, options=[key | {"correct": False}, distractor | {"correct": True}]).json()["question"]
    assert (mended["findings"], mended["key_check"], mended["answer"]) == ([], "RULES_ONLY", distractor["text"])


def test_an_edit_that_is_unconditional_stale_or_not_whole_changes_nothing(api):
    kept, *_ = checked_bank(api)
    assert_problem(api.put(f"{QUESTIONS}/{kept['id']}", json=kept), 428, "If-Match")
    assert_problem(api.edit(kept | {"etag": '"2"'}, stem="Why?"), 412, "has changed")
    assert_problem(api.edit(kept, stem=" "), 400, "has no stem")
    assert_problem(api.edit(kept, answer="Water vapour"), 400, "mark the key")
    assert_problem(api.edit(kept, stem="x" * 20_001), 400, "the limit is 20000")
    assert api.edit(kept, key_check="RECOMPUTED").json() == api.read(f"{QUESTIONS}/{kept['id']}") == kept


def test_of_edits_to_one_revision_at_the_same_moment_only_one_is_kept(api):
    kept, *_ = checked_bank(api)
    with ThreadPoolExecutor(4) as threads:
        replies = list(threads.map(lambda n: api.edit(kept, stem=f"Which gas does plant {n} take in?"), range(4)))
    assert sorted(reply.status_code for reply in replies) == [200, 412, 412, 412]
    [winner] = (reply.json() for reply in replies if reply.is_success)
    assert choices(api, kept["profile_id"]) == {("EDIT", stem(winner), stem(kept))}


def test_an_edit_into_another_of_the_profiles_questions_is_pointed_out(api):
    gas, river, _ = checked_bank(api)
    assert "duplicate_question" in codes(api.edit(river, **gas["question"]).json())


def test_the_last_edit_beats_the_first_wording_and_undoing_it_takes_the_choice_back(api):
    kept, *_ = checked_bank(api)
    once = api.edit(kept, stem="Which gas do leaves take in?").json()
    twice = api.edit(once, stem="Which gas do green leaves take in?").json()
    assert choices(api, kept["profile_id"]) == {("EDIT", stem(twice), stem(kept))}
    assert api.read(f"/v1/profiles/{kept['profile_id']}")["needs_training"]

    api.edit(twice, **kept["question"])
    assert choices(api, kept["profile_id"]) == set()


def test_a_rejected_question_loses_to_the_best_of_its_set(api):
    bad, good, other = written(api, 3)
    profile_id = bad["profile_id"]
    review(api, bad, "reject")
    assert choices(api, profile_id) < {("REJECTION", stem(each), stem(bad)) for each in (good, other)}
    assert choices(api, profile_id)
    review(api, good, "approve")
    assert choices(api, profile_id) == {("REJECTION", stem(good), stem(bad))}
    review(api, good, "reject")
    assert choices(api, profile_id) == {("REJECTION", stem(other), stem(each)) for each in (bad, good)}
    review(api, other, "reject")
    assert choices(api, profile_id) == set()


def test_a_choice_that_the_teacher_has_skipped_stays_so_through_other_reviews(api):
    bad, good = written(api, 2)
    review(api, bad, "reject")
    api.choose(next(api.every(pairs := f"/v1/profiles/{bad['profile_id']}/pairs")), "SKIP")
    review(api, good, "approve")
    assert [pair["verdict"] for pair in api.every(pairs)] == ["SKIP"]


@pytest.mark.parametrize("source", ["set", "import"])
def test_regenerating_rejects_a_question_and_its_replacement_beats_it(api, source):
    old = written(api, 1, difficulty="EASY")[0] if source == "set" else checked_bank(api)[0]
    first, again = (review(api, old, "regenerate", **{"Idempotency-Key": "once"}) for _ in range(2))
    assert (first.status_code, first.json()["id"]) == (201, again.json()["id"])
    replacement = api.succeeded(f"/v1/question-sets/{first.json()['id']}")

    asked = ("sums", "EASY") if source == "set" else (stem(old), "DIFFICULTY_UNSPECIFIED")
    assert (replacement["topic"], replacement["difficulty"], replacement["replaced_question_id"]) == (*asked, old["id"])
    assert api.read(f"{QUESTIONS}/{old['id']}")["review"] == "REJECTED"
    [new] = replacement["questions"]
    expected = {("REJECTION", new["stem"], stem(old))}
    wait_until(lambda: choices(api, old["profile_id"]) == expected, 30, "the choice")


def test_a_question_without_a_profile_is_reviewed_too(api):
    [kept] = written(api, 1, profile_id="")
    assert review(api, api.edit(kept, stem="Which pen is red?").json(), "reject").json()["revision"] == 3
