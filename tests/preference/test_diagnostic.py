from types import SimpleNamespace

import pytest

from quizwright.gateway import store as keys
from quizwright.preference import store
from quizwright.preference.diagnostic import AHEAD, new_pair, offer, starter_pair, wanted
from quizwright.preference.sides import contrasting
from quizwright.preference.taste import believe
from quizwright.v1.generation_pb2 import Candidate, GenerateCandidatesRequest
from quizwright.v1.model_pb2 import Adapter
from quizwright.v1.preference_pb2 import (
    ActivateAdapterRequest,
    ListProfilesRequest,
    Pair,
    Profile,
    RestoreAdapterRequest,
)
from quizwright.v1.question_pb2 import Brief, Question
from tests.support.api import assert_problem
from tests.support.samples import question


def test_a_diagnostic_is_25_choices_over_the_profiles_topics_unless_told_otherwise(api):
    profile_id = api.diagnosed_profile(choice_target=None, topics=["sums", "pens", "shops"])
    pairs = list(api.every(f"/v1/profiles/{profile_id}/pairs"))
    assert len(pairs) == api.read(f"/v1/profiles/{profile_id}")["choice_count"] == 25
    assert {pair["brief"]["topic"] for pair in pairs} == {"sums", "pens", "shops"}
    assert all(any(pair["a"][part] != pair["b"][part] for part in ("stem", "answer")) for pair in pairs)


def test_the_next_pair_stays_the_same_until_it_has_a_verdict(api):
    profile_id = api.profile()
    pair = api.next_pair(profile_id)
    assert api.next_pair(profile_id) == pair
    api.choose(pair, "B")
    assert api.next_pair(profile_id)["id"] != pair["id"]


@pytest.mark.parametrize("verdict", ["TIE", "BOTH_BAD", "SKIP"])
def test_a_pair_that_no_side_won_is_replaced(api, verdict):
    profile_id = api.profile(choice_target=1)
    assert api.choose(api.next_pair(profile_id), verdict)["verdict"] == verdict
    api.choose(api.next_pair(profile_id), "A")
    assert api.next_pair(profile_id) is None


def test_taking_a_choice_back_reopens_the_diagnostic(api):
    profile_id = api.diagnosed_profile(choice_target=1)
    [pair] = api.every(f"/v1/profiles/{profile_id}/pairs")
    api.choose(pair, "SKIP")
    assert api.read(f"/v1/profiles/{profile_id}")["choice_count"] == 0
    assert api.get(f"/v1/profiles/{profile_id}/next-pair").status_code == 202


@pytest.mark.parametrize(
    ("body", "cause"), [({}, "verdict is required"), ({"verdict": "C"}, "A, B, TIE, BOTH_BAD, SKIP")]
)
def test_a_choice_needs_a_known_verdict(api, body, cause):
    assert_problem(api.put("/v1/pairs/pair_1/choice", json=body), 400, cause)


def test_the_question_that_is_finished_first_is_as_often_b_as_a():
    pairs = [new_pair(Profile(), Brief(), Question(stem="first"), Question(stem="second")) for _ in range(1000)]
    assert 400 < sum(pair.a.stem == "first" for pair in pairs) < 600


def test_by_default_nobody_waits_for_a_pair_and_the_choices_show_a_taste(api):
    profile_id = api.profile(subject="U.S. History", choice_target=None, pair_source=None)
    path = f"/v1/profiles/{profile_id}"
    assert api.read(f"{path}/taste")["summary"] == []
    while (reply := api.get(f"{path}/next-pair")).status_code == 200:
        pair = reply.json()
        assert api.next_pair(profile_id) == pair
        api.choose(pair, max("AB", key=lambda side: len(pair[side.lower()]["stimulus"])))

    taste, pairs = api.read(f"{path}/taste"), [each for each in api.every(f"{path}/pairs") if each["starter"]]
    assert (reply.status_code, taste["choice_count"]) == (204, 25)
    assert any("prefer a stimulus to read first" in each for each in taste["summary"])
    assert api.read(f"{path}/taste", first_choices=4)["summary"] == []
    assert all("model-written" in pair[side]["origin"]["model"] for pair in pairs for side in "ab")
    assert (
        len({[each["correct"] for each in pair[side]["options"]].index(True) for pair in pairs for side in "ab"}) == 4
    )
    asked = api.create("/v1/question-sets", topic="sums", count=1, profile_id=profile_id)
    assert api.post(f"{asked}/cancel").json()["style"] == taste["style"]


def writing(*questions):
    """Stands in for generation: each request gets the next question."""
    left, asked = list(questions), []

    async def generate(request):
        asked.append(request)
        yield Candidate(question=left.pop(0))

    return SimpleNamespace(GenerateCandidates=generate, asked=asked)


@pytest.mark.parametrize(("stimulus", "count"), [("A lamp is filled with a gas.", 2), ("", 0)])
async def test_a_pair_on_the_teachers_topic_is_one_idea_in_two_styles_that_differ(stimulus, count):
    first = question("Which gas glows?", "Argon", "Air")
    generation = writing(first, question("Which gas shines?", "Argon", "Air", stimulus=stimulus))
    assert len(await contrasting(generation, GenerateCandidatesRequest(), believe([]))) == count
    one, other = generation.asked
    assert other.twin == first
    assert dict(other.style.weights) == pytest.approx({name: -it for name, it in one.style.weights.items()})


