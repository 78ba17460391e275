"""`quizwright evaluate`: a preset's experiment on a private server, whose data stays so that a run can be resumed."""

from pathlib import Path

from rich.table import Table

from quizwright.cli import private
from quizwright.cli.client import EVALUATIONS, TRAINING_JOBS, Client
from quizwright.cli.display import console, errors
from quizwright.cli.teach import show_progress
from quizwright.messages import ENDED, enforce_rules, to_json
from quizwright.metrics import presets
from quizwright.metrics.report import TITLES, measures_in, shown
from quizwright.runtime.settings import Settings
from quizwright.v1.job_pb2 import Job
from quizwright.v1.metrics_pb2 import Evaluation, ListEvaluationsResponse, ListTrialsResponse
from quizwright.v1.training_pb2 import ListTrainingJobsResponse

_ASKED = ("preset", "trial_count", "seed", "only_studies", "only_arms", "rules_only", "model", "judges")


async def evaluate(settings: Settings, asked: Evaluation, out: Path) -> None:
    # A misspelt name should not wait for a model to load.
    enforce_rules(asked)
    presets.planned(asked)
    judges = [settings.judge_model or settings.model, *(each.model for each in settings.panel.values())]
    asked.MergeFrom(Evaluation(model=settings.model, judges=judges))
    private.log_to(out, settings)
    async with private.serving(private.with_data(settings, out / "data")) as client:
        path = f"{EVALUATIONS}/{(await _resumed(client, asked) or await client.create(EVALUATIONS, asked)).id}"
        evaluation = await client.succeeded(path, Evaluation, show_progress)
        await save(client, evaluation, out)
    print_summary(evaluation)
    console.print(f"The report is {out / 'report.html'}.")


async def save(client: Client, evaluation: Evaluation, out: Path) -> None:
    path = f"{EVALUATIONS}/{evaluation.id}"
    trials = [trial async for page in client.pages(f"{path}/trials", ListTrialsResponse) for trial in page.trials]
    (out / "trials.jsonl").write_text("".join(to_json(each) + "\n" for each in reversed(trials)), encoding="utf-8")
    (out / "report.json").write_text(to_json(evaluation) + "\n", encoding="utf-8")
    (out / "report.html").unlink(missing_ok=True)
    await client.download(f"{path}/report", out / "report.html")


def print_summary(evaluation: Evaluation) -> None:
    measures, first = [name for name in measures_in(evaluation) if name != "breadth_weighted"], evaluation.arms[0].name
    against = {each.arm: each for each in evaluation.contrasts if each.baseline == first}
    table = Table("Arm", "Questions", *(it for name in measures for it in (TITLES[name], f"Gain on {first}", "Wins")))
    table.caption = "With 95% intervals"
    for arm in evaluation.arms:
        cells = [arm.name, str(arm.question_count)]
        for name in measures:
            lead = getattr(against.get(arm.name), name, None)
            cells += [
                shown(getattr(arm, name)),
                *([shown(lead.gain, "+.0%"), shown(lead.wins, ".0%")] if lead else ["", ""]),
            ]
        table.add_row(*cells)
    console.print(table, soft_wrap=False)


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
