"""What `quizwright check` does."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from quizwright.cli.display import console, errors, printable
from quizwright.cli.files import read_file
from quizwright.messages import to_json
from quizwright.questions.bank_check import check_rules, numbered, patterns
from quizwright.questions.findings import ERROR, WARNING, excerpt
from quizwright.questions.formats import MAX_BYTES, read_bank
from quizwright.v1.question_pb2 import Question, Verdict
lazy from quizwright.cli.models import Models
lazy from quizwright.questions.bank_check_judged import check_judged
lazy from quizwright.runtime.settings import Settings

_STYLES = {ERROR: "red", WARNING: "yellow"}


@dataclass
class Report:
    """Prints each verdict as it comes, since a judge can take hours over a bank."""

    as_json: bool
    questions: list[Question] = field(default_factory=list)
    findings: Counter[str] = field(default_factory=Counter)

    def add(self, question: Question, verdict: Verdict) -> None:
        self.questions.append(question)
        number = len(self.questions)
        self.findings.update(finding.severity for finding in verdict.findings)
        if self.as_json:
            console.out(to_json(numbered(verdict, number, question)))
        elif verdict.findings:
            console.out(printable(f"{number}. {excerpt(question.stem, 80)}"), style="bold")
            for each in verdict.findings:
                console.out(printable(f"   {each.severity} {each.code}: {each.message}"), style=_STYLES[each.severity])

    def close(self) -> int:
        """Sums up, and gives the exit status."""
        for pattern in patterns(self.questions):
            errors.print(pattern, style=_STYLES[WARNING])
        errors.print(
            f"Questions: {len(self.questions)}. Errors: {self.findings[ERROR]}. Warnings: {self.findings[WARNING]}."
        )
        return 1 if self.findings[ERROR] else 0


def by_rules(bank: Path, report: Report) -> None:
    entries = read_bank(bank.name, read_file(bank, MAX_BYTES))
    for entry, verdict in zip(entries, check_rules(entries), strict=True):
        report.add(entry.question, verdict)


async def with_judge(bank: Path, settings: Settings, report: Report) -> None:
    entries, models = read_bank(bank.name, read_file(bank, MAX_BYTES)), Models(settings)
    gate = models.gate
    async with models.running():
        async for verdict in check_judged(entries, gate.check):
            report.add(entries[len(report.questions)].question, verdict)
