import re
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from quizwright.errors import InvalidArgument, TooLarge
from quizwright.questions.formats import read_bank
from quizwright.questions.formats.archives import zipped
from quizwright.v1.question_pb2 import Question
from tests.support.awkward import substance
from tests.support.samples import question
from tests.support.xml_variants import ARCHIVES, DOCUMENTS, as_saved, exported

QUESTIONS = [
    question("¿Qué “año”?", "1492", "a < b", explanation="Sí."),
    Question(
        type="MULTIPLE_SELECT", stem="Which?", options=[{"text": "a", "correct": True}, {"text": "b"}], answer="a"
    ),
    Question(
        type="TRUE_FALSE", stem="It is.", options=[{"text": "True"}, {"text": "False", "correct": True}], answer="False"
    ),
    Question(type="FILL_IN_THE_BLANK", stimulus="Perú", stem="It is ____.", answer="Lima"),
    Question(type="NUMERIC", stem="How many?", answer="-2.5"),
    Question(type="OPEN_RESPONSE", stem="Why?", answer="Because."),
]
each_format = pytest.mark.parametrize("format", ["qti12", "qti21", "moodle"])


def read(xml):
    return read_bank("bank.xml", xml.encode())


def said(entry):
    return " ".join(finding.message for finding in entry.findings)


def moodle(kind, *answers, more="", text="<text>Which?</text>"):
    listed = "".join(f'<answer fraction="{fraction}"><text>{answer}</text></answer>' for answer, fraction in answers)
    return f'<quiz><question type="{kind}"><questiontext>{text}</questiontext>{listed}{more}</question></quiz>'


def material(text):
    return f"<material><mattext>{text}</mattext></material>"


def rule(condition, points=100, action="Set", variable="SCORE", attributes=""):
    condition = re.sub(r"=(\w+)", r"<varequal>\1</varequal>", condition)
    score = f'<setvar action="{action}" varname="{variable}">{points}</setvar>'
    return f"<respcondition {attributes}><conditionvar>{condition}</conditionvar>{score}</respcondition>"


def choices(cardinality="Single", idents="abc"):
    labels = "".join(f'<response_label ident="{each}">{material(each.upper())}</response_label>' for each in idents)
    return f'<response_lid rcardinality="{cardinality}"><render_choice>{labels}</render_choice></response_lid>'


def item(response, *rules, ident="i", more="", **fields):
    metadata = "".join(f"<fieldlabel>{name}</fieldlabel><fieldentry>{fields[name]}</fieldentry>" for name in fields)
    return (
        f'<item ident="{ident}"><itemmetadata>{metadata}</itemmetadata><presentation>{material("Which ")}{response}'
        f"</presentation><resprocessing>{''.join(rules)}</resprocessing>{more}</item>"
    )


def qti12(*parts, **settings):
    return f"<questestinterop>{item(*parts, **settings)}</questestinterop>"


def qti21(body, *keys, base="identifier", mapping=(), more=""):
    values = "".join(f"<value>{key}</value>" for key in keys)
    entries = "".join(f'<mapEntry mapKey="{key}" mappedValue="{points}"/>' for key, points in mapping)
    return (
        f'<assessmentItem><responseDeclaration identifier="R" baseType="{base}"><correctResponse>{values}'
        f"</correctResponse><mapping>{entries}</mapping></responseDeclaration>"
        f"<itemBody>{body}</itemBody>{more}</assessmentItem>"
    )


BOX, NUMBER = "<response_str><render_fib/></response_str>", "<response_num><render_fib/></response_num>"
CHOICE = """<choiceInteraction responseIdentifier="R"><prompt>Which?</prompt>
<simpleChoice identifier="a">A</simpleChoice><simpleChoice identifier="b">B</simpleChoice></choiceInteraction>"""
ENTRY = '<p>It is <textEntryInteraction responseIdentifier="R"/>.</p>'
UNITS = "<units><unit><unit_name>m</unit_name></unit><unit><unit_name>cm</unit_name></unit></units>"

