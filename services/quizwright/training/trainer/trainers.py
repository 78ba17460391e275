"""TRL's trainers, with its losses untouched, asking the model for log-probabilities more cheaply."""

from functools import partial
from typing import Any

import torch
from trl import DPOTrainer, SFTTrainer

from quizwright.training.trainer import packing


def scorer(model: Any) -> Any:
    """A model that cannot be packed answers for itself, through the head that TRL has given it."""
    return partial(packing.score, model) if packing.is_used_by(model) else model


class Sft(SFTTrainer):
    def compute_loss(self, model: Any, *arguments: Any, **options: Any) -> Any:
        return super().compute_loss(scorer(model), *arguments, **options)  # type: ignore[no-untyped-call]


class Dpo(DPOTrainer):
    """Its reference is the model as it is given, which scores each pair once, before the first step."""

    def __init__(self, *arguments: Any, references_at_once: int, **options: Any) -> None:
        super().__init__(*arguments, **options)
        # TRL's own precompute_ref_log_probs would hash every weight of the base, in every job.
        pairs: Any = self.train_dataset
        rows = list(pairs)
        scores = [self._reference(rows[at : at + references_at_once]) for at in range(0, len(rows), references_at_once)]
        chosen, rejected = torch.cat(scores, dim=1).tolist()
        self.train_dataset = pairs.add_column("ref_chosen_logps", chosen).add_column("ref_rejected_logps", rejected)
        self.precompute_ref_logps = True

    def compute_loss(self, model: Any, *arguments: Any, **options: Any) -> Any:
        return super().compute_loss(scorer(model), *arguments, **options)  # type: ignore[no-untyped-call]

    def _prepare_dataset(self, dataset: Any, *_: Any, **__: Any) -> Any:
        """It holds tokens already."""
        return dataset

    @torch.no_grad()
    def _reference(self, rows: list[Any]) -> Any:
        batch = self._prepare_inputs(self.data_collator(rows))
        labels = batch["input_ids"].masked_fill(batch.pop("completion_mask") == 0, packing.UNSCORED)
        return scorer(self.model)(**batch, labels=labels, fused_lm_head=True).log_probs.sum(1).view(2, -1)
