import pytest
import torch

from quizwright.engines.local.model import load, pick_dtype
from tests.support.models import SMALL_MODEL


@pytest.mark.parametrize(
    ("features", "dtype"),
    [
        ({"avx2": True, "avx512_bf16": False, "amx_bf16": False}, torch.float32),
        ({"avx512_bf16": True, "amx_bf16": False}, torch.bfloat16),
        ({"avx512_bf16": False, "amx_bf16": True}, torch.bfloat16),
        ({"neon": True}, torch.float32),
    ],
)
def test_a_cpu_gets_bf16_only_if_it_has_the_instructions(features, dtype, monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: features)
    assert pick_dtype(torch.device("cpu")) == dtype


@pytest.mark.skipif(torch.cuda.is_available(), reason="a GPU holds the weights in the dtype that it computes in")
def test_fp32_keeps_no_wide_copy_of_a_layers_matrix_even_for_the_backward_pass(fp32):
    model, _ = load(SMALL_MODEL)
    matrices = [each for each in model.model.layers.parameters() if each.ndim == 2]
    shapes, kept = {frozenset(each.shape) for each in matrices}, []
    with torch.autograd.graph.saved_tensors_hooks(kept.append, lambda _: None):
        assert model(torch.tensor([[1, 2, 3]])).logits.dtype == torch.float32
    assert {each.dtype for each in kept if each.ndim == 2 and frozenset(each.shape) in shapes} == {torch.bfloat16}