KEYED = {
    "partial credit": (moodle("multichoice", ("A", 50), ("B", 100)), "B", 'partial credit for "A"'),
    "several": (moodle("multichoice", ("A", 70), ("B", -100), ("C", 30), more="<single>0</single>"), "A; C", ""),
    "false first": (moodle("truefalse", ("false", 100), ("true", 0)), "False", ""),
    "an old file's own language": (moodle("truefalse", ("Tosi", 0), ("Epätosi", 100)), "False", ""),
    "only the key": (moodle("truefalse", ("false", 100)), "False", ""),
    "two spellings": (moodle("shortanswer", ("grey", 100), ("gray", 100), ("*", 0)), "grey", '"gray" will no longer'),
    "a pattern too": (moodle("shortanswer", ("gr*y", 100), ("grey", 100)), "grey", 'pattern "gr*y"'),
    "units": (moodle("numerical", ("5", 100), more=UNITS), "5 m", 'units other than "m"'),
    "no key": (moodle("multichoice", ("A", 0), ("B", 0)), "", "no key is given"),
    "most points": (qti12(choices(), rule("=a", 0), rule("=b", 5), rule("=c", 9, "Subtract")), "B", ""),
    "marked": (qti12(choices(), rule("=a", 0), rule("=b", 0, attributes='correctanswer="Yes"')), "B", ""),
    "all or nothing": (qti12(choices("Multiple"), rule("<and>=a<not>=b</not>=c</and>"), rule("=a", 9)), "A; C", ""),
    "added": (
        qti12(choices("Multiple"), *map(rule, ["=a", "=b", "=c"], [2, -1, 1], ["Add"] * 3, strict=True)),
        "A; C",
        "",
    ),
    "only a negation": (qti12(choices(), rule("<not>=a</not>")), "", "no key is given"),
    "margin": (qti12(NUMBER, rule("<or>=7<vargte>5</vargte><varlte>9</varlte></or>")), "7", "margin of 2"),
    "closed range": (qti12(NUMBER, rule("<vargte>5</vargte><varlte>5.0</varlte>")), "5", ""),
    "two roundings": (qti12(NUMBER, rule("=3140"), rule("=3142")), "3140", '"3142" will no'),
    "a range too": (qti12(NUMBER, rule("<vargte>1</vargte><varlte>9</varlte>"), rule("=7")), "7", '"1 to 9" will no'),
    "rubric": (qti12(choices(), rule("=a"), more=f"<rubric>{material('Mind.')}</rubric>"), "A", "rubric is left out"),
    "declared": (qti21(CHOICE, "b"), "B", ""),
    "mapped": (qti21(CHOICE, mapping=[("a", -1), ("b", 1)]), "B", ""),
    "typed": (qti21(ENTRY, "York", base="string", mapping=[("Yrok", 1), ("York", 2)]), "York", "partial credit"),
    "undeclared": (qti21(CHOICE), "", "no key is given"),
}
UNSUPPORTED = {
    'type, "matching"': moodle("matching"),
    'fraction "half" is not a number': moodle("multichoice", ("A", "half"), ("B", 0)),
    'pattern "gr*y"': moodle("shortanswer", ("gr*y", 100), ("grey", 50)),
    "not one true and one false": moodle("truefalse", ("true", 100), ("true", 0)),
    "no answer earns a mark": moodle("numerical", ("5", 0)),
    "no text": moodle("essay", text=""),
    "27 entries": moodle("multichoice", *[("A", 100)] * 27),
    "nested too deeply": moodle("essay", more="<a>" * 500 + "</a>" * 500),
    'type, "calculated_question"': qti12(NUMBER, question_type="calculated_question"),
    "2 answers": qti12(BOX + BOX),
    "putting in order": qti12(choices("Ordered"), rule("=a=b=c")),
    "range (1 to 9)": qti12(NUMBER, rule("<vargte>1</vargte><varlte>9</varlte>")),
    "different numbers earn full marks": qti12(NUMBER, rule("=0"), rule("=42")),
    "only bounded (by 1)": qti12(NUMBER, rule("<vargte>1</vargte>")),
    "is a pattern": qti12(BOX, rule("<varsubstring>a</varsubstring>")),
    "same identifier": qti12(choices(idents="aab"), rule("=a")),
    'key "z" is not one': qti12(choices("Multiple"), rule("=a=z")),
    "different variables": qti12(choices(), rule("=a", variable="WRONG"), rule("=b", variable="RIGHT")),
    "different sets": qti12(choices("Multiple"), rule("=a", 60), rule("=b", 40)),
    "another earns more": qti12(choices(), rule("=a", 9), rule("=b", 5, attributes='correctanswer="Yes"')),
    "kept elsewhere": "<questestinterop><sourcebank_ref>bank</sourcebank_ref></questestinterop>",
    'type, "order"': qti21('<orderInteraction responseIdentifier="R"/>'),
    "answer is marked as correct": qti21(CHOICE, "a", mapping=[("a", 0), ("b", 1)]),
    "drawn at random": qti21(CHOICE, "a", more="<templateDeclaration/>"),
    "QTI 3": "<qti-assessment-item/>",
}


