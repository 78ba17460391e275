"""Saving an adapter in PEFT's format, with a record of what it was made from."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from peft import PeftModel
from transformers import PreTrainedTokenizerFast
from transformers.utils import CONFIG_NAME
from transformers.utils.hub import cached_file, extract_commit_hash

from quizwright.engines.adapters import RECORD
from quizwright.v1.training_pb2 import TrainerTask


def save(
    model: PeftModel, tokenizer: PreTrainedTokenizerFast, task: TrainerTask, stage: str, learnt_from: Mapping[str, Any]
) -> None:
    """The folder with the stage's name appears whole or not at all."""
    folder = Path(task.folder) / f"{stage}.partial"
    # PEFT keeps a set, whose order, and so the adapter's name, would differ from process to process.
    config: Any = model.peft_config["default"]
    config.target_modules = sorted(config.target_modules)
    # TRL's DPO adds a frozen copy of the adapter, which is not wanted.
    model.save_pretrained(str(folder), selected_adapters=["default"], save_embedding_layers=False)
    # PEFT adds a model card that is an empty form.
    (folder / "README.md").unlink()
    record = {
        "stage": stage,
        "training_job_id": task.job_id,
        "base_model": task.model,
        "base_revision": revision(task.model),
        "chat_template_sha256": hashlib.sha256(tokenizer.get_chat_template().encode()).hexdigest(),
        **learnt_from,
    }
    (folder / RECORD).write_text(json.dumps(record, indent=2), encoding="utf-8")
    folder.rename(folder.with_suffix(""))


def revision(model: str) -> str | None:
    """None for a model in a folder."""
    return extract_commit_hash(cached_file(model, CONFIG_NAME, local_files_only=True), None)
