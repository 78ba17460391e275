"""The commands that run a preset: on a private server, or unattended on a real one."""

from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from quizwright.cli.commands import submit
from quizwright.cli.commands.operating import JudgeModel, Model
from quizwright.cli.commands.options import LOCAL_URL, Key, Url
from quizwright.cli.commands.running import from_json, run, settings_with
lazy from quizwright.cli.evaluate import evaluate
lazy from quizwright.cli.experiments import Experiment
lazy from quizwright.cli.submit import tasks
lazy from quizwright.v1.metrics_pb2 import Evaluation, Protocol

app = Typer()

Preset = Annotated[str, Option(help="alignment, personalisation, ablation, cpqg, few-shot, robustness or models.")]
Trials = Annotated[
    int | None, Option(min=1, max=2000, help="For each study, or how many prompts.", show_default="the preset's")
]
Studies = Annotated[list[str] | None, Option(help="Run only this study. Repeat for more.")]
Arms = Annotated[list[str] | None, Option(help="Run only this arm. Repeat for more.")]
RulesOnly = Annotated[bool, Option("--rules-only", help="No model checks the keys in a trial.")]
Seed = Annotated[int, Option(min=0, max=2**32 - 1)]
Problems = Annotated[
    Path | None,
    Option(exists=True, dir_okay=False, help="JSON Lines, as GSM8K's, to make prompts from and to tune on."),
]
References = Annotated[
    list[Path] | None, Option(exists=True, dir_okay=False, help="More problems to score as they are. Repeat for more.")
]
ProtocolJson = Annotated[str, Option(help="The protocol's settings as JSON, such as '{\"generations\": 1}'.")]


@app.command("evaluate")
def evaluate_locally(
    preset: Preset,
    out: Annotated[Path, Option(help="Folder for the report. The same command carries on from what is there.")],
    trials: Trials = None,
    model: Model = None,
    judge_model: JudgeModel = None,
    study: Studies = None,
    arm: Arms = None,
    rules_only: RulesOnly = False,
    seed: Seed = 0,
    problems: Problems = None,
    reference: References = None,
    protocol: ProtocolJson = "",
    rating_sheet: Annotated[Path | None, Option(help="Also write a new CSV file of questions to be rated.")] = None,
    ratings: Annotated[
        list[Path] | None,
        Option(exists=True, dir_okay=False, help="A filled-in rating sheet, named after its rater. Repeat for more."),
    ] = None,
) -> None:
    """Run an experiment, and write its report."""
    asked = Evaluation(preset=preset, trial_count=trials, only_studies=study, only_arms=arm, rules_only=rules_only)
    asked.MergeFrom(Evaluation(seed=seed, protocol=from_json(protocol, Protocol, "--protocol")))
    experiment, settings = (
        Experiment(asked, problems, reference or []),
        settings_with(model=model, judge_model=judge_model),
    )
    run(evaluate(settings, experiment, out, rating_sheet, ratings or []))


@submit.app.command()
def experiment(
    preset: Preset,
    key: Key,
    out: Annotated[Path | None, Option(exists=True, file_okay=False, help="A folder for the report.")] = None,
    trials: Trials = None,
    study: Studies = None,
    arm: Arms = None,
    rules_only: RulesOnly = False,
    seed: Seed = 0,
    problems: Problems = None,
    reference: References = None,
    protocol: ProtocolJson = "",
    url: Url = LOCAL_URL,
    idempotency_key: submit.RunKey = "",
    patience: submit.Patience = submit.PATIENCE_SECONDS,
) -> None:
    """Run a preset on the server's models, and print the evaluation as JSON."""
    asked = Evaluation(preset=preset, trial_count=trials, only_studies=study, only_arms=arm, rules_only=rules_only)
    asked.MergeFrom(Evaluation(seed=seed, protocol=from_json(protocol, Protocol, "--protocol")))
    experiment = Experiment(asked, problems, reference or [])
    submit.submit(url, key, idempotency_key, patience, lambda run: tasks.experiment(run, experiment, out))
