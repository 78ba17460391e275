"""Looking after what a profile has learnt: its versions, its adapters and its choices."""

from pathlib import Path

from rich.table import Table

from quizwright.cli.client import Client
from quizwright.cli.display import console
from quizwright.v1.preference_pb2 import ImportChoicesResponse, Profile
from quizwright.v1.training_pb2 import ListAdapterVersionsResponse


async def list_versions(client: Client, profile_id: str) -> None:
    active = (await client.get(f"/v1/profiles/{profile_id}", Profile)).active_version
    table = Table("Version", "Trained (UTC)", "Choices", "")
    async for page in client.pages(f"/v1/profiles/{profile_id}/adapter-versions", ListAdapterVersionsResponse):
        for each in page.adapter_versions:
            trained, reasons = f"{each.create_time.ToDatetime():%Y-%m-%d %H:%M}", " ".join(each.promotion.reasons)
            state = "active" if each.number == active else reasons and f"Not promoted. {reasons}"
            table.add_row(str(each.number), trained, str(each.pair_count), state)
    table.add_row("0", "the base model", "", "" if active else "active")
    console.print(table, soft_wrap=False)


async def restore(client: Client, profile_id: str, number: int) -> None:
    await client.post(f"/v1/profiles/{profile_id}/adapter-versions/{number}/restore")
    console.print(f"Version {number} is now active." if number else "The base model now writes for this profile.")


async def download(client: Client, profile_id: str, number: int, out: Path) -> None:
    await client.download(f"/v1/profiles/{profile_id}/adapter-versions/{number}/download", out)


async def export_choices(client: Client, profile_id: str, form: str, out: Path) -> None:
    await client.download(f"/v1/profiles/{profile_id}/choices?format={form}", out)


async def import_choices(client: Client, profile_id: str, file: Path) -> None:
    result = await client.upload(f"/v1/profiles/{profile_id}/choices", file, ImportChoicesResponse, query={})
    console.print(f"Choices added: {result.added_count}. Already there: {result.repeated_count}.")
