"""Both stages on a real small model, on CUDA where there is one."""

import json
import math
import shutil
from types import SimpleNamespace

import pytest
import torch

from quizwright.errors import FailedPrecondition
from quizwright.questions import prompt, text
from quizwright.questions.brief import resolve
from quizwright.questions.style.library import concepts
from quizwright.training.trainer import stages
from quizwright.training.trainer.common import Base
from quizwright.v1.preference_pb2 import Comparison
from tests.support.models import SMALL_MODEL, peft_likelihood
from tests.support.samples import comparisons, task_for

COMPARISONS = comparisons(2)


@pytest.fixture(scope="module")
def job(tmp_path_factory, fp32):
    """One whole job, with the trainers that it made."""
    folder, progress, trainers = tmp_path_factory.mktemp("job"), [], {}

    def keeping(stage):
        make = getattr(stages.Run, stage)
        return lambda run: trainers.setdefault(stage, make(run))

    with pytest.MonkeyPatch.context() as patch:
        for stage in ("sft", "dpo"):
            patch.setattr(stages.Run, stage, keeping(stage))
        result = stages.train(
            Base.load(SMALL_MODEL), task_for(SMALL_MODEL, folder, COMPARISONS, dpo_epochs=2), progress.append
        )
    return SimpleNamespace(folder=folder, progress=progress, result=result, **trainers)


def fresh_likelihood(side, adapter=None):
    """Of one side of the first pair, by a model loaded afresh from the saved files."""
    chat = [*prompt.ask(COMPARISONS[0].brief), prompt.reply(getattr(COMPARISONS[0], side))]
    return peft_likelihood(SMALL_MODEL, chat, adapter)


def losses(job, stage):
    return [step.loss for step in job.progress if step.stage == stage and step.HasField("loss")]


def test_the_first_dpo_loss_is_ln_2_and_both_losses_fall(job):
    assert losses(job, "dpo")[0] == pytest.approx(math.log(2), abs=1e-4)
    assert losses(job, "dpo")[1] < losses(job, "dpo")[0]
    assert losses(job, "sft")[1] < losses(job, "sft")[0]


def test_the_reference_is_the_sft_model_and_is_not_the_base(job):
    reference = [job.dpo.train_dataset[0][f"ref_{side}_logps"] for side in ("chosen", "rejected")]
    sft = [sum(fresh_likelihood(side, job.folder / "sft")) for side in ("chosen", "rejected")]

    assert reference == pytest.approx(sft, abs=0.01)
    assert reference[0] > sum(fresh_likelihood("chosen")) + 1
    assert abs(reference[0] - sum(job.result.tuned.token_logprobs)) > 0.05


def test_the_saved_adapter_on_a_fresh_base_reproduces_the_policy(job):
    assert fresh_likelihood("chosen", job.folder / "dpo") == pytest.approx(job.result.tuned.token_logprobs, abs=2e-3)
    assert fresh_likelihood("chosen") == pytest.approx(job.result.base.token_logprobs, abs=2e-3)


def test_dpo_widens_the_gap_between_chosen_and_rejected(job):
    def gap(stage):
        return sum(fresh_likelihood("chosen", job.folder / stage)) - sum(
            fresh_likelihood("rejected", job.folder / stage)
        )

    assert gap("dpo") > gap("sft") + 0.1


def learnt_and_masked(trainer, tokens, learnt):
    decode = trainer.processing_class.decode
    return decode(tokens[learnt]), decode(tokens[: int(learnt.nonzero()[0])])


def test_sft_batches_hold_each_whole_chosen_question_and_its_end_token_with_the_prompt_masked(job):
    rows = [
        learnt_and_masked(job.sft, tokens, labels != -100)
        for batch in job.sft.get_train_dataloader()
        for tokens, labels in zip(batch["input_ids"], batch["labels"], strict=True)
    ]
    assert sorted(learnt for learnt, _ in rows) == sorted(text.render(c.chosen) + "<|im_end|>\n" for c in COMPARISONS)
    assert all(masked.endswith("Topic: sums<|im_end|>\n<|im_start|>assistant\n") for _, masked in rows)


