"""Checks the formats that are not XML against other programs and public files: python -m tests.bench.text_banks --help

It needs LibreOffice's `soffice`, `pdftoppm`, `pdftotext` and `node` on PATH, and `gift-pegjs` on NODE_PATH.
"""

import csv
import io
import json
import re
import statistics
import subprocess
import tempfile
from collections import Counter
from decimal import Decimal
from pathlib import Path

import typer

from quizwright.errors import InvalidArgument
from quizwright.questions.formats import FORMATS, SUFFIXES, Export, read_bank, write_bank
from quizwright.questions.formats.richtext import from_html
from quizwright.v1.question_pb2 import Question
from tests.bench.text_variants import variants
from tests.support.awkward import awkward_questions, substance
from tests.support.product import COMMAND
from tests.support.timing import cost
from tests.support.workbooks import rows_of

READ_AND_WRITTEN = ("csv", "jsonl", "xlsx", "gift")
PEGJS = "console.log(JSON.stringify(require('gift-pegjs').parse(require('fs').readFileSync(0, 'utf8'))))"
# The keys as written in Moodle's files. None is a question to be named as unsupported.
MOODLE_KEYS = {
    "gift/questions.gift.txt": ["", None, "yellow", "yellow; off-beige", "3", "Frog", "False", "True", "True"],
    "gift/questions_in_category.gift.txt": [None, "French", "Moodler", "True"],
    "aiken/questions.aiken.txt": ["Martin Dougiamas", "True"],
    "aiken/aiken_errors.txt": [None, None, "Correct", None, "Correct (No space)", "Correct (< > &)"],
}

app = typer.Typer(pretty_exceptions_enable=False)
app.command()(variants)


def questions_in(path):
    return [entry.question for entry in read_bank(path.name, path.read_bytes())]


@app.command()
def readers(bank: Path, count: int = 2000):
    """BANK and generated questions go through each format, and to another reader."""
    questions = questions_in(bank) + awkward_questions(count)
    for format in (*READ_AND_WRITTEN, "kahoot"):
        written = write_bank(format, export := Export(questions))
        left_out = {loss.number for loss in export.losses if loss.left_out}
        sent = [each for number, each in enumerate(questions, start=1) if number not in left_out]
        back = [entry.question for entry in read_bank(f"bank{written.suffix}", written.content)]
        kept = key_of if format == "kahoot" else substance
        assert list(map(kept, back)) == list(map(kept, sent)), format
        assert list(OTHER_READERS[format](written.content)) == list(map(key_of, sent)), format
        typer.echo(f"{format}: {len(sent)} came back, and another reader has their keys; {len(export.losses)} losses")


def key_of(question):
    """The places of the keys, or the text to type. An open response has no key that a program marks."""
    if question.options:
        return [at for at, option in enumerate(question.options) if option.correct]
    return "" if question.type == Question.OPEN_RESPONSE else question.answer


def keys_in_sheet(rows):
    header, *rows = rows
    for cells in (dict(zip(header, row, strict=True)) for row in rows):
        if cells["A"]:
            yield [ord(letter) - ord("A") for letter in re.findall(r"\b[A-Z]\b", cells["answer"])]
        else:
            yield "" if cells["type"] == "open response" else cells["answer"]


def keys_in_jsonl(content):
    for each in map(json.loads, content.splitlines()):
        keyed = [at for at, option in enumerate(each["options"]) if option["correct"]]
        yield keyed or ("" if each["type"] == "OPEN_RESPONSE" else each["answer"])


def keys_in_gift(content):
    parsed = subprocess.run(["node", "-e", PEGJS], input=content, capture_output=True, check=True)
    return map(key_in_parse, json.loads(parsed.stdout))


def key_in_parse(parsed):
    """Of a question as gift-pegjs gives it. None if Quizwright has no such type, or the key is a range."""
    choices = parsed.get("choices", [])
    listed = choices if isinstance(choices, list) else []
    weights = [100 * each["isCorrect"] if each["weight"] is None else each["weight"] for each in listed]
    best = listed[weights.index(max(weights))]["text"] if listed else choices
    match parsed["type"]:
        case "TF":
            return [0 if parsed["isTrue"] else 1]
        case "MC":
            is_single = any(each["isCorrect"] for each in listed)
            return [at for at, weight in enumerate(weights) if (weight == max(weights) if is_single else weight > 0)]
        case "Short":
            return best["text"]
        case "Numerical":
            return f"{Decimal(str(best['number'])):f}" if "number" in best else None
        case "Essay":
            return ""
    return None


OTHER_READERS = {
    "csv": lambda content: keys_in_sheet(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline=""))),
    "jsonl": keys_in_jsonl,
    "xlsx": lambda content: keys_in_sheet(rows_of(content)),
    "gift": keys_in_gift,
    "kahoot": lambda content: ([int(float(n)) - 1 for n in str(row[7]).split(",")] for row in rows_of(content)[8:]),
}


