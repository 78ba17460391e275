"""Continuous batching: each step advances the most urgent sequences in one forward pass."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor
from transformers import PreTrainedModel

from quizwright.engines.local.layout import Layout, Span, cache_shape
from quizwright.engines.local.lora import Mixer
from quizwright.engines.local.prefixes import Prefixes
from quizwright.engines.local.sequence import Sequence

MAX_SEQUENCES = 32
MAX_CACHE_BYTES = 4 << 30
"""Reserved for each class of priority. A cache takes up memory only as it fills."""
STEP_TOKENS = 256
"""A longer prompt is read over several steps, so that an urgent request never waits long for its turn."""


class Batcher:
    def __init__(self, model: PreTrainedModel) -> None:
        self._model = model
        self._prefixes = Prefixes()
        self._mixer = Mixer(model)

    @torch.inference_mode()
    def step(self, sequences: list[Sequence]) -> None:
        """Advances the first of the most urgent sequences. The others keep their caches, and wait."""
        priority = min(sequence.priority for sequence in sequences)
        batch = [sequence for sequence in sequences if sequence.priority == priority]
        with _blaming(batch):
            chosen = self._choose(batch)
            with _blaming([sequence for sequence, _ in chosen]):
                self._advance(chosen)

    def _advance(self, batch: list[tuple[Sequence, int]]) -> None:
        spans: dict[Sequence, Span] = {}
        row: list[int] = []
        for sequence, count in batch:
            start, end = sequence.computed, sequence.computed + count
            spans[sequence] = Span(range(len(row), len(row) + count), start, end, sequence.segments(end))
            row += sequence.tokens[start:end]
        wanted = [(each, position) for each, span in spans.items() for position in each.wanted_positions(span)]
        rows = [spans[each].rows.start + position - each.computed for each, position in wanted]

        layout = Layout(list(spans.values()), self._model.device)
        with self._mixer.applying([sequence.lora for sequence, count in batch for _ in range(count)]):
            logits_WV = self._model(
                input_ids=self._tensor(row)[None],
                position_ids=layout.positions_T[None],
                logits_to_keep=self._tensor(rows),
                use_cache=False,
                layout=layout,
            ).logits[0]

        for (sequence, position), logits_V in zip(wanted, logits_WV.float().cpu(), strict=True):
            with _blaming([sequence]):
                sequence.read(position, logits_V)
        for sequence, span in spans.items():
            sequence.computed = span.end
            if sequence.done and not sequence.error:
                self._prefixes.remember(sequence)

    def _choose(self, urgent: list[Sequence]) -> list[tuple[Sequence, int]]:
        """Picks sequences, and how many tokens of each, within the limits of one step."""
        running = [sequence for sequence in urgent if sequence.computed]
        chosen, tokens_left = [], STEP_TOKENS
        for sequence in running + [sequence for sequence in urgent if not sequence.computed]:
            if not tokens_left or not (sequence.computed or self._has_room(sequence, running)):
                break
            if not sequence.computed:
                if not self._begin(sequence, running):
                    continue
                running.append(sequence)
            count = min(len(sequence.tokens) - sequence.computed, tokens_left)
            chosen.append((sequence, count))
            tokens_left -= count
        return chosen

    def _has_room(self, sequence: Sequence, running: list[Sequence]) -> bool:
        positions = sum(each.max_length - each.borrowed_length for each in [sequence, *running])
        shape = cache_shape(self._model.config, positions)
        fits = math.prod(shape) * self._model.dtype.itemsize <= MAX_CACHE_BYTES
        return not running or (len(running) < MAX_SEQUENCES and fits)

    def _begin(self, sequence: Sequence, running: list[Sequence]) -> bool:
        """Gives a sequence what others have computed of the same prompt, and a cache for the rest."""
        known = self._prefixes.lend(sequence, running)
        if known is not None:
            sequence.begin(known, self._new_cache)
        return known is not None

    def _new_cache(self, positions: int) -> Tensor:
        shape = cache_shape(self._model.config, positions)
        return torch.empty(shape, dtype=self._model.dtype, device=self._model.device)

    def _tensor(self, values: list[int]) -> Tensor:
        return torch.tensor(values, dtype=torch.long, device=self._model.device)


@contextmanager
def _blaming(sequences: list[Sequence]) -> Iterator[None]:
    """Keeps a failure to the sequences that it may have spoilt, so that other tenants' requests go on."""
    try:
        yield
    except Exception as error:
        for sequence in sequences:
            sequence.error = error
