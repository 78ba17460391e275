"""How quickly `quizwright up` answers while it trains and evaluates: python -m tests.bench.responsiveness"""

import statistics
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import typer

from tests.support.product import Up


def measure(api, pair, profile_id, rounds):
    seconds = defaultdict(list)

    def timed(name, verb, path, **options):
        started = time.perf_counter()
        api.request(verb, path, **options).raise_for_status()
        seconds[name].append(time.perf_counter() - started)

    for number in range(rounds):
        timed("choose", "PUT", f"/v1/pairs/{pair['id']}/choice", json={"verdict": "AB"[number % 2]})
        timed("read", "GET", f"/v1/profiles/{profile_id}/pairs")
        job = api.create("/v1/training-jobs", profile_id=profile_id)
        timed("cancel", "POST", f"{job}/cancel")
        time.sleep(0.1)
    for name, sample in seconds.items():
        median, p95, worst = (
            1000 * x for x in (statistics.median(sample), sorted(sample)[int(0.95 * rounds)], max(sample))
        )
        typer.echo(f"{name}: median {median:.0f} ms, 95th percentile {p95:.0f} ms, worst {worst:.0f} ms, n={rounds}")


def main(model: str = "HuggingFaceTB/SmolLM2-360M-Instruct", rounds: int = 100):
    with (
        tempfile.TemporaryDirectory() as folder,
        Up(Path(folder), model, api_key="bench", promotion_questions=0) as up,
        up.api() as api,
    ):
        api.patience = 900
        profile_id = api.trained_profile(subject="U.S. History", choice_target=1)
        [pair] = api.every(f"/v1/profiles/{profile_id}/pairs")
        training = api.create("/v1/training-jobs", profile_id=profile_id, recipe={"sft_epochs": 20, "dpo_epochs": 20})
        api.until(training, lambda job: job.get("progress", {}).get("done"))
        evaluation = api.create("/v1/evaluations", profile_id=profile_id, trial_count=500)
        api.until(evaluation, lambda job: "progress" in job)
        measure(api, pair, profile_id, rounds)
        assert [api.read(job)["state"] for job in (training, evaluation)] == ["RUNNING", "RUNNING"]


if __name__ == "__main__":
    typer.run(main)