@pytest.mark.parametrize(("xml", "key", "remark"), KEYED.values(), ids=KEYED)
def test_the_key_is_what_the_platform_rewards_and_what_is_lost_is_said(xml, key, remark):
    [entry] = read(xml)
    assert entry.question.answer == key
    assert remark.lower() in said(entry).lower() and bool(remark) == bool(entry.findings)


@pytest.mark.parametrize("cause", UNSUPPORTED)
def test_an_unsupported_question_is_named_with_its_cause(cause):
    [entry] = read(UNSUPPORTED[cause])
    assert not entry.readable and cause.lower() in said(entry).lower()


def test_the_questions_around_an_unsupported_one_arrive():
    parts = (moodle(kind)[len("<quiz>") : -len("</quiz>")] for kind in ("category", "essay", "cloze", "essay"))
    entries = read(f"<quiz>{''.join(parts)}</quiz>")
    assert [said(entry) for entry in entries] == ["", 'Its type, "cloze", is not supported.', ""]


def test_either_of_two_keys_does_not_become_both():
    [entry] = read(qti12(choices(), rule("=a"), rule("=b")))
    assert (entry.question.type, entry.question.answer) == (Question.SINGLE_CHOICE, "A; B")


def test_a_sections_text_is_named_once():
    items = item(choices(), rule("=a")) * 2
    entries = read(
        f"<questestinterop><section><rubric>{material('A tale')}</rubric>{items}</section></questestinterop>"
    )
    assert [entry.readable for entry in entries] == [False, True, True]


def test_a_new_quizzes_stimulus_goes_into_its_questions():
    passage, alone = (item(material(text), ident=text, question_type="text_only_question") for text in ("tale", "bye"))
    child = item(choices(), rule("=a"), parent_stimulus_item_ident="tale")
    *children, last = read(f"<questestinterop>{passage}{child}{child}{alone}</questestinterop>")
    assert [entry.question.stimulus for entry in children] == ["Which\n\ntale"] * 2
    assert said(last) == "It is a text, not a question."


@pytest.mark.parametrize(
    ("xml", "stem"),
    [
        (qti12(BOX + material(" is it?"), rule("=a")), "Which ____ is it?"),
        (qti12(choices().replace("rcard", 'ident="i" rcard'), rule("=a")).replace("Which ", "xs[i]"), "xs[i]"),
        (
            qti12(choices().replace("rcard", 'ident="response_i" rcard'), rule("=a")).replace("Which ", "a [i]"),
            "a ____",
        ),
        (qti21(ENTRY, "a", base="string"), "It is ____."),
        (moodle("shortanswer", ("a", 100)), "Which?\n\n____"),
        (moodle("essay", text="<text>Is <b>it</b> &lt;5?</text>"), "Is **it** <5?"),
        (moodle("essay", text="<text><![CDATA[Is x<y?]]></text>"), "Is x<y?"),
        (
            moodle("essay").replace("<questiontext><text>", '<questiontext format="plain_text"><text>&lt;b>'),
            "<b>Which?",
        ),
    ],
)
def test_a_stem_reads_as_it_was_meant(xml, stem):
    assert read(xml)[0].question.stem == stem


def test_feedback_and_marking_notes_go_to_the_explanation_and_never_to_a_student():
    body = (
        CHOICE.replace(">A<", ">A<feedbackInline>No.</feedbackInline><") + '<rubricBlock view="scorer">B.</rubricBlock>'
    )
    found = read(qti21(body, "b", more="<modalFeedback>See.</modalFeedback>"))[0].question
    assert (found.stem, [option.text for option in found.options]) == ("Which?", ["A", "B"])
    assert found.explanation == 'On "A": No.\n\nSee.\n\nB.'


def test_feedback_says_when_it_was_shown():
    shown = '<respcondition><varequal>a</varequal><displayfeedback linkrefid="x"/></respcondition>'
    feedback = "".join(f'<itemfeedback ident="{each}">{material(each)}</itemfeedback>' for each in ("x", "correct_fb"))
    assert read(qti12(choices(), shown, rule("=b"), more=feedback))[0].question.explanation == (
        'On "A": x\n\nIf right: correct_fb'
    )
    outcomes = "<correctfeedback><text>Your answer is correct.</text></correctfeedback>"
    outcomes += "<incorrectfeedback><text>Look again.</text></incorrectfeedback>"
    assert read(moodle("essay", more=outcomes))[0].question.explanation == "If wrong: Look again."


