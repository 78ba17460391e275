"""Computing in fp32 on a checkpoint of 16-bit weights, without a copy of it at twice the size."""

from functools import partial
from typing import Any

from torch import Tensor, autograd, nn
from torch.nn import functional
from transformers import PreTrainedModel


def widen_on_use(model: PreTrainedModel) -> None:
    """The layers' matrices, which are nearly all of a model, stay as they were saved. The rest becomes fp32."""
    head = model.get_output_embeddings()
    layers = [each for each in model.modules() if type(each) is nn.Linear and each is not head]
    matrices = {id(layer.weight) for layer in layers}
    for parameter in model.parameters():
        if id(parameter) not in matrices:
            parameter.data = parameter.data.float()
    for layer in layers:
        layer.forward = partial(_multiply, layer)  # type: ignore[method-assign]


def _multiply(layer: nn.Linear, inputs: Tensor) -> Tensor:
    outputs: Tensor = _FrozenProduct.apply(inputs, layer.weight, layer.bias)
    return outputs


class _FrozenProduct(autograd.Function):
    """Left to itself, autograd would keep each wide copy until the backward pass."""

    @staticmethod
    def forward(context: Any, inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        context.save_for_backward(weight)
        return functional.linear(inputs, weight.to(inputs.dtype), bias)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        [gradient], [weight] = gradients, context.saved_tensors
        return gradient @ weight.to(gradient.dtype), None, None
