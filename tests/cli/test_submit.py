"""The commands that Kubernetes Jobs run."""

import json
import signal
from contextlib import aclosing

import pytest

from quizwright.cli.client import Client
from quizwright.cli.submit import files, tasks
from quizwright.cli.submit.run import Run
from quizwright.errors import FailedPrecondition, InvalidArgument
from tests.support.processes import HOST, free_port, wait_until
from tests.support.product import Command, quizwright

SETS, TRAINING = "/v1/question-sets", "/v1/training-jobs"


class Pod(Command):
    def ready(self):
        return "following" in self.log()


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


def test_an_evicted_pod_leaves_its_job_running_and_the_next_pod_follows_it(api, tmp_path):
    profile_id = api.diagnosed_profile()
    job = api.access | {"idempotency_key": "uid"}
    with Pod("pod", ["submit", "training", profile_id], tmp_path, **job) as evicted:
        evicted.signal(signal.SIGTERM)
        wait_until(lambda: not evicted.running, 10, "the pod to stop")
        assert evicted.returncode == 130

    trained = quizwright("submit", "training", profile_id, **job)
    evaluated = quizwright("submit", "evaluation", profile_id, "--trials", 1, **job)
    assert (trained.returncode, evaluated.returncode) == (0, 0), trained.stderr + evaluated.stderr
    assert lines(trained.stdout) == list(api.every(TRAINING))
    assert f"{profile_id}: dpo 1 of 1, loss 0.693\n{profile_id}: SUCCEEDED\n" in trained.stderr
    assert [arm["name"] for arm in json.loads(evaluated.stdout)["arms"]] == ["base", "sft", "sft+dpo"]


def test_many_briefs_give_questions_in_order_past_one_that_fails_and_a_repeat_submits_nothing(api, tmp_path):
    briefs = [
        {"topic": "sums", "count": 3},
        {"topic": "sums", "profile_id": "prof_0"},
        *[{"topic": "x", "count": 1}] * 2,
    ]
    (file := tmp_path / "briefs.jsonl").write_text("".join(json.dumps(brief) + "\n" for brief in briefs))
    job = api.access | {"idempotency_key": "uid"}
    first = quizwright("submit", "questions", file, "--at-once", 1, **job)
    again = quizwright("submit", "questions", file, "--out", tmp_path / "out.jsonl", **job)

    sets = [api.read(f"{SETS}/{each['id']}") for each in api.every(SETS)][::-1]
    assert [len(each["questions"]) for each in sets] == [3, 1, 1]
    assert lines(first.stdout) == [question for each in sets for question in each["questions"]]
    assert lines((tmp_path / "out.jsonl").read_text()) == lines(first.stdout)
    assert (first.returncode, again.returncode) == (1, 1)
    assert "line 2: there is no profile with the id 'prof_0'\n" in first.stderr
    assert first.stderr.endswith("Error: 1 of 4 failed: line 2\n")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "cannot read .*: No such file"),
        (b"\n", "has no briefs"),
        (b"\xff\xfe", "is not UTF-8"),
        (b'{"topic": "a"}\n\ninflation', "line 3: not valid JSON"),
        (b'["a"]', "line 1: a brief must be a JSON object"),
        (b'{"topik": "a"}', "line 1: unknown field 'topik'"),
        (b'{"topic": "a", "count": 101}', "line 1: count must be at most 100"),
    ],
)
def test_a_fault_in_the_briefs_is_named_with_its_line(tmp_path, content, cause):
    if content:
        (tmp_path / "briefs").write_bytes(content)
    with pytest.raises(InvalidArgument, match=cause):
        files.read_briefs(tmp_path / "briefs")


def test_an_output_that_cannot_be_written_is_named_before_anything_is_submitted(api, tmp_path):
    (file := tmp_path / "briefs.jsonl").write_text('{"topic": "sums"}')
    result = quizwright("submit", "questions", file, "--out", tmp_path / "missing" / "out", **api.access)
    assert (result.returncode, "cannot write to" in result.stderr, list(api.every(SETS))) == (1, True, [])


def test_a_server_that_stays_away_fails_the_run():
    result = quizwright("submit", "retraining", "--patience", 0, url=f"http://{HOST}:{free_port()}", api_key="key")
    assert (result.returncode, "Error: cannot reach Quizwright" in result.stderr) == (1, True)


async def retrain(api, name, *, skip_unfinished=False, before_request=lambda path: None):
    """Returns the paths that were requested."""
    paths = []

    async def record(request):
        paths.append(str(request.url))
        before_request(paths[-1])

    async with aclosing(Client(api.access["url"], api.access["api_key"], patience=10)) as client:
        client._http.event_hooks["request"].append(record)
        await tasks.retrain(Run(client, name), at_once=1, skip_unfinished=skip_unfinished)
    return paths


def trainings(api, *profile_ids):
    return [[job["state"] for job in api.every(TRAINING, profile_id=each)] for each in profile_ids]


async def test_retraining_trains_once_each_profile_with_new_choices_and_asks_nothing_about_the_rest(api, monkeypatch):
    monkeypatch.setattr("quizwright.cli.client.PAGE_SIZE", 1)
    blank, settled, changed = api.profile(), api.trained_profile(), api.trained_profile()
    api.choose(next(api.every(f"/v1/profiles/{changed}/pairs")), "B")
    begun, under_way = api.profile(), api.diagnosed_profile()
    api.choose(api.next_pair(begun), "A")
    api.create(TRAINING, profile_id=under_way)

    paths = await retrain(api, "monday", skip_unfinished=True)
    assert [len(each) for each in trainings(api, blank, settled, changed, begun, under_way)] == [0, 1, 2, 0, 1]
    assert not any(profile_id in path for path in paths for profile_id in (blank, settled, begun))
    await retrain(api, "tuesday")
    assert trainings(api, begun) == [["SUCCEEDED"]]
    assert len(await retrain(api, "wednesday")) == 1


async def test_one_profiles_failure_stops_no_other(api):
    healthy, unlucky = api.diagnosed_profile(), api.diagnosed_profile()

    def take_back_its_choices(path):
        if unlucky in path:
            for pair in api.every(f"/v1/profiles/{unlucky}/pairs"):
                api.choose(pair, "SKIP")

    with pytest.raises(FailedPrecondition, match=f"1 of 2 failed: {unlucky}"):
        await retrain(api, "monday", before_request=take_back_its_choices)
    assert trainings(api, healthy, unlucky) == [["SUCCEEDED"], []]
