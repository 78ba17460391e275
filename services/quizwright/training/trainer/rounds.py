"""The CPQG paper's rounds (section 5.1), on one LoRA adapter. Each step of it survives the death of the process."""

import shutil
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from peft import PeftModel, load_peft_weights, set_peft_model_state_dict
from transformers import TrainerCallback, TrainerState, set_seed
from trl import SFTConfig

from quizwright.messages import to_dict
from quizwright.questions.reasoning import PROMPTS
from quizwright.training.recipe import probe, stage_of
from quizwright.training.trainer import corpus, memory
from quizwright.training.trainer.common import Base, Report, Reporter, likelihood, settings
from quizwright.training.trainer.lora import with_new_adapter
from quizwright.training.trainer.saving import save
from quizwright.training.trainer.trainers import Sft
from quizwright.v1.job_pb2 import Progress
from quizwright.v1.training_pb2 import TrainerReport, TrainerTask
from quizwright.v1.tuning_pb2 import TunedRound

_WHOLE = "whole"
"""An empty file in a checkpoint that was written to its end."""


def tune(base: Base, task: TrainerTask, report: Report) -> TrainerReport.Result:
    folder = Path(task.folder)
    rounds = _prepared(base, task, report)
    set_seed(task.tuning.seed)
    model = with_new_adapter(base.model)
    before = likelihood(model, base.tokenizer, *probe())
    for each in rounds:
        stage = stage_of(each.round)
        if (folder / stage).exists():
            set_peft_model_state_dict(model, load_peft_weights(str(folder / stage), device="cpu"))
        else:
            _train(base, model, task, each, report)
            record = {"prompt": PROMPTS["name"], "tuning": to_dict(task.tuning), "problem_count": each.problem_count}
            save(model, base.tokenizer, task, stage, record)
        shutil.rmtree(folder / f"{stage}-checkpoints", ignore_errors=True)
    return TrainerReport.Result(base=before, tuned=likelihood(model, base.tokenizer, *probe()), rounds=rounds)


def _prepared(base: Base, task: TrainerTask, report: Report) -> list[TunedRound]:
    note = Path(task.folder) / "rounds"
    if not note.exists():
        note.parent.mkdir(parents=True, exist_ok=True)
        limit = min(task.tuning.max_tokens, getattr(base.model.config, "max_position_embeddings", 1 << 30))
        counts = TrainerReport.Result(rounds=corpus.prepare(task, base.tokenizer, limit, report))
        (partial := note.with_suffix(".partial")).write_bytes(counts.SerializeToString())
        partial.rename(note)
    return list(TrainerReport.Result.FromString(note.read_bytes()).rounds)


def _train(base: Base, model: PeftModel, task: TrainerTask, round_: TunedRound, report: Report) -> None:
    tuning, stage, rows = task.tuning, stage_of(round_.round), corpus.rows_of(task, round_.round)
    checkpoints = Path(task.folder) / f"{stage}-checkpoints"
    fit = memory.rows_that_fit(base.model, [corpus.longest(rows)], sides=1)
    config = SFTConfig(
        output_dir=str(checkpoints),
        num_train_epochs=tuning.epochs,
        learning_rate=tuning.learning_rate,
        dataset_kwargs={"skip_prepare_dataset": True},
        save_steps=tuning.checkpoint_steps,
        # The older is deleted before the newer is marked as whole, so one more is kept.
        save_total_limit=2,
        **settings(model, tuning.batch_size, fit, tuning.seed),
    )
    callbacks = [Reporter(stage, _Paced(report)), _Checkpoints(report)]
    trainer = Sft(model, args=config, train_dataset=rows, processing_class=base.tokenizer, callbacks=callbacks)
    whole = [each.parent for each in checkpoints.glob(f"*/{_WHOLE}")]
    latest = max(whole, key=lambda each: int(each.name.rpartition("-")[2]), default=None)
    trainer.train(resume_from_checkpoint=str(latest) if latest else None)


@dataclass
class _Paced:
    """Adds the time left in a round, from the pace since it was taken up."""

    report: Report
    _first: tuple[int, float] | None = None

    def __call__(self, progress: Progress) -> None:
        self._first = first_step, started = self._first or (progress.done, time.monotonic())
        if steps := progress.done - first_step:
            progress.seconds_left = (time.monotonic() - started) / steps * (progress.total - progress.done)
        self.report(progress)


@dataclass
class _Checkpoints(TrainerCallback):
    report: Report

    def on_save(self, args: Any, state: TrainerState, control: Any, **_: Any) -> None:
        Path(args.output_dir, f"checkpoint-{state.global_step}", _WHOLE).touch()
        self.report(Progress(stage="checkpoint", done=state.global_step, total=state.max_steps))
