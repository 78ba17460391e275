"""One bank, saved in every combination of the ways that people save it."""

import csv
import io
import json
import subprocess
import tempfile
from collections import Counter
from itertools import product
from pathlib import Path

import typer

from quizwright.errors import InvalidArgument
from quizwright.questions.formats import Export, read_bank, write_bank
from tests.support.awkward import awkward_questions, substance
from tests.support.workbooks import saved

BANK = [
    ("¿Capital del Perú?", ["Quito", "Lima", "La Paz"], 1),
    ('Who said "yes; no, maybe"?\nThink.', ["Ann, or Bo", "Cy", "Di"], 0),
    ("Half of 1?", ["0.25", "0.75", "0.5"], 2),
    ("When?", ["1492", "1519", "1453"], 0),
    ("Which number?", ["3", "1", "2"], 1),
    ("Which blood group?", ["B", "A", "O"], 0),
    ("Cobalt?", ["CO", "Co", "Cb"], 1),
]
HEADERS = [
    ["question", "A", "B", "C", "answer"],
    ["Question Text", "Option A", "Option B", "Option C", "Correct Answer"],
    ["stem", "choice_1", "choice_2", "choice_3", "key"],
    ["Frage", "Antwort A", "Antwort B", "Antwort C", "Antwort"],
]
KEYS = [
    lambda texts, at: "ABC"[at],
    lambda texts, at: f"{'abc'[at]})",
    lambda texts, at: texts[at],
    lambda texts, at: f"{'ABC'[at]}. {texts[at]}",
]
LAYOUTS = [
    lambda rows: rows,
    lambda rows: [["Unit 3, quiz"], [], *rows],
    lambda rows: [spaced for row in rows for spaced in (row, [], [""] * 5)],
    lambda rows: [["", row[-1], *row[:-1], "note"] for row in rows],
    lambda rows: [[f" {cell} " for cell in row] for row in rows],
]


def variants():
    """Each question is read rightly or refused with a cause, and none is misread."""
    counts = Counter()
    for name, content in files():
        for outcome in outcomes(name, content):
            counts[name, outcome] += 1
        counts[name, "files"] += 1
    for (name, outcome), count in sorted(counts.items()):
        typer.echo(f"{name} {outcome}: {count}")
    assert not any(outcome == "misread" for _, outcome in counts)
    saved_again()


def outcomes(name, content):
    try:
        entries = read_bank(name, content)
    except InvalidArgument:
        return ["refused with the file"] * len(BANK)
    return [outcome(entry, *expected) for entry, expected in zip(entries, BANK, strict=True)]


def outcome(entry, stem, texts, key):
    if entry.findings:
        return entry.findings[0].code
    options = [(option.text, option.correct) for option in entry.question.options]
    is_right = (entry.question.stem, options) == (stem, [(text, at == key) for at, text in enumerate(texts)])
    return "right" if is_right else "misread"


def files():
    for names, case, key in product(HEADERS, (str, str.upper, str.lower), KEYS):
        header, rows = list(map(case, names)), [[stem, *texts, key(texts, at)] for stem, texts, at in BANK]
        for layout in LAYOUTS:
            table = layout([header, *rows])
            for delimiter, ending, encoding in product(
                ",;\t", ("\n", "\r\n"), ("utf-8", "utf-8-sig", "utf-16", "cp1252")
            ):
                csv.writer(text := io.StringIO(), delimiter=delimiter, lineterminator=ending).writerows(table)
                yield "bank.csv", text.getvalue().encode(encoding)
            for cell in (str, as_typed):
                yield "bank.xlsx", saved([list(map(cell, row)) for row in table])
        for cell, ending, encoding in product((str, as_typed), ("\n", "\r\n\r\n"), ("utf-8", "utf-8-sig")):
            for shape in (flat, listed, lettered):
                lines = (json.dumps(shape(header, list(map(cell, row))), ensure_ascii=False) for row in rows)
                yield "bank.jsonl", ending.join(lines).encode(encoding)


def as_typed(text):
    """A spreadsheet stores as a number what looks like one."""
    return json.loads(text) if text.strip().replace(".", "", 1).isdecimal() else text


def flat(header, row):
    return dict(zip(header, row, strict=True))


def listed(header, row):
    return {header[0]: row[0], "choices": row[1:-1], header[-1]: row[-1]}


def lettered(header, row):
    return {header[0]: row[0], "options": dict(zip("abc", row[1:-1], strict=True)), header[-1]: row[-1]}


def saved_again(count=500):
    """A spreadsheet stores an export in its own way: with shared strings, its own styles and other paths."""
    questions = awkward_questions(count)
    with tempfile.TemporaryDirectory() as name:
        (path := Path(name) / "bank.xlsx").write_bytes(write_bank("xlsx", Export(questions)).content)
        subprocess.run(["soffice", "--headless", "--convert-to", "xlsx", "--outdir", "out", path], cwd=name, check=True)
        entries = read_bank(path.name, (path.parent / "out" / path.name).read_bytes())
    same = sum(substance(entry.question) == substance(sent) for entry, sent in zip(entries, questions, strict=True))
    typer.echo(f"Saved again by LibreOffice: {same} of {count} are the same.")
