"""The commands for what a profile has learnt."""

from enum import StrEnum, auto
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from quizwright.cli.commands.options import LOCAL_URL, Key, ProfileId, Url
from quizwright.cli.commands.running import call
lazy from quizwright.cli import keep

app = Typer()

Out = Annotated[Path, Argument(dir_okay=False, help="The file to write. It must not exist.")]


class Format(StrEnum):
    TRL = auto()
    OPENAI = auto()


@app.command()
def versions(profile: ProfileId, key: Key, url: Url = LOCAL_URL) -> None:
    """List a profile's adapter versions."""
    call(url, key, lambda client: keep.list_versions(client, profile))


@app.command()
def restore(
    profile: ProfileId,
    version: Annotated[int, Argument(min=0, help="0 is the base model.")],
    key: Key,
    url: Url = LOCAL_URL,
) -> None:
    """Make an adapter version the one that writes for a profile."""
    call(url, key, lambda client: keep.restore(client, profile, version))


@app.command()
def download_adapter(
    profile: ProfileId, version: Annotated[int, Argument(min=1)], out: Out, key: Key, url: Url = LOCAL_URL
) -> None:
    """Save an adapter version as a ZIP file, in PEFT's format."""
    call(url, key, lambda client: keep.download(client, profile, version, out))


@app.command()
def export_choices(
    profile: ProfileId,
    out: Out,
    key: Key,
    form: Annotated[Format, Option("--format", case_sensitive=False)] = Format.TRL,
    url: Url = LOCAL_URL,
) -> None:
    """Save a profile's choices as JSONL."""
    call(url, key, lambda client: keep.export_choices(client, profile, form.name, out))


@app.command()
def import_choices(
    profile: ProfileId, file: Annotated[Path, Argument(exists=True, dir_okay=False)], key: Key, url: Url = LOCAL_URL
) -> None:
    """Add choices to a profile from TRL's or OpenAI's JSONL."""
    call(url, key, lambda client: keep.import_choices(client, profile, file))
