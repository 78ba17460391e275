"""The models that tests run."""

import hashlib
import random
import string
from contextlib import asynccontextmanager
from pathlib import Path

from quizwright.judge import prompts, scoring
from quizwright.judge.rubric import Rubrics
from quizwright.questions import prompt
from quizwright.v1.question_pb2 import Brief, Question
from tests.support.samples import shop_question

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"

_TEMPLATE = (
    "{% for turn in messages %}<turn_{{ turn.role }}>{{ turn.content }}<turn_end>{% endfor %}"
    "{% if add_generation_prompt %}<turn_assistant>{% endif %}"
)
_CONTROLS = ["<turn_end>", "<turn_system>", "<turn_user>", "<turn_assistant>"]


def tiny_model():
    """A real two-layer model, with a chat template of its own, that has learnt only the form of its replies.

    It is trained once, in seconds, and lets a test go through the whole product without a double.
    """
    recipe = Path(__file__).read_text() + repr([_chat(random.Random(seed)) for seed in range(10)])
    folder = Path(__file__).resolve().parents[2] / "build" / f"tiny-{hashlib.sha256(recipe.encode()).hexdigest()[:8]}"
    if not (folder / "model.safetensors").exists():
        _train(folder)
    return str(folder)


@asynccontextmanager
async def running(engine):
    await engine.start()
    try:
        yield engine
    finally:
        await engine.close()


def random_adapter(model, folder, seed):
    """Installs an adapter that visibly changes the model, and returns its id."""
    import torch
    from peft import LoraConfig, get_peft_model
    from transformers import AutoModelForCausalLM

    from quizwright.engines.adapters import RANK

    torch.manual_seed(seed)
    config = LoraConfig(r=RANK, lora_alpha=2 * RANK, target_modules="all-linear", task_type="CAUSAL_LM")
    tuned = get_peft_model(AutoModelForCausalLM.from_pretrained(model, dtype=torch.float32), config)
    for name, parameter in tuned.named_parameters():
        if "lora_B" in name:
            torch.nn.init.normal_(parameter, std=0.01)
    with folder.workspace("random", seed) as written:
        tuned.save_pretrained(written)
        return folder.install(written)


def random_model(family, tokenizer_of, folder, **quirks):
    """Saves a small model of another architecture, with weights large enough for a mistake to show."""
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    torch.manual_seed(0)
    shape = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 4, "num_key_value_heads": 2}
    model = AutoModelForCausalLM.from_config(family(vocab_size=640, num_hidden_layers=2, **shape, **quirks))
    for parameter in model.parameters():
        torch.nn.init.normal_(parameter, std=0.5)
    model.save_pretrained(folder)
    AutoTokenizer.from_pretrained(tokenizer_of).save_pretrained(folder)
    return str(folder)


def peft_likelihood(model, chat, adapter=None):
    """What stock transformers and PEFT give in fp32 for the last turn of a chat, on a freshly loaded model."""
    import torch
    from peft import PeftModel
    from transformers import AutoModelForCausalLM, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(model)
    network = AutoModelForCausalLM.from_pretrained(model, dtype=torch.float32)
    if adapter:
        network = PeftModel.from_pretrained(network, adapter)
    start = len(tokenizer.apply_chat_template(chat[:-1], add_generation_prompt=True, return_dict=False))
    tokens = torch.tensor(tokenizer.apply_chat_template(chat, return_dict=False))
    with torch.no_grad():
        logprobs = network(tokens[None]).logits[0, :-1].log_softmax(-1)
    return logprobs.gather(1, tokens[1:, None])[start - 1 :, 0].tolist()


def _chat(rng):
    def words(most):
        return " ".join("".join(rng.choices(string.ascii_letters, k=5)) for _ in range(rng.randint(0, most)))

    brief = Brief(
        topic=rng.choice(["sums", words(4) or "pens"]),
        subject=rng.choice(["", words(2)]),
        grade=rng.choice(["", words(1)]),
    )
    brief.type = Question.SINGLE_CHOICE
    shown = [shop_question(rng) for _ in range(4)]
    if rng.random() < 0.1:
        judged = rng.choice(
            [
                prompts.ask("compare", prompts.quoted(shown[0])),
                scoring.ask(Rubrics()[rng.choice(["alignment", "cpqg", "examiner"])], brief, shown[0], ""),
            ]
        )
        return [*judged, {"role": "assistant", "content": rng.choice(["Yes", "No", "A", "B", "2", "4"])}]
    if rng.random() < 0.4:
        lists = {
            "terms": [shop_question(rng).answer for _ in range(8)],
            "term_facts": [f"{each.answer}: {each.stem[6:-1]}." for each in shown],
        }
        name = rng.choice(list(lists))
        listed = "".join(f"- {line}\n" for line in lists[name])
        return [*prompt.ask_for_list(brief, name), {"role": "assistant", "content": listed}]
    hints = rng.choice([(), (shown[0].stem[6:-1], shown[0].answer)])
    return [*prompt.ask(brief, *hints), prompt.reply(shown[0])]


def _train(folder):
    import torch
    from tokenizers import ByteLevelBPETokenizer
    from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast

    rng = random.Random(0)
    chats = [_chat(rng) for _ in range(1600)]
    pieces = ByteLevelBPETokenizer()
    texts = (turn["content"] for chat in chats for turn in chat)
    pieces.train_from_iterator(texts, vocab_size=512, special_tokens=_CONTROLS, show_progress=False)
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_object=pieces._tokenizer, eos_token=_CONTROLS[0], pad_token=_CONTROLS[0], chat_template=_TEMPLATE
    )
    torch.manual_seed(0)
    shape = {"hidden_size": 64, "intermediate_size": 128, "num_hidden_layers": 2, "num_attention_heads": 2}
    model = LlamaForCausalLM(LlamaConfig(vocab_size=512, bos_token_id=None, eos_token_id=0, **shape))
    optimiser = torch.optim.AdamW(model.parameters(), lr=4e-3)
    # Settling down matters: a model that garbles its form fails the gate, and with it tests at random.
    slowing = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0.05, len(chats) // 4)
    for start in range(0, len(chats), 4):
        batch = tokenizer.apply_chat_template(chats[start : start + 4], padding=True, return_tensors="pt")
        model(**batch, labels=batch["input_ids"].masked_fill(batch["attention_mask"] == 0, -100)).loss.backward()
        optimiser.step()
        slowing.step()
        optimiser.zero_grad()
    tokenizer.save_pretrained(folder)
    model.save_pretrained(folder)
