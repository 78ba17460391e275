"""Starting, stopping and restarting the whole product."""

import re
import signal
import socket

import httpx
import psutil
import pytest

from tests.support.api import Api
from tests.support.processes import HOST, free_port, wait_until
from tests.support.product import Command, Up, quizwright


def assert_refused(result, cause):
    assert result.returncode == 1
    assert cause in result.stderr
    assert "Traceback" not in result.stderr


def test_a_port_in_use_is_named(tmp_path, tiny_model):
    with socket.create_server((HOST, 0)) as taken:
        port = taken.getsockname()[1]
        result = quizwright("up", "--port", port, "--data", tmp_path, "--model", tiny_model)
    assert_refused(result, f"cannot listen on port {port} of 127.0.0.1: Address already in use")


def test_a_model_that_cannot_be_loaded_is_named(tmp_path):
    result = quizwright("up", "--port", 0, "--data", tmp_path / "data", "--model", tmp_path)
    assert_refused(result, f"cannot load the model {tmp_path}")


@pytest.mark.parametrize(
    ("arguments", "settings", "cause"),
    [
        (["up"], {"lease_seconds": "soon"}, "QUIZWRIGHT_LEASE_SECONDS is not valid"),
        (["migrate"], {"database_url": "mysql://somewhere"}, "must be like postgresql://"),
        (["migrate"], {"database_url": "postgresql://localhost:port/x"}, "must be like postgresql://"),
        (["serve", "judge"], {"vllm_url": "x"}, "QUIZWRIGHT_VLLM_URL is not a setting"),
        (["serve", "judge"], {}, "set QUIZWRIGHT_SERVICE_TOKEN"),
        (["serve", "judge", "--role", "worker"], {}, "judge has no jobs, and so no roles"),
        (["create-key"], {}, "run `quizwright migrate`"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, arguments, settings, cause):
    assert_refused(quizwright(*arguments, data=tmp_path, **settings), cause)


def test_a_damaged_database_is_reported_and_left_alone(tmp_path):
    (tmp_path / "quizwright.db").write_text("not a database\n" * 100)
    assert_refused(quizwright("migrate", data=tmp_path), "file is not a database")
    assert (tmp_path / "quizwright.db").read_text() == "not a database\n" * 100


def test_it_listens_only_on_loopback(up):
    listening = [each for each in psutil.Process(up.pid).net_connections() if each.status == psutil.CONN_LISTEN]
    assert {each.laddr.ip.removeprefix("::ffff:") for each in listening} == {HOST}
    assert [httpx.get(f"{up.url}/{probe}", trust_env=False).status_code for probe in ("healthz", "readyz")] == [200] * 2


def test_only_the_training_worker_needs_torch(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['torch'] = None")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    peers = {f"peers__{name}": f"{HOST}:{free_port()}" for name in ("preference", "generation")}
    settings = {"data": tmp_path, "service_token": "secret", **peers}
    quizwright("migrate", **settings)
    with Command("api", ["serve", "training", "--role", "api"], tmp_path, **settings) as api:
        assert api.logged("ready")[0]["roles"] == ["api"]
    assert_refused(quizwright("serve", "training", "--role", "worker", **settings), "training needs torch")


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGTERM], ids=lambda stop: stop.name)
def test_a_restart_loses_no_key_choice_question_or_job(tmp_path, tiny_model, stop):
    with Up(tmp_path, tiny_model, lease_seconds=4) as up:
        key = wait_until(lambda: re.search(r"QUIZWRIGHT_API_KEY=(\S+)\n", up.log()), 10, "the key")[1]
        api = Api(up.url, key)
        profile_id = api.diagnosed_profile(choice_target=3)
        pairs = list(api.every(f"/v1/profiles/{profile_id}/pairs"))
        training = api.create("/v1/training-jobs", profile_id=profile_id)
        questions = api.create("/v1/question-sets", topic="sums", count=100)
        before = api.until(questions, lambda job: job["questions"])
        server = psutil.Process(up.pid)
        [trainer] = up.trainers()

        server.send_signal(stop)
        wait_until(lambda: not up.running, 30, "the server to stop")
        assert up.returncode == (0 if stop == signal.SIGTERM else -stop)
        assert "Traceback" not in up.log()
        wait_until(lambda: not trainer.is_running() or trainer.status() == "zombie", 30, "the trainer to follow it")
        up.start()

        assert list(api.every(f"/v1/profiles/{profile_id}/pairs")) == pairs
        assert api.succeeded(training)["version"]["number"] == 1
        after = [question["id"] for question in api.succeeded(questions)["questions"]]
        assert after[: len(before["questions"])] == [question["id"] for question in before["questions"]]
        assert len(set(after)) == 100
        assert [event.get("state") for event in api.events(questions)].count("RUNNING") == 2
        assert key not in up.log()
    assert not any(key.encode() in path.read_bytes() for path in up.data.glob("quizwright.db*"))
