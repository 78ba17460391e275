from io import BytesIO
from zipfile import ZipFile

import pytest

from tests.support.api import assert_problem
from tests.support.models import peft_likelihood
from tests.support.processes import wait_until

LONG = {"sft_epochs": 20, "dpo_epochs": 20, "batch_size": 1, "method": "PAPER"}


def test_training_keeps_both_adapters_and_activates_the_second(trained, up):
    api, profile_id = trained
    [job] = api.every("/v1/training-jobs", profile_id=profile_id)
    [version] = api.every(f"/v1/profiles/{profile_id}/adapter-versions")
    profile = api.read(f"/v1/profiles/{profile_id}")

    assert job["version"] == version
    assert (version["number"], version["pair_count"]) == (1, 2)
    assert (profile["active_adapter"], profile["active_version"]) == (version["dpo"], 1)
    weights = {(up.data / "adapters" / version[stage]["id"] / "adapter_model.safetensors") for stage in ("sft", "dpo")}
    assert len({path.read_bytes() for path in weights}) == 2


def test_the_loss_of_every_step_is_an_event(trained):
    api, profile_id = trained
    [job] = api.every("/v1/training-jobs", profile_id=profile_id)
    steps = [event["progress"] for event in api.events(f"/v1/training-jobs/{job['id']}") if "progress" in event]
    assert [(step["stage"], step["done"], step["total"], "loss" in step) for step in steps] == [
        ("sft", 0, 2, False),
        ("sft", 1, 2, True),
        ("sft", 2, 2, True),
        ("dpo", 0, 1, False),
        ("dpo", 1, 1, True),
    ]
    assert [step.get("seconds_left", -1) > 0 for step in steps] == [False, True, True, True, False]


def test_training_again_makes_the_next_version_and_any_can_be_restored(api):
    profile_id = api.trained_profile()
    job = api.succeeded(api.create("/v1/training-jobs", profile_id=profile_id, recipe={"seed": 1}))
    assert job["version"]["number"] == api.read(f"/v1/profiles/{profile_id}")["active_version"] == 2

    versions = f"/v1/profiles/{profile_id}/adapter-versions"
    second, first = (each["dpo"]["id"] for each in api.every(versions))
    for number, adapter_id in [(1, first), (0, ""), (2, second)]:
        profile = api.post(f"{versions}/{number}/restore").json()
        written = api.succeeded(api.create("/v1/question-sets", topic="sums", count=1, profile_id=profile_id))
        assert (profile["active_version"], profile["needs_training"]) == (number, False)
        assert written["questions"][0]["origin"]["adapter_id"] == adapter_id
    assert_problem(api.post(f"{versions}/3/restore"), 404, "there is no version 3")
    assert_problem(api.post(f"{versions}/last/restore"), 400, "number must be a whole number")


@pytest.mark.parametrize("stage", ["sft", "dpo"])
def test_a_downloaded_adapter_is_the_one_that_was_trained_and_peft_applies_it(trained, up, tiny_model, tmp_path, stage):
    api, profile_id = trained
    [version] = api.every(versions := f"/v1/profiles/{profile_id}/adapter-versions")
    response = api.get(f"{versions}/1/download", params={"sft": stage == "sft"})
    ZipFile(BytesIO(response.content)).extractall(tmp_path)

    assert response.headers["Content-Disposition"].startswith(f'attachment; filename="{profile_id}-v1')
    stored = (up.data / "adapters" / version[stage]["id"]).iterdir()
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {
        path.name: path.read_bytes() for path in stored
    }
    chat = [{"role": "user", "content": "Topic: sums"}, {"role": "assistant", "content": "Question: Which pen?"}]
    assert peft_likelihood(tiny_model, chat, tmp_path) != peft_likelihood(tiny_model, chat)


@pytest.mark.parametrize("verdicts", [[], ["TIE", "SKIP"]])
def test_training_with_no_choices_is_refused(api, verdicts):
    profile_id = api.profile()
    for verdict in verdicts:
        api.choose(api.next_pair(profile_id), verdict)
    assert_problem(api.post("/v1/training-jobs", json={"profile_id": profile_id}), 409, "no choices to train on")


def test_choosing_reading_and_cancelling_do_not_wait_for_training_or_an_evaluation(api, up):
    profile_id = api.trained_profile({"method": "PAPER"}, choice_target=16)
    pair = api.next_pair(api.profile())
    training = api.create("/v1/training-jobs", profile_id=profile_id, recipe=LONG)
    api.until(training, lambda job: job.get("progress", {}).get("done"))
    evaluation = api.create("/v1/evaluations", profile_id=profile_id, trial_count=2000)
    api.until(evaluation, lambda job: job.get("progress", {}).get("done"))
    [trainer] = up.trainers()

    assert api.succeeded(api.create("/v1/question-sets", topic="sums", count=1))["questions"]
    replies = [api.put(f"/v1/pairs/{pair['id']}/choice", json={"verdict": "B"})]
    replies += [
        api.get(training),
        api.get(evaluation),
        api.post(f"{training}/cancel"),
        api.post(f"{evaluation}/cancel"),
    ]
    assert [reply.json().get("state") for reply in replies] == [None, "RUNNING", "RUNNING", "CANCELLED", "CANCELLED"]
    # A hundred times what they take: this catches a blocked server, and tests/bench measures the rest.
    assert all(reply.is_success and reply.elapsed.total_seconds() < 3 for reply in replies)

    wait_until(lambda: not trainer.is_running(), 30, "the trainer to be stopped")
    assert api.read(f"/v1/profiles/{profile_id}")["active_version"] == 1
    wait_until(lambda: not any((up.data / "adapters" / ".unfinished").iterdir()), 30, "its files to be removed")
