"""Which tokens of a step read which keys and values. It is worked out once, for every layer."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from transformers import PreTrainedConfig

FEW_TOKENS = 8
GROUP_ELEMENTS = 1 << 20
"""Of keys and values that are read in one product. More would fall out of a CPU's cache."""


class Segment(NamedTuple):
    """The keys and values of some consecutive positions. Two are the same if they share their cache."""

    cache: Tensor
    """[layer, position - start, key or value, head, channel]"""
    start: int
    end: int

    def between(self, start: int, end: int) -> Tensor:
        return self.cache[:, start - self.start : end - self.start]


def cache_shape(config: PreTrainedConfig, positions: int) -> tuple[int, ...]:
    heads = getattr(config, "num_key_value_heads", None) or config.num_attention_heads
    channels = getattr(config, "head_dim", None) or config.hidden_size // config.num_attention_heads
    return config.num_hidden_layers, positions, 2, heads, channels


@dataclass(frozen=True)
class Span:
    """The tokens of one sequence that a step computes."""

    rows: range
    """Where they lie in the step's row."""
    start: int
    end: int
    segments: list[Segment]
    """Of every position before `end`. The last is the sequence's own, and takes the new ones."""


class Group:
    """Segments, each with the tokens that read it, padded to one size. No token reads two of them."""

    def __init__(self, readers: dict[Segment, Sequence[int]], positions_T: Tensor) -> None:
        as_tensor = positions_T.new_tensor
        rows_SR = pad_sequence([as_tensor(rows) for rows in readers.values()], batch_first=True, padding_value=-1)
        self.rows_SR = rows_SR.clamp(min=0)
        self.real_N = (rows_SR >= 0).flatten().nonzero()[:, 0]
        self.rows_N = rows_SR.flatten()[self.real_N]
        self.by_layer = list(zip(*(each.between(each.start, each.end).unbind() for each in readers), strict=True))
        starts_S, lengths_S = as_tensor([(each.start, each.end - each.start) for each in readers]).T
        offsets_P = torch.arange(max(each.end - each.start for each in readers), device=positions_T.device)
        self.distance_SRP = (positions_T[self.rows_SR] - starts_S[:, None])[..., None] - offsets_P
        self.hidden_SRP = (self.distance_SRP < 0) | (offsets_P >= lengths_S[:, None, None])


class Layout:
    def __init__(self, spans: Sequence[Span], device: torch.device) -> None:
        self.positions_T = torch.tensor([at for span in spans for at in range(span.start, span.end)], device=device)
        self.counts = [len(span.rows) for span in spans]
        self.fresh = [span.segments[-1].between(span.start, span.end).unbind() for span in spans]
        """For each span and layer, where the step's keys and values go."""
        self.own = [
            Group({span.segments[-1]: span.rows for span in each}, self.positions_T) for each in _grouped(spans)
        ]
        borrowers: dict[Segment, list[int]] = defaultdict(list)
        for span in spans:
            for segment in span.segments[:-1]:
                borrowers[segment] += span.rows
        self.borrowed = [Group({segment: rows}, self.positions_T) for segment, rows in borrowers.items()]


def _grouped(spans: Sequence[Span]) -> Iterator[list[Span]]:
    """A product for a token or two costs more to start than to do."""

    def elements(span: Span) -> int:
        own = span.segments[-1]
        return (own.end - own.start) * own.cache.stride(1)

    group: list[Span] = []
    for span in sorted(spans, key=elements):
        if len(span.rows) > FEW_TOKENS:
            yield [span]
            continue
        if group and elements(span) * (len(group) + 1) > GROUP_ELEMENTS:
            yield group
            group = []
        group.append(span)
    if group:
        yield group