def test_dpo_batches_hold_whole_questions_with_the_chosen_side_first_and_the_prompt_masked(job):
    batch = job.dpo.data_collator(list(job.dpo.train_dataset))
    rows = [
        learnt_and_masked(job.dpo, tokens, mask == 1)
        for tokens, mask in zip(batch["input_ids"], batch["completion_mask"], strict=True)
    ]
    sides = [c.chosen for c in COMPARISONS] + [c.rejected for c in COMPARISONS]
    assert [learnt for learnt, _ in rows] == [text.render(side) + "<|im_end|>\n" for side in sides]
    assert all(masked.endswith("Topic: sums<|im_end|>\n<|im_start|>assistant\n") for _, masked in rows)


def test_a_starter_is_imitated_under_the_prompt_that_generation_will_give(tiny_model, tmp_path):
    term, *others = concepts()[1].versions
    pair = Comparison(brief=term.brief, chosen=term.question, rejected=others[0].question)
    run = stages.Run.begin(Base.load(tiny_model), task_for(tiny_model, tmp_path, [pair]), lambda _: None)
    served = prompt.ask(resolve(term.brief), term.question.origin.idea, term.question.answer)
    imitated, contrasted = (run.base.tokenizer.decode(row.prompt_ids) for [row] in (run.imitated, run.rows))
    assert served[-1]["content"] in imitated
    assert term.question.answer not in contrasted


def test_an_adapter_holds_only_itself_and_a_record_of_its_making(job):
    files = {path.name for path in (job.folder / "dpo").iterdir()}
    record = json.loads((job.folder / "dpo" / "quizwright.json").read_text())
    assert files == {"adapter_config.json", "adapter_model.safetensors", "quizwright.json"}
    assert (record["base_model"], record["pair_ids"]) == (SMALL_MODEL, ["pair_0", "pair_1"])
    assert len(record["base_revision"]) == 40
    assert record["recipe"]["dpo_epochs"] == 2


def test_it_trains_on_cuda_when_there_is_one(job):
    assert job.dpo.model.device.type == ("cuda" if torch.cuda.is_available() else "cpu")


def test_a_row_that_is_too_long_is_refused_and_named(tiny_model, tmp_path):
    pairs = comparisons(2)
    pairs[1].rejected.explanation = "quartz " * 2000
    with pytest.raises(FailedPrecondition, match=r"pair pair_1 has \d+ tokens with its prompt, and the limit is 2048"):
        stages.train(Base.load(tiny_model), task_for(tiny_model, tmp_path, pairs), lambda _: None)
    assert not any(tmp_path.iterdir())


def test_a_row_past_trls_own_limit_is_trained_whole(tiny_model, tmp_path):
    [pair] = comparisons(1)
    pair.chosen.explanation = "quartz " * 220
    run = stages.Run.begin(Base.load(tiny_model), task_for(tiny_model, tmp_path, [pair]), lambda _: None)
    for trainer in (run.sft(), run.dpo()):
        tokens = next(iter(trainer.get_train_dataloader()))["input_ids"][0]
        assert len(tokens) > 1024
        assert run.base.tokenizer.decode(tokens).endswith(text.render(pair.chosen) + "<turn_end>")


def test_the_probe_is_scored_as_an_engine_scores_it_even_if_a_prompt_is_not_how_its_row_begins(
    tiny_model, tmp_path, fp32
):
    shutil.copytree(tiny_model, model := tmp_path / "model")
    template = model / "chat_template.jinja"
    template.write_text(template.read_text().replace("<turn_assistant>", "<turn_assistant>Hm"))
    result = stages.train(Base.load(str(model)), task_for(str(model), tmp_path, COMPARISONS), lambda _: None)
    chat = [*prompt.ask(COMPARISONS[0].brief), prompt.reply(COMPARISONS[0].chosen)]
    assert result.base.token_logprobs == pytest.approx(peft_likelihood(model, chat), abs=2e-3)
