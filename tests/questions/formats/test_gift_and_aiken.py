import pytest
from hypothesis import given
from hypothesis import strategies as st

from quizwright.errors import InvalidArgument
from quizwright.questions.formats import Export, read_bank, write_bank
from quizwright.v1.question_pb2 import Question
from tests.support.samples import question

GOOD_GIFT = "Capital?{~Quito =Lima}"
GOOD_AIKEN = "Capital?\nA. Quito\nB. Lima\nANSWER: B"


def read(text, name="bank.txt"):
    return read_bank(name, text.encode())


def written(*questions):
    return write_bank("gift", Export(questions)).content.decode()


@pytest.mark.parametrize(
    ("text", "kind", "stem", "answer"),
    [
        (
            "$CATEGORY: a\r\n// b\r\n::c\\:::Capital?{\r\n~Quito\r\n// d\r\n=Lima\r\n}",
            "SINGLE_CHOICE",
            "Capital?",
            "Lima",
        ),
        ("Ice is {~hot =cold} to touch.", "SINGLE_CHOICE", "Ice is ____ to touch.", "cold"),
        (r"A List<T> \{\}?{~a -> b =\= c}", "SINGLE_CHOICE", "A List<T> {}?", "= c"),
        ("H<sub>2</sub>O\nis?{=[plain]<b>x</b> ~y}", "SINGLE_CHOICE", "H₂O\nis?", "<b>x</b>"),
        ("Even?{~%50%2 ~%-100%3 ~%50%4}", "MULTIPLE_SELECT", "Even?", "2; 4"),
        ("Ice sinks.{F} // check", "TRUE_FALSE", "Ice sinks.", "False"),
        ("Ice is {cold}.", "FILL_IN_THE_BLANK", "Ice is ____.", "cold"),
        ("How many?{#=%0%5 =9:0 ~}", "NUMERIC", "How many?", "9"),
        ("[markdown]Why *not*?{}", "OPEN_RESPONSE", "Why *not*?", ""),
        (GOOD_AIKEN, "SINGLE_CHOICE", "Capital?", "Lima"),
        (
            "A. Lincoln was\n\nborn in?\n\na) Ohio\nb) Ken-\ntucky\n\nAnswer: b\n",
            "SINGLE_CHOICE",
            "A. Lincoln was\n\nborn in?",
            "Ken-\ntucky",
        ),
        ("Blood {group}?\nA)B\nB)A\nANSWER: A", "SINGLE_CHOICE", "Blood {group}?", "B"),
        ("question\tanswer\nSet {1}?\t1", "NUMERIC", "Set {1}?", "1"),
    ],
)
def test_a_text_file_is_read_by_what_it_holds(text, kind, stem, answer):
    [entry] = read(text)
    assert (Question.Type.Name(entry.question.type), entry.question.stem) == (kind, stem)
    assert (entry.question.answer, entry.findings) == (answer, [])


@pytest.mark.parametrize(
    ("good", "text", "cause"),
    [
        (GOOD_GIFT, "Use a pencil.", "description"),
        (GOOD_GIFT, "Match.{=a -> b =c -> d}", "matching"),
        (GOOD_GIFT, r"What is \frac{1}{2}?{#0.5}", "one pair of braces"),
        (GOOD_GIFT, "Open{=a ~b", "one pair of braces"),
        (GOOD_GIFT, "How many?{#few}", "not a number"),
        (GOOD_GIFT, "Name one.{#1..5}", "range (1 to 5)"),
        (GOOD_GIFT, "Which?{a ~b}", "first option"),
        (GOOD_GIFT, "Which?{~a ~b}", "no key"),
        (GOOD_GIFT, "Which?{~= 4 ~5}", "empty"),
        (GOOD_AIKEN, "Which?\nA. x\nB. y", "ANSWER:"),
        (GOOD_AIKEN, "Which?\nA. x\nANSWER: A", "two options"),
        (GOOD_AIKEN, "ANSWER: A", "needs a stem"),
        (GOOD_AIKEN, "Which?\nA. x\nC. y\nANSWER: A", "in order"),
        (GOOD_AIKEN, "Which?\nA. x\nB. y\nANSWER: C", "neither the letter"),
    ],
)
def test_a_question_that_cannot_be_read_is_named_by_its_line_and_loses_no_other(good, text, cause):
    first, lost, last = read(f"{good}\n\n{text}\n\n{good}")
    [finding] = lost.findings
    assert (first.question.answer, last.question.answer, finding.severity) == ("Lima", "Lima", "error")
    assert finding.message.startswith(f"Line {len(good.splitlines()) + 2}: ")
    assert cause in finding.message


