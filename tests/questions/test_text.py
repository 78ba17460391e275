import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from quizwright.questions import text
from quizwright.v1.question_pb2 import Question
from tests.support.samples import question, whole_grammar

FOUR_OPTIONS = whole_grammar(Question.SINGLE_CHOICE, distractors=3)
AWKWARD = [
    "\n",
    "\r\n",
    "\\",
    "Answer: ",
    "Wrong answer:",
    "Question",
    "\\frac{1}{2}",
    "```java\n",
    "$5",
    " ",
    "é",
    "x",
]
fields = st.lists(st.sampled_from(AWKWARD) | st.text(max_size=5)).map("".join).map(str.strip)
filled = fields.filter(bool)


@given(stimulus=fields, stem=filled, explanation=filled, options=st.lists(filled, min_size=2, max_size=6))
def test_any_question_survives_being_rendered_and_parsed(stimulus, stem, explanation, options):
    original = question(stem, *options, stimulus=stimulus, explanation=explanation)
    assert text.parse(text.render(original)) == original


@given(st.from_regex(FOUR_OPTIONS, fullmatch=True, alphabet="abcdefghijklmnopqrstuvwxyzAEWQS:`\\ \n"))
def test_whatever_the_grammar_allows_is_a_question_with_four_options(written):
    assert [option.correct for option in text.parse(written).options] == [True, False, False, False]


def test_the_grammar_allows_fenced_code_but_not_a_list_of_lettered_options():
    def allowed(stem):
        return re.fullmatch(FOUR_OPTIONS, text.render(question(stem, "1", "2", "3", "4")))

    assert allowed("What is printed?\n```java\nint x = 1;\n\nprint(x);\n```")
    assert not allowed("Which?\nA) 1\nB) 2")


@pytest.mark.parametrize(
    "written",
    [
        "",
        "Sure!\nQuestion: q\nExplanation: e\nAnswer: a\nWrong answer: d",
        "Question: q\nAnswer: a\nExplanation: e\nWrong answer: d",
        "Question: q\nExplanation: e",
        "Question: q\nExplanation: e\nAnswer: a\nAnswer: b\nWrong answer: d",
        "Question: q\nExplanation: e\nAnswer:  \nWrong answer: d",
    ],
)
def test_text_that_is_not_a_whole_question_is_refused(written):
    with pytest.raises(text.Malformed):
        text.parse(written)


@given(st.text(r"a .`()[]{}+*?|^$\-#", min_size=1).filter(lambda key: key == key.strip()))
def test_a_key_is_forced_whatever_characters_it_has(key):
    regex = whole_grammar(Question.FILL_IN_THE_BLANK, answer=key)
    assert re.fullmatch(regex, f"Question: It is _____.\nExplanation: So.\nAnswer: {key}")
    assert not re.fullmatch(regex, "Question: It is _____.\nExplanation: So.\nAnswer: b")
