"""How much longer a job will take, from its pace so far."""

import time
from collections.abc import Sequence

from quizwright.engines.tokens import shared_length
from quizwright.training.trainer.rows import Row
from quizwright.v1.job_pb2 import Progress
from quizwright.v1.training_pb2 import Recipe


class Estimate:
    """Work is counted in tokens through the model, of which a backward pass costs about as much as a forward one."""

    def __init__(self, imitated: Sequence[Row], rows: Sequence[Row], recipe: Recipe) -> None:
        instructions = min(shared_length(rows[0].prompt_ids, row.prompt_ids) for row in rows)
        saved = instructions * (1 - 1 / min(recipe.batch_size, len(rows)))
        chosen = sum(len(row.prompt_ids) + len(row.chosen_ids) - saved for row in imitated)
        both = sum(len(row.prompt_ids) + len(row.chosen_ids) + len(row.rejected_ids) - saved for row in rows)
        sft, reference, dpo = 2 * recipe.sft_epochs * chosen, both, 2 * recipe.dpo_epochs * both
        self._spans = {"sft": (0.0, sft), "dpo": (sft + reference, dpo)}
        self._total = sft + reference + dpo
        self._started = time.monotonic()

    def seconds_left(self, progress: Progress) -> float | None:
        """None before the first step."""
        before, work = self._spans[progress.stage]
        if not (done := before + work * progress.done / progress.total):
            self._started = time.monotonic()
            return None
        return max(0, (time.monotonic() - self._started) * (self._total - done) / done)