def test_a_pair_on_the_teachers_topic_takes_the_place_of_a_starter_once_it_is_ready(connection):
    profile = Profile(id="prof_1", choice_target=25)
    starter = offer(connection, "ten_1", starter_pair(profile, []))
    store.add_pair(connection, "ten_1", own := new_pair(profile, Brief(topic="gases"), Question(), Question()))
    assert offer(connection, "ten_1", starter_pair(profile, [])) == starter
    store.set_verdict(connection, "ten_1", starter.id, Pair.A)
    assert offer(connection, "ten_1", starter_pair(profile, [starter])) == own
    assert wanted(connection, profile) == AHEAD - 1


@pytest.fixture
def connection(database):
    with database.engine.begin() as connection:
        connection.execute(keys.tenants.insert().values(id="ten_1", name="school"))
        store.add_profile(connection, "ten_1", Profile(id="prof_1"))
        yield connection


def test_training_learns_from_the_side_that_won_last(connection):
    verdicts = [[Pair.A], [Pair.B], [Pair.A, Pair.B], [Pair.A, Pair.TIE], [Pair.BOTH_BAD], [Pair.SKIP], []]
    for n, changes in enumerate(verdicts):
        pair = Pair(id=f"pair_{n}", profile_id="prof_1", a=Question(stem=f"a{n}"), b=Question(stem=f"b{n}"))
        store.add_pair(connection, "ten_1", pair)
        for verdict in changes:
            store.set_verdict(connection, "ten_1", pair.id, verdict)
    comparisons = store.list_comparisons(connection, "ten_1", "prof_1").comparisons
    assert [(c.chosen.stem, c.rejected.stem) for c in comparisons] == [("a0", "b0"), ("b1", "a1"), ("b2", "a2")]


def activate(connection, **fields):
    return store.activate(connection, "ten_1", ActivateAdapterRequest(profile_id="prof_1", **fields))


def test_a_late_call_cannot_bring_back_an_older_adapter(connection):
    activate(connection, adapter=Adapter(id="new"), version=2)
    assert activate(connection, adapter=Adapter(id="old"), version=1).active_adapter.id == "new"


def test_a_refused_version_leaves_the_active_one_and_is_not_trained_again(connection):
    store.add_pair(connection, "ten_1", Pair(id="pair_1", profile_id="prof_1"))
    activate(connection, adapter=Adapter(id="first"), version=1)
    store.set_verdict(connection, "ten_1", "pair_1", Pair.A)
    profile = activate(connection, version=2, choice_revision=1)
    assert (profile.active_adapter.id, profile.active_version, profile.needs_training) == ("first", 1, False)


def test_a_repeated_call_cannot_undo_a_restore_but_a_new_version_does(connection):
    activate(connection, adapter=Adapter(id="second"), version=2)
    store.restore(
        connection, "ten_1", RestoreAdapterRequest(profile_id="prof_1", adapter=Adapter(id="first"), version=1)
    )
    assert activate(connection, adapter=Adapter(id="second"), version=2).active_adapter.id == "first"
    assert activate(connection, adapter=Adapter(id="third"), version=3).active_adapter.id == "third"


@pytest.mark.parametrize(
    ("changes", "needed"),
    [
        ({}, False),
        ({"pair_0": Pair.A}, False),
        ({"pair_2": Pair.TIE}, False),
        ({"pair_2": Pair.A}, True),
        ({"pair_0": Pair.B}, True),
        ({"pair_0": Pair.SKIP}, True),
        ({"pair_0": Pair.SKIP, "pair_1": Pair.SKIP}, False),
    ],
    ids=["none", "repeated", "a tie", "new", "reversed", "taken back", "nothing left"],
)
def test_a_profile_needs_training_if_its_choices_changed_after_training_read_them(connection, changes, needed):
    for n in range(3):
        store.add_pair(connection, "ten_1", Pair(id=f"pair_{n}", profile_id="prof_1"))
    for pair_id in ("pair_0", "pair_1"):
        store.set_verdict(connection, "ten_1", pair_id, Pair.A)
    revision = store.list_comparisons(connection, "ten_1", "prof_1").choice_revision
    for pair_id, verdict in changes.items():
        store.set_verdict(connection, "ten_1", pair_id, verdict)

    assert activate(connection, version=1, choice_revision=revision).needs_training == needed
    listed, _ = store.list_profiles(connection, "ten_1", ListProfilesRequest(needs_training=True))
    assert bool(listed) == needed


def test_a_new_teacher_does_not_wait_for_colleagues_whole_diagnostics(api):
    colleagues = [api.profile(choice_target=120) for _ in range(4)]
    api.next_pair(api.profile(choice_target=1))
    assert all(len(list(api.every(f"/v1/profiles/{each}/pairs"))) < 120 for each in colleagues)
