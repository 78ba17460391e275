from datetime import date, time
from io import BytesIO
from zipfile import ZipFile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont

from quizwright.errors import InvalidArgument, TooLarge
from quizwright.questions.formats import Export, read_bank, write_bank
from quizwright.questions.formats.archives import zipped
from quizwright.questions.formats.xlsx import parts
from tests.support.samples import question
from tests.support.workbooks import rows_of, saved

HEADER = ["Question", "A", "B", "Answer"]
ROW = ["Capital?", "Quito", "Lima", "B"]
SHEET = "xl/worksheets/sheet1.xml"
CLEAN = saved([HEADER, ROW])


def read(content):
    return read_bank("bank.xlsx", content)


def edited(content, name, old, new):
    with ZipFile(BytesIO(content)) as book:
        files = {each: book.read(each) for each in book.namelist()}
    assert old in files[name]
    return zipped((files | {name: files[name].replace(old, new, 1)}).items())


def with_key(value, number_format="General"):
    """Among two good rows."""
    rows = [HEADER, ROW, ["Which?", value, "other", "A"], ROW]
    return saved(rows, lambda sheet: setattr(sheet["B3"], "number_format", number_format))


FORMATTED = with_key(777, "0.0000")


def test_a_title_and_gaps_do_not_matter_and_a_note_past_the_header_is_named():
    rows = [["Unit 3"], [], [None, *map(str.upper, HEADER), "Time"], [], [None, *ROW, time(9), "check this"]]
    [entry] = read(saved(rows))
    assert (entry.question.stem, entry.question.answer) == ("Capital?", "Lima")
    assert [(each.code, "has no header" in each.message) for each in entry.findings] == [("not_imported", True)]


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (1492, "General", "1492"),
        (0.1 + 0.2, "General", "0.3"),
        (6.02e23, "General", "6.02E+23"),
        (0.5, "0%", "50%"),
        (0.125, "0.0%", "12.5%"),
        (2.5, "0.00", "2.50"),
        (2.5, "0.0##", "2.5"),
        (7, "000", "007"),
        (-1200.5, '"$"#,##0.00_);[Red]\\("$"#,##0.00\\)', "-$1,200.50"),
        (3, "#,##0.00\\ [$€-407]", "3.00 €"),
        (5, '0 "days"', "5 days"),
        (1.5, "# ?/?", "1 1/2"),
        (0.5, "?/8", "4/8"),
        (1500, "0.00E+00", "1.50E+03"),
        (True, "General", "True"),
        (CellRichText("10", TextBlock(InlineFont(vertAlign="superscript"), "5"), " m"), "General", "10⁵ m"),
        ("one_x000D_\ntwo", "General", "one\ntwo"),
    ],
)
def test_a_cell_is_read_as_it_is_shown(value, number_format, text):
    entry = read(with_key(value, number_format))[1]
    assert (entry.question.answer, entry.findings) == (text, [])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (with_key(date(2026, 1, 2), "d-mmm"), "turned into a date"),
        (with_key(time(3, 4), "h:mm"), "or a time"),
        (with_key("#NAME?"), "shows the error"),
        (with_key("=SUM(A1:A3)"), "with no result"),
        (edited(with_key(777), SHEET, b">777<", b">NaN<"), "is damaged"),
    ],
    ids=["date", "time", "error", "formula", "damage"],
)
def test_a_cell_that_has_lost_its_text_is_named_and_loses_no_other_row(content, cause):
    first, lost, last = read(content)
    assert (first.readable, lost.readable, last.readable) == (True, False, True)
    assert lost.findings[0].message.startswith('Row 3: the cell under "A" ')
    assert cause in lost.findings[0].message


@pytest.mark.parametrize(
    ("content", "text"),
    [
        (with_key(date(1941, 12, 7), "d-mmm-yy"), "1941-12-07"),
        (edited(with_key(42), SHEET, b"<v>42", b"<f>6*7</f><v>42"), "42"),
    ],
    ids=["date", "formula"],
)
def test_a_cell_that_may_not_be_what_was_typed_is_read_with_a_warning(content, text):
    entry = read(content)[1]
    assert (entry.question.answer, [each.code for each in entry.findings]) == (text, ["doubtful_cell"])


