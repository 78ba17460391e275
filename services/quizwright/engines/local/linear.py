"""Linear layers for a CPU that multiplies a few tokens at a time."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

USUAL_TOKENS = 32


def pack_weights(model: PreTrainedModel) -> None:
    """Lays each weight out once as its kernel reads it.

    Left to itself, torch does so in every product, which takes longer than a thin product does.
    """
    if model.device.type != "cpu" or not torch.backends.mkldnn.is_available():
        return
    has_halves = "fbgemm" in torch.backends.quantized.supported_engines
    for module in model.modules():
        if type(module) is nn.Linear and ((is_wide := module.weight.dtype == model.dtype) or has_halves):
            module.forward = (_whole if is_wide else _halved)(module.weight.detach(), module.bias)  # type: ignore[assignment]
            module.weight = nn.Parameter(module.weight.new_empty(0))
    # Any parameter left in the checkpoint's memory map would keep all of it resident.
    for parameter in model.parameters():
        parameter.data = parameter.data.clone()


def _whole(weight: Tensor, bias: Tensor | None) -> Callable[[Tensor], Tensor]:
    """With the operators that torch.compile uses for frozen weights."""
    packed = torch.ops.mkldnn._reorder_linear_weight(weight, USUAL_TOKENS)
    return lambda inputs: torch.ops.mkldnn._linear_pointwise(inputs, packed, bias, "none", [], "")


def _halved(weight: Tensor, bias: Tensor | None) -> Callable[[Tensor], Tensor]:
    """FBGEMM keeps fp16, which holds a bf16 weight to within 3e-8, and multiplies in fp32.

    A thin product waits on memory, so reading half as much makes it up to twice as fast.
    """
    packed = torch.ops.quantized.linear_prepack_fp16(weight.float(), bias)
    return lambda inputs: torch.ops.quantized.linear_dynamic_fp16(inputs, packed)
