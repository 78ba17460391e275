"""32 drafts at once, eight for each of four teachers' adapters, with no grammar and no gate."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
import typer
from peft import PeftModel
from transformers import AutoTokenizer

from quizwright.engines.adapters import AdapterFolder
from quizwright.engines.endpoint import Endpoint
from quizwright.engines.engine import Request
from quizwright.engines.vllm import VllmEngine
from quizwright.questions import prompt
from quizwright.v1.question_pb2 import Brief
from tests.bench.speed.engines import local_engine, vllm_server
from tests.bench.speed.inputs import MEDIUM_MODEL, QUESTIONS
from tests.bench.speed.results import rates, record
from tests.support.models import random_adapter, running
from tests.support.stock import load_stock

ADAPTERS, REQUESTS, TOKENS = 4, 32, 96
SUBJECTS = ["History", "Java programming", "Mathematics"]
"""A round for each. They have different examples, so a round finds only the system turn in a cache."""


def generate(model: str = MEDIUM_MODEL, vllm: bool = True):
    """Tokens a second from the local engine, against transformers with PEFT."""
    with TemporaryDirectory() as folder:
        rounds = asyncio.run(in_turn(model, Path(folder), vllm))
    others = {"vllm": rates(rounds["vllm"], rounds["peer"])["ours"]} if vllm else {}
    record("generate", **rates(rounds["ours"], rounds["peer"]), unit="tokens a second", model=model, **others)


async def in_turn(model, folder, with_vllm):
    adapters, tokenizer = AdapterFolder(folder / "adapters"), AutoTokenizer.from_pretrained(model)

    async def timed(write):
        await write([Request(chat=[{"role": "user", "content": "Hi"}], max_tokens=4, adapter_id=id_) for id_ in ids])
        rounds = []
        for subject in SUBJECTS:
            started = time.perf_counter()
            texts = await write(requests(subject, ids))
            rounds.append((sum(len(tokenizer.tokenize(text)) for text in texts), time.perf_counter() - started))
        typer.echo(rounds)
        return rounds

    # Each thread that uses torch gets a team of its own, and OpenMP slows them all once they outnumber the cores.
    with ThreadPoolExecutor(1) as thread:
        run = partial(asyncio.get_running_loop().run_in_executor, thread)
        ids = [await run(random_adapter, model, adapters, seed) for seed in range(ADAPTERS)]
        rounds = {"peer": await timed(partial(run, by_peft, *await run(stock_model, model, adapters, ids)))}
    async with local_engine(model, adapters) as engine:
        rounds["ours"] = await timed(partial(by_engine, engine))
    if with_vllm:
        with vllm_server(folder, model, max_loras=ADAPTERS + 1) as server:
            async with running(VllmEngine(model, Endpoint(server.url, None), adapters)) as engine:
                rounds["vllm"] = await timed(partial(by_engine, engine))
    return rounds


def requests(subject, ids):
    return [
        Request(
            chat=prompt.ask(Brief(subject=subject), each.explanation, each.answer),
            max_tokens=TOKENS,
            adapter_id=ids[at % len(ids)],
        )
        for at, each in enumerate(QUESTIONS[:REQUESTS])
    ]


async def by_engine(engine, asked):
    return [sample.text for [sample] in await asyncio.gather(*map(engine.sample, asked))]


def stock_model(name, adapters, ids):
    """The adapters stay in the base's dtype, as they do in the engine."""
    base, tokenizer = load_stock(name)
    model = PeftModel.from_pretrained(base, adapters.find(ids[0]), ids[0], autocast_adapter_dtype=False)
    for id_ in ids[1:]:
        model.load_adapter(adapters.find(id_), id_, autocast_adapter_dtype=False)
    tokenizer.padding_side = "left"
    return model, tokenizer


@torch.no_grad()
def by_peft(model, tokenizer, asked):
    texts = []
    for id_ in dict.fromkeys(request.adapter_id for request in asked):
        model.set_adapter(id_, inference_mode=True)
        chats = [request.chat for request in asked if request.adapter_id == id_]
        batch = tokenizer.apply_chat_template(chats, add_generation_prompt=True, padding=True, return_tensors="pt")
        tokens = model.generate(**batch.to(model.device), max_new_tokens=asked[0].max_tokens, do_sample=False)
        texts += tokenizer.batch_decode(tokens[:, batch["input_ids"].shape[1] :], skip_special_tokens=True)
    return texts
