"""The trainer process, which keeps its base model from job to job."""

import shutil
from contextlib import aclosing

import psutil
import pytest

from quizwright.errors import FailedPrecondition, Unavailable
from quizwright.training import process
from quizwright.v1.training_pb2 import TrainerTask
from tests.support.samples import comparisons, task_for


async def ignore(progress):
    pass


@pytest.fixture
async def trainer():
    async with aclosing(process.TrainerProcess(resident=True)) as trainer:
        yield trainer


async def test_a_job_after_another_or_after_a_failed_one_gives_what_a_fresh_process_gives(
    trainer, tiny_model, tmp_path
):
    async def outcome(name):
        result = await trainer.run(task_for(tiny_model, tmp_path / name, comparisons(3)), ignore)
        files = {path.relative_to(tmp_path / name): path.read_bytes() for path in (tmp_path / name).glob("*/*.*")}
        return result, files, trainer._process.pid

    fresh = await outcome("fresh")
    assert len(fresh[1]) == 6

    await trainer.run(task_for(tiny_model, tmp_path / "other", comparisons(5)[3:], seed=7, batch_size=1), ignore)
    assert await outcome("after another") == fresh

    with pytest.raises(FailedPrecondition, match="diverged"):
        await trainer.run(task_for(tiny_model, tmp_path / "failed", comparisons(3), sft_learning_rate=1e30), ignore)
    assert await outcome("after a failure") == fresh


@pytest.mark.parametrize("resident", [True, False])
async def test_only_a_process_that_shares_its_machine_makes_room(resident):
    async with aclosing(process.TrainerProcess(resident=resident)) as trainer:
        child = await trainer._warm_process()
        await trainer.make_room()
        assert (child.returncode is None) == resident


async def test_memory_is_flat_over_200_jobs(trainer, tiny_model, tmp_path):
    pairs, sizes = comparisons(8), []
    for number in range(200):
        await trainer.run(
            task_for(tiny_model, tmp_path / "job", [pairs[number % 8]], sft_epochs=1, seed=number), ignore
        )
        shutil.rmtree(tmp_path / "job")
        sizes.append(psutil.Process(trainer._process.pid).memory_info().rss)
    # One job's adapter, gradients and optimiser state come to half a megabyte.
    assert sizes[-1] - sizes[39] < 16 << 20


async def test_a_trainer_that_goes_silent_is_given_up_on(trainer, monkeypatch):
    # It cannot import torch this quickly, so it is as good as hung.
    monkeypatch.setattr(process, "SILENCE_SECONDS", 0.01)
    with pytest.raises(Unavailable, match="the trainer hung"):
        await trainer.run(TrainerTask(), ignore)
