"""How far the judge agrees with people, on public data: python -m tests.bench.judge_accuracy DATA [STUDY...]

Each study writes its banks and runs `quizwright measure-judge`, whose JSON goes to standard output.
"""

import json
import random
import subprocess
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from tests.bench.rule_accuracy import ANNOTATION, rows
from tests.support.product import COMMAND

TESTED = ["high_school_biology", "high_school_government_and_politics", "high_school_microeconomics"]
CALIBRATING = ["anatomy", "high_school_macroeconomics", "management", "conceptual_physics", "computer_security"]


def exams(data, subjects):
    return [
        {"question": row["question"], "options": row["choices"], "answer": "ABCD"[row["answer"]]}
        for row in rows(data / "mmlu_redux/questions.jsonl")
        if row["error_type"] == "ok" and row["subject"] in subjects
    ]


def some(questions, count):
    return random.Random(0).sample(questions, min(count, len(questions)))


def split(labelled, count):
    return [some([question for question, good in labelled if good is label], count) for label in (True, False)]


def solvable(data):
    return split([({"question": row["question"]}, row["answerable"]) for row in rows(data / "umwp/problems.jsonl")], 50)


def explained(data):
    def question(row):
        stem = f"{row['Question']}\n{row['Options'] or ''}"
        return {"question": stem, "explanation": "\n".join(row["Model_Solution_Steps"][:-1])}

    one_each = {row["Question_UUID"]: row for row in some(rows(data / "mr_ben/math.jsonl"), 1000)}.values()
    return split([(question(row), row["Model_Solution_Correctness"] == "correct") for row in one_each], 30)


def answered(data):
    def question(row):
        working, _, answer = ANNOTATION.sub("", row["175b_verification"]["solution"]).rpartition("\nA: ")
        return {"question": row["question"], "explanation": working, "answer": answer}

    solutions = rows(data / "gsm8k/model_solutions.jsonl")
    return split([(question(row), row["175b_verification"]["is_correct"]) for row in solutions], 40)


def rated(data, quality):
    agreed = [row for row in rows(data / "bloom_ratings/questions.jsonl") if row[f"{quality}_1"] == row[f"{quality}_2"]]
    return split([({"question": row["question"]}, {1: True, 0: False}.get(row[f"{quality}_1"])) for row in agreed], 50)


STUDIES = {
    "calibration": (lambda data: [some(exams(data, CALIBRATING), 300)], ""),
    "keys": (lambda data: [exams(data, TESTED)], ""),
    "keys-as-json": (lambda data: [exams(data, TESTED)], "--criterion=answer_accuracy --reasons"),
    "solvability": (solvable, "--criterion=solvability"),
    "explanations": (explained, "--criterion=explanation_soundness"),
    "answers": (answered, "--criterion=answer_accuracy"),
    "wording": (lambda data: rated(data, "Clear"), "--criterion=linguistic_quality"),
    "coverage": (lambda data: rated(data, "DomainRelated"), "--criterion=knowledge_coverage --subject=data-science"),
}


def main(data: Path, studies: Annotated[list[str] | None, typer.Argument()] = None, reasons: bool = False):
    for name in studies or STUDIES:
        banks, options = STUDIES[name]
        typer.echo(name, err=True)
        with tempfile.TemporaryDirectory() as folder:
            arguments = []
            for index, (flag, bank) in enumerate(zip(["", "--failed="], banks(data), strict=False)):
                path = Path(folder, f"{index}.jsonl")
                path.write_text("".join(json.dumps(question) + "\n" for question in bank))
                arguments.append(f"{flag}{path}")
            subprocess.run(
                [*COMMAND, "measure-judge", *arguments, *options.split(), *["--reasons"] * reasons], check=True
            )


if __name__ == "__main__":
    typer.run(main)
