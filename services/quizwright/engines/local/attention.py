"""Attention over sequences laid end to end in one row.

Nothing is padded outside it, and a sequence can join or leave the batch at any step. Keys and values that several
sequences have in common are held once, and read once for them all.
"""

from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from transformers import AttentionInterface

from quizwright.engines.local.layout import Group, Layout

NAME = "end_to_end"
HIDDEN = -1e30
"""Finite, because a sliding window can hide a whole segment from a token."""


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
    fresh_T2HC = torch.cat([key_1HTC, value_1HTC]).permute(2, 0, 1, 3)
    for places, fresh in zip(layout.fresh, fresh_T2HC.split(layout.counts), strict=True):
        places[module.layer_idx].copy_(fresh)

    # G counts the query heads that share a key head. In bf16, scores would keep too few digits.
    query_THGC = query_1HTC[0].transpose(0, 1).unflatten(1, (key_1HTC.shape[1], -1)).float().contiguous()
    query_THGC = query_THGC * (scaling or query_THGC.shape[-1] ** -0.5)

    output_THGC, mass_THG1 = torch.empty_like(query_THGC), query_THGC.new_empty(*query_THGC.shape[:-1], 1)
    for group in layout.own:
        output_NHGC, mass_NHG1 = _read(group, module.layer_idx, query_THGC, sliding_window)
        output_THGC.index_copy_(0, group.rows_N, output_NHGC)
        mass_THG1.index_copy_(0, group.rows_N, mass_NHG1)
    for group in layout.borrowed:
        output_NHGC, mass_NHG1 = _read(group, module.layer_idx, query_THGC, sliding_window)
        total_NHG1 = mass_THG1.index_select(0, group.rows_N).logaddexp(mass_NHG1)
        output_NHGC = output_THGC.index_select(0, group.rows_N).lerp_(output_NHGC, (mass_NHG1 - total_NHG1).exp())
        output_THGC.index_copy_(0, group.rows_N, output_NHGC)
        mass_THG1.index_copy_(0, group.rows_N, total_NHG1)
    return output_THGC.flatten(1, 2)[None].to(query_1HTC.dtype), None


def _read(group: Group, layer: int, query_THGC: Tensor, window: int | None) -> tuple[Tensor, Tensor]:
    """What each token gets from its segment alone, and the log of the weight that this has beside other segments."""
    stored = group.by_layer[layer]
    stored_SP2HC = pad_sequence(list(stored), batch_first=True) if len(stored) > 1 else stored[0][None]
    key_SHPC, value_SHPC = stored_SP2HC.permute(2, 0, 3, 1, 4).to(torch.float32, memory_format=torch.contiguous_format)
    query_SHRGC = query_THGC.index_select(0, group.rows_SR.flatten()).unflatten(0, group.rows_SR.shape).transpose(1, 2)

    scores_SHRGP = (query_SHRGC.flatten(2, 3) @ key_SHPC.mT).view(*query_SHRGC.shape[:-1], -1)
    hidden_SRP = group.hidden_SRP | (group.distance_SRP >= window) if window else group.hidden_SRP
    scores_SHRGP += hidden_SRP[:, None, :, None] * HIDDEN
    peak_SHRG1 = scores_SHRGP.amax(-1, keepdim=True)
    weights_SHRGP = scores_SHRGP.softmax(-1)
    output_SHRGC = (weights_SHRGP.flatten(2, 3) @ value_SHPC).view(query_SHRGC.shape)
    mass_SHRG1 = peak_SHRG1 - weights_SHRGP.amax(-1, keepdim=True).log()

    def unpadded(each_SHRG_: Tensor) -> Tensor:
        return each_SHRG_.transpose(1, 2).flatten(0, 1).index_select(0, group.real_N)

    return unpadded(output_SHRGC), unpadded(mass_SHRG1)


AttentionInterface.register(NAME, attend)
