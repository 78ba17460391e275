import csv
import io
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import load_workbook

from quizwright.errors import InvalidArgument
from quizwright.questions.formats import FORMATS, Export, Loss, read_bank, write_bank
from quizwright.v1.question_pb2 import Question
from tests.support.awkward import awkward_questions, substance
from tests.support.samples import question
from tests.support.workbooks import rows_of

BANK = awkward_questions(200)


def there_and_back(format, questions):
    written = write_bank(format, export := Export(questions))
    entries = read_bank(f"bank{written.suffix}", written.content)
    assert not export.losses
    assert not any(entry.findings for entry in entries)
    return [entry.question for entry in entries]


@pytest.mark.parametrize("format", ["csv", "jsonl", "xlsx", "gift"])
def test_awkward_questions_come_back_as_they_went(format):
    assert [(each.id, substance(each)) for each in there_and_back(format, BANK)] == [
        (each.id, substance(each)) for each in BANK
    ]


@pytest.mark.parametrize("format", ["csv", "jsonl", "xlsx"])
@given(
    st.lists(
        st.text("=-'@AB1,;\"\n\x0c_x0 é<&", max_size=9).map(str.strip).filter(bool), min_size=3, unique=True, max_size=3
    )
)
def test_any_text_survives_a_sheet(format, texts):
    [back] = there_and_back(format, [sent := question(*texts)])
    assert substance(back) == substance(sent)


@pytest.mark.parametrize("format", ["csv", "xlsx"])
@pytest.mark.parametrize("options", [["B", "A", "O"], ["B", "A", "(A)"], [f"n{at}" for at in range(26)]])
def test_a_sheet_names_the_key_so_that_it_has_one_reading(format, options):
    [back] = there_and_back(format, [sent := question("Which?", *options)])
    assert substance(back) == substance(sent)


def test_no_cell_of_a_csv_starts_a_formula():
    rows = csv.reader(io.StringIO(write_bank("csv", Export(BANK)).content.decode("utf-8-sig")))
    cells = {cell for row in rows for cell in row}
    assert {"'=SUM(A1:A3)", "'@SUM", "-5"} <= cells
    assert not [cell for cell in cells if re.match(r"\s*(?:[=+@]|-(?![\d.]+$))", cell)]


@pytest.mark.parametrize("format", ["xlsx", "kahoot"])
def test_no_cell_of_a_workbook_is_a_formula(format):
    sheet = load_workbook(io.BytesIO(write_bank(format, Export(BANK, title="=1+1")).content)).active
    kinds = {cell.data_type for row in sheet.rows for cell in row if str(cell.value).startswith("=")}
    assert kinds == {"s"}


def test_another_reader_sees_the_same_cells_in_a_workbook():
    header, *rows = rows_of(write_bank("xlsx", Export(BANK)).content)
    for row, sent in zip(rows, BANK, strict=True):
        cells = dict(zip(header, row, strict=True))
        keys = [cells[letter] for letter in re.findall(r"\b[A-F]\b", cells["answer"])] if sent.options else []
        assert (cells["question"], "; ".join(keys) or cells["answer"]) == (sent.stem, sent.answer)


@pytest.mark.parametrize("format", FORMATS)
def test_a_question_without_a_key_is_reported_and_the_rest_are_written(format):
    keyless = Question(stem="Which?", options=[{"text": "x"}, {"text": "y"}])
    write_bank(format, export := Export([question("Which?", "x", "y", explanation=""), keyless]))
    assert export.losses == [Loss(2, "it has no key", left_out=True)]


@pytest.mark.parametrize(
    ("format", "versions", "cause"), [("pdf", 1, "not a format"), ("csv", 2, "only docx"), ("docx", 27, "1 to 26")]
)
def test_a_bad_export_is_refused_with_the_cause(format, versions, cause):
    with pytest.raises(InvalidArgument, match=cause):
        write_bank(format, Export(BANK, versions=versions))
