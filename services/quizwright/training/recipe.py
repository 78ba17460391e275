"""What training needs, and how it goes unless a job says otherwise."""

from typing import Any

from quizwright.errors import FailedPrecondition, InvalidArgument
from quizwright.questions.style.library import starters
from quizwright.v1.question_pb2 import Brief, Question
from quizwright.v1.training_pb2 import Recipe
from quizwright.v1.tuning_pb2 import Tuning

# Twenty-five pairs give few steps, so batches are small. The alignment paper states no settings.
_SHARED: dict[str, Any] = {"sft_epochs": 2, "dpo_epochs": 1, "beta": 0.1, "batch_size": 2, "seed": 0}
DEFAULT_RECIPE = Recipe(
    method=Recipe.TASTE, sft_learning_rate=4e-4, dpo_learning_rate=1e-4, labelled_pairs=12, **_SHARED
)
PAPER_RECIPE = Recipe(method=Recipe.PAPER, sft_learning_rate=2e-4, dpo_learning_rate=5e-5, **_SHARED)
# Nor does the CPQG paper.
_TUNING = Tuning(
    problem_count=5000, epochs=1, learning_rate=1e-4, batch_size=8, max_tokens=8192, checkpoint_steps=50, seed=0
)


def with_defaults(asked: Tuning) -> Tuning:
    if Tuning.ROUND_UNSPECIFIED in asked.rounds or len(set(asked.rounds)) < len(asked.rounds):
        raise InvalidArgument("rounds must name each of its rounds once")
    if Tuning.QUESTIONS in asked.rounds and asked.corpus:
        raise InvalidArgument("the round QUESTIONS needs prompts, and a corpus has none: run the cpqg preset's qgt arm")
    tuning = Tuning(rounds=[] if asked.rounds else [Tuning.REASONING, Tuning.ANSWERING])
    tuning.MergeFrom(_TUNING)
    tuning.MergeFrom(asked)
    return tuning


def stage_of(round_: Tuning.Round.ValueType) -> str:
    return Tuning.Round.Name(round_).lower()


def probe() -> tuple[Brief, Question]:
    """Any question will show whether a server applies a tuned adapter."""
    return (first := starters()[0]).brief, first.question


def require_choices(count: int) -> None:
    if not count:
        raise FailedPrecondition("this profile has no choices to train on: choose A or B on at least one pair")
