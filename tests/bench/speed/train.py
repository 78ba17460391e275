"""A training job, from its pairs to both adapters saved, in a process that has run a job before."""

import json
import os
import subprocess
import sys
from typing import Annotated

import torch
import typer
from google.protobuf import json_format
from transformers import AutoModelForCausalLM, AutoTokenizer, Qwen2Config

from quizwright.engines.local.model import pick_device
from quizwright.training.process import ENVIRONMENT
from quizwright.training.recipe import DEFAULT_RECIPE
from quizwright.v1.training_pb2 import TrainerTask
from tests.bench.speed import inputs
from tests.bench.speed.results import FOLDER, record

SHAPED = "7b-shaped"
QWEN_7B = {
    "vocab_size": 152064,
    "hidden_size": 3584,
    "intermediate_size": 18944,
    "num_hidden_layers": 28,
    "num_attention_heads": 28,
    "num_key_value_heads": 4,
}


def train(
    model: Annotated[str, typer.Option(help=f"Or {SHAPED}, for random weights.")] = inputs.MEDIUM_MODEL,
    pairs: int = 25,
    passage: Annotated[int, typer.Option(help="Characters of passage in each brief.")] = 0,
    defaults: Annotated[bool, typer.Option(help="Also time TRL with its default settings.")] = True,
    peer: Annotated[bool, typer.Option(help="Without it, only print Quizwright's figures.")] = True,
):
    """SFT and DPO, against TRL at its best."""
    name = shaped_model(QWEN_7B) if model == SHAPED else model
    task = TrainerTask(model=name, recipe=DEFAULT_RECIPE, comparisons=inputs.pairs(pairs, passage))
    sides = {side: measure(side, task) for side in ["ours", *["peer"] * peer, *["defaults"] * (peer and defaults)]}
    if peer:
        seconds = {side: sides[side]["seconds"] for side in ("ours", "peer")}
        ratio = seconds["peer"] / seconds["ours"]
        record("train", **seconds, unit="seconds", ratio=ratio, model=model, pairs=pairs, passage=passage, sides=sides)


def measure(side, task):
    command = [sys.executable, "-m", "tests.bench.speed.trainers", side]
    typed = json_format.MessageToJson(task)
    done = subprocess.run(
        command, input=typed, env=ENVIRONMENT | os.environ, stdout=subprocess.PIPE, text=True, check=True
    )
    typer.echo(f"{side}: {(measured := done.stdout.splitlines()[-1])}")
    return json.loads(measured)


def shaped_model(shape):
    """Speed depends on a model's shape, not on what it knows. The tokenizer is a small model's."""
    folder = FOLDER / SHAPED
    if not (folder / "tokenizer.json").exists():
        with pick_device():
            AutoModelForCausalLM.from_config(Qwen2Config(**shape), dtype=torch.bfloat16).save_pretrained(folder)
        AutoTokenizer.from_pretrained(inputs.MEDIUM_MODEL).save_pretrained(folder)
        torch.cuda.empty_cache()
    return str(folder)
