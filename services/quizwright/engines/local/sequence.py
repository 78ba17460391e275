"""One sample, or one text to measure, on its way through the model."""

from collections.abc import Callable
from dataclasses import dataclass, field

import torch
from torch import Tensor

from quizwright.engines.local.layout import Segment, Span
from quizwright.engines.local.lora import Lora
from quizwright.engines.local.sampling import Sampler

BLOCK = 32
"""What is borrowed ends at a multiple of this, so that prompts which part a few tokens apart are read together."""
SHORTEST_BORROWED = 96
"""Fewer positions cost less to copy once than to read apart at every step."""


@dataclass(eq=False, kw_only=True)
class Sequence:
    tokens: list[int]
    prompt_length: int
    max_length: int
    adapter_id: str
    lora: Lora | None
    priority: int
    sampler: Sampler | None
    """None when the tokens are given, and only their log-probabilities are wanted."""
    logprobs: list[float] | None
    borrowed: list[Segment] = field(default_factory=list)
    """What other sequences had computed of its beginning."""
    cache: Tensor = field(default_factory=lambda: torch.empty(0))
    """For the rest."""
    computed: int = 0
    error: Exception | None = None

    @property
    def done(self) -> bool:
        if self.error:
            return True
        if self.sampler is None:
            return self.computed == len(self.tokens)
        return self.sampler.finished or len(self.tokens) >= self.max_length

    @property
    def borrowed_length(self) -> int:
        return self.borrowed[-1].end if self.borrowed else 0

    def begin(self, known: list[Segment], new_cache: Callable[[int], Tensor]) -> None:
        """Takes over what other sequences have computed of its prompt."""
        self.computed = known[-1].end if known else 0
        long_ends = (each.end for each in known if each.end - each.start >= SHORTEST_BORROWED)
        start = max(long_ends, default=0) // BLOCK * BLOCK
        self.borrowed, self.cache = _before(start, known), new_cache(self.max_length - start)
        for each in known:
            if (first := max(start, each.start)) < each.end:
                self.cache[:, first - start : each.end - start] = each.between(first, each.end)

    def segments(self, end: int) -> list[Segment]:
        """The keys and values of the positions before `end`."""
        return _before(end, [*self.borrowed, Segment(self.cache, self.borrowed_length, end)])

    def wanted_positions(self, span: Span) -> range:
        """Logits are the costliest part of a small model, so they are computed only where they are read."""
        first = len(self.tokens) - 1 if self.logprobs is None else self.prompt_length - 1
        return range(max(first, span.start), span.end)

    def read(self, position: int, logits_V: Tensor) -> None:
        if self.sampler and position == len(self.tokens) - 1:
            self.tokens += self.sampler.next_tokens(logits_V)
        if self.logprobs is not None and position + 1 < len(self.tokens):
            self.logprobs.append(float(logits_V.log_softmax(0)[self.tokens[position + 1]]))


def _before(end: int, segments: list[Segment]) -> list[Segment]:
    return [each._replace(end=min(each.end, end)) for each in segments if each.start < end]
