"""Many jobs under many random kills, too long for CI: `make soak`. Writes build/soak.json."""

import json
import random
import shutil
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import typer

from quizwright.cli.services import Service
from tests.stack.cluster import Cluster
from tests.stack.servers import Kafka, Postgres, Vllm
from tests.support.api import ENDED
from tests.support.models import tiny_model
from tests.support.processes import wait_until

BUILD = Path(__file__).resolve().parents[2] / "build"
SETS, EVALUATIONS, TRAINING = "/v1/question-sets", "/v1/evaluations", "/v1/training-jobs"
BODIES = {SETS: {"topic": "sums", "count": 2}, EVALUATIONS: {"trial_count": 1}, TRAINING: {}}
JOB_SHARES = {SETS: 85, EVALUATIONS: 10, TRAINING: 5}
# Those that are slow to come back are killed less often.
KILL_SHARES = dict.fromkeys([*map(str, Service), "postgres"], 11) | {"training": 7, "trainer": 6, "kafka": 8, "vllm": 2}
TENANTS = 4
DRAIN_SECONDS = 600


def shuffled(shares, total, rng):
    things = [thing for thing, share in shares.items() for _ in range(-(-share * total // sum(shares.values())))]
    return rng.sample(things, total)


def insist(api, verb, path, **options):
    """What a well-behaved client does: repeat the same request until it is answered."""

    def answered():
        try:
            response = api.request(verb, path, **options)
        except httpx.TransportError:
            return None
        return None if response.status_code in (429, 503, 504) else [response]

    return wait_until(answered, 300, f"{verb} {path}")[0]


class Soak:
    def __init__(self, cluster, seed):
        self.cluster, self.seed = cluster, seed
        self.teachers = []
        for _ in range(TENANTS):
            api = cluster.new_tenant()
            profile_id = api.trained_profile()
            self.teachers.append((api, profile_id, list(api.every(f"/v1/profiles/{profile_id}/pairs"))))
        self.earlier_jobs = {job_id for (job_id,) in cluster.query("SELECT id FROM jobs")}
        self.accepted, self.verdicts, self.kills, self.kills_amid_work = {}, {}, Counter(), 0

    def submit(self, jobs, kills):
        """Keeps just ahead of the kills, so that they meet work. Changes a choice after each job."""
        rng = random.Random(f"jobs {self.seed}")
        for number, collection in enumerate(shuffled(JOB_SHARES, jobs, rng)):
            wait_until(lambda n=number: (self.kills.total() + 1) * jobs > n * kills, 900, "the next kill")
            api, profile_id, pairs = rng.choice(self.teachers)
            body, once = BODIES[collection] | {"profile_id": profile_id}, {"Idempotency-Key": str(number)}
            job = insist(api, "POST", collection, json=body, headers=once).raise_for_status().json()
            self.accepted[job["id"]] = api, collection
            pair_id, verdict = rng.choice(pairs)["id"], rng.choice("AB")
            insist(api, "PUT", f"/v1/pairs/{pair_id}/choice", json={"verdict": verdict}).raise_for_status()
            self.verdicts[pair_id] = verdict

    def kill(self, kills):
        rng = random.Random(f"kills {self.seed}")
        for victim in shuffled(KILL_SHARES, kills, rng):
            time.sleep(rng.uniform(1, 5))
            self.kills_amid_work += self.unfinished() > 0
            if victim == "trainer" and (trainers := self.cluster["training"].trainers()):
                trainers[0].kill()
            else:
                victim = "training" if victim == "trainer" else victim
                self.cluster[victim].kill()
                self.cluster[victim].start()
            self.kills[victim] += 1
            typer.echo(
                f"kill {self.kills.total()}: {victim}; {len(self.accepted)} accepted, {self.unfinished()} unfinished"
            )

    def unfinished(self):
        return self.cluster.query("SELECT count(*) FROM jobs WHERE end_time IS NULL")[0][0]

    def audit(self):
        """Counts, from the public API and the database, each way in which the promise could be broken."""
        faults, states, runs = Counter(lost=0, stuck=0, duplicated=0, wrong_results=0), Counter(), Counter()
        stored = {job_id for (job_id,) in self.cluster.query("SELECT id FROM jobs")} - self.earlier_jobs
        faults["duplicated"] += len(stored - self.accepted.keys())
        versions = Counter(job_id for (job_id,) in self.cluster.query("SELECT job_id FROM adapter_versions"))
        for job_id, (api, collection) in self.accepted.items():
            response = insist(api, "GET", f"{collection}/{job_id}")
            if response.is_error:
                faults["lost"] += 1
                continue
            job = response.json()
            states[job["state"]] += 1
            if job["state"] not in ENDED:
                faults["stuck"] += 1
                continue
            events = list(api.events(f"{collection}/{job_id}"))
            history = Counter(event.get("state") for event in events)
            runs[history["RUNNING"]] += 1
            faults["duplicated"] += sum(history[state] for state in ENDED) != 1 or versions[job_id] > 1
            if job["state"] == "SUCCEEDED":
                faults["wrong_results"] += not self.is_whole(api, collection, job, events, versions)
        pairs = [pair for api, profile_id, _ in self.teachers for pair in api.every(f"/v1/profiles/{profile_id}/pairs")]
        faults["lost_choices"] = sum(self.verdicts.get(pair["id"], "A") != pair["verdict"] for pair in pairs)
        return {"faults": faults, "states": states, "jobs_by_number_of_runs": dict(sorted(runs.items()))}

    def is_whole(self, api, collection, job, events, versions):
        if collection == SETS:
            streamed = [event["question"]["id"] for event in events if "question" in event]
            return [each["id"] for each in job["questions"]] == streamed and (len(streamed) == 2 or job["shortfall"])
        if collection == EVALUATIONS:
            return len(list(api.every(f"{collection}/{job['id']}/trials"))) == 1 and len(job["contrasts"]) == 3
        stages = (self.cluster.adapters / job["version"][stage]["id"] for stage in ("sft", "dpo"))
        return versions[job["id"]] == 1 and all((path / "adapter_model.safetensors").is_file() for path in stages)


def main(jobs: int = 1000, kills: int = 100, seed: int = 1):
    folder = BUILD / "soak"
    shutil.rmtree(folder, ignore_errors=True)
    with (
        Postgres(folder) as postgres,
        Kafka(folder) as kafka,
        Vllm(folder, tiny_model(), max_loras=4, api_key="vllm-key") as vllm,
        Cluster(folder, postgres, kafka, vllm).running() as cluster,
    ):
        soak, started = Soak(cluster, seed), time.monotonic()
        with ThreadPoolExecutor() as threads:
            for task in [threads.submit(soak.submit, jobs, kills), threads.submit(soak.kill, kills)]:
                task.result()
        deadline = time.monotonic() + DRAIN_SECONDS
        while soak.unfinished() and time.monotonic() < deadline:
            time.sleep(1)
        report = {
            "seed": seed,
            "seconds": round(time.monotonic() - started),
            "jobs": Counter(collection for _, collection in soak.accepted.values()),
            "kills": soak.kills,
            "kills_amid_work": soak.kills_amid_work,
            **soak.audit(),
        }
    (BUILD / "soak.json").write_text(json.dumps(report, indent=2))
    typer.echo(json.dumps(report, indent=2))
    raise typer.Exit(any(report["faults"].values()))


if __name__ == "__main__":
    typer.run(main)
