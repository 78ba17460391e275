import asyncio
import json
import threading

import pytest

from quizwright.engines.adapters import RECORD, AdapterFolder
from quizwright.runtime.concurrency import to_completion
from quizwright.runtime.jobs import store as jobs
from quizwright.training import store
from quizwright.training.sweeping import AGAIN_SECONDS, Sweeper
from tests.support.jobs import Bench


@pytest.fixture
def sweeper(database, tmp_path):
    return Sweeper(database, AdapterFolder(tmp_path))


def install(adapters, job_id):
    with adapters.workspace(job_id, 0) as folder:
        folder.mkdir(parents=True)
        (folder / RECORD).write_text(json.dumps({"training_job_id": job_id}))
        return adapters.install(folder)


def left(adapters):
    return {path.parent.name for path in adapters.root.rglob("*") if path.is_file()}


async def test_an_adapter_that_is_installed_as_its_job_learns_of_its_deletion_goes_too(database, sweeper):
    bench, cancelled = Bench(database, kind=store.TRAINING_JOB), threading.Event()
    job_id, loop = await bench.submit(), asyncio.get_running_loop()

    async def work(lease):
        def slow_install():
            cancelled.wait(30)
            installed.append(install(sweeper.adapters, job_id))

        await database.write(jobs.delete, id=job_id)
        task = asyncio.current_task()

        def release_once_cancelled():
            loop.call_later(0.05, cancelled.set if task.cancelling() else release_once_cancelled)

        release_once_cancelled()
        await to_completion(slow_install)

    installed = []
    await bench.worker(sweeper.around(work), lease_seconds=1).attempt(job_id)
    assert (len(installed), left(sweeper.adapters)) == (1, set())


async def test_what_a_killed_worker_wrote_is_swept_and_the_files_of_other_jobs_stay(database, sweeper):
    bench, adapters = Bench(database, kind=store.TRAINING_JOB), sweeper.adapters
    deleted, alive = await bench.submit(), await bench.submit("other school")
    for job_id in (deleted, alive):
        await database.write(store.register_files, job_id)
        (checkpoint := adapters.tunings / job_id / "step").parent.mkdir(parents=True)
        checkpoint.touch()
    kept = {alive, install(adapters, alive), install(adapters, "train_of_another_database")}
    install(adapters, deleted)

    await database.write(jobs.delete, id=deleted)
    await sweeper.sweep(now=0)
    assert left(adapters) == kept

    install(adapters, deleted)
    await sweeper.sweep(now=AGAIN_SECONDS)
    assert left(adapters) == kept
    assert await database.read(store.due_for_sweeping, 10 * AGAIN_SECONDS) == []
