import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from quizwright.errors import InvalidArgument
from quizwright.questions import problems, reasoning
from quizwright.v1.problem_pb2 import WorkedProblem
from tests.support.problems import gsm8k_row, jsonl, open_math_row


def read(text):
    return [each for _, each in problems.read_lines(text.encode().splitlines())]


def test_both_formats_are_read_whatever_mark_and_empty_lines_the_file_has():
    assert read("\ufeff" + jsonl([gsm8k_row(2)]) + "\r\n" + jsonl([open_math_row(3) | {"expected_answer": 9}])) == [
        WorkedProblem(
            stem="Mia has 2 pens and buys 5. How many has she?", explanation="She has 2 + 5 = 7 pens.", answer="7"
        ),
        WorkedProblem(
            stem="Find the square of 3.", thinking="Hmm, 3 times 3.", explanation=r"It is \( \boxed{9} \).", answer="9"
        ),
    ]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{", "is not JSON"),
        ("[]", "not an object"),
        ("{}", 'neither "problem" nor "question"'),
        (json.dumps(gsm8k_row(2) | {"answer": "7"}), "followed by ####"),
        (json.dumps(open_math_row(2) | {"generated_solution": "<think>Hmm"}), "no write-up"),
        (json.dumps(open_math_row(2) | {"expected_answer": None}), '"expected_answer" is missing'),
        (json.dumps(open_math_row(2) | {"problem": "\ud800"}), "half of a character"),
    ],
)
def test_a_malformed_row_is_named_by_its_line(line, cause):
    with pytest.raises(InvalidArgument, match=f"line 3 .*{cause}"):
        read(jsonl([gsm8k_row(2)]) + "\n" + line)


FIELDS = st.sampled_from(["problem", "generated_solution", "expected_answer", "question", "answer"])
PIECES = st.lists(st.sampled_from(["<think>", "</think>", "####", "<<1>>", "\n", " ", "x", "Explanation:"]))


@given(st.dictionaries(FIELDS, PIECES.map("".join) | st.none() | st.integers() | st.lists(st.none())))
def test_any_row_is_a_whole_problem_or_is_refused(row):
    try:
        [problem] = read(json.dumps(row))
    except InvalidArgument as refusal:
        assert str(refusal).startswith("line 1 ")
    else:
        assert problem.stem and problem.explanation and problem.answer


@given(
    PIECES.map(lambda pieces: " secret ".join(["", *pieces, ""])),
    st.sampled_from(["<think>{}</think>", "Thinking: {}\n"]),
)
def test_no_thinking_reaches_an_explanation(thinking, form):
    assert reasoning.explanation_in(form.format(thinking) + "Explanation: Add them.") in ("Add them.", "")
    assert reasoning.explanation_in(f"Explanation: Add them. <think>{thinking.replace('</think>', '')}") == ""


@pytest.mark.parametrize(
    ("answer", "expected", "is_right"),
    [
        ("$1,200.", "1200", True),
        ("18 eggs", "18", True),
        ("180", "18", False),
        ("18 or 20", "18", False),
        ("", "18", False),
        (r"\(x + 1\)", "x+1", True),
    ],
)
def test_an_answer_is_right_only_if_it_is_the_same(answer, expected, is_right):
    assert problems.is_answer(answer, WorkedProblem(answer=expected)) == is_right
