"""What `evaluate` and `submit experiment` share: asking for a preset, with its files, and saving its results."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from quizwright.cli.client import EVALUATIONS, PROMPT_SETS, Client
from quizwright.messages import enforce_rules, to_json
from quizwright.metrics import presets
from quizwright.v1.metrics_pb2 import Evaluation, ListTrialsResponse
from quizwright.v1.prompt_set_pb2 import PromptSet


@dataclass(frozen=True)
class Experiment:
    asked: Evaluation
    problems: Path | None
    references: Sequence[Path]

    def __post_init__(self) -> None:
        """A misspelt name should not wait for a model to load."""
        if self.problems or self.references:
            self.asked.protocol.SetInParent()
        enforce_rules(self.asked)
        presets.planned(self.asked)

    async def with_uploads(self, client: Client) -> Evaluation:
        if self.problems:
            self.asked.protocol.prompt_set_id = (await client.upload(PROMPT_SETS, self.problems, PromptSet)).id
        for file in self.references:
            self.asked.protocol.reference_set_ids.append((await client.upload(PROMPT_SETS, file, PromptSet)).id)
        return self.asked


async def save(client: Client, evaluation: Evaluation, out: Path) -> None:
    path = f"{EVALUATIONS}/{evaluation.id}"
    trials = [trial async for page in client.pages(f"{path}/trials", ListTrialsResponse) for trial in page.trials]
    (out / "trials.jsonl").write_text("".join(to_json(each) + "\n" for each in reversed(trials)), encoding="utf-8")
    (out / "report.json").write_text(to_json(evaluation) + "\n", encoding="utf-8")
    (out / "report.html").unlink(missing_ok=True)
    await client.download(f"{path}/report", out / "report.html")
