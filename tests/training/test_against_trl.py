"""The trainer's shortcuts change nothing: in fp32, its losses, gradients and adapters are stock TRL's."""

import pytest
import torch
from safetensors.torch import load_file
from transformers import Lfm2Config, MistralConfig, Qwen2Config

from quizwright.training.trainer import memory, stages
from quizwright.training.trainer.common import Base
from tests.support.models import SMALL_MODEL, random_model
from tests.support.samples import comparisons, task_for
from tests.support.stock import StockJob, load_stock

pytestmark = pytest.mark.usefixtures("fp32")

ARCHITECTURES = {
    "sliding window": (MistralConfig, {"sliding_window": 8}),
    "biases": (Qwen2Config, {}),
    "convolutions, which cannot be packed": (Lfm2Config, {"layer_types": ["conv", "full_attention"]}),
}


def uneven_pairs(count):
    pairs = comparisons(count)
    pairs[0].brief.passage = "The shop keeps its pens on numbered shelves."
    # One side begins as the whole of the other does.
    pairs[1].rejected.CopyFrom(pairs[1].chosen)
    pairs[1].rejected.options.add(text="z99")
    return pairs


def stock_job(task):
    plain = {"bf16": False, "activation_checkpointing": False, "pad_to_multiple_of": None}
    return StockJob(*load_stock(task.model), task, **plain)


def adapter(model):
    return {name: weight for name, weight in model.named_parameters() if ".default." in name}


def nudge(model, seed):
    """A new adapter is zero, and so is the gradient of half its weights. PEFT rounds the other half as the base is."""
    generator = torch.Generator().manual_seed(seed)
    for weight in adapter(model).values():
        weight.data = weight.data.bfloat16() + 0.005 * torch.randn(weight.shape, generator=generator).to(weight)


def loss_and_gradient(job, stage):
    nudge(job.model, seed=1)
    trainer = getattr(job, stage)()
    nudge(job.model, seed=2)
    batch = trainer._prepare_inputs(trainer.data_collator(list(trainer.train_dataset)))
    loss = trainer.compute_loss(job.model.train(), batch)
    return loss.item(), torch.cat(
        [each.flatten() for each in torch.autograd.grad(loss, [*adapter(job.model).values()])]
    )


@pytest.mark.parametrize("stage", ["sft", "dpo"])
@pytest.mark.parametrize("architecture", [SMALL_MODEL, *ARCHITECTURES])
def test_losses_and_gradients_are_trls(architecture, stage, tiny_model, tmp_path):
    family, quirks = ARCHITECTURES.get(architecture, (None, None))
    model = random_model(family, tiny_model, tmp_path, **quirks) if family else architecture
    task = task_for(model, tmp_path, uneven_pairs(2))

    loss, gradient = loss_and_gradient(stages.Run.begin(Base.load(model), task, lambda _: None), stage)
    stock_loss, stock_gradient = loss_and_gradient(stock_job(task), stage)

    assert loss == pytest.approx(stock_loss, rel=1e-4)
    assert (gradient - stock_gradient).norm() < 1e-3 * stock_gradient.norm()


@pytest.mark.parametrize(
    ("room", "at_once", "recomputed"), [(1 << 30, 4, False), (16 << 20, 1, False), (1, 1, True)], ids=str
)
def test_a_whole_job_gives_trls_adapters_however_little_memory_there_is(
    room, at_once, recomputed, tiny_model, tmp_path, monkeypatch
):
    def change(side, stage):
        weights = load_file(tmp_path / side / stage / "adapter_model.safetensors")
        return torch.cat([weight.flatten() for name, weight in sorted(weights.items()) if "lora_B" in name])

    monkeypatch.setattr(memory, "room", lambda model: room)
    base = Base.load(tiny_model)
    ours, stock = (task_for(tiny_model, tmp_path / side, uneven_pairs(6), batch_size=4) for side in ("ours", "stock"))
    stages.train(base, ours, lambda _: None)
    stock_job(stock).run()

    settings = stages.Run.begin(base, ours, lambda _: None).dpo().args
    assert (settings.per_device_train_batch_size, settings.activation_checkpointing) == (at_once, recomputed)
    for stage in ("sft", "dpo"):
        assert (change("ours", stage) - change("stock", stage)).norm() < 1e-3 * change("stock", stage).norm()


def test_bf16_takes_the_gradient_no_further_from_fp32_than_it_takes_trls(tiny_model, tmp_path, monkeypatch):
    task = task_for(tiny_model, tmp_path, uneven_pairs(2))
    _, exact = loss_and_gradient(stock_job(task), "sft")
    monkeypatch.setattr("quizwright.engines.local.model.pick_dtype", lambda device: torch.bfloat16)
    _, stock = loss_and_gradient(stock_job(task), "sft")
    _, ours = loss_and_gradient(stages.Run.begin(Base.load(tiny_model), task, lambda _: None), "sft")
    assert 0 < (ours - exact).norm() < 2 * (stock - exact).norm()
