"""Scoring questions on both rubrics. Every side has the same engine, and the same prompt up to its last line."""

import asyncio
import json
import time

import typer

from quizwright.judge import panel, scoring
from quizwright.judge.asking import Judge
from quizwright.judge.rubric import Rubrics
from quizwright.v1.judge_pb2 import Scoring
from tests.bench.speed.engines import local_engine
from tests.bench.speed.inputs import DEFAULT_MODEL, QUESTIONS, briefs
from tests.bench.speed.results import rates, record

RUBRICS = Rubrics()


def judge(model: str = DEFAULT_MODEL, rounds: int = 4, at_once: int = 5):
    """Questions scored a minute, against one JSON reply for each rubric."""
    timings = asyncio.run(in_turn(model, rounds, at_once))
    bare = rates(timings["ours"], timings["bare"])
    record(
        "judge", **rates(timings["ours"], timings["papers"]), unit="questions a minute", model=model, no_reasons=bare
    )


async def ours(judge, rubric, brief, question):
    return await panel.score([judge], RUBRICS[rubric], Scoring(), brief, question)


async def papers(judge, rubric, brief, question):
    """The alignment paper's judge gives scores alone. The CPQG paper's gives a reason for each."""
    if rubric == "alignment":
        return await bare(judge, rubric, brief, question)
    return await scoring.with_reasons(judge, RUBRICS[rubric], list(RUBRICS[rubric].dimensions), brief, question)


async def bare(judge, rubric, brief, question):
    dimensions = RUBRICS[rubric].dimensions
    schema = {
        "type": "object",
        "properties": {
            name: {"enum": [int(reply) if reply.isdigit() else reply for reply in each.scale]}
            for name, each in dimensions.items()
        },
        "required": list(dimensions),
        "additionalProperties": False,
    }
    return json.loads(await judge.write(scoring.ask(RUBRICS[rubric], brief, question, "Reply in JSON."), 128, schema))


async def in_turn(model, rounds, at_once):
    timings, work = {}, list(zip(briefs(len(QUESTIONS)), QUESTIONS, strict=True))
    for side in (ours, papers, bare):
        # An engine each, so that none finds a question in the cache of the side before.
        async with local_engine(model) as engine:
            await timed(side, engine, work[-1:])
            batches = (work[at * at_once : (at + 1) * at_once] for at in range(rounds))
            timings[side.__name__] = [await timed(side, engine, batch) for batch in batches]
        typer.echo(f"{side.__name__}: {timings[side.__name__]}")
    return timings


async def timed(side, engine, batch):
    started = time.perf_counter()
    scores = await asyncio.gather(
        *(side(Judge(engine), rubric, *each) for rubric in ("alignment", "cpqg") for each in batch)
    )
    assert all(scores)
    return len(batch), (time.perf_counter() - started) / 60
