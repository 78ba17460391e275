"""What every stage of training shares: TRL's settings, reporting each step, and the probe of what was learnt."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, cast

import torch
from peft import PeftModel
from torch import Tensor
from torch.nn import functional
from transformers import PreTrainedModel, PreTrainedTokenizerFast, TrainerCallback, TrainerState

from quizwright.engines.local.model import can_share_a_row, encode, load
from quizwright.errors import FailedPrecondition
from quizwright.questions import prompt
from quizwright.training.trainer import packing
from quizwright.v1.generation_pb2 import Likelihood
from quizwright.v1.job_pb2 import Progress
from quizwright.v1.question_pb2 import Brief, Question

Report = Callable[[Progress], None]


class Base(NamedTuple):
    """No job changes it, so one serves them all."""

    model: PreTrainedModel
    tokenizer: PreTrainedTokenizerFast

    @classmethod
    def load(cls, name: str) -> Base:
        model, tokenizer = load(name)
        if can_share_a_row(model):
            model.set_attn_implementation(packing.ATTENTION)
        return cls(model, tokenizer)


def settings(model: PeftModel, batch_size: int, rows_that_fit: int, seed: int) -> dict[str, Any]:
    # Any size in between would weigh the rows of a short last batch unevenly.
    rows_at_once = batch_size if batch_size <= rows_that_fit else 1
    return {
        "per_device_train_batch_size": rows_at_once,
        "gradient_accumulation_steps": batch_size // rows_at_once,
        "activation_checkpointing": not rows_that_fit,
        # The base is in bf16 already where that pays, and autocast would only add casts.
        "bf16": False,
        "use_cpu": model.device.type == "cpu",
        "seed": seed,
        # TRL's defaults would cut a long row without a word, and pad a short one.
        "max_length": None,
        "pad_to_multiple_of": None,
        # A mixture's routing is not ours to balance.
        "router_aux_loss_coef": 0.0,
        "logging_steps": 1,
        "logging_nan_inf_filter": False,
        "report_to": "none",
        "disable_tqdm": True,
    }


@torch.no_grad()
def likelihood(model: PeftModel, tokenizer: PreTrainedTokenizerFast, brief: Brief, question: Question) -> Likelihood:
    """Over the tokens that the engines score."""
    asked = prompt.ask(brief)
    tokens_1T = torch.tensor([encode(tokenizer, [*asked, prompt.reply(question)])], device=model.device)
    if packing.is_used_by(model.eval()):
        logprobs_T = cast(Tensor, packing.score(model, tokens_1T, tokens_1T).log_probs)[0]
    else:
        logprobs_T = -functional.cross_entropy(
            model(tokens_1T).logits[0, :-1].float(), tokens_1T[0, 1:], reduction="none"
        )
    return Likelihood(token_logprobs=logprobs_T[len(encode(tokenizer, asked)) - 1 :].tolist())


class Reporter(TrainerCallback):
    def __init__(self, stage: str, report: Report) -> None:
        self._stage = stage
        self._report = report

    def on_train_begin(self, args: Any, state: TrainerState, control: Any, **_: Any) -> None:
        self._report(Progress(stage=self._stage, done=state.global_step, total=state.max_steps))

    def on_log(self, args: Any, state: TrainerState, control: Any, **details: Any) -> None:
        if (loss := details["logs"].get("loss")) is None:
            return
        if not math.isfinite(loss):
            raise FailedPrecondition(f"{self._stage} diverged at step {state.global_step}: lower its learning rate")
        self._report(Progress(stage=self._stage, done=state.global_step, total=state.max_steps, loss=loss))
