"""Loading a model onto the best hardware there is. The engine and the trainer share this."""

import os
from typing import Any, cast

import torch
import transformers
from transformers import AutoModelForCausalLM, AutoTokenizer, PreTrainedModel, PreTrainedTokenizerFast

from quizwright.chat import Chat, Turn, defuse
from quizwright.engines.local.widening import widen_on_use
from quizwright.errors import FailedPrecondition

CONTEXT_TOKENS = 4096
ENVIRONMENT = {
    "HF_HUB_DISABLE_TELEMETRY": "1",
    # A CPU's kernel for one shape of product takes about a megabyte. Torch and oneDNN would each keep 1,024.
    "LRU_CACHE_CAPACITY": "128",
    "ONEDNN_PRIMITIVE_CACHE_CAPACITY": "128",
}


def pick_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def pick_dtype(device: torch.device) -> torch.dtype:
    """bf16 is several times faster than fp32 on hardware made for it, and several times slower elsewhere."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        features = torch.cpu.get_capabilities()
        native = any(features.get(name) for name in ("avx512_bf16", "amx_bf16"))
    return torch.bfloat16 if native else torch.float32


def load(name: str, *, attention: str = "sdpa") -> tuple[PreTrainedModel, PreTrainedTokenizerFast]:
    os.environ.update(ENVIRONMENT | os.environ)
    transformers.logging.set_verbosity_error()
    device = pick_device()
    dtype = pick_dtype(device)
    is_widened = (device.type, dtype) == ("cpu", torch.float32)
    # cuDNN makes a plan for each shape of attention, which takes longer than many steps, and ours rarely repeat.
    torch.backends.cuda.enable_cudnn_sdp(False)
    try:
        tokenizer = cast(PreTrainedTokenizerFast, AutoTokenizer.from_pretrained(name))
        if not tokenizer.chat_template:
            raise ValueError("it has no chat template; use an instruction-tuned model")
        # Some templates refuse a system turn, which every prompt has.
        encode(tokenizer, [Turn(role="system", content="Hello."), Turn(role="user", content="Hello.")])
        model = AutoModelForCausalLM.from_pretrained(
            name, dtype="auto" if is_widened else dtype, device_map=device, attn_implementation=attention
        )
    # Each way of being broken has its own exception, from the hub, transformers or safetensors.
    except Exception as error:
        raise FailedPrecondition(f"cannot load the model {name}: {error}") from error
    if is_widened and model.dtype != dtype:
        # Other kinds of layer may read a weight without calling its module.
        (widen_on_use if can_share_a_row(model) else torch.nn.Module.float)(model)
    return model, tokenizer


def can_share_a_row(model: PreTrainedModel) -> bool:
    """A layer that mixes tokens by other means than our attention would carry one sequence into the next."""
    kinds = set(getattr(model.config, "layer_types", None) or ())
    return model.is_backend_compatible() and kinds <= {"full_attention", "sliding_attention"}


def context_length(model: PreTrainedModel) -> int:
    return min(CONTEXT_TOKENS, getattr(model.config, "max_position_embeddings", CONTEXT_TOKENS))


def as_text(tokenizer: PreTrainedTokenizerFast, chat: Chat) -> list[Turn]:
    return defuse(chat, tokenizer.get_added_vocab())


def encode(tokenizer: PreTrainedTokenizerFast, chat: Chat, opening: str = "") -> list[int]:
    """The tokens of a chat, followed by the start of a reply unless it ends with one."""
    turns = [*chat, Turn(role="assistant", content=opening)] if opening else chat
    tokens = tokenizer.apply_chat_template(
        cast(Any, as_text(tokenizer, turns)),
        add_generation_prompt=turns[-1]["role"] != "assistant",
        continue_final_message=bool(opening),
        return_dict=False,
    )
    return cast(list[int], tokens)
