"""How many rows can go through the model at once, with everything kept for the backward pass."""

from collections.abc import Sequence

import torch
from torch import nn
from transformers import PreTrainedModel

from quizwright.training.trainer.rows import Row

CPU_BYTES = 4 * 10**9
"""For the weights and the activations together, so that a laptop can serve the model while it trains."""
SHARE_OF_GPU = 0.5
"""Of what is free. The rest allows for the estimate, which is rough, and for a model server on the same card."""
BYTES_PER_LOGIT = 12
"""It is held in the model's dtype and in fp32, then as a log-probability or a gradient."""


def rows_that_fit(model: PreTrainedModel, rows: Sequence[Row], *, sides: int) -> int:
    on_gpu, head = model.device.type == "cuda", model.get_output_embeddings()
    layers = (each for each in model.modules() if type(each) is nn.Linear and each is not head)
    width = sum(each.in_features + each.out_features for each in layers)
    # A GPU's fused attention keeps no weights.
    heads = 0 if on_gpu else model.config.num_hidden_layers * model.config.num_attention_heads

    def needs(row: Row) -> int:
        scored = sum(map(len, (row.chosen_ids, row.rejected_ids)[:sides]))
        tokens = len(row.prompt_ids) + scored
        kept = tokens * (width + heads * tokens) * model.dtype.itemsize
        return int(kept + scored * model.config.vocab_size * BYTES_PER_LOGIT)

    return room(model) // max(map(needs, rows))


def room(model: PreTrainedModel) -> int:
    if model.device.type != "cuda":
        return max(0, CPU_BYTES - sum(each.nbytes for each in model.parameters()))
    release()
    return int(SHARE_OF_GPU * torch.cuda.mem_get_info(model.device)[0])


def release() -> None:
    """Torch would otherwise keep the most that it has ever used of a GPU."""
    torch.cuda.empty_cache()
