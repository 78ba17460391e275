"""What training needs, and how it goes unless a job says otherwise."""

from quizwright.errors import FailedPrecondition
from quizwright.v1.training_pb2 import Recipe

# Twenty-five pairs give few steps, so batches are small. The alignment paper states no settings.
DEFAULT_RECIPE = Recipe(
    sft_epochs=2,
    sft_learning_rate=2e-4,
    dpo_epochs=1,
    dpo_learning_rate=5e-5,
    beta=0.1,
    batch_size=2,
    seed=0,
    method=Recipe.TASTE,
    labelled_pairs=12,
)


def require_choices(count: int) -> None:
    if not count:
        raise FailedPrecondition("this profile has no choices to train on: choose A or B on at least one pair")
