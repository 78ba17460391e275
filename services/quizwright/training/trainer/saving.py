"""Saving an adapter in PEFT's format, with a record of what it was made from."""

import hashlib
import json
from pathlib import Path
from typing import Any

from peft import PeftModel
from transformers import PreTrainedTokenizerFast
from transformers.utils import CONFIG_NAME
from transformers.utils.hub import cached_file, extract_commit_hash

from quizwright.messages import to_dict
from quizwright.questions.prompt import PROMPT_NAME
from quizwright.v1.training_pb2 import TrainerTask

RECORD = "quizwright.json"


def save(model: PeftModel, tokenizer: PreTrainedTokenizerFast, task: TrainerTask, stage: str) -> None:
    folder = Path(task.folder) / stage
    # PEFT keeps a set, whose order, and so the adapter's name, would differ from process to process.
    config: Any = model.peft_config["default"]
    config.target_modules = sorted(config.target_modules)
    # TRL's DPO adds a frozen copy of the adapter, which is not wanted.
    model.save_pretrained(str(folder), selected_adapters=["default"], save_embedding_layers=False)
    # PEFT adds a model card that is an empty form.
    (folder / "README.md").unlink()
    data = b"".join(comparison.SerializeToString(deterministic=True) for comparison in task.comparisons)
    record = {
        "stage": stage,
        "training_job_id": task.job_id,
        "base_model": task.model,
        "base_revision": extract_commit_hash(cached_file(task.model, CONFIG_NAME, local_files_only=True), None),
        "chat_template_sha256": hashlib.sha256(tokenizer.get_chat_template().encode()).hexdigest(),
        "prompt": PROMPT_NAME,
        "pair_ids": [comparison.pair_id for comparison in task.comparisons if comparison.pair_id],
        "data_sha256": hashlib.sha256(data).hexdigest(),
        "recipe": to_dict(task.recipe),
    }
    (folder / RECORD).write_text(json.dumps(record, indent=2), encoding="utf-8")
