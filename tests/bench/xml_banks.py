"""Checks Moodle XML and QTI against schemas, other readers and public files: python -m tests.bench.xml_banks --help"""

import json
import subprocess
import tempfile
import tomllib
from collections import Counter
from pathlib import Path
from string import ascii_uppercase
from xml.etree import ElementTree

import pytest
import typer
from lxml import etree

from quizwright.errors import InvalidArgument
from quizwright.questions.formats import Export, read_bank, write_bank
from quizwright.questions.formats.archives import zipped
from quizwright.v1.question_pb2 import Question
from tests.bench.text_banks import key_of, questions_in
from tests.support.awkward import awkward_questions, substance
from tests.support.xml_variants import ARCHIVES, DOCUMENTS, as_saved, exported

FORMATS = ("qti12", "qti21", "moodle")
HERE = Path(__file__).parent
# What the generated questions lack, and a schema might refuse.
RARE = [
    Question(type="NUMERIC", stem="How much?", answer=r"\(\frac{1}{3}\) cup", explanation="| a | b |\n| --- | :-: |"),
    Question(type="OPEN_RESPONSE", stem="**Why** `x`?\n```c++ x\n\n```", answer="| a |\n| --- |\n| *b* |"),
]

app = typer.Typer(pretty_exceptions_enable=False)


@app.command()
def readers(bank: Path, python: Path, count: int = 2000):
    """BANK and generated questions go through each format, and to pyslet and moodle-xml-parser, which PYTHON has."""
    questions = questions_in(bank) + awkward_questions(count)
    for format in FORMATS:
        written = write_bank(format, export := Export(questions))
        back = read_bank(f"bank{written.suffix}", written.content)
        assert [substance(entry.question) for entry in back] == list(map(substance, questions)), format
        assert not export.losses and not any(entry.findings for entry in back), format
        with tempfile.NamedTemporaryFile() as file:
            Path(file.name).write_bytes(written.content)
            theirs = json.loads(subprocess.check_output([python, HERE / "xml_peers.py", format, file.name]))
        known = [each for each in questions if format != "moodle" or each.type < Question.TRUE_FALSE]
        assert theirs == list(map(key_of, known)), format
        typer.echo(
            f"{format}: {len(back)} came back whole, and another reader has the keys of the {len(known)} it knows"
        )


@app.command()
def schemas(bank: Path, folder: Path, count: int = 2000):
    """BANK and generated questions, against IMS's schemas in FOLDER."""
    questions = questions_in(bank) + awkward_questions(count) + RARE
    dtd = etree.DTD(folder / "v1p2/ims_qtiasiv1p2p1.dtd")
    # A DTD knows nothing of namespaces.
    dtd.assertValid(etree.fromstring(DOCUMENTS["no namespace"](quiz_of(questions).decode())))
    typer.echo(f"qti12: the DTD accepts {len(questions)} questions")
    # The Common Cartridge profile has no numeric questions.
    profiled = [each for each in questions if each.type != Question.NUMERIC]
    etree.XMLSchema(file=folder / "v1p2/ccv1p1_qtiasiv1p2p1_v1p0.xsd").assertValid(etree.fromstring(quiz_of(profiled)))
    typer.echo(f"qti12: the Common Cartridge schema accepts the {len(profiled)} that are not numeric")
    qti, package = (
        etree.XMLSchema(file=folder / "v2p1" / each) for each in ("qtiv2p1/imsqti_v2p1.xsd", "imscp_v1p1.xsd")
    )
    package.assertValid(etree.fromstring(exported("qti12", questions)["imsmanifest.xml"]))
    typer.echo("qti12: the packaging schema accepts the manifest")
    for name, content in (files := exported("qti21", questions)).items():
        (package if name == "imsmanifest.xml" else qti).assertValid(etree.fromstring(content))
    typer.echo(f"qti21: the schemas accept {len(files) - 2} questions, the test and the manifest")


def quiz_of(questions):
    return next(content for content in exported("qti12", questions).values() if b"<questestinterop" in content)


@app.command()
def public(banks: Path):
    """The XML files and packages under BANKS, against the keys that they state."""
    counts = Counter()
    for folder, stated in tomllib.loads((HERE / "xml_public.toml").read_text()).items():
        for path in sorted({*(banks / folder).glob("*.xml"), *(banks / folder / name for name in stated)}):
            name, content = (f"{path.name}.zip", packed(path)) if path.is_dir() else (path.name, path.read_bytes())
            if name.endswith(".xml") and not is_well_formed(content):
                with pytest.raises(InvalidArgument, match=r"not well-formed.*line \d"):
                    read_bank(name, content)
                counts["files refused as not well-formed"] += 1
                continue
            entries = read_bank(name, content)
            assert list(map(spelt, entries)) == stated.get(path.name, "-").split(), path
            counts.update(["files read", *("questions read" if each.readable else "named" for each in entries)])
    typer.echo(dict(counts))


def packed(folder):
    return zipped((str(path.relative_to(folder)), path.read_bytes()) for path in folder.rglob("*") if path.is_file())


def is_well_formed(content):
    """By another parser."""
    try:
        ElementTree.fromstring(content)
    except ElementTree.ParseError:
        return False
    return True


def spelt(entry):
    if not entry.readable:
        return "-"
    key = key_of(entry.question)
    return "".join(ascii_uppercase[at] for at in key) if entry.question.options else f"={key}" if key else "essay"


@app.command()
def variants(bank: Path, count: int = 300):
    """BANK and generated questions in each format, saved in each of the ways that the tests know."""
    questions = questions_in(bank) + awkward_questions(count)
    for format in FORMATS:
        files = exported(format, questions)
        for variant in (*DOCUMENTS, *ARCHIVES):
            back = [substance(entry.question) for entry in read_bank(*as_saved(files, variant))]
            assert back == list(map(substance, questions)), (format, variant)
        typer.echo(f"{format}: {len(questions)} questions read the same in {len(DOCUMENTS | ARCHIVES)} variants")


if __name__ == "__main__":
    app()
