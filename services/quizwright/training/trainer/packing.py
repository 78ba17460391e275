"""Scoring a batch as one row, with no padding, in which a beginning that rows share stands once.

Every prompt begins with the same instructions, and both sides of a pair have the same prompt.
"""

from dataclasses import dataclass
from typing import Any, cast

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import AttentionInterface
from trl.trainer.utils import FusedCausalLMOutput

from quizwright.engines.tokens import shared_length

ATTENTION = "packed"
UNSCORED = -100
"""TRL's label for prompts and padding."""


@dataclass(frozen=True)
class Branch:
    """A row of the batch."""

    path_P: Tensor
    """Where each of its tokens lies in the packed row."""
    own: int
    """How many of them, at its end, no earlier branch has."""


@dataclass(frozen=True)
class Packed:
    tokens: list[int]
    positions: list[int]
    paths: list[list[int]]
    """For each row, in the order given, where its tokens lie."""
    owners: list[tuple[int, int]]
    """Each row that added tokens, and how many, in the order that they were added."""


def is_used_by(model: Any) -> bool:
    return bool(model.config._attn_implementation == ATTENTION)


def pack(rows: list[list[int]]) -> Packed:
    packed = Packed([], [], [[] for _ in rows], [])
    # In sorted order, a row shares the most with the one before it.
    order = sorted(range(len(rows)), key=rows.__getitem__)
    for before, index in zip([order[0], *order], order, strict=False):
        row, inherited = rows[index], packed.paths[before][: shared_length(rows[before], rows[index])]
        own = range(len(inherited), len(row))
        packed.paths[index] = [*inherited, *range(len(packed.tokens), len(packed.tokens) + len(own))]
        packed.tokens.extend(row[own.start :])
        packed.positions.extend(own)
        if own:
            packed.owners.append((index, len(own)))
    return packed


def score(model: nn.Module, input_ids: Tensor, labels: Tensor, **_: Any) -> FusedCausalLMOutput:
    """Answers as a model with TRL's fused head does, so that TRL's own code makes the loss of it."""
    scored_BT = labels[:, 1:] != UNSCORED
    scored = [row.nonzero()[:, 0].tolist() for row in scored_BT.cpu()]
    # A row's last scored token is predicted, but never read.
    packed = pack([row[: places[-1] + 1] for row, places in zip(input_ids.tolist(), scored, strict=True)])
    as_tensor = input_ids.new_tensor
    logits_SV = model(
        input_ids=as_tensor([packed.tokens]),
        position_ids=as_tensor([packed.positions]),
        logits_to_keep=as_tensor(
            [path[at] for path, places in zip(packed.paths, scored, strict=True) for at in places]
        ),
        use_cache=False,
        branches=[Branch(as_tensor(packed.paths[index]), own) for index, own in packed.owners],
    ).logits[0]
    logprobs_S = -functional.cross_entropy(logits_SV.float(), labels[:, 1:][scored_BT], reduction="none")
    # TRL also sums these for log lines that nothing here reads, and each would cost a pass over the logits.
    unread_BT = logprobs_S.new_zeros(scored_BT.shape)
    return FusedCausalLMOutput(
        log_probs=unread_BT.masked_scatter(scored_BT, logprobs_S),
        label_mask=scored_BT,
        entropy=unread_BT,
        mean_logits=unread_BT,
        is_top1=unread_BT.bool(),
    )


def attend(
    module: nn.Module,
    query_1HTC: Tensor,
    key_1HTC: Tensor,
    value_1HTC: Tensor,
    attention_mask: None,
    *,
    branches: list[Branch],
    scaling: float | None = None,
    sliding_window: int | None = None,
    **_: Any,
) -> tuple[Tensor, None]:
    """Each branch reads its own path alone, so the cost grows with the number of rows, not with its square."""
    outputs = []
    for branch, own_1HQC in zip(branches, query_1HTC.split([each.own for each in branches], 2), strict=True):
        inherited = len(branch.path_P) - branch.own
        seen_QP = own_1HQC.new_ones(branch.own, len(branch.path_P), dtype=torch.bool).tril_(inherited)
        if sliding_window:
            seen_QP.triu_(inherited - sliding_window + 1)
        key_1HPC, value_1HPC = (each.index_select(2, branch.path_P) for each in (key_1HTC, value_1HTC))
        outputs.append(_weighted(own_1HQC, key_1HPC, value_1HPC, seen_QP, scaling or own_1HQC.shape[-1] ** -0.5))
    return torch.cat(outputs, 2).transpose(1, 2), None


def _weighted(query_1HQC: Tensor, key_1HPC: Tensor, value_1HPC: Tensor, seen_QP: Tensor, scale: float) -> Tensor:
    group = query_1HQC.shape[1] // key_1HPC.shape[1]
    if query_1HQC.is_cuda:
        # With a mask, the fused kernels want as many key heads as query heads.
        key_1HPC, value_1HPC = (each.repeat_interleave(group, 1) for each in (key_1HPC, value_1HPC))
        return functional.scaled_dot_product_attention(query_1HQC, key_1HPC, value_1HPC, seen_QP, scale=scale)
    # A CPU's fused kernel is no faster in bf16 than in fp32. Plain products are three times as fast.
    query_HRC = (query_1HQC * scale).reshape(key_1HPC.shape[1], -1, query_1HQC.shape[-1])
    bias_RP = torch.where(seen_QP, 0.0, -torch.inf).to(query_HRC.dtype).repeat(group, 1)
    output_HRC = torch.baddbmm(bias_RP, query_HRC, key_1HPC[0].mT).softmax(-1) @ value_1HPC[0]
    return output_HRC.view(*query_1HQC.shape[:-1], -1)


AttentionInterface.register(ATTENTION, cast(Any, attend))
