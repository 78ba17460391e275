"""What the commands share: their settings, their client and their event loop."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import aclosing
from typing import Any

import typer
lazy from google.protobuf.message import Message

from quizwright.cli.display import errors
from quizwright.cli.signals import STOPPED, stoppable
from quizwright.errors import InvalidArgument
lazy from quizwright.cli.client import Client
lazy from quizwright.cli.submit.files import parsed
lazy from quizwright.runtime.settings import Settings, load_settings, unknown_variables
lazy from quizwright.runtime.telemetry import configure_logging


def settings_with(**options: Any) -> Settings:
    for name in unknown_variables():
        errors.print(f"Warning: {name} is not a setting, and is ignored", style="yellow")
    settings = load_settings(**{name: value for name, value in options.items() if value is not None})
    configure_logging(settings.log_level)
    return settings


def from_json[M: Message](given: str, kind: type[M], option: str) -> M | None:
    try:
        return parsed(given, kind, "it") if given else None
    except InvalidArgument as error:
        raise InvalidArgument(f"{option}: {error}") from None


def call(url: str, key: str, command: Callable[[Client], Awaitable[object]]) -> None:
    async def with_client() -> None:
        async with aclosing(Client(url, key)) as client:
            await command(client)

    asyncio.run(with_client())


def run[T](command: Coroutine[Any, Any, T], *, until_stopped: bool = False) -> T:
    """Being stopped is how a server ends, and how any other command fails."""
    try:
        return asyncio.run(stoppable(command))
    except asyncio.CancelledError:
        raise typer.Exit(0 if until_stopped else STOPPED) from None
