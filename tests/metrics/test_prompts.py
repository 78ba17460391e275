import random

import pytest

from quizwright.metrics.cpqg.noise import noisy
from quizwright.metrics.cpqg.prompting import SEEDS, is_usable
from quizwright.questions.problems import brief_of
from quizwright.v1.problem_pb2 import TaggedPrompt, WorkedProblem
from quizwright.v1.question_pb2 import Question
from tests.support.api import assert_problem
from tests.support.problems import gsm8k, gsm8k_row, jsonl

PROMPTS = [each.prompt for each in SEEDS]
ASK = "Could you write an open-ended question on addition, with two steps in it?"


@pytest.mark.parametrize(
    ("text", "usable"),
    [
        (f"My class has a test next week and needs practice. {ASK}", True),
        (f"I need some practice for a pupil called Mia. {ASK}", False),
        (f"Hello. {ASK}", False),
        (f"Mia has 2 pens and buys 5 more of them. {ASK}", False),
        (f"My class likes multiple-choice tests but needs a change. {ASK}", False),
        (f"{PROMPTS[0].text.partition('. ')[0]}. {ASK}", False),
    ],
)
def test_a_prompt_is_kept_if_it_is_rich_its_own_and_gives_nothing_away(text, usable):
    prompt = TaggedPrompt(text=text, knowledge_point="addition", type=Question.OPEN_RESPONSE)
    assert is_usable(prompt, WorkedProblem(stem=gsm8k_row(2)["question"])) == usable


@pytest.mark.parametrize("prompt", PROMPTS, ids=lambda each: each.knowledge_point)
@pytest.mark.parametrize("noise", ["words", "type", "point"])
def test_noise_changes_what_it_names_and_nothing_else(prompt, noise):
    spoilt = noisy(prompt, noise, PROMPTS, random.Random(prompt.grade))
    assert spoilt.text != prompt.text
    assert (brief_of(spoilt).type != prompt.type) == (noise == "type")
    assert (f" on {prompt.knowledge_point}" not in spoilt.text) == (noise == "point")
    assert (brief_of(spoilt).type, f" on {spoilt.knowledge_point}" in spoilt.text) == (spoilt.type, True)


def test_a_prompt_set_is_stored_once_in_a_seeded_order_without_repeats(api):
    content = gsm8k(9) + jsonl([gsm8k_row(2) | {"question": gsm8k_row(2)["question"].upper()}])
    first, again, other = (api.upload("/v1/prompt-sets", "a.jsonl", content, seed=seed) for seed in (1, 1, 2))
    answers = [[each["answer"] for each in api.every(f"{path}/problems", page_size=4)] for path in (first, other)]

    assert first == again != other
    assert (api.read(first)["problem_count"], api.read(first)["test_count"]) == (9, 6)
    assert answers[0] != answers[1]
    assert sorted(answers[0]) == sorted(answers[1])
    api.delete(first).raise_for_status()
    assert [each["id"] for each in api.every("/v1/prompt-sets")] == [other.rpartition("/")[2]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (gsm8k(2) + "[]", "line 3 is not a worked problem"),
        (gsm8k(1) * 2, "two different problems"),
        (jsonl([gsm8k_row(2) | {"question": "x" * 6000}]), "line 1 has 6,0"),
        ("\n" * 20_001, "more than 20,000 lines"),
    ],
    ids=["malformed", "too few", "too long", "too many"],
)
def test_a_file_that_makes_no_prompt_set_is_refused(api, content, cause):
    assert_problem(api.post("/v1/prompt-sets?filename=a.jsonl", content=content), 400, cause)
    assert list(api.every("/v1/prompt-sets")) == []
