"""Turning comparisons into the rows that TRL trains on."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

from datasets import Dataset
from transformers import PreTrainedTokenizerFast

from quizwright.engines.local.model import encode
from quizwright.engines.tokens import shared_length
from quizwright.errors import FailedPrecondition
from quizwright.questions import prompt
from quizwright.training.trainer.packing import UNSCORED
from quizwright.v1.preference_pb2 import Comparison


@dataclass(frozen=True)
class Row:
    """A pair's tokens, under TRL's names. Given text, TRL would hash the whole tokenizer in each stage."""

    prompt_ids: list[int]
    chosen_ids: list[int]
    rejected_ids: list[int]

    @property
    def completion(self) -> dict[str, list[int]]:
        labels = [UNSCORED] * len(self.prompt_ids) + self.chosen_ids
        return {"input_ids": self.prompt_ids + self.chosen_ids, "labels": labels}


def make_row(comparison: Comparison, tokenizer: PreTrainedTokenizerFast, max_tokens: int) -> Row:
    """Refuses a row that is too long: cutting it would teach the model to leave out the answer, and never stop."""
    asked = prompt.ask_for_either(comparison.brief, comparison.chosen, comparison.rejected)
    chosen, rejected = (
        encode(tokenizer, [*asked, prompt.reply(each)]) for each in (comparison.chosen, comparison.rejected)
    )
    if (length := max(len(chosen), len(rejected))) > max_tokens:
        raise FailedPrecondition(
            f"pair {comparison.pair_id} has {length} tokens with its prompt, and the limit is {max_tokens}: "
            "change its choice to SKIP, and train again"
        )
    start = min(shared_length(encode(tokenizer, asked), side) for side in (chosen, rejected))
    return Row(chosen[:start], chosen[start:], rejected[start:])


def imitation(comparison: Comparison) -> Comparison:
    """With no other side, the prompt can give the chosen question's fact and key, as generation will."""
    return Comparison(
        pair_id=comparison.pair_id, brief=comparison.brief, chosen=comparison.chosen, rejected=comparison.chosen
    )


def completions(rows: Sequence[Row]) -> Dataset:
    return Dataset.from_list([row.completion for row in rows])


def preferences(rows: Sequence[Row]) -> Dataset:
    return Dataset.from_list(list(map(asdict, rows)))
