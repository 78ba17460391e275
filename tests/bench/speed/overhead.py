"""What the gateway, gRPC, the job queue and the database cost a vLLM server's throughput."""

import asyncio
import json
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import typer
from prometheus_client.parser import text_string_to_metric_families

from quizwright.v1.question_pb2 import Brief
from tests.bench.speed.engines import vllm_server
from tests.bench.speed.inputs import briefs
from tests.bench.speed.results import rates, record
from tests.support.models import SMALL_MODEL
from tests.support.product import Up


def overhead(model: str = SMALL_MODEL, rounds: int = 2, count: int = 4):
    """Tokens a second for a question set through HTTP, against its requests sent straight to vLLM."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        middleware = f"--middleware={__package__}.recorder.Recorder"
        with (
            vllm_server(folder / "data", model, middleware) as vllm,
            httpx.Client(base_url=vllm.url, trust_env=False) as server,
            Up(folder, model, api_key="bench", vllm__url=vllm.url) as up,
            up.api() as api,
        ):
            ours, peer = [], []
            # This one also has the judge sit its entrance exam.
            through_gateway(api, Brief(subject="Java programming", topic="loops"), 1)
            for brief in briefs(rounds):
                server.get("/recorded")
                ours.append(timed(server, through_gateway, api, brief, count))
                peer.append(timed(server, asyncio.run, replay(vllm.url, server.get("/recorded").json())))
                typer.echo(f"ours: {ours[-1]}, peer: {peer[-1]}")
    record("overhead", **rates(ours, peer), unit="tokens a second", model=model, count=count)


def through_gateway(api, brief, count):
    path = api.create("/v1/question-sets", subject=brief.subject, topic=brief.topic, count=count, seed=0)
    list(api.events(path))
    api.succeeded(path)


async def replay(url, requests):
    """Each is sent, and a spare draft dropped, once vLLM has answered as many as it had in the first run."""
    answered, progress = 0, asyncio.Condition()

    async def reaching(count):
        async with progress:
            await progress.wait_for(lambda: answered >= count)

    async def repeat(request):
        nonlocal answered
        await reaching(request["after"])
        # The salt keeps it from finding the first run's prompts in the prefix cache.
        body = json.loads(request["body"]) | {"cache_salt": "replay"}
        reply = asyncio.create_task(server.post(request["path"], json=body))
        if request.get("dropped_after") is not None:
            await reaching(request["dropped_after"])
            reply.cancel()
            return
        (await reply).raise_for_status()
        async with progress:
            answered += 1
            progress.notify_all()

    async with httpx.AsyncClient(base_url=url, trust_env=False, timeout=None, limits=httpx.Limits()) as server:
        await asyncio.gather(*(repeat(request) for request in requests if request["body"]))


def timed(server, work, *arguments):
    before, started = tokens_written(server), time.perf_counter()
    work(*arguments)
    seconds = time.perf_counter() - started
    return tokens_written(server) - before, seconds


def tokens_written(server):
    families = text_string_to_metric_families(server.get("/metrics").text)
    return sum(
        each.value for family in families for each in family.samples if each.name == "vllm:generation_tokens_total"
    )
