"""What the gateway, gRPC, the job queue and the database cost a vLLM server's throughput."""

import asyncio
import json
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import typer
from prometheus_client.parser import text_string_to_metric_families

from tests.bench.speed.engines import vllm_server
from tests.bench.speed.inputs import MEDIUM_MODEL, briefs
from tests.bench.speed.results import rates, record
from tests.support.product import Up


def overhead(model: str = MEDIUM_MODEL, rounds: int = 3, count: int = 16):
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
            for brief in briefs(1 + rounds):
                server.get("/recorded")
                ours.append(timed(server, through_gateway, api, brief, count if ours else 2))
                peer.append(timed(server, asyncio.run, replay(vllm.url, server.get("/recorded").json())))
                typer.echo(f"ours: {ours[-1]}, peer: {peer[-1]}")
    # The first round warms up, and has the judge sit its entrance exam.
    record("overhead", **rates(ours[1:], peer[1:]), unit="tokens a second", model=model, count=count)


def through_gateway(api, brief, count):
    path = api.create("/v1/question-sets", subject=brief.subject, topic=brief.topic, count=count, seed=0)
    assert list(api.events(path))


async def replay(url, requests):
    """Each goes as soon as vLLM has answered as many as it had when Quizwright sent it, so the load is the same."""
    async with httpx.AsyncClient(base_url=url, trust_env=False, timeout=None, limits=httpx.Limits()) as server:
        sent, answered = set(), 0
        for request in requests:
            while answered < request["after"]:
                done, sent = await asyncio.wait(sent, return_when=asyncio.FIRST_COMPLETED)
                answered += len([each.result().raise_for_status() for each in done])
            # The salt keeps it from finding the first run's prompts in the prefix cache.
            body = json.loads(request["body"]) | {"cache_salt": "replay"}
            sent.add(asyncio.create_task(server.post(request["path"], json=body)))
        await asyncio.gather(*sent)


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
