"""Sets of questions through the gate, asked for one after another, as one teacher would."""

import asyncio
import json
import time
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from quizwright.v1.question_pb2 import Brief
from tests.bench.soundness import TOPICS
from tests.bench.speed.engines import local_engine
from tests.bench.speed.inputs import DEFAULT_MODEL
from tests.bench.speed.plain_loop import plain_loop
from tests.bench.speed.results import FOLDER, rates, record
from tests.support.product import Up


def questions(model: str = DEFAULT_MODEL, sets: int = 8, count: int = 10, topics: str = "test"):
    """Gated questions a minute through HTTP, against a plain loop on the same engine."""
    subjects = TOPICS[topics]
    in_turn = (each for row in zip(*subjects.values(), strict=False) for each in zip(subjects, row, strict=True))
    briefs = [Brief(subject=subject, topic=topic) for subject, topic in islice(in_turn, sets)]
    with TemporaryDirectory() as folder, Up(Path(folder), model, api_key="bench") as up, up.api() as api:
        timings = asyncio.run(alternate(api, model, briefs, count))
    ours, peer = (
        [(each[side]["delivered"], each[side]["seconds"] / 60) for each in timings] for side in ("ours", "peer")
    )
    record("questions", **rates(ours, peer), unit="questions a minute", model=model, count=count, sets=timings)


async def alternate(api, model, briefs, count):
    timings = []
    FOLDER.mkdir(parents=True, exist_ok=True)
    async with local_engine(model) as engine:
        with (FOLDER / "questions.jsonl").open("w", encoding="utf-8") as delivered:
            for seed, brief in enumerate(briefs):
                ours = await asyncio.to_thread(through_http, api, brief, count, seed, delivered)
                started = time.perf_counter()
                kept = await plain_loop(engine, brief, count, seed)
                peer = {"delivered": len(kept), "seconds": time.perf_counter() - started}
                timings.append({"topic": brief.topic, "ours": ours, "peer": peer})
                typer.echo(timings[-1])
    return timings


def through_http(api, brief, count, seed, delivered):
    """The clock stops when the questions are all there. Scoring follows, and the peer has none."""
    started = time.perf_counter()
    path = api.create("/v1/question-sets", subject=brief.subject, topic=brief.topic, count=count, seed=seed)
    stages = [(event["progress"]["stage"], time.perf_counter()) for event in api.events(path) if "progress" in event]
    written = next(at for stage, at in stages if stage == "scores")
    job = api.succeeded(path)
    checks = {check["name"] for question in job["questions"] for check in question["checks"]}
    assert "judge_accuracy" not in checks, "the gate left this judge out, and the peer would not"
    print(
        json.dumps({"subject": brief.subject, "delivered": job["questions"], "rejections": job["rejections"]}),
        file=delivered,
    )
    return {
        "delivered": len(job["questions"]),
        "seconds": written - started,
        "scoring_seconds": stages[-1][1] - written,
    }
