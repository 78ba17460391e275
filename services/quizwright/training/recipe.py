"""What training needs, and how it goes unless a job says otherwise."""

from typing import Any

from quizwright.errors import FailedPrecondition
from quizwright.v1.training_pb2 import Recipe

# Twenty-five pairs give few steps, so batches are small. The alignment paper states no settings.
_SHARED: dict[str, Any] = {"sft_epochs": 2, "dpo_epochs": 1, "beta": 0.1, "batch_size": 2, "seed": 0}
DEFAULT_RECIPE = Recipe(
    method=Recipe.TASTE, sft_learning_rate=4e-4, dpo_learning_rate=1e-4, labelled_pairs=12, **_SHARED
)
PAPER_RECIPE = Recipe(method=Recipe.PAPER, sft_learning_rate=2e-4, dpo_learning_rate=5e-5, **_SHARED)


def require_choices(count: int) -> None:
    if not count:
        raise FailedPrecondition("this profile has no choices to train on: choose A or B on at least one pair")
