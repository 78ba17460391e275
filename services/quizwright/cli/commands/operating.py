"""An operator's commands."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from quizwright.cli.commands.running import run, settings_with
from quizwright.cli.display import console
from quizwright.cli.services import Role, Service

app = Typer()

Data = Annotated[Path | None, Option(help="Folder for the database and adapters.", show_default="~/.quizwright")]
Model = Annotated[str | None, Option(help="Hub id or folder of the model that writes and judges.")]
JudgeModel = Annotated[str | None, Option(help="A different model for the judge.")]


@app.command()
def up(
    port: Annotated[int | None, Option(help="Port of the API, on loopback.", show_default="8000")] = None,
    data: Data = None,
    model: Model = None,
    judge_model: JudgeModel = None,
) -> None:
    """Run the whole product on this machine."""
    from quizwright.cli import operate

    settings = settings_with(host="127.0.0.1", port=port, data=data, model=model, judge_model=judge_model)
    run(operate.up(settings), until_stopped=True)


@app.command()
def demo(
    out: Annotated[Path, Option(help="Folder for the questions and the adapters.")],
    model: Model = None,
    judge_model: JudgeModel = None,
    pairs: Annotated[int, Option(min=1, max=500, help="Choices that the persona makes.")] = 25,
    trials: Annotated[int, Option(min=1, max=200, help="Briefs to compare before and after on.")] = 6,
) -> None:
    """Watch a persona take the diagnostic, and compare the questions before and after training."""
    from quizwright.cli.demo import demo

    run(demo(settings_with(model=model, judge_model=judge_model), out, pairs, trials))


@app.command()
def evaluate(
    preset: Annotated[str, Option(help="alignment, personalisation or ablation.")],
    out: Annotated[Path, Option(help="Folder for the report. The same command carries on from what is there.")],
    trials: Annotated[int | None, Option(min=1, max=2000, help="For each study.", show_default="the preset's")] = None,
    model: Model = None,
    judge_model: JudgeModel = None,
    study: Annotated[list[str] | None, Option(help="Run only this study. Repeat for more.")] = None,
    arm: Annotated[list[str] | None, Option(help="Run only this arm. Repeat for more.")] = None,
    rules_only: Annotated[bool, Option("--rules-only", help="No model checks the keys in a trial.")] = False,
    seed: Annotated[int, Option(min=0, max=2**32 - 1)] = 0,
) -> None:
    """Run an experiment with personas in the teacher's place, and write its report."""
    from quizwright.cli.evaluate import evaluate
    from quizwright.v1.metrics_pb2 import Evaluation

    asked = Evaluation(
        preset=preset, trial_count=trials, only_studies=study, only_arms=arm, rules_only=rules_only, seed=seed
    )
    run(evaluate(settings_with(model=model, judge_model=judge_model), asked, out))


@app.command()
def serve(
    name: Service,
    role: Annotated[Role | None, Option(help="Only answer calls, or only run jobs.", show_default="both")] = None,
) -> None:
    """Run one service. Its settings come from the environment."""
    from quizwright.cli import operate

    run(operate.serve(name, role, settings_with()), until_stopped=True)


@app.command()
def migrate(data: Data = None) -> None:
    """Create the database's tables, or bring them up to date."""
    from quizwright.cli import operate

    run(operate.migrate(settings_with(data=data)))


@app.command()
def create_key(
    tenant: Annotated[str, Argument(help="Its owner, who is created if new.")] = "default", data: Data = None
) -> None:
    """Make an API key, and print it. Only its hash is stored."""
    from quizwright.cli import operate

    console.print(run(operate.add_key(settings_with(data=data), tenant)))
