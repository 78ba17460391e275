import re

import pytest

from quizwright.questions import prompt, text
from quizwright.questions.brief import resolve
from quizwright.questions.findings import errors
from quizwright.questions.options import distractors, keys
from quizwright.questions.rules import examine
from quizwright.v1.question_pb2 import HARD, UNDERSTAND, Brief, Question
from tests.support.samples import whole_grammar


def test_every_part_of_a_brief_reaches_the_prompt():
    brief = Brief(
        topic="tides", objective="explain", passage="The Moon.", subject="Physics", grade="9", difficulty=HARD
    )
    assert prompt.ask(brief)[-1]["content"].splitlines() == [
        "Subject: Physics",
        "Grade: 9",
        "Difficulty: hard",
        "Passage: The Moon.",
        "Objective: explain",
        "Topic: tides",
    ]


@pytest.mark.parametrize("kind", Question.Type.values()[1:])
@pytest.mark.parametrize("subject", ["History", "Java", "Maths"])
def test_every_example_follows_the_grammar_and_passes_the_rules(kind, subject):
    brief = Brief(subject=subject, type=kind)
    examples = [turn["content"] for turn in prompt.ask(brief) if turn["role"] == "assistant"]
    assert examples
    for example in examples:
        shown = text.parse(example, kind)
        wrong = 0 if kind == Question.TRUE_FALSE else len(distractors(shown))
        assert re.fullmatch(whole_grammar(kind, keys=len(keys(shown)) or 1, distractors=wrong), example)
        assert {each.code for each in errors(examine(shown, brief))} <= {"too_few_options"}


@pytest.mark.parametrize(
    ("brief", "ideas"),
    [
        (Brief(topic="ratios"), "tasks"),
        (Brief(subject="Algebra I", topic="slope"), "tasks"),
        (Brief(topic="sex ratios in populations"), "terms"),
        (Brief(topic="the history of mathematics"), "terms"),
        (Brief(topic="tides", difficulty=HARD), "facts"),
        (Brief(objective="explain the tides"), "facts"),
    ],
)
def test_the_brief_decides_what_is_listed_before_drafting(brief, ideas):
    assert prompt.ideas_for(resolve(brief)) == ideas


@pytest.mark.parametrize(
    ("asked", "worked"),
    [
        ({"topic": "properties of shapes"}, True),
        ({"instructions": "Please write a multiple-choice question on percentages, set in a shop."}, True),
        ({"topic": "percentages", "type": Question.OPEN_RESPONSE}, True),
        ({"topic": "percentages", "difficulty": HARD}, True),
        ({"topic": "circle proofs", "type": Question.OPEN_RESPONSE}, False),
        ({"objective": "Simplify algebraic fractions"}, False),
        ({"instructions": "Ask them to explain why zero has no reciprocal."}, False),
        ({"topic": "percentages", "bloom_level": UNDERSTAND}, False),
        ({"topic": "percentages", "bloom_level": UNDERSTAND, "calculation": True}, True),
        ({"topic": "percentages", "type": Question.TRUE_FALSE}, False),
        ({"passage": "A prime has two factors."}, False),
    ],
)
def test_a_mathematics_key_is_a_worked_number_unless_the_brief_asks_for_something_else(asked, worked):
    assert prompt.wants_working(resolve(Brief(subject="Mathematics", **asked))) == worked