@pytest.mark.parametrize(
    ("answers", "key", "cause"),
    [
        ("#1.5:0.5", "1.5", "margin of 0.5"),
        ("#=1..5 =2", "2", '"1 to 5" will no longer'),
        ("=a ~%50%b", "a", "partial credit"),
        ("=a =b", "a", "no longer be accepted"),
        ("=a* =b", "b", "the pattern"),
        ("=a =b ~c", "a; b", "several keys"),
    ],
)
def test_marking_that_a_question_cannot_keep_is_a_warning(answers, key, cause):
    [entry] = read(f"Which?{{{answers}}}")
    [finding] = entry.findings
    assert (entry.question.answer, finding.severity, cause in finding.message) == (key, "warning", True)


def test_all_feedback_reaches_the_explanation():
    [entry] = read("Ice sinks.{FALSE#Try it.#Yes.####It is less dense.}")
    assert entry.question.explanation == "It is less dense.\n\nIf wrong: Try it.\n\nIf right: Yes."


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
@pytest.mark.parametrize("ending", ["ANSWER: B\n{}", "ANSWER: B\n\n{}", "{}\nANSWER: B"])
@pytest.mark.parametrize("explanation", ["It is Lima.", "It is Lima,\nand not Quito."])
def test_an_explanation_in_aiken_reaches_no_option_and_no_stem(gap, ending, explanation):
    text = GOOD_AIKEN.replace("ANSWER: B", ending.format(f"Feedback: {explanation}"))
    found = [entry.question for entry in read(text + gap + text)]
    assert [(each.stem, each.answer, each.explanation) for each in found] == [("Capital?", "Lima", explanation)] * 2


def test_text_that_is_no_bank_is_refused_with_the_cause():
    with pytest.raises(InvalidArgument, match="not GIFT"):
        read("Dear class,\nsee you on Monday.")


def test_gift_s_markup_is_escaped_and_each_text_names_its_format():
    sent = question("a\n\n// b", "%50% x", r"\n{x: 1} ~ #1 = y -> z", explanation="c")
    sent.id = "q1"
    assert written(sent).splitlines() == [
        "// [id:q1]",
        r"::a // b::[html]<p>a</p><p>// b</p>{",
        "\t=[html]%50% x",
        "\t" + r"~[html]\\n\{x\: 1\} \~ \#1 \= y -&gt; z",
        "\t####[html]c",
        "}",
    ]


@pytest.mark.parametrize("key", ["x -> y", "%50%", "a*b", "T", "[html]"])
def test_a_typed_key_that_looks_like_markup_comes_back(key):
    [entry] = read(written(Question(stem="It is ____.", answer=key)))
    assert (entry.question.type, entry.question.answer, entry.findings) == (Question.FILL_IN_THE_BLANK, key, [])


def test_an_id_cannot_leave_its_comment():
    sent = question("Which?", "x", "y")
    sent.id = "a]\n\nInjected?{T}"
    [entry] = read_bank("bank.gift", write_bank("gift", export := Export([sent])).content)
    assert (entry.question.id, [loss.left_out for loss in export.losses]) == ("", [False])


@given(st.lists(st.sampled_from([*"{}=~#%:\\\n*1T", "..", "->", "[html]", "<p>", "\nA. ", "\nB. ", "\nANSWER:"])))
def test_no_text_breaks_either_reader(pieces):
    text = "".join(pieces)
    assert read(f"{GOOD_GIFT}\n\nWhich?{{{text}}}\n\n{text}", "bank.gift")[0].question.answer == "Lima"
    assert read(f"{GOOD_AIKEN}\n{text}", "bank.aiken")[0].question.answer == "Lima"
