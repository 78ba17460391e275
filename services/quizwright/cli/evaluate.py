"""`quizwright evaluate`: a preset's experiment on a private server, whose data stays so that a run can be resumed."""

from collections.abc import Sequence
from pathlib import Path

from quizwright.cli import private
from quizwright.cli.client import EVALUATIONS, TRAINING_JOBS, Client
from quizwright.cli.display import console, errors
from quizwright.cli.experiments import Experiment, save
from quizwright.cli.summary import print_agreement, print_summary
from quizwright.cli.teach import show_progress
from quizwright.errors import InvalidArgument
from quizwright.messages import ENDED, to_json
from quizwright.metrics import presets
from quizwright.runtime.settings import Settings
from quizwright.v1.job_pb2 import Job
from quizwright.v1.metrics_pb2 import Agreement, Evaluation, ListEvaluationsResponse
from quizwright.v1.rating_pb2 import Ratings
from quizwright.v1.training_pb2 import ListTrainingJobsResponse

_ASKED = ("preset", "trial_count", "seed", "only_studies", "only_arms", "rules_only", "protocol", "model", "judges")


async def evaluate(
    settings: Settings, experiment: Experiment, out: Path, sheet: Path | None, ratings: Sequence[Path]
) -> None:
    if len({each.stem for each in ratings}) < len(ratings):
        raise InvalidArgument("two --ratings files have the same name, which is taken for the rater's")
    private.log_to(out, settings)
    async with private.serving(private.with_data(settings, out / "data")) as client:
        asked = await experiment.with_uploads(client)
        earlier = await _resumed(client, _as_stored(asked, settings))
        path = f"{EVALUATIONS}/{(earlier or await client.create(EVALUATIONS, asked)).id}"
        evaluation = await client.succeeded(path, Evaluation, show_progress)
        await save(client, evaluation, out)
        print_summary(evaluation)
        if sheet:
            await client.download(f"{path}/rating-sheet", sheet)
        if ratings:
            await _compare_with(ratings, client, path, out)
    console.print(f"The report is {out / 'report.html'}.")


async def _compare_with(ratings: Sequence[Path], client: Client, path: str, out: Path) -> None:
    for file in ratings:
        try:
            await client.upload(f"{path}/ratings", file, Ratings, verb="PUT", query={"rater": file.stem})
        except InvalidArgument as fault:
            raise InvalidArgument(f"{file}: {fault}") from None
    agreement = await client.get(f"{path}/agreement", Agreement)
    (out / "agreement.json").write_text(to_json(agreement) + "\n", encoding="utf-8")
    print_agreement(agreement)


def _as_stored(asked: Evaluation, settings: Settings) -> Evaluation:
    judges = [settings.judge_model or settings.model, *(each.model for each in settings.panel.values())]
    stored = presets.planned(asked)
    stored.MergeFrom(asked)
    stored.MergeFrom(Evaluation(model=settings.model, judges=judges))
    return stored


async def _resumed(client: Client, asked: Evaluation) -> Evaluation | None:
    """An earlier run of the same command. Any other that was interrupted would take up the machine, and is dropped."""
    same = None
    async for page in client.pages(EVALUATIONS, ListEvaluationsResponse):
        for each in page.evaluations:
            if each.state not in (Job.FAILED, Job.CANCELLED) and all(
                getattr(each, it) == getattr(asked, it) for it in _ASKED
            ):
                same = each
            elif each.state not in ENDED:
                errors.print(f"Dropping an unfinished run of {each.preset} that had other options")
                await client.cancel(f"{EVALUATIONS}/{each.id}")
    if not same:
        for job in (await client.get(TRAINING_JOBS, ListTrainingJobsResponse)).training_jobs:
            await client.cancel(f"{TRAINING_JOBS}/{job.id}")
    return same
