"""The alignment paper's two stages, on one LoRA adapter: SFT (equation 1), then DPO (equations 2 to 4)."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import torch
from peft import PeftModel
from transformers import PreTrainedModel, PreTrainedTokenizerFast, TrainerCallback, TrainerState, set_seed
from trl import DPOConfig, SFTConfig

from quizwright.engines.local.model import can_share_a_row, context_length, encode, load
from quizwright.errors import FailedPrecondition
from quizwright.questions import prompt
from quizwright.training.trainer import memory, packing
from quizwright.training.trainer.estimate import Estimate
from quizwright.training.trainer.lora import with_new_adapter
from quizwright.training.trainer.rows import Row, completions, imitation, make_row, preferences
from quizwright.training.trainer.saving import save
from quizwright.training.trainer.trainers import Dpo, Sft, scorer
from quizwright.v1.generation_pb2 import Likelihood
from quizwright.v1.job_pb2 import Progress
from quizwright.v1.training_pb2 import TrainerReport, TrainerTask

Report = Callable[[Progress], None]


class Base(NamedTuple):
    """No job changes it, so one serves them all."""

    model: PreTrainedModel
    tokenizer: PreTrainedTokenizerFast

    @classmethod
    def load(cls, name: str) -> "Base":
        model, tokenizer = load(name)
        if can_share_a_row(model):
            model.set_attn_implementation(packing.ATTENTION)
        return cls(model, tokenizer)


def train(base: Base, task: TrainerTask, report: Report) -> TrainerReport.Result:
    run = Run.begin(base, task, report)
    sft = run.sft()
    before = run.likelihood()
    sft.train()
    del sft
    save(run.model, base.tokenizer, task, "sft")
    run.dpo().train()
    save(run.model, base.tokenizer, task, "dpo")
    return TrainerReport.Result(base=before, tuned=run.likelihood())


@dataclass(frozen=True)
class Run:
    base: Base
    task: TrainerTask
    model: PeftModel
    imitated: list[Row]
    rows: list[Row]
    report: Report

    @classmethod
    def begin(cls, base: Base, task: TrainerTask, report: Report) -> "Run":
        row = partial(make_row, tokenizer=base.tokenizer, max_tokens=context_length(base.model))
        rows = list(map(row, task.comparisons))
        imitated = [row(imitation(each)) for each in task.comparisons if not each.contrast_only]
        set_seed(task.recipe.seed)
        estimate = Estimate(imitated, rows, task.recipe)

        def with_estimate(progress: Progress) -> None:
            progress.MergeFrom(Progress(seconds_left=estimate.seconds_left(progress)))
            report(progress)

        return cls(base, task, with_new_adapter(base.model), imitated, rows, with_estimate)

    def sft(self) -> Sft:
        recipe = self.task.recipe
        config = SFTConfig(
            num_train_epochs=recipe.sft_epochs,
            learning_rate=recipe.sft_learning_rate,
            dataset_kwargs={"skip_prepare_dataset": True},
            **self._settings(memory.rows_that_fit(self.base.model, self.imitated, sides=1)),
        )
        return Sft(
            self.model,
            args=config,
            train_dataset=completions(self.imitated),
            processing_class=self.base.tokenizer,
            callbacks=[_Reporter("sft", self.report)],
        )

    def dpo(self) -> Dpo:
        pairs_that_fit = memory.rows_that_fit(self.base.model, self.rows, sides=2)
        recipe = self.task.recipe
        config = DPOConfig(
            num_train_epochs=recipe.dpo_epochs,
            learning_rate=recipe.dpo_learning_rate,
            beta=recipe.beta,
            **self._settings(pairs_that_fit),
        )
        return Dpo(
            self.model,
            args=config,
            train_dataset=preferences(self.rows),
            processing_class=self.base.tokenizer,
            callbacks=[_Reporter("dpo", self.report)],
            references_at_once=max(1, pairs_that_fit),
        )

    @torch.no_grad()
    def likelihood(self) -> Likelihood:
        """Of the first chosen question, over the tokens that the engines score."""
        first = self.task.comparisons[0]
        asked = prompt.ask(first.brief)
        tokens = encode(self.base.tokenizer, [*asked, prompt.reply(first.chosen)])
        tokens_1T = torch.tensor([tokens], device=self.model.device)
        labels_1T = tokens_1T.clone()
        labels_1T[:, : len(encode(self.base.tokenizer, asked))] = packing.UNSCORED
        scores = scorer(self.model.eval())(input_ids=tokens_1T, labels=labels_1T, fused_lm_head=True)
        return Likelihood(token_logprobs=scores.log_probs[scores.label_mask].tolist())

    def _settings(self, rows_that_fit: int) -> dict[str, Any]:
        batch_size = self.task.recipe.batch_size
        # Any size in between would weigh the rows of a short last batch unevenly.
        rows_at_once = batch_size if batch_size <= rows_that_fit else 1
        return {
            "output_dir": str(Path(self.task.folder) / "trl"),
            "per_device_train_batch_size": rows_at_once,
            "gradient_accumulation_steps": batch_size // rows_at_once,
            "activation_checkpointing": not rows_that_fit,
            # The base is in bf16 already where that pays, and autocast would only add casts.
            "bf16": False,
            "use_cpu": self.model.device.type == "cpu",
            "seed": self.task.recipe.seed,
            # TRL's defaults would cut a long row without a word, and pad a short one.
            "max_length": None,
            "pad_to_multiple_of": None,
            # A mixture's routing is not ours to balance.
            "router_aux_loss_coef": 0.0,
            "logging_steps": 1,
            "logging_nan_inf_filter": False,
            "save_strategy": "no",
            "report_to": "none",
            "disable_tqdm": True,
        }


class _Reporter(TrainerCallback):
    def __init__(self, stage: str, report: Report) -> None:
        self._stage = stage
        self._report = report

    def on_train_begin(self, args: Any, state: TrainerState, control: Any, **_: Any) -> None:
        self._report(Progress(stage=self._stage, total=state.max_steps))

    def on_log(self, args: Any, state: TrainerState, control: Any, **details: Any) -> None:
        if (loss := details["logs"].get("loss")) is None:
            return
        if not math.isfinite(loss):
            raise FailedPrecondition(f"{self._stage} diverged at step {state.global_step}: lower its learning rate")
        self._report(Progress(stage=self._stage, done=state.global_step, total=state.max_steps, loss=loss))