def test_a_merged_passage_belongs_to_each_of_its_questions():
    rows = [["Passage", *HEADER], ["Peru.", *ROW], [None, *ROW], [None, *ROW]]
    entries = read(saved(rows, lambda sheet: sheet.merge_cells("A2:A3")))
    assert [entry.question.stimulus for entry in entries] == ["Peru.", "Peru.", ""]


def test_every_visible_sheet_is_read_and_a_table_without_a_header_is_named():
    def add_sheets(first):
        others = {"Notes": [["Fill it in"]], "Old": [HEADER, ROW], "Bare": [ROW], "Two": [HEADER, ROW[:3]]}
        for name, rows in others.items():
            sheet = first.parent.create_sheet(name)
            for row in rows:
                sheet.append(row)
        first.parent["Old"].sheet_state = "hidden"

    entries = read(saved([HEADER, ROW], add_sheets))
    places = [[each.message.partition(":")[0] for each in entry.findings] for entry in entries]
    assert places == [[], ['Sheet "Bare"'], ['Sheet "Two", row 2']]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"question,answer", "not an Excel workbook"),
        (zipped([("a.txt", b"")]), "not an Excel workbook"),
        (CLEAN[:-50], "damaged"),
        (edited(CLEAN, SHEET, b"</worksheet>", b""), "damaged"),
        (edited(CLEAN, SHEET, b"<worksheet", b'<!DOCTYPE w [<!ENTITY a "b">]><worksheet'), "document type"),
        (saved([ROW]), "header"),
    ],
    ids=["text", "zip", "cut", "open", "entity", "bare"],
)
def test_a_file_that_is_no_bank_is_refused_with_the_cause(content, cause):
    with pytest.raises(InvalidArgument, match=cause):
        read(content)


@pytest.mark.parametrize("limit", ["MAX_TAGS", "MAX_ELEMENT_BYTES", "MAX_UNPACKED_BYTES"])
def test_a_workbook_past_a_limit_is_refused(monkeypatch, limit):
    monkeypatch.setattr(parts, limit, 1000)
    with pytest.raises(TooLarge):
        read(edited(CLEAN, SHEET, b"</row>", b"<c/>" * 50_000 + b"</row>"))


@given(st.text('#0?.,%/ E+"\\[]$;_*dy@', max_size=10), st.floats(allow_nan=False, allow_infinity=False))
def test_no_number_format_breaks_the_reader(number_format, value):
    code = number_format.replace('"', "&quot;").encode()
    content = edited(edited(FORMATTED, "xl/styles.xml", b"0.0000", code), SHEET, b">777<", f">{value}<".encode())
    assert [entry.question.answer for entry in read(content)[::2]] == ["Lima", "Lima"]


def test_a_kahoot_has_its_template_s_layout_and_reads_back_with_the_same_keys():
    several = question("Even?", "2", "1", "4", explanation="")
    several.options[2].correct, several.type = True, 0
    content = write_bank("kahoot", Export([question("1 + 1?", "2", "1", explanation=""), several])).content
    header, *rows = rows_of(content)[7:]
    assert header[1] == "Question - max 120 characters"
    assert rows == [[1, "1 + 1?", "2", "1", "", "", 30, 1], [2, "Even?", "2", "1", "4", "", 30, "1,3"]]
    assert [entry.question.answer for entry in read(content)] == ["2", "2; 4"]


@pytest.mark.parametrize(
    ("sent", "cause", "left_out"),
    [
        (question("W" * 121, "x", "y"), "121 characters", True),
        (question("W" * 60, "x", "y", stimulus="S" * 60), "stimulus and stem", True),
        (question("Which?", "x" * 76, "y"), "76 characters", True),
        (question("Which?", *"vwxyz"), "2 to 4 options", True),
        (question("W" * 120, "x" * 75, "y"), "explanation", False),
        (question(r"\(x^2\)?", "x", "y", explanation=""), "maths", False),
    ],
)
def test_what_a_kahoot_cannot_hold_is_reported_and_never_cut(sent, cause, left_out):
    rows = rows_of(write_bank("kahoot", export := Export([sent])).content)[8:]
    [loss] = export.losses
    assert (cause in loss.message, loss.left_out) == (True, left_out)
    assert [row[1] for row in rows] == ([] if left_out else [sent.stem])
