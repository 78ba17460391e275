"""Writing QTI 1.2. Each side is a whole command, and reads the same questions in its own text format."""

import subprocess
import sys
import tempfile
from itertools import cycle
from pathlib import Path
from string import ascii_lowercase

from quizwright.questions.formats import Export, read_bank, write_bank
from quizwright.v1.question_pb2 import Question
from tests.bench.speed.inputs import QUESTIONS
from tests.bench.speed.results import FOLDER, rates, record
from tests.support.product import COMMAND
from tests.support.timing import cost

PEER = "text2qti==0.8.0"


def convert(count: int = 5000, rounds: int = 3):
    """Questions written as QTI a second, against text2qti."""
    bank = [numbered(question, number) for number, question in zip(range(count), cycle(QUESTIONS), strict=False)]
    sides = {"ours": [*COMMAND, "convert", "quiz.csv", "quiz.zip"], "peer": [installed_peer(), "quiz.txt"]}
    timings = {side: [] for side in sides}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # The first round only fills the bytecode cache.
        for questions in [bank[:1], *[bank] * rounds]:
            (folder / "quiz.csv").write_bytes(write_bank("csv", Export(questions)).content)
            (folder / "quiz.txt").write_text("\n\n".join(map(as_text2qti, questions)), encoding="utf-8")
            for side, command in sides.items():
                timings[side].append((len(questions), cost(command, folder).seconds))
                written = read_bank("quiz.zip", (folder / "quiz.zip").read_bytes())
                assert [keyed(entry.question) for entry in written] == list(map(keyed, questions)), side
                (folder / "quiz.zip").unlink()
    result = rates(timings["ours"][1:], timings["peer"][1:])
    record("convert", **result, unit="questions a processor second", questions=count, against=PEER)


def installed_peer():
    home, uv = FOLDER / "text2qti", Path(sys.executable).with_name("uv")
    subprocess.run([uv, "venv", "--quiet", "--no-project", "--clear", "--python", sys.executable, home], check=True)
    subprocess.run([uv, "pip", "install", "--quiet", "--python", home, PEER], check=True)
    return home / "bin" / "text2qti"


def numbered(question, number):
    """text2qti refuses a question that repeats another."""
    copy = Question()
    copy.CopyFrom(question)
    copy.stem += f" ({number})"
    return copy


def as_text2qti(question):
    fields = [("1.", f"{question.stimulus}\n\n{question.stem}".strip()), ("...", question.explanation)]
    for letter, option in zip(ascii_lowercase, question.options, strict=False):
        fields.append((f"{'*' * option.correct}{letter})", option.text))
    return "\n".join(label.ljust(4) + text.replace("\n", "\n    ") for label, text in fields if text)


def keyed(question):
    return [option.correct for option in question.options]
