"""How many of each arm's questions in an evaluation are sound: python -m tests.bench.arm_soundness --help"""

import random
from pathlib import Path

import typer
from google.protobuf.json_format import ParseDict

from quizwright.metrics import statistics
from quizwright.metrics.report import shown
from quizwright.v1.metrics_pb2 import Trial
from tests.bench.rule_accuracy import rows
from tests.bench.soundness import in_plain_form

app = typer.Typer()


def read(path):
    """The trials, and their questions once each, in an order that tells nothing."""
    trials = [ParseDict(each, Trial()) for each in rows(path)]
    texts = sorted({in_plain_form(each) for trial in trials for each in trial.questions.values()})
    return trials, random.Random(0).sample(texts, len(texts))


@app.command()
def sheet(trials: Path):
    for number, text in enumerate(read(trials)[1], start=1):
        typer.echo(f"#{number}\n{text}\n")


@app.command()
def report(trials: Path, labels: Path, arm: str = "default", baseline: str = "base"):
    """LABELS has a line for each question of the sheet, in order, such as {"sound": true}."""
    played, texts = read(trials)
    labelled = {text: label["sound"] for text, label in zip(texts, rows(labels), strict=True)}

    def sound(trial, name):
        return float(labelled[in_plain_form(trial.questions[name])]) if name in trial.questions else None

    for study in [*sorted({trial.study for trial in played}), None]:
        own = [trial for trial in played if study in (trial.study, None)]
        shares = (f"{name} {shown(statistics.mean(own, sound, name), '.0%')}" for name in (baseline, arm))
        difference = statistics.difference(own, sound, arm, baseline)
        typer.echo(f"{study or 'all'}: {', '.join(shares)}; {shown(difference, '+.0%')} in {difference.sample_size}")


if __name__ == "__main__":
    app()
