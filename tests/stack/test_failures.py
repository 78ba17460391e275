"""Each part is killed with SIGKILL in turn, on a tiny real model."""

import os
import signal
from types import SimpleNamespace

import pytest

from tests.stack.cluster import Cluster
from tests.support.api import assert_problem
from tests.support.models import peft_likelihood
from tests.support.processes import wait_until

SETS, TRAINING = "/v1/question-sets", "/v1/training-jobs"
SLOW = {"sft_epochs": 20, "dpo_epochs": 10, "batch_size": 1}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, postgres, kafka, tiny_vllm):
    folder = tmp_path_factory.mktemp("cluster")
    with Cluster(folder, postgres, kafka, tiny_vllm, pending_jobs_per_tenant=5).running() as cluster:
        yield cluster


@pytest.fixture
def teacher(cluster):
    """Has made four choices. After the test, all of them must still be there."""
    with cluster.new_tenant() as api:
        profile_id = api.diagnosed_profile(choice_target=4)
        pairs = list(api.every(f"/v1/profiles/{profile_id}/pairs"))
        yield SimpleNamespace(api=api, profile_id=profile_id, pairs=pairs)
        assert list(api.every(f"/v1/profiles/{profile_id}/pairs")) == pairs


def train(teacher, **recipe):
    return teacher.api.create(TRAINING, profile_id=teacher.profile_id, recipe=recipe)


def mid_step(teacher):
    job = train(teacher, **SLOW)
    teacher.api.until(job, lambda job: job.get("progress", {}).get("done"))
    return job


def runs(teacher, job):
    return [event.get("state") for event in teacher.api.events(job)].count("RUNNING")


def assert_published_once(cluster, teacher, job):
    api, profile = teacher.api, f"/v1/profiles/{teacher.profile_id}"
    version = api.succeeded(job)["version"]
    assert list(api.every(f"{profile}/adapter-versions")) == [version]
    assert api.read(profile)["active_adapter"] == version["dpo"]
    chat = [{"role": "user", "content": "Topic: sums"}, {"role": "assistant", "content": "Question: What is 1 plus 2?"}]
    folders = [None, *(cluster.adapters / version[stage]["id"] for stage in ("sft", "dpo"))]
    assert len({sum(peft_likelihood(cluster.vllm.model, chat, folder)) for folder in folders}) == 3
    assert not any((cluster.adapters / ".unfinished").iterdir())


def test_the_gateway_is_killed_just_after_it_accepts_a_job(cluster, teacher):
    def submit():
        return teacher.api.post(TRAINING, json={"profile_id": teacher.profile_id}, headers={"Idempotency-Key": "k"})

    job_id = submit().json()["id"]
    cluster["gateway"].kill()
    cluster["gateway"].start()
    assert submit().json()["id"] == job_id
    assert_published_once(cluster, teacher, f"{TRAINING}/{job_id}")


def test_the_trainer_alone_is_killed_mid_step(cluster, teacher):
    job = mid_step(teacher)
    [trainer] = cluster["training"].trainers()
    trainer.kill()
    assert_published_once(cluster, teacher, job)
    assert "the trainer was killed" in " ".join(event["error"] for event in teacher.api.events(job))


def test_the_training_service_is_killed_mid_step(cluster, teacher):
    job = mid_step(teacher)
    cluster["training"].kill()
    cluster["training"].start()
    wait_for_the_gateway(teacher, job)
    assert_published_once(cluster, teacher, job)
    assert runs(teacher, job) == 2


def test_the_training_service_is_killed_mid_save(cluster, teacher):
    job = mid_step(teacher)
    saving = cluster.adapters / ".unfinished" / f"{job.rpartition('/')[2]}.1" / "dpo.partial"
    saving.mkdir(parents=True)
    # Opening a pipe blocks, which holds the trainer between the adapter's weights and its configuration.
    os.mkfifo(saving / "adapter_config.json")
    wait_until((saving / "adapter_model.safetensors").exists, 120, "the save to begin")
    cluster["training"].kill()
    assert cluster.query("SELECT 1 FROM adapter_versions WHERE profile_id = %s", teacher.profile_id) == []
    cluster["training"].start()
    wait_for_the_gateway(teacher, job)
    assert_published_once(cluster, teacher, job)
    assert runs(teacher, job) == 2