@app.command()
def public(banks: Path):
    """The GIFT and Aiken files under BANKS, against their expected parses."""
    counts = Counter()
    for path in sorted((banks / "gift").glob("*.gift")):
        expected = [each for each in json.loads(path.with_suffix(".json").read_bytes()) if each["type"] != "Category"]
        counts["files"] += 1
        for entry, parsed in zip(read_bank(path.name, path.read_bytes()) if expected else [], expected, strict=True):
            assert (key_of(entry.question) if entry.readable else None) == key_in_parse(parsed), path
            counts["read" if entry.readable else parsed["type"]] += 1
            if entry.readable:
                options = [each["text"] for each in parsed["choices"]] if parsed["type"] == "MC" else []
                ours = [entry.question.stem, *(option.text for option in entry.question.options if options)]
                assert list(map(bare, ours)) == [bare(shown(each)) for each in [parsed["stem"], *options]], path
                assert entry.question.id == (parsed["id"] or ""), path
    typer.echo(f"gift: {dict(counts)}")
    for path in sorted(banks.glob("moodle/*/*.txt")):
        try:
            keys = [each.question.answer if each.readable else None for each in read_bank(path.name, path.read_bytes())]
        except InvalidArgument as refusal:
            keys = str(refusal)
        assert keys == MOODLE_KEYS.get(f"{path.parent.name}/{path.name}") or "1252" in path.name, path
        typer.echo(f"{path.name}: {keys}")


def shown(field):
    is_html = field["format"] == "html" or "</" in field["text"]
    return from_html(field["text"], lambda _: None) if is_html else field["text"]


def bare(text):
    """The two readers space a text, and draw its blank, differently."""
    return re.sub(r"[\s_]", "", text)


@app.command()
def scale(formats: list[str] | None = None, count: int = 10_000):
    """What `quizwright convert` costs, from CSV to each format and back, for COUNT questions and for ten times that."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for size in (count, 10 * count):
            (folder / f"{size}.csv").write_bytes(write_bank("csv", Export(awkward_questions(size))).content)
        paper = converting(folder, f"{count}.csv", "paper.docx")
        typer.echo(f"to docx: {paper.seconds:.1f} s, {paper.megabytes:.0f} MB")
        for format in formats or (*READ_AND_WRITTEN, "qti12", "qti21", "moodle"):
            sizes, suffix = (count, 10 * count), SUFFIXES[format]
            costs = {
                "to": [converting(folder, f"{size}.csv", f"{size}-to{suffix}", "--to", format) for size in sizes],
                "from": [converting(folder, f"{size}-to{suffix}", "back.csv") for size in sizes],
            }
            for way, (small, large) in costs.items():
                typer.echo(
                    f"{way} {format}: {small.seconds:.1f} s, {small.megabytes:.0f} MB; ten times as many: "
                    f"{large.seconds / small.seconds:.1f} times the time, {large.megabytes:.0f} MB"
                )


def converting(folder, source, target, *options):
    for old in folder.glob(f"{Path(target).stem}.*"):
        old.unlink()
    return cost([*COMMAND, "convert", source, target, *options], folder)


@app.command()
def start(bank: Path, runs: int = 5):
    """What `convert` and `check` cost on a small BANK, in each format."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for format in FORMATS:
            out = f"{format}{write_bank(format, Export([])).suffix}"
            costs = {"convert": [converting(folder, bank.resolve(), out, "--to", format) for _ in range(runs)]}
            if format != "docx":
                costs["check"] = [cost([*COMMAND, "check", out], folder) for _ in range(runs)]
            medians = (f"{job} {statistics.median(s for s, _ in each):.2f} s" for job, each in costs.items())
            typer.echo(f"{format}: {', '.join(medians)}")


@app.command()
def pages(bank: Path, out: Path, count: int = 30):
    """Leaves in OUT an image of each page of two versions and their key, and checks the letters in the key."""
    out.mkdir(parents=True)
    questions = questions_in(bank) + awkward_questions(count)
    (out / "bank.jsonl").write_bytes(write_bank("jsonl", Export(questions)).content)
    subprocess.run([*COMMAND, "convert", "bank.jsonl", "quiz.docx", "--versions", "2"], cwd=out, check=True)
    subprocess.run(
        ["soffice", "--headless", "--convert-to", "pdf", *sorted(out.glob("*.docx")), "--outdir", out], check=True
    )
    for pdf in out.glob("*.pdf"):
        subprocess.run(["pdftoppm", "-r", "70", "-png", pdf, pdf.with_suffix("")], check=True)
    key = subprocess.check_output(["pdftotext", "-layout", out / "quiz-key.pdf", "-"], text=True)
    answers = re.split(r"(?m)^\f? ?\d+\.(?=\s)", key.partition("Version B")[0])[1:]
    for question, answer in zip(questions, answers, strict=True):
        letters = [ord(letter) - ord("A") for letter in re.findall(r"(?m)^\s+([A-F])\.(?:\s|$)", answer)]
        assert letters == (key_of(question) if question.options else []), answer
    typer.echo(f"The rendered key has the right letters for all {len(questions)} questions.")


if __name__ == "__main__":
    app()
