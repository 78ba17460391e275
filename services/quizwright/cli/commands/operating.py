"""An operator's commands."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from quizwright.cli.commands.running import run, settings_with
from quizwright.cli.display import console
from quizwright.cli.services import Role, Service
lazy from quizwright.cli import operate
lazy from quizwright.cli.demo import demo
lazy from quizwright.cli.models import Models, require_local_extra
lazy from quizwright.training.trainer.merging import merged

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
    settings = settings_with(host="127.0.0.1", port=port, data=data, model=model, judge_model=judge_model)
    run(operate.up(settings), until_stopped=True)


@app.command("demo")
def run_demo(
    out: Annotated[Path, Option(help="Folder for the questions and the adapters.")],
    model: Model = None,
    judge_model: JudgeModel = None,
    pairs: Annotated[int, Option(min=1, max=500, help="Choices that the persona makes.")] = 25,
    trials: Annotated[int, Option(min=1, max=200, help="Briefs to compare before and after on.")] = 6,
) -> None:
    """Watch a persona take the diagnostic, and compare the questions before and after training."""
    run(demo(settings_with(model=model, judge_model=judge_model), out, pairs, trials))


@app.command()
def serve(
    name: Service,
    role: Annotated[Role | None, Option(help="Only answer calls, or only run jobs.", show_default="both")] = None,
) -> None:
    """Run one service. Its settings come from the environment."""
    run(operate.serve(name, role, settings_with()), until_stopped=True)


@app.command()
def migrate(data: Data = None) -> None:
    """Create the database's tables, or bring them up to date."""
    run(operate.migrate(settings_with(data=data)))


@app.command()
def create_key(
    tenant: Annotated[str, Argument(help="Its owner, who is created if new.")] = "default", data: Data = None
) -> None:
    """Make an API key, and print it. Only its hash is stored."""
    console.print(run(operate.add_key(settings_with(data=data), tenant)))


@app.command()
def merge(adapter: Annotated[str, Argument(help="The id of a tuning's adapter.")], data: Data = None) -> None:
    """Make a tuned adapter part of its base model, and print the new model's folder, to be given as --model."""
    require_local_extra("merging")
    console.out(merged(Models(settings_with(data=data)).adapters, adapter))
