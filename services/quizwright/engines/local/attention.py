"""Attention over sequences laid end to end in one row.

Nothing is padded, and a sequence can join or leave the batch at any step. Keys and values that several sequences
have in common are held once, and read once for them all.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from torch import Tensor
from transformers import AttentionInterface, PreTrainedConfig

NAME = "end_to_end"


class Segment(NamedTuple):
    """The keys and values of some consecutive positions. Two are the same if they share their cache."""

    cache: Tensor
    """[layer, key or value, head, position - start, channel]"""
    start: int
    end: int


@dataclass(frozen=True)
class Span:
    """The tokens of one sequence that a step computes."""

    rows: slice
    """Where they lie in the step's row."""
    start: int
    end: int
    segments: list[Segment]
    """Of every position before `end`. The last is the sequence's own, and takes the new ones."""


class Layout:
    """What every layer needs to know of a step."""

    def __init__(self, spans: Sequence[Span], device: torch.device) -> None:
        self.spans = spans
        self.positions_T = torch.tensor([at for span in spans for at in range(span.start, span.end)], device=device)
        self.distance_TP = self.positions_T[:, None] - torch.arange(max(span.end for span in spans), device=device)
        readers: dict[Segment, list[slice]] = defaultdict(list)
        for span in spans:
            for segment in span.segments:
                readers[segment].append(span.rows)
        every_row = torch.arange(len(self.positions_T), device=device)
        self.readers: dict[Segment, slice | Tensor] = {
            segment: rows[0] if len(rows) == 1 else torch.cat([every_row[each] for each in rows])
            for segment, rows in readers.items()
        }


def cache_shape(config: PreTrainedConfig, positions: int) -> tuple[int, ...]:
    heads = getattr(config, "num_key_value_heads", None) or config.num_attention_heads
    channels = getattr(config, "head_dim", None) or config.hidden_size // config.num_attention_heads
    return config.num_hidden_layers, 2, heads, positions, channels


def attend(
    module: Any,
    query_1HTC: Tensor,
    key_1HTC: Tensor,
    value_1HTC: Tensor,
    attention_mask: None,
    *,
    layout: Layout,
    scaling: float | None = None,
    sliding_window: int | None = None,
    **_: Any,
) -> tuple[Tensor, None]:
    fresh_2HTC = torch.cat([key_1HTC, value_1HTC])
    for span in layout.spans:
        own = span.segments[-1]
        own.cache[module.layer_idx, :, :, span.start - own.start : span.end - own.start] = fresh_2HTC[:, :, span.rows]

    # G counts the query heads that share a key head. In bf16, scores would keep too few digits.
    query_HTGC = query_1HTC[0].unflatten(0, (key_1HTC.shape[1], -1)).transpose(1, 2).float().contiguous()
    query_HTGC = query_HTGC * (scaling or query_HTGC.shape[-1] ** -0.5)
    heads, _tokens, group, channels = query_HTGC.shape

    def seen_HPC(segment: Segment, which: int) -> Tensor:
        return segment.cache[module.layer_idx, which, :, : segment.end - segment.start].float()

    scores_HTGP = query_HTGC.new_empty(*query_HTGC.shape[:-1], layout.distance_TP.shape[1])
    for segment, rows in layout.readers.items():
        scores_HRP = query_HTGC[:, rows].flatten(1, 2).bmm(seen_HPC(segment, 0).mT)
        scores_HTGP[:, rows, :, segment.start : segment.end] = scores_HRP.unflatten(1, (-1, group))
    hidden_TP = layout.distance_TP < 0
    if sliding_window:
        hidden_TP |= layout.distance_TP >= sliding_window
    weights_HTGP = scores_HTGP.masked_fill_(hidden_TP[:, None], -torch.inf).softmax(-1)

    output_HTGC = torch.zeros_like(query_HTGC)
    for segment, rows in layout.readers.items():
        weights_HRP = weights_HTGP[:, rows, :, segment.start : segment.end].flatten(1, 2)
        output_HTGC[:, rows] += weights_HRP.bmm(seen_HPC(segment, 1)).view(heads, -1, group, channels)
    return output_HTGC.transpose(0, 1).flatten(1, 2)[None].to(query_1HTC.dtype), None


AttentionInterface.register(NAME, attend)
