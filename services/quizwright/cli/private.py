"""The whole product, run for one command that needs no server of the user's."""

from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from pathlib import Path

from quizwright.cli import operate
from quizwright.cli.client import Client
from quizwright.cli.display import errors
from quizwright.cli.host import hosting
from quizwright.cli.services import Service
from quizwright.errors import FailedPrecondition
from quizwright.runtime.settings import Settings
from quizwright.runtime.telemetry import configure_logging

_KEPT = ("model", "judge", "panel", "calibration", "promotion", "generators", "corpora")


def with_data(settings: Settings, data: Path) -> Settings:
    """Only what concerns the models is the user's: a real database or queue must not be touched."""
    return Settings.model_construct(**{name: it for name, it in settings if name.startswith(_KEPT)}, data=data, port=0)


def log_to(out: Path, settings: Settings) -> None:
    try:
        out.mkdir(parents=True, exist_ok=True)
        configure_logging(settings.log_level, (out / "server.log").open("a", encoding="utf-8"))
    except OSError as error:
        raise FailedPrecondition(f"cannot write to {out}: {error.strerror}") from error


@asynccontextmanager
async def serving(settings: Settings) -> AsyncIterator[Client]:
    await operate.migrate(settings)
    key = await operate.add_key(settings, "private")
    errors.print(f"Loading {settings.model}")
    async with hosting(list(Service), settings) as addresses, aclosing(Client(addresses.api, key)) as client:
        yield client
