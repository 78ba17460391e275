"""Whether the judge scores exam questions above recall ones: python -m tests.bench.exam_or_recall DATA"""

import asyncio
from pathlib import Path

import typer

from quizwright.cli.models import Models
from quizwright.judge import panel
from quizwright.judge.agreement import agreement
from quizwright.judge.asking import Judge
from quizwright.judge.rubric import Rubrics
from quizwright.runtime.settings import load_settings
from quizwright.v1.judge_pb2 import Scoring
from quizwright.v1.question_pb2 import Brief
from tests.bench.judge_accuracy import exams, some
from tests.support.samples import question

RECALL_WORDS = 15


def as_question(row):
    stimulus, _, stem = row["question"].strip().rpartition("\n")
    options = list(row["options"])
    return question(stem, options.pop("ABCD".index(row["answer"])), *options, stimulus=stimulus, explanation="")


async def scored(sets, rubric):
    models = Models(load_settings())
    judges = [Judge(engine) for engine in models.panel]
    async with models.running():
        return [
            [await panel.score(judges, rubric, Scoring(), Brief(), as_question(row)) for row in each] for each in sets
        ]


def main(data: Path, count: int = 40, rubric: str = "alignment"):
    trivia = [row for row in exams(data, ["miscellaneous"]) if len(row["question"].split()) <= RECALL_WORDS]
    sets = [some(exams(data, ["high_school_us_history"]), count), some(trivia, count)]
    results = asyncio.run(scored(sets, Rubrics()[rubric]))
    for name in ["composite", *results[0][0].dimensions]:
        exam, recall = ([it.dimensions.get(name, it.composite) for it in each] for each in results)
        auroc = agreement([it / 5 for it in exam], [it / 5 for it in recall]).auroc
        means = f"{sum(exam) / len(exam):.2f} against {sum(recall) / len(recall):.2f}, n={len(exam)}+{len(recall)}"
        typer.echo(f"{name}: {means}, AUROC {auroc.value:.2f} ({auroc.low:.2f} to {auroc.high:.2f})")


if __name__ == "__main__":
    typer.run(main)