@each_format
@pytest.mark.parametrize("variant", [*DOCUMENTS, *ARCHIVES])
def test_a_bank_as_people_save_it_reads_like_a_clean_one(format, variant):
    entries = read_bank(*as_saved(exported(format, QUESTIONS), variant))
    assert [substance(entry.question) for entry in entries] == list(map(substance, QUESTIONS))
    assert not any(entry.findings for entry in entries)


def manifest(*names):
    resources = "".join(f'<resource type="imsqti_item_xmlv2p1" href="{name}"/>' for name in names)
    return "imsmanifest.xml", f"<manifest>{resources}</manifest>".encode()


def test_a_package_is_read_in_its_manifests_order_and_a_bad_file_costs_only_itself():
    files = [(f"{key} 1.xml", qti21(CHOICE, key).encode()) for key in "ab"] + [("cut.xml", b"<assessmentItem>")]
    entries = read_bank("bank.zip", zipped([*files, manifest("b%201.xml", "gone.xml", "cut.xml", "A 1.XML")]))
    assert [entry.question.answer for entry in entries] == ["B", "", "", "A"]
    assert said(entries[1]) == 'File "gone.xml": the package lacks this file.'
    assert "not well-formed" in said(entries[2])


def test_a_canvas_cartridge_gives_each_quiz_once():
    copies = {"quiz/assessment_qti.xml": "=a", "non_cc_assessments/quiz.xml.qti": "=b"}
    content = zipped((name, qti12(choices(), rule(key)).encode()) for name, key in copies.items())
    assert [entry.question.answer for entry in read_bank("course.imscc", content)] == ["B"]


LAUGHS = "".join(f'<!ENTITY e{at + 1} "{f"&e{at};" * 10}">' for at in range(9))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not well-formed"),
        (b"<quiz>\n<question></quiz>", "line 2"),
        (b"<quiz>caf\xe9</quiz>", "encoding"),
        (b'<!DOCTYPE quiz SYSTEM "quiz.dtd"><quiz><question>a&nbsp;b</question></quiz>', "nbsp"),
        (b'<!DOCTYPE quiz [<!ENTITY a "b">]><quiz><question>&a;</question></quiz>', "declares entities"),
        (f'<!DOCTYPE quiz [<!ENTITY e0 "ha">{LAUGHS}]><quiz>&e9;</quiz>'.encode(), "entit"),
        (b"<html/>", 'its root is "html"'),
        (b"<manifest/>", "give the whole zip"),
        (b"<quiz/>", "no questions"),
    ],
    ids=range(9),
)
def test_a_file_that_cannot_be_read_is_refused_with_its_cause(content, cause):
    with pytest.raises(InvalidArgument, match=cause):
        read_bank("bank.xml", content)


def test_an_entity_cannot_read_a_file(tmp_path):
    (private := tmp_path / "private.txt").write_text("hush")
    doctype = f'<!DOCTYPE quiz [<!ENTITY a SYSTEM "{private.as_uri()}">]>'
    with pytest.raises(InvalidArgument) as refusal:
        read(doctype + moodle("essay", text="<text>&a;</text>"))
    assert "hush" not in str(refusal.value)


def test_endless_markup_is_refused_before_it_becomes_a_tree():
    with pytest.raises(TooLarge, match="tags and attributes"):
        read_bank("bank.zip", zipped([("bank.xml", b"<quiz>" + b"<a/>" * 10**6)]))


ORIGINALS = [
    *(content for name in ("qti12", "qti21", "moodle") for content in exported(name, QUESTIONS).values()),
    *(xml.encode() for xml, *_ in KEYED.values()),
]


@given(st.sampled_from(ORIGINALS), st.randoms(use_true_random=False))
def test_a_mangled_bank_is_read_or_refused_but_never_crashes(original, rng):
    root = etree.fromstring(original)
    elements = list(root.iterdescendants())
    for element in rng.sample(elements, 3):
        match rng.randrange(4):
            case 0:
                element.clear()
            case 1:
                element.text = rng.choice(["", "NaN", "1e999", "<", "٣"])
            case 2:
                element.tag = rng.choice(elements).tag
            case 3:
                element.attrib.update(dict.fromkeys(element.attrib, rng.choice(["", "x", "-1"])))
    with suppress(InvalidArgument):
        assert all(entry.question.stem or entry.findings for entry in read_bank("bank.xml", etree.tostring(root)))
