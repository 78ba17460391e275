import json
from collections import Counter
from operator import itemgetter

import pytest

from tests.support.api import assert_problem
from tests.support.banks import BANK, HEAD, checked_bank, numbered_bank

STUDENTS = "/v1/student-questions"


@pytest.fixture(scope="module")
def stocked(new_tenant):
    """Its first question is approved, its second rejected, and its third has an error."""
    with new_tenant() as api:
        bank = checked_bank(api, BANK + "Ice is 100% water.,,,,True,\n")
        api.post(f"/v1/questions/{bank[0]['id']}/approve")
        api.post(f"/v1/questions/{bank[1]['id']}/reject")
        checked_bank(api, numbered_bank(2))
        yield api, bank


@pytest.mark.parametrize(
    ("filters", "positions"),
    [
        ({}, [4, 3, 2, 1]),
        ({"oldest_first": True, "page_size": 3}, [1, 2, 3, 4]),
        ({"review": "UNREVIEWED"}, [4, 3]),
        ({"type": "TRUE_FALSE"}, [4]),
        ({"worst_finding": "ERROR"}, [3]),
        ({"key_check": "RULES_ONLY"}, [4, 2, 1]),
        ({"search": "BESANCON  doubs"}, [2]),
        ({"search": "plan"}, [3, 1]),
        ({"search": "plan", "review": "APPROVED"}, [1]),
        ({"search": "sugar"}, [1]),
        ({"search": "%"}, [4]),
        ({"search": "_"}, []),
        ({"search": "gas'; --"}, []),
    ],
)
def test_a_profiles_bank_is_searched_and_filtered(stocked, filters, positions):
    api, bank = stocked
    asked = {"profile_id": bank[0]["profile_id"], **filters}
    assert [each["position"] for each in api.every("/v1/questions", **asked)] == positions
    assert api.read("/v1/questions", **asked)["total_count"] == len(positions)


def test_a_tenant_finds_all_its_own_questions_and_none_of_anothers(stocked, api):
    owner, [first, *_] = stocked
    assert owner.read("/v1/questions")["total_count"] == 6
    for filters in ({}, {"profile_id": first["profile_id"]}, {"import_id": first["import_id"]}):
        assert [*api.every("/v1/questions", **filters), *api.every(STUDENTS, **filters)] == []
        for path in ("/v1/export", "/v1/export/losses"):
            assert_problem(api.get(path, params={"format": "csv", **filters}), 404, "there is no")
    assert list(api.every("/v1/imports", profile_id=first["profile_id"])) == []
    assert_problem(api.get("/v1/questions?review=good"), 400, "one of UNREVIEWED, APPROVED, REJECTED")


def test_a_student_sees_no_key_and_no_rejected_question(stocked):
    api, bank = stocked
    shown = list(api.every(STUDENTS, profile_id=bank[0]["profile_id"], page_size=2))
    assert [each["id"] for each in shown] == [bank[n]["id"] for n in (0, 2, 3)]
    assert {name for each in shown for name in each} == {"id", "type", "stimulus", "stem", "options"}
    assert {tuple(each.items()) for each in shown[0]["options"]} == {
        (("id", each["id"]), ("text", each["text"])) for each in bank[0]["question"]["options"]
    }
    assert [each["id"] for each in api.every(STUDENTS, review="APPROVED")] == [bank[0]["id"]]
    assert_problem(api.get(STUDENTS, params={"search": "sugar"}), 400, "unknown query parameter")


def test_neither_the_order_nor_the_ids_of_a_files_options_tell_a_student_the_key(api):
    options = [
        {"id": "right", "text": "pen", "correct": True},
        {"id": "w1", "text": "ink"},
        {"id": "w2", "text": "nib"},
    ]
    bank = "\n".join(json.dumps({"stem": f"What is in box {n}?", "options": options}) for n in range(150))
    api.import_bank(api.profile(pair_source="STARTERS"), bank, "bank.jsonl")
    shown, again, other = (list(api.every(STUDENTS, seed=seed, page_size=200)) for seed in (0, 0, 1))

    for order in (list, lambda options: sorted(options, key=itemgetter("id"))):
        places = Counter([option["text"] for option in order(each["options"])].index("pen") for each in shown)
        # Five standard deviations under a third.
        assert min(places[n] for n in range(3)) > 21
    assert shown == again != other


def test_options_whose_place_has_a_meaning_keep_it(api):
    rows = "Which?,None of the above,red,blue,B,\nWhich two?,red,blue,Both A and B,C,\nIce floats.,,,,False,\n"
    checked_bank(api, HEAD + rows)
    for seed in range(8):
        last, both, truths = ([o["text"] for o in each["options"]] for each in api.every(STUDENTS, seed=seed))
        assert (last[-1], both, truths) == ("None of the above", ["red", "blue", "Both A and B"], ["True", "False"])
