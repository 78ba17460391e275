import json
import signal

import psutil

from tests.support.processes import wait_until
from tests.support.product import Command, quizwright


class Evaluating(Command):
    def ready(self):
        return True


def test_an_interrupted_evaluation_goes_on_where_it_stopped_and_writes_its_report(tmp_path, tiny_model):
    out, arms = tmp_path / "out", ["base", "base-again", "taste-5"]
    arguments = ["evaluate", "--preset=personalisation", "--study=recall", "--trials=40", "--rules-only"]
    arguments += [f"--model={tiny_model}", f"--out={out}", *(f"--arm={arm}" for arm in arms)]

    def logged(text):
        return (out / "server.log").read_text().count(text) if (out / "server.log").exists() else 0

    with Evaluating("evaluate", arguments, tmp_path) as first:
        wait_until(lambda: logged("GenerateCandidates") > 2, 120, "some trials")
        psutil.Process(first.pid).send_signal(signal.SIGINT)
        wait_until(lambda: not first.running, 30, "it to stop")
    assert not (out / "report.json").exists()
    result = quizwright(*arguments)
    assert result.returncode == 0, result.stderr

    report = json.loads((out / "report.json").read_text())
    assert [arm["name"] for arm in report["arms"]] == arms
    assert [json.loads(line)["number"] for line in (out / "trials.jsonl").open()] == list(range(1, 41))
    assert (logged('"operation": "CreateEvaluation"'), logged("SetChoice")) == (1, 25)
    assert "Wins against base" in (out / "report.html").read_text()


def test_an_unknown_preset_is_named_before_any_model_is_loaded(tmp_path):
    result = quizwright("evaluate", "--preset", "best", "--model", "nowhere", "--out", tmp_path)
    assert (result.returncode, "there is no preset called 'best'" in result.stderr) == (1, True)
