from io import BytesIO
from zipfile import ZipFile

import pytest
from lxml import etree

from quizwright.questions.formats import Export, read_bank, write_bank
from quizwright.v1.question_pb2 import Option, Question
from tests.support.awkward import awkward_questions

each_format = pytest.mark.parametrize("format", ["qti12", "qti21", "moodle"])
# From question_bank::fraction_options.
MOODLE_FRACTIONS = {p / q for q in (*range(1, 7), 10) for p in range(q + 1)} | {1 / q for q in (7, 8, 9, 20)}


def choice(keyed, kind=Question.SINGLE_CHOICE, texts=None):
    texts = texts or [f"option {at}" for at in range(len(keyed))]
    options = [Option(text=text, correct=bool(correct)) for text, correct in zip(texts, keyed, strict=True)]
    return Question(type=kind, stem="Which?", options=options)


def typed(kind, answer):
    return Question(type=kind, stem="It is ____.", answer=answer, explanation="So.")


def round_trip(format, *questions):
    written = write_bank(format, export := Export(questions))
    return read_bank(f"bank{written.suffix}", written.content), export.losses


def files(format, *questions, **settings):
    content = write_bank(format, Export(questions, **settings)).content
    if format == "moodle":
        return {"bank.xml": etree.fromstring(content)}
    archive = ZipFile(BytesIO(content))
    return {name: etree.fromstring(archive.read(name)) for name in archive.namelist()}


def found(trees, name):
    return [element for tree in trees.values() for element in tree.iter(f"{{*}}{name}")]


@each_format
def test_every_type_comes_back_whole(format):
    questions = awkward_questions(200, seed=1)
    entries, losses = round_trip(format, *questions)
    for option in (option for each in (*questions, *(entry.question for entry in entries)) for option in each.options):
        option.ClearField("id")
    assert [entry.question for entry in entries] == questions
    assert not losses and not any(entry.findings for entry in entries)


@each_format
@pytest.mark.parametrize(
    ("answer", "to_type"),
    [("$1,200.50", "as 1200.5"), ("3/4 cup", "as 0.75"), (r"\(\frac{1}{3}\)", "as 0.333333, give or take 0.0005")],
)
def test_a_worded_number_is_marked_as_a_plain_one_and_keeps_its_wording(format, answer, to_type):
    [entry], [loss] = round_trip(format, question := typed(Question.NUMERIC, answer))
    assert (entry.question, entry.findings) == (question, [])
    assert loss.message.endswith(to_type) and not loss.left_out


def test_a_key_changed_on_the_platform_wins_over_its_old_wording():
    content = write_bank("moodle", Export([typed(Question.NUMERIC, "3/4 cup")])).content
    [entry] = read_bank("bank.xml", content.replace(b"0.75", b"0.5"))
    assert entry.question.answer == "0.5"


@each_format
def test_a_blank_is_marked_without_its_markup(format):
    question = typed(Question.FILL_IN_THE_BLANK, "`a*b`")
    trees = files(format, question)
    [key] = found(trees, "varequal") or found(trees, "correctResponse") or found(trees, "answer")
    assert "".join(key.itertext()) == (r"a\*b" if format == "moodle" else "a*b")
    assert round_trip(format, question)[0][0].question == question


@each_format
@pytest.mark.parametrize("kind", [Question.NUMERIC, Question.FILL_IN_THE_BLANK])
def test_a_key_that_cannot_be_typed_is_marked_by_hand(format, kind):
    [entry], [loss] = round_trip(format, typed(kind, r"\(2\pi\)"))
    assert (entry.question.type, entry.question.answer) == (Question.OPEN_RESPONSE, r"\(2\pi\)")
    assert "marked by hand" in loss.message


@each_format
def test_a_question_that_a_platform_would_refuse_is_left_out_by_number(format):
    unfit = [choice([0, 0]), choice([1]), choice([1, 1, 0]), choice([1, 0], texts=["a", " "]), Question(answer="a")]
    entries, losses = round_trip(format, *unfit, choice([0, 1]))
    assert [entry.question.answer for entry in entries] == ["option 1"]
    assert [(loss.number, loss.left_out) for loss in losses] == [(number, True) for number in range(1, 6)]


@each_format
def test_true_and_false_in_another_language_keep_their_words(format):
    [entry], [loss] = round_trip(format, choice([0, 1], Question.TRUE_FALSE, ["Verdadero", "Falso"]))
    assert entry.question.answer == "Falso" and "single choice" in loss.message


@each_format
def test_a_control_character_is_reported_and_spoils_nothing_else(format):
    [entry], [loss] = round_trip(format, typed(Question.FILL_IN_THE_BLANK, "a\frac"))
    assert entry.question.answer == "a\ufffdrac" and "control characters" in loss.message


@each_format
def test_a_title_stays_text(format):
    title = '"A" & <B> {quiz}'
    trees = files(format, choice([1, 0]), title=title)
    texts = [text for element in found(trees, "*") for text in (element.get("title"), element.text)]
    assert title in texts or f"$course$/top/{title}" in texts


@pytest.mark.parametrize("format", ["qti12", "qti21"])
def test_the_manifest_lists_every_file_and_no_identifier_repeats(format):
    trees = files(format, choice([1, 0]), choice([1, 0]))
    assert {file.get("href") for file in found(trees, "file")} == trees.keys() - {"imsmanifest.xml"}
    resources = {each.get("identifier") for each in found(trees, "resource")}
    assert {each.get("identifierref") for each in found(trees, "dependency")} <= resources
    items = [
        each.get("ident") or each.get("identifier")
        for package in (trees, files(format, choice([0, 1])))
        for each in (*found(package, "item"), *found(package, "assessmentItem"))
    ]
    assert len(set(items)) == 3


def test_canvas_gets_the_stimulus_inside_each_item_as_escaped_html():
    [item] = found(files("qti12", Question(stimulus="A *tale*", stem="Why?")), "item")
    assert item.findtext(".//{*}mattext") == '<div class="stimulus"><p>A <em>tale</em></p></div>Why?'


def test_blackboard_gets_code_without_white_space_to_collapse():
    [pre] = found(files("qti21", Question(stem="Why?\n```\nif x:\n  y\n```")), "pre")
    assert list(pre.itertext()) == ["if\xa0x:", "\xa0\xa0y"]


@pytest.mark.parametrize("keys", range(1, 21))
def test_moodle_gets_only_its_own_fractions_and_the_keys_add_up(keys):
    trees = files("moodle", choice([1] * keys + [0] * (26 - keys), Question.MULTIPLE_SELECT))
    fractions = [float(answer.get("fraction")) / 100 for answer in found(trees, "answer")]
    assert all(min(abs(abs(fraction) - allowed) for allowed in MOODLE_FRACTIONS) < 1e-5 for fraction in fractions)
    assert sum(fractions[:keys]) == pytest.approx(1) and sum(fractions) < 1e-5


def test_what_is_too_much_for_moodle_is_reported():
    _, losses = round_trip("moodle", choice([1] * 21, Question.MULTIPLE_SELECT), Question(id="q" * 101, stem="Why?"))
    assert [(loss.number, loss.left_out) for loss in losses] == [(1, True), (2, False)]
