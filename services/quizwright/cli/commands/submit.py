"""`quizwright submit`."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable
from contextlib import aclosing
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from quizwright.cli.commands.options import LOCAL_URL, Key, Url
from quizwright.cli.commands.running import from_json
from quizwright.cli.display import log
from quizwright.cli.signals import STOPPED, stoppable
lazy from quizwright.cli.client import Client
lazy from quizwright.cli.submit import files, tasks
lazy from quizwright.cli.submit.run import Run
lazy from quizwright.v1.metrics_pb2 import Evaluation
lazy from quizwright.v1.tuning_pb2 import Tuning

app = typer.Typer(
    help="Submit jobs and wait for them, unattended. Exits with 1 if any fails. Stopping it leaves them running.",
    no_args_is_help=True,
)

ProfileId = Annotated[str, Argument(help="The profile's id.")]
RunKey = Annotated[
    str,
    Option(
        envvar="QUIZWRIGHT_IDEMPOTENCY_KEY",
        help="Names this run. A repeat under the same name follows the same jobs.",
        show_default="random",
    ),
]
Patience = Annotated[float, Option(min=0, help="Seconds to wait for a server that is unavailable.")]
# Each job that is followed holds one of the client's 100 connections.
AtOnce = Annotated[int, Option(min=1, max=64, help="How many jobs to keep submitted at a time.")]
PATIENCE_SECONDS = 300
AT_ONCE = 8


@app.command()
def training(
    profile: ProfileId,
    key: Key,
    url: Url = LOCAL_URL,
    idempotency_key: RunKey = "",
    patience: Patience = PATIENCE_SECONDS,
) -> None:
    """Train on a profile's choices, and print the job as JSON."""
    submit(url, key, idempotency_key, patience, lambda run: tasks.train(run, profile))


@app.command()
def tuning(
    corpus: Annotated[str, Argument(help="A name in the server's QUIZWRIGHT_CORPORA.")],
    key: Key,
    settings: Annotated[str, Option(help="The tuning's settings as JSON, such as '{\"epochs\": 2}'.")] = "",
    url: Url = LOCAL_URL,
    idempotency_key: RunKey = "",
    patience: Patience = PATIENCE_SECONDS,
) -> None:
    """Tune the base model on a corpus in the CPQG paper's two rounds, and print the job as JSON."""
    asked = from_json(settings, Tuning, "--settings") or Tuning()
    asked.corpus = corpus
    submit(url, key, idempotency_key, patience, lambda run: tasks.tune(run, asked))


@app.command()
def evaluation(
    profile: ProfileId,
    key: Key,
    trials: Annotated[int | None, Option(min=1, max=2000, show_default="20")] = None,
    topic: Annotated[list[str] | None, Option(help="Repeat for more.", show_default="the profile's")] = None,
    url: Url = LOCAL_URL,
    idempotency_key: RunKey = "",
    patience: Patience = PATIENCE_SECONDS,
) -> None:
    """Compare a profile's newest adapters with the base model, and print the evaluation as JSON."""
    asked = Evaluation(profile_id=profile, trial_count=trials, topics=topic)
    submit(url, key, idempotency_key, patience, lambda run: tasks.evaluate(run, asked))


@app.command()
def questions(
    file: Annotated[Path, Argument(help="JSON Lines. Each is a brief: a body for POST /v1/question-sets.")],
    key: Key,
    out: Annotated[Path | None, Option(help="Where to write the questions.", show_default="standard output")] = None,
    at_once: AtOnce = AT_ONCE,
    url: Url = LOCAL_URL,
    idempotency_key: RunKey = "",
    patience: Patience = PATIENCE_SECONDS,
) -> None:
    """Ask for questions on many briefs, and write them as JSON Lines in the briefs' order."""
    briefs = files.read_briefs(file)
    with files.output(out) as stream:
        submit(url, key, idempotency_key, patience, lambda run: tasks.ask(run, briefs, stream, at_once))


@app.command()
def retraining(
    key: Key,
    skip_unfinished: Annotated[
        bool, Option("--skip-unfinished", help="Leave out profiles whose diagnostic is not complete.")
    ] = False,
    at_once: AtOnce = AT_ONCE,
    url: Url = LOCAL_URL,
    idempotency_key: RunKey = "",
    patience: Patience = PATIENCE_SECONDS,
) -> None:
    """Train each of the tenant's profiles whose choices are new or have changed, and print each job as JSON."""
    submit(url, key, idempotency_key, patience, lambda run: tasks.retrain(run, at_once, skip_unfinished))


def submit(url: str, key: str, name: str, patience: float, task: Callable[[Run], Awaitable[None]]) -> None:
    name = name or secrets.token_hex(8)

    async def with_run() -> None:
        async with aclosing(Client(url, key, patience)) as client:
            log(f"The idempotency key of this run is {name}")
            await task(Run(client, name))

    try:
        asyncio.run(stoppable(with_run()))
    except asyncio.CancelledError:
        log("Stopped. The jobs carry on: run this again with the same idempotency key to follow them")
        raise typer.Exit(STOPPED) from None
