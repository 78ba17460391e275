"""Putting a new adapter on a base model that stays loaded from job to job."""

import copy
from functools import partial
from typing import Any, cast

from peft import LoraConfig, PeftModel, get_peft_model
from peft.tuners import lora
from torch import Tensor
from transformers import PreTrainedModel

from quizwright.engines.adapters import RANK


def lora_config() -> LoraConfig:
    return LoraConfig(r=RANK, lora_alpha=2 * RANK, target_modules="all-linear", task_type="CAUSAL_LM")


def shared_copy(base: PreTrainedModel) -> PreTrainedModel:
    """PEFT and TRL both alter the model that they are given, so they get a copy that shares only its frozen weights."""
    return copy.deepcopy(base, {id(weight): weight for weight in base.parameters()})


def with_new_adapter(base: PreTrainedModel) -> PeftModel:
    model = cast(PeftModel, get_peft_model(shared_copy(base), lora_config()))
    for module in model.modules():
        if isinstance(module, lora.Linear):
            module.forward = partial(_adapted, module)  # type: ignore[method-assign]
    return model


def _adapted(layer: Any, inputs: Tensor) -> Tensor:
    """The factors are learnt in fp32. PEFT casts the activations to suit them; casting them instead costs less."""
    if layer.disable_adapters or layer.active_adapters != ["default"]:
        return lora.Linear.forward(layer, inputs)
    inputs_TC = inputs.flatten(0, -2)
    down, up = (factor["default"].weight.to(inputs.dtype) for factor in (layer.lora_A, layer.lora_B))
    outputs_TC: Tensor = layer.base_layer(inputs_TC).addmm_(inputs_TC @ down.T, up.T, alpha=layer.scaling["default"])
    return outputs_TC.view(*inputs.shape[:-1], -1)
