"""The engines that the benchmarks run."""

import torch

from quizwright.engines.local.engine import LocalEngine
from quizwright.engines.local.model import pick_dtype
from tests.stack.servers import Vllm
from tests.support.models import running


def local_engine(model, adapters=None):
    return running(LocalEngine(model, adapters))


def vllm_server(folder, model, *flags, **options):
    dtype = str(pick_dtype(torch.device("cpu"))).removeprefix("torch.")
    return Vllm(folder, model, flags=[f"--dtype={dtype}", *flags], **options)
