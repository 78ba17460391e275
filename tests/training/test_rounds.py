import json
from pathlib import Path

import pytest
import torch
from datasets import Dataset
from safetensors.torch import load_file
from transformers import Lfm2Config

from quizwright.engines.adapters import AdapterFolder
from quizwright.errors import FailedPrecondition, InvalidArgument
from quizwright.questions import prompt
from quizwright.training.recipe import probe, with_defaults
from quizwright.training.trainer import corpus
from quizwright.training.trainer.common import Base
from quizwright.training.trainer.merging import merged
from quizwright.training.trainer.rounds import tune
from quizwright.v1.training_pb2 import TrainerTask
from quizwright.v1.tuning_pb2 import Lessons, Tuning
from tests.support.models import peft_likelihood, random_adapter, random_model
from tests.support.problems import jsonl, open_math_row

ROWS = [open_math_row(number) for number in range(12)]


@pytest.fixture(scope="module")
def base(tiny_model, fp32):
    return Base.load(tiny_model)


def task_for(base, folder, rows=ROWS, held_out=(), **settings):
    folder.mkdir()
    (source := folder / "corpus.jsonl").write_text(jsonl(rows))
    tuning = with_defaults(Tuning(**{"batch_size": 2, "learning_rate": 3e-3, "checkpoint_steps": 2} | settings))
    fields = {"folder": str(folder / "work"), "source": str(source), "lessons": Lessons(held_out=held_out)}
    return TrainerTask(model=base.model.name_or_path, tuning=tuning, **fields)


def weights(task, stage):
    return load_file(Path(task.folder, stage, "adapter_model.safetensors"))


def test_each_round_scores_only_its_reply_and_none_sees_what_is_tested_on_or_too_long(base, tmp_path):
    long = open_math_row(50) | {"problem": "Why? " * 400}
    task = task_for(base, tmp_path / "a", [long, *ROWS], ["FIND the  square of 0"], problem_count=3, max_tokens=400)
    Path(task.folder).mkdir()
    rounds = corpus.prepare(task, base.tokenizer, 400, lambda progress: None)

    def first_of(round_):
        row = corpus.rows_of(task, round_)[0]
        start = row["labels"].count(-100)
        return base.tokenizer.decode(row["input_ids"][:start]), base.tokenizer.decode(row["labels"][start:])

    assert [(each.problem_count, each.too_long_count, each.held_out_count) for each in rounds] == [(3, 1, 1)] * 2
    (asked, solution), (shown, answer) = first_of(Tuning.REASONING), first_of(Tuning.ANSWERING)
    assert "Find the square of 1." in asked
    assert solution == "Thinking: Hmm, 1 times 1.\nExplanation: It is \\( \\boxed{1} \\).<turn_end>"
    assert ("boxed{1}" in shown, "Hmm" in shown, answer) == (True, False, "Answer: 1<turn_end>")


@pytest.mark.parametrize(("stage", "step"), [("reasoning", 5), ("answering", 1), ("answering", 3)])
def test_an_interrupted_tuning_goes_on_from_its_checkpoint_to_the_same_weights(base, tmp_path, stage, step):
    whole, broken, steps = task_for(base, tmp_path / "whole"), task_for(base, tmp_path / "broken"), []

    def die(progress):
        if (progress.stage, progress.done) == (stage, step):
            raise KeyboardInterrupt

    tune(base, whole, lambda progress: None)
    with pytest.raises(KeyboardInterrupt):
        tune(base, broken, die)
    Path(broken.source).unlink()
    Path(broken.folder, f"{stage}-checkpoints", "checkpoint-6").mkdir(parents=True)
    tune(base, broken, lambda progress: progress.HasField("loss") and steps.append((progress.stage, progress.done)))

    assert steps[0] == (stage, step)
    torch.testing.assert_close(weights(broken, "answering"), weights(whole, "answering"))
    with pytest.raises(AssertionError):
        torch.testing.assert_close(weights(whole, "reasoning"), weights(whole, "answering"))


def test_a_model_that_cannot_be_packed_is_tuned_too(tiny_model, fp32, tmp_path):
    other = Base.load(random_model(Lfm2Config, tiny_model, tmp_path / "model", layer_types=["conv", "full_attention"]))
    task, (brief, question) = task_for(other, tmp_path / "a", ROWS[:2]), probe()
    result, chat = tune(other, task, lambda progress: None), [*prompt.ask(brief), prompt.reply(question)]
    assert list(result.base.token_logprobs) == pytest.approx(peft_likelihood(task.model, chat), abs=1e-2)
    assert result.tuned != result.base


def test_a_faulty_row_is_found_before_any_training(base, tmp_path):
    task, stages = task_for(base, tmp_path / "a", [*ROWS, {"problem": "Why?"}]), set()
    with pytest.raises(InvalidArgument, match=r'line 13 .*"generated_solution" is missing'):
        tune(base, task, lambda progress: stages.add(progress.stage))
    assert stages == {"reading"}


def test_a_data_set_is_streamed_by_its_split_and_a_faulty_row_is_numbered(tmp_path):
    (tmp_path / "data").mkdir()
    rows = [*ROWS[:2], ROWS[2] | {"expected_answer": None}]
    Dataset.from_list(rows).to_parquet(tmp_path / "data" / "cot-00000-of-00001.parquet")
    stream = corpus.stream(str(tmp_path))
    assert [next(stream).answer, next(stream).answer] == ["0", "1"]
    with pytest.raises(InvalidArgument, match="row 3 "):
        next(stream)
    with pytest.raises(FailedPrecondition, match="cannot read the corpus"):
        next(corpus.stream(f"{tmp_path}:tir"))


def test_a_merged_model_is_the_base_with_the_tuning_and_a_teachers_adapter_is_never_merged(base, tmp_path):
    task, adapters, (brief, question) = task_for(base, tmp_path / "a"), AdapterFolder(tmp_path / "adapters"), probe()
    result, chat = tune(base, task, lambda progress: None), [*prompt.ask(brief), prompt.reply(question)]
    teachers = random_adapter(task.model, adapters, seed=1)
    model = merged(adapters, adapter_id := adapters.install(Path(task.folder, "answering")))

    assert model.name == adapter_id
    assert peft_likelihood(model, chat) == pytest.approx(list(result.tuned.token_logprobs), abs=1e-2)
    assert peft_likelihood(model, chat) != pytest.approx(list(result.base.token_logprobs), abs=1e-2)
    assert json.loads((adapters.find(adapter_id) / "quizwright.json").read_text())["problem_count"] == 12
    with pytest.raises(FailedPrecondition, match="did not come from a tuning"):
        merged(adapters, teachers)