def test_a_trainer_that_was_suspended_past_its_lease_cannot_publish(cluster, teacher):
    def outcomes(service):
        return [entry["outcome"] for entry in service.logged("job stopped") if job.endswith(entry["job_id"])]

    job, first = mid_step(teacher), cluster["training"]
    first.signal(signal.SIGSTOP)
    with cluster.replica("training", "second-training") as second:
        try:
            [successor] = wait_until(second.trainers, 120, "the job to be taken over")
            # The job stays RUNNING under a live lease, so only the fence can stop the first worker.
            successor.suspend()
        finally:
            first.signal(signal.SIGCONT)
        assert wait_until(lambda: outcomes(first), 120, "the first worker to stop") == ["lost"]
        assert cluster.query("SELECT 1 FROM adapter_versions WHERE profile_id = %s", teacher.profile_id) == []
        successor.resume()
        assert wait_until(lambda: outcomes(second), 180, "the second worker to finish") == ["succeeded"]
    assert_published_once(cluster, teacher, job)


def test_the_broker_is_killed(cluster, teacher):
    before = mid_step(teacher)
    cluster["kafka"].kill()
    during = teacher.api.create(SETS, topic="sums", count=2)
    assert_published_once(cluster, teacher, before)
    assert teacher.api.read(during)["state"] == "QUEUED"
    cluster["kafka"].start()
    assert len(teacher.api.succeeded(during)["questions"]) == 2
    assert (runs(teacher, before), runs(teacher, during)) == (1, 1)


def test_postgresql_is_killed_just_after_a_choice(cluster, teacher):
    job = mid_step(teacher)
    teacher.pairs[0] = teacher.api.choose(teacher.pairs[0], "B")
    cluster["postgres"].kill()
    refused = teacher.api.get(job)
    cluster["postgres"].start()
    assert_problem(refused, 503, "the database is unavailable")
    assert refused.headers["Retry-After"] == "1"
    assert_published_once(cluster, teacher, job)


def test_vllm_is_killed_and_comes_back_knowing_no_adapter(cluster, teacher):
    api = teacher.api
    assert_published_once(cluster, teacher, train(teacher))
    questions = api.create(SETS, topic="sums", count=100, profile_id=teacher.profile_id)
    api.until(questions, lambda job: job["questions"])
    cluster["vllm"].kill()
    teacher.pairs[0] = api.choose(teacher.pairs[0], "B")
    cluster["vllm"].start()

    done = api.succeeded(questions)
    assert len({(question["stem"], question["answer"]) for question in done["questions"]}) == 100
    assert {question["origin"]["adapter_id"] for question in done["questions"]} == {done["adapter"]["id"]}
    assert runs(teacher, questions) > 1


def test_a_full_queue_answers_429_and_a_service_that_is_down_503_both_with_retry_after(cluster, teacher):
    jobs = [train(teacher, **SLOW) for _ in range(5)]
    full = teacher.api.post(TRAINING, json={"profile_id": teacher.profile_id})
    for job in jobs:
        teacher.api.post(f"{job}/cancel")
    cluster["bank"].kill()
    down = teacher.api.get(SETS)
    cluster["bank"].start()

    assert_problem(full, 429, "5 jobs of this kind are already waiting")
    assert_problem(down, 503, "the bank service is unavailable")
    assert (full.headers["Retry-After"], down.headers["Retry-After"]) == ("30", "1")


def wait_for_the_gateway(teacher, job):
    wait_until(lambda: teacher.api.get(job).is_success, 30, "the gateway to find the service again")
