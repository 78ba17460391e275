"""Applying a different PEFT adapter to each token of a row. The model's weights never change."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import torch
from peft import LoraConfig, load_peft_weights
from torch import Tensor, nn
from transformers import PreTrainedModel

from quizwright.errors import FailedPrecondition

IDLE_ADAPTERS = 4


@dataclass(frozen=True, eq=False)
class Lora:
    rank: int
    factors: dict[str, tuple[Tensor, Tensor]]
    """By module name: [rank, inputs] and [rank, outputs]. Their product is added to the module's weight."""


def read_lora(path: Path, model: PreTrainedModel) -> Lora:
    config = LoraConfig.from_pretrained(str(path))
    weights = load_peft_weights(str(path), device=str(model.device))
    factors, fits = {}, True
    for name, module in model.named_modules():
        if (down := weights.pop(f"base_model.model.{name}.lora_A.weight", None)) is not None:
            up = weights.pop(f"base_model.model.{name}.lora_B.weight") * (config.lora_alpha / config.r)
            factors[name] = down.to(model.dtype), up.T.to(model.dtype)
            fits &= (down.shape, up.shape) == ((config.r, module.in_features), (module.out_features, config.r))
    if weights or not (factors and fits):
        raise FailedPrecondition(f"adapter {path.name} does not fit the model {model.name_or_path}")
    # Zero times NaN is NaN, so it would spoil the other tenants' tokens too.
    if not all(factor.isfinite().all() for pair in factors.values() for factor in pair):
        raise FailedPrecondition(f"adapter {path.name} has weights that are not numbers")
    return Lora(config.r, factors)


class Mixer:
    """Stacks a step's adapters into one wide one, of which each token uses its own part.

    That takes two products for each module, however many adapters there are.
    """

    def __init__(self, model: PreTrainedModel) -> None:
        self._model = model
        self._loras: list[Lora] = []
        self._stacked: list[tuple[nn.Module, Tensor, Tensor]] = []

    @contextmanager
    def applying(self, by_token: Sequence[Lora | None]) -> Iterator[None]:
        loras = set(filter(None, by_token))
        # Stacking copies every weight, so an adapter that has left stays until many have.
        if not loras <= set(self._loras) or (loras and len(self._loras) > len(loras) + IDLE_ADAPTERS):
            self._stack(list(loras))
        owners = [lora for lora in self._loras for _ in range(lora.rank)]
        by_lora = {lora: [owner is not lora for owner in owners] for lora in set(by_token)}
        foreign_TR = torch.tensor([by_lora[lora] for lora in by_token], device=self._model.device)

        def add(down: Tensor, up: Tensor, _: nn.Module, inputs: tuple[Tensor], output_1TC: Tensor) -> None:
            output_1TC[0].add_(nn.functional.linear(inputs[0][0], down).masked_fill_(foreign_TR, 0) @ up)

        hooks = [module.register_forward_hook(partial(add, down, up)) for module, down, up in self._stacked if loras]
        try:
            yield
        finally:
            for hook in hooks:
                hook.remove()

    def _stack(self, loras: list[Lora]) -> None:
        stacked = []
        for name, known in {name: pair for lora in loras for name, pair in lora.factors.items()}.items():
            pairs = [
                lora.factors.get(name) or [each.new_zeros(lora.rank, each.shape[1]) for each in known] for lora in loras
            ]
            downs, ups = zip(*pairs, strict=True)
            stacked.append((self._model.get_submodule(name), torch.cat(downs), torch.cat(ups)))
        self._loras, self._stacked = loras, stacked
