"""What the `submit` commands do. Results go to standard output as JSON Lines, and the log to standard error."""

from collections.abc import Mapping
from pathlib import Path
from typing import TextIO

from quizwright.cli.client import EVALUATIONS, QUESTION_SETS, TRAINING_JOBS, Client
from quizwright.cli.display import console, log
from quizwright.cli.experiments import Experiment, save
from quizwright.cli.submit.run import Run, for_all
from quizwright.messages import ENDED, to_json
from quizwright.v1.bank_pb2 import QuestionSet
from quizwright.v1.metrics_pb2 import Evaluation
from quizwright.v1.preference_pb2 import ListProfilesResponse
from quizwright.v1.training_pb2 import ListTrainingJobsResponse, TrainingJob
from quizwright.v1.tuning_pb2 import Tuning


async def train(run: Run, profile_id: str) -> None:
    console.out(to_json(await run.job(profile_id, TRAINING_JOBS, TrainingJob(profile_id=profile_id))))


async def evaluate(run: Run, asked: Evaluation) -> None:
    console.out(to_json(await run.job(asked.profile_id, EVALUATIONS, asked)))


async def tune(run: Run, asked: Tuning) -> None:
    console.out(to_json(await run.job(asked.corpus, TRAINING_JOBS, TrainingJob(tuning=asked))))


async def experiment(run: Run, wanted: Experiment, out: Path | None) -> None:
    evaluation = await run.job(wanted.asked.preset, EVALUATIONS, await wanted.with_uploads(run.client))
    console.out(to_json(evaluation))
    if out:
        await save(run.client, evaluation, out)


async def ask(run: Run, briefs: Mapping[str, QuestionSet], out: TextIO, at_once: int) -> None:
    """Writes what succeeded, whatever became of the rest."""
    written = {label: list[str]() for label in briefs}

    async def write(label: str, asked: QuestionSet) -> None:
        question_set = await run.job(label, QUESTION_SETS, asked)
        written[label] = [to_json(question) + "\n" for question in question_set.questions]
        if question_set.shortfall:
            log(f"{label}: {question_set.shortfall}")

    try:
        await for_all(briefs, write, at_once=at_once)
    finally:
        out.writelines(line for lines in written.values() for line in lines)
        log(f"Questions written: {sum(map(len, written.values()))}")


async def retrain(run: Run, at_once: int, skip_unfinished: bool) -> None:
    async def catch_up(label: str, profile_id: str) -> None:
        # A teacher's own job, or one that an earlier run left behind, would otherwise be done over.
        if job := await _unfinished_training(run.client, profile_id):
            console.out(to_json(await run.follow(label, TRAINING_JOBS, job)))
        else:
            await train(run, profile_id)

    profile_ids = {
        profile.id: profile.id
        async for page in run.client.pages("/v1/profiles", ListProfilesResponse, needs_training="true")
        for profile in page.profiles
        if profile.choice_count >= profile.choice_target or not skip_unfinished
    }
    log(f"Profiles to train: {len(profile_ids)}")
    await for_all(profile_ids, catch_up, at_once=at_once)


async def _unfinished_training(client: Client, profile_id: str) -> TrainingJob | None:
    newest = await client.get(f"{TRAINING_JOBS}?profile_id={profile_id}&page_size=1", ListTrainingJobsResponse)
    return next((job for job in newest.training_jobs if job.state not in ENDED), None)
