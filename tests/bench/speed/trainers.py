"""One side of the `train` benchmark, in a process of its own so that its peak memory is its own.

Reads a task from standard input. Its last line of output is what it measured.
"""

import gc
import json
import resource
import sys
import time
from contextlib import nullcontext
from functools import partial
from tempfile import TemporaryDirectory

import torch
from google.protobuf import json_format
from peft.helpers import disable_input_dtype_casting

from quizwright.training.trainer.common import Base
from quizwright.training.trainer.lora import shared_copy
from quizwright.training.trainer.stages import train
from quizwright.v1.training_pb2 import TrainerTask
from tests.support.stock import StockJob, load_stock

WARM_UP_PAIRS = 2


def stock(model, *, tuned):
    # On a CPU, plain products in bf16 beat the fused attention kernel.
    base, tokenizer = load_stock(model, "eager" if tuned and not torch.cuda.is_available() else "sdpa")
    torch.backends.cuda.enable_cudnn_sdp(not tuned)
    settings = {"activation_checkpointing": False, "pad_to_multiple_of": None} if tuned else {}
    dpo = {"precompute_ref_log_probs": True} if tuned else {}

    def run(task):
        job = StockJob(shared_copy(base), tokenizer, task, dpo=dpo, bf16=base.dtype == torch.bfloat16, **settings)
        with disable_input_dtype_casting(job.model) if tuned else nullcontext():
            job.run()

    return base, run


def ours(model):
    base = Base.load(model)
    return base.model, lambda task: train(base, task, lambda _: None)


SIDES = {"ours": ours, "peer": partial(stock, tuned=True), "defaults": partial(stock, tuned=False)}


def timed(work):
    started = time.perf_counter()
    work()
    if torch.cuda.is_available():
        torch.cuda.synchronize()
    return time.perf_counter() - started


def count_products(model, tally):
    """A frozen layer multiplies once on the way forward, and once on the way back if its input needs a gradient."""

    def count(layer, inputs, output):
        tally["operations"] += 2 * inputs[0].numel() * layer.out_features * (1 + output.requires_grad)

    def count_tokens(layer, inputs, output):
        tally["tokens"] += inputs[0].numel()

    for layer in linear_layers(model):
        layer.register_forward_hook(count)
    model.get_input_embeddings().register_forward_hook(count_tokens)


def linear_layers(model):
    return [module for module in model.modules() if type(module) is torch.nn.Linear]


@torch.no_grad()
def operations_per_second(model, tokens=512):
    weights = [layer.weight.to(model.dtype) for layer in linear_layers(model)]
    inputs = {weight.shape[1]: torch.randn(tokens, weight.shape[1]).to(weight) for weight in weights}
    best = min(timed(lambda: [(inputs[each.shape[1]] @ each.T).shape for each in weights]) for _ in range(3))
    return 2 * tokens * sum(weight.numel() for weight in weights) / best


def main(side):
    task = json_format.Parse(sys.stdin.read(), TrainerTask())
    gc.freeze()
    model, run = SIDES[side](task.model)
    tally = {"operations": 0, "tokens": 0}
    count_products(model, tally)
    for comparisons in (task.comparisons[-WARM_UP_PAIRS:], task.comparisons):
        tally.update(operations=0, tokens=0)
        with TemporaryDirectory() as folder:
            job = TrainerTask(model=task.model, recipe=task.recipe, comparisons=comparisons, folder=folder)
            seconds = timed(partial(run, job))
    on_gpu = torch.cuda.is_available()
    peak = torch.cuda.max_memory_allocated() if on_gpu else resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    measured = {"seconds": seconds, "gigabytes": peak / 1e9, "tokens": tally["tokens"]}
    if side == "ours":
        measured["product_seconds"] = tally["operations"] / operations_per_second(model)
    sys.stdout.write(f"\n{json.dumps(measured)}\n")


if __name__ == "__main__":
    main(sys.argv[1])
