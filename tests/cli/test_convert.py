import subprocess
import sys

import docx
import pytest
from typer.testing import CliRunner

from quizwright.cli.main import app
from quizwright.errors import InvalidArgument, TooLarge
from quizwright.questions.formats import read_bank, sheet

BANK = "question,A,B,answer\nFirst?,x,y,E\nHow many?,,,12\nLast?,x,y,B\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "bank.csv").write_text(BANK)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def run(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


@pytest.mark.parametrize("name", ["out.gift", "out.XLSX", "out.jsonl", "out.xml", "out.zip"])
def test_the_extension_picks_a_format_that_check_can_read(folder, name):
    assert run("convert", "bank.csv", name).exit_code == 0
    assert [entry.question.answer for entry in read_bank(name, (folder / name).read_bytes())] == ["12", "y"]
    assert run("check", name).stderr.startswith("Questions: 2. Errors: 0.")


def test_losses_in_reading_and_in_writing_have_the_question_s_number_in_the_file():
    assert run("convert", "bank.csv", "out.xlsx", "--to", "kahoot").stderr.splitlines() == [
        'Question 1 is left out: Row 2: the key "E" is neither the letter nor the text of an option.',
        "Question 2 is left out: Kahoot takes 2 to 4 options, and it has none.",
        "Wrote 1 of 3 questions as kahoot: out.xlsx",
    ]


def test_a_question_in_xml_is_numbered_once(folder):
    essay = '<question type="essay"><questiontext><text>Why?</text></questiontext></question>'
    (folder / "bank.xml").write_text(f'<quiz>{essay}<question type="cloze"/></quiz>')
    told = run("convert", "bank.xml", "out.csv").stderr.splitlines()[0]
    assert told == 'Question 2 is left out: Its type, "cloze", is not supported.'


@pytest.mark.parametrize(
    ("arguments", "names"),
    [([], ["quiz-key.docx", "quiz.docx"]), (["--versions", "2"], ["quiz-A.docx", "quiz-B.docx", "quiz-key.docx"])],
)
def test_a_docx_name_gives_documents_and_not_an_archive(folder, arguments, names):
    run("convert", "bank.csv", "quiz.docx", "--title", "Unit 3", *arguments)
    assert sorted(path.name for path in folder.glob("quiz*")) == names
    assert all(docx.Document(name).paragraphs[0].text.startswith("Unit 3") for name in names)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["bank.csv", "out.pdf"], "give --to"),
        (["bank.csv", "out.xml", "--to", "qti12"], "qti12 is written as .zip"),
        (["bank.csv", "out.gift", "--strict"], "nothing was written"),
        (["keyless.csv", "out.gift"], "no question could be converted"),
        (["bank.csv", "bank.csv"], "File exists"),
        (["bank.csv", "old.docx"], "old-key.docx: File exists"),
    ],
)
def test_a_conversion_that_fails_changes_no_file(folder, arguments, cause):
    (folder / "keyless.csv").write_text("question,A,B,answer\nWhich?,x,y,")
    (folder / "old-key.docx").write_text("mine")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    with pytest.raises(InvalidArgument, match=cause):
        run("convert", *arguments)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_too_much_to_print_is_refused_before_a_question_is_read(folder, monkeypatch):
    (folder / "long.csv").write_text(BANK + "Again?,x,y,A\n" * 800)
    monkeypatch.setattr(sheet, "build", lambda *_: pytest.fail("a question was read"))
    with pytest.raises(TooLarge, match="20,878 questions in all"):
        run("convert", "long.csv", "quiz.docx", "--versions", "26")


def test_no_format_loads_a_heavy_library():
    program = (
        "import sys; from quizwright.cli.main import app; from quizwright.questions.formats import SUFFIXES\n"
        "for to, end in SUFFIXES.items(): app(['convert', 'bank.csv', to + end, '--to', to], standalone_mode=False)\n"
        "app(['check', 'xlsx.xlsx'], standalone_mode=False)\n"
        "sys.exit(' '.join({'sympy', 'numpy', 'grpc', 'sqlalchemy', 'docx', 'openpyxl'} & set(sys.modules)) or 0)"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
