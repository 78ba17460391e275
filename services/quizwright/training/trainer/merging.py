"""Making a tuned adapter part of its base, so that the result can be served, and teachers' adapters built on it."""

import json
import tempfile
from pathlib import Path
from typing import Any

import torch
from peft import PeftModel
from transformers import AutoModelForCausalLM, AutoTokenizer

from quizwright.engines.adapters import RECORD, AdapterFolder
from quizwright.errors import FailedPrecondition
from quizwright.training.trainer.saving import revision


def merged(adapters: AdapterFolder, adapter_id: str) -> Path:
    """The folder has the adapter's name, so a model's name never comes to stand for other weights."""
    adapter, target = adapters.find(adapter_id), adapters.root.resolve() / ".models" / adapter_id
    if target.exists():
        return target
    record = json.loads((adapter / RECORD).read_text(encoding="utf-8")) if (adapter / RECORD).exists() else {}
    if "tuning" not in record:
        raise FailedPrecondition(f"adapter {adapter_id} did not come from a tuning, and a base is every tenant's")
    name = record["base_model"]
    base: Any = AutoModelForCausalLM.from_pretrained(name, dtype="auto")
    if revision(name) != record["base_revision"]:
        raise FailedPrecondition(f"{name} has changed since the adapter was trained on it")
    target.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch, torch.no_grad():
        PeftModel.from_pretrained(base, adapter).merge_and_unload().save_pretrained(written := Path(scratch) / "model")
        AutoTokenizer.from_pretrained(name).save_pretrained(written)
        written.rename(target)
    return target
