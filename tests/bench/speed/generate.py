"""32 drafts at once, eight for each of four teachers' adapters, with no grammar and no gate."""

import asyncio
import time
from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
import typer
from peft import PeftModel

from quizwright.engines.adapters import AdapterFolder
from quizwright.engines.endpoint import Endpoint
from quizwright.engines.engine import Request
from quizwright.engines.local.model import load
from quizwright.engines.vllm import VllmEngine
from quizwright.questions import prompt
from quizwright.v1.question_pb2 import Brief
from tests.bench.speed.engines import local_engine, vllm_server
from tests.bench.speed.inputs import MEDIUM_MODEL, QUESTIONS
from tests.bench.speed.results import rates, record
from tests.support.models import random_adapter, running

ADAPTERS, REQUESTS, TOKENS = 4, 32, 96
SUBJECTS = ["History", "Java programming", "Mathematics"]
"""A round for each. They have different examples, so a round finds only the system turn in a cache."""


def generate(model: str = MEDIUM_MODEL, vllm: bool = True):
    """Tokens a second from the local engine, against transformers with PEFT."""
    with TemporaryDirectory() as folder:
        rounds = asyncio.run(alternate(model, Path(folder), vllm))
    others = {"vllm": rates(rounds["vllm"], rounds["peer"])["ours"]} if vllm else {}
    record("generate", **rates(rounds["ours"], rounds["peer"]), unit="tokens a second", model=model, **others)


async def alternate(model, folder, with_vllm):
    adapters = AdapterFolder(folder / "adapters")
    ids = [random_adapter(model, adapters, seed) for seed in range(ADAPTERS)]
    stock, tokenizer = stock_model(model, adapters, ids)
    async with AsyncExitStack() as stack:
        ours = await stack.enter_async_context(local_engine(model, adapters))
        sides = {"ours": partial(by_engine, ours), "peer": partial(asyncio.to_thread, by_peft, stock, tokenizer)}
        if with_vllm:
            server = stack.enter_context(vllm_server(folder, model, max_loras=ADAPTERS + 1))
            engine = await stack.enter_async_context(running(VllmEngine(model, Endpoint(server.url, None), adapters)))
            sides["vllm"] = partial(by_engine, engine)
        for write in sides.values():
            await write(
                [Request(chat=[{"role": "user", "content": "Hi"}], max_tokens=4, adapter_id=id_) for id_ in ids]
            )
        rounds = {side: [] for side in sides}
        for subject in SUBJECTS:
            for side, write in sides.items():
                started = time.perf_counter()
                texts = await write(requests(subject, ids))
                seconds = time.perf_counter() - started
                rounds[side].append((sum(len(tokenizer.tokenize(text)) for text in texts), seconds))
                typer.echo(f"{side}: {rounds[side][-1]}")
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
    base, tokenizer = load(name)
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
