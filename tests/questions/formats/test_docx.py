import re
from io import BytesIO
from zipfile import ZipFile

import docx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from quizwright.errors import TooLarge
from quizwright.questions.formats import Export, write_bank
from tests.support.awkward import awkward_questions
from tests.support.samples import question

BANK = [question(f"Stem {n}?", f"right {n}", "one", "two", "three", explanation=f"Secret {n}.") for n in range(12)]


def documents(export):
    with ZipFile(BytesIO(write_bank("docx", export).content)) as archive:
        return {name: docx.Document(BytesIO(archive.read(name))) for name in archive.namelist()}


def text_of(document):
    return "\n".join(paragraph.text for paragraph in document.paragraphs if paragraph.text)


def body_of(stem):
    export = Export([question(stem, "x", "y")])
    return documents(export)["questions.docx"].element.body, export.losses


def test_the_student_copy_is_the_same_whichever_the_key_and_the_explanation():
    other = question("Stem 0?", "right 0", "one", "two", "three", explanation="Another.")
    other.options[0].correct, other.options[2].correct = False, True
    first, second = (documents(Export([each])) for each in (BANK[0], other))
    assert first["questions.docx"].element.xml == second["questions.docx"].element.xml
    assert "1.\tA. right 0\nSecret 0." in text_of(first["questions-key.docx"])
    assert "1.\tC. two\nAnother." in text_of(second["questions-key.docx"])


def test_each_version_has_every_question_and_the_key_marks_it():
    papers = documents(Export(BANK, versions=3))
    keys = re.split(r"(?m)^Version .$", text_of(papers.pop("questions-key.docx")))[1:]
    assert list(papers) == ["questions-A.docx", "questions-B.docx", "questions-C.docx"]
    for paper, key in zip(papers.values(), keys, strict=True):
        printed = re.findall(r"(\d+)\.\tStem (\d+)\?[^?]*?([A-D])\.\tright \2\b", text_of(paper))
        assert sorted(int(stem) for _, stem, _ in printed) == list(range(12))
        assert re.findall(r"(\d+)\.\t([A-D])\. right (\d+)", key) == [(at, letter, n) for at, n, letter in printed]
    assert [len(set(re.findall(r"\t([A-D])\.", key))) > 1 for key in keys] == [False, True, True]


def test_the_seed_decides_the_shuffle():
    first, again, other = (write_bank("docx", Export(BANK, versions=2, seed=seed)).content for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize(("last", "orders"), [("None of the above", 2), ("Both A and B", 1), ("Neither a. nor b.", 1)])
def test_an_option_that_refers_to_others_keeps_its_meaning(last, orders):
    paper = text_of(documents(Export([question("Which?", "x", "y", last)] * 20, versions=2))["questions-B.docx"])
    assert paper.count(f"C.\t{last}") == 20
    assert len(set(re.findall(r"A\.\t(.)", paper))) == orders


@pytest.mark.parametrize(
    ("tex", "path", "text"),
    [
        (r"\frac{a}{b}", "m:f/m:den", "b"),
        (r"x_i^2", "m:sSubSup/m:sup", "2"),
        (r"\sqrt[3]{\beta}", "m:rad/m:e", "β"),
        (r"\sum_{k=1}^n k = 6", "m:nary/m:e", "k"),
        (r"\begin{pmatrix}1&2\\3&4\end{pmatrix}", "m:d/m:e/m:m/m:mr[2]", "34"),
        (r"\left(a<b\right)", "m:d/m:e", "a<b"),
        (r"\vec{v}", "m:acc/m:e", "v"),
        (r"50% + 1", ".", "50%+1"),
    ],
)
def test_maths_becomes_an_equation(tex, path, text):
    body, losses = body_of(rf"What is \({tex}\)?")
    assert ("".join(body.xpath(f".//m:oMath/{path}//m:t/text()")), losses) == (text, [])


@pytest.mark.parametrize("tex", [r"\ce{H2O}", r"\frac{1}", "x^", "{" * 900 + "x" + "}" * 900], ids=lambda tex: tex[:9])
def test_maths_that_cannot_be_converted_is_printed_and_reported(tex):
    body, [loss] = body_of(rf"What is \({tex}\)?")
    assert (tex in body.xpath(".//w:t/text()"), "as TeX" in loss.message, loss.left_out) == (True, True, False)


@given(st.lists(st.sampled_from([*'x1^_{}&<"()\x0c ', r"\frac", r"\left(", r"\right.", r"\sum", r"\text", r"\sqrt"])))
def test_any_maths_leaves_a_document_that_opens(pieces):
    body, losses = body_of(rf"\({''.join(pieces)}\)")
    assert bool(body.xpath(".//m:oMath")) != any("as TeX" in loss.message for loss in losses)


def test_awkward_questions_are_printed_whole():
    export = Export(awkward_questions(100))
    paper = documents(export)["questions.docx"]
    assert (re.findall(r"(?m)^(\d+)\.\t", text_of(paper))[-1], export.losses) == ("100", [])
    assert 'if (a < 3 && b) {\n    print("\\n");\n}' in text_of(paper)
    assert [cell.text for cell in paper.tables[0].rows[1].cells] == ["1990", "$5"]


def test_too_much_to_print_is_refused():
    with pytest.raises(TooLarge):
        write_bank("docx", Export(BANK * 100, versions=26))
