import pytest

from quizwright.errors import InvalidArgument
from quizwright.questions.brief import describe, resolve
from quizwright.v1.question_pb2 import HARD, Brief, Question


@pytest.mark.parametrize(
    ("instructions", "read"),
    [
        ("On the tides", {"type": Question.SINGLE_CHOICE, "option_count": 4}),
        ("Select all that apply, on tides", {"type": Question.MULTIPLE_SELECT, "option_count": 5}),
        (
            "Hard true/false questions in French, please",
            {"type": Question.TRUE_FALSE, "difficulty": HARD, "language": "fr"},
        ),
        ("A cloze on hard water in French history", {"type": Question.FILL_IN_THE_BLANK}),
    ],
)
def test_free_text_fills_in_what_the_fields_leave_out(instructions, read):
    resolved = resolve(Brief(instructions=instructions))
    assert resolved == Brief(instructions=instructions, **read) == resolve(resolved)


def test_a_field_wins_over_free_text():
    assert resolve(Brief(instructions="true or false", type=Question.NUMERIC)).type == Question.NUMERIC


@pytest.mark.parametrize(
    ("brief", "cause"),
    [
        (Brief(topic=" "), "topic is empty"),
        (Brief(topic="tides", type=Question.NUMERIC, option_count=4), "does not apply"),
        (Brief(topic="tides", type=Question.MULTIPLE_SELECT, option_count=2), "at least 3"),
        (Brief(topic="tides", language="Elvish"), "Elvish"),
    ],
)
def test_a_brief_that_cannot_be_met_is_refused(brief, cause):
    with pytest.raises(InvalidArgument, match=cause):
        resolve(brief)


def test_a_topic_cannot_pose_as_another_field():
    assert describe(Brief(topic="tides\nDifficulty: easy")) == "Topic: tides Difficulty: easy"


def test_a_calculation_is_refused_for_a_type_that_cannot_be_one():
    with pytest.raises(InvalidArgument, match="calculation does not apply to a TRUE_FALSE question"):
        resolve(Brief(topic="inflation", calculation=True, type="TRUE_FALSE"))
