"""The alignment paper's two stages, on one LoRA adapter: SFT (equation 1), then DPO (equations 2 to 4)."""

import hashlib
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from peft import PeftModel
from transformers import set_seed
from trl import DPOConfig, SFTConfig

from quizwright.engines.local.model import context_length
from quizwright.messages import to_dict
from quizwright.questions.prompt import PROMPT_NAME
from quizwright.training.trainer import memory
from quizwright.training.trainer.common import Base, Report, Reporter, likelihood, settings
from quizwright.training.trainer.estimate import Estimate
from quizwright.training.trainer.lora import with_new_adapter
from quizwright.training.trainer.rows import Row, completions, imitation, make_row, preferences
from quizwright.training.trainer.saving import save
from quizwright.training.trainer.trainers import Dpo, Sft
from quizwright.v1.generation_pb2 import Likelihood
from quizwright.v1.job_pb2 import Progress
from quizwright.v1.training_pb2 import TrainerReport, TrainerTask


def train(base: Base, task: TrainerTask, report: Report) -> TrainerReport.Result:
    run = Run.begin(base, task, report)
    before = run.likelihood()
    run.sft().train()
    run.save("sft")
    run.dpo().train()
    run.save("dpo")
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
    def begin(cls, base: Base, task: TrainerTask, report: Report) -> Run:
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
            callbacks=[Reporter("sft", self.report)],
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
            callbacks=[Reporter("dpo", self.report)],
            references_at_once=max(1, pairs_that_fit),
        )

    def likelihood(self) -> Likelihood:
        first = self.task.comparisons[0]
        return likelihood(self.model, self.base.tokenizer, first.brief, first.chosen)

    def save(self, stage: str) -> None:
        comparisons = self.task.comparisons
        data = b"".join(each.SerializeToString(deterministic=True) for each in comparisons)
        learnt_from = {
            "prompt": PROMPT_NAME,
            "pair_ids": [each.pair_id for each in comparisons if each.pair_id],
            "data_sha256": hashlib.sha256(data).hexdigest(),
            "recipe": to_dict(self.task.recipe),
        }
        save(self.model, self.base.tokenizer, self.task, stage, learnt_from)

    def _settings(self, rows_that_fit: int) -> dict[str, Any]:
        shared = settings(self.model, self.task.recipe.batch_size, rows_that_fit, self.task.recipe.seed)
        return shared | {"output_dir": str(Path(self.task.folder) / "trl"), "save_strategy": "no"}
