"""A training job by TRL and PEFT as they come, to compare results and speed with."""

from pathlib import Path

from datasets import Dataset
from peft import get_peft_model
from transformers import AutoModelForCausalLM, AutoTokenizer, set_seed
from trl import DPOConfig, DPOTrainer, SFTConfig, SFTTrainer

from quizwright.engines.local import model as hardware
from quizwright.questions import prompt
from quizwright.training.trainer.lora import lora_config


def load_stock(name, attention="sdpa"):
    """On the device and in the dtype that Quizwright computes in, with its tokenizer."""
    device = hardware.pick_device()
    options = {"dtype": hardware.pick_dtype(device), "device_map": device, "attn_implementation": attention}
    return AutoModelForCausalLM.from_pretrained(name, **options), AutoTokenizer.from_pretrained(name)


class StockJob:
    def __init__(self, base, tokenizer, task, sft=(), dpo=(), **both):
        self.task, self.tokenizer = task, tokenizer
        self.pairs = Dataset.from_list(
            [
                {
                    "prompt": prompt.ask(each.brief),
                    "chosen": [prompt.reply(each.chosen)],
                    "rejected": [prompt.reply(each.rejected)],
                }
                for each in task.comparisons
            ]
        )
        set_seed(task.recipe.seed)
        self.model = get_peft_model(base, lora_config())
        both = {
            "output_dir": str(Path(task.folder) / "trl"),
            "per_device_train_batch_size": task.recipe.batch_size,
            "use_cpu": base.device.type == "cpu",
            "seed": task.recipe.seed,
            "max_length": None,
            "logging_steps": 1,
            "save_strategy": "no",
            "report_to": "none",
            "disable_tqdm": True,
        } | both
        self._sft, self._dpo = both | dict(sft), both | dict(dpo)

    def sft(self):
        recipe = self.task.recipe
        config = SFTConfig(num_train_epochs=recipe.sft_epochs, learning_rate=recipe.sft_learning_rate, **self._sft)
        completions = self.pairs.remove_columns("rejected").rename_column("chosen", "completion")
        return SFTTrainer(self.model, args=config, train_dataset=completions, processing_class=self.tokenizer)

    def dpo(self):
        recipe = self.task.recipe
        config = DPOConfig(
            num_train_epochs=recipe.dpo_epochs, learning_rate=recipe.dpo_learning_rate, beta=recipe.beta, **self._dpo
        )
        return DPOTrainer(self.model, args=config, train_dataset=self.pairs, processing_class=self.tokenizer)

    def run(self):
        for stage in (self.sft, self.dpo):
            stage().train()
            self.model.save_pretrained(Path(self.task.folder) / stage.__name__, selected_adapters=["default"])
