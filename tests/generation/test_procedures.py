import random
import re

from quizwright.engines.adapters import AdapterFolder
from quizwright.engines.engine import Sample
from quizwright.engines.local.engine import LocalEngine
from quizwright.generation.candidates import candidates
from quizwright.generation.drafting import Drafter
from quizwright.generation.reversing import reverse
from quizwright.metrics.cpqg.prompting import SEEDS
from quizwright.questions import reasoning
from quizwright.questions.problems import brief_of
from quizwright.v1.generation_pb2 import GenerateCandidatesRequest, Procedure
from quizwright.v1.question_pb2 import Brief
from quizwright.v1.style_pb2 import Style
from tests.support.models import SMALL_MODEL, running
from tests.support.samples import question


class Replying:
    model = "scripted"

    def __init__(self, *replies):
        self.replies, self.asked = list(replies), []

    async def sample(self, request):
        self.asked.append(request)
        return [Sample(self.replies.pop(0), finished=True)]


async def written(engine, request_text, **procedure):
    brief = Brief(instructions=request_text)
    asked = GenerateCandidatesRequest(brief=brief, count=1, raw=True, procedure=Procedure(**procedure))
    return [each.rejection or each.question async for each in candidates(engine, None, asked)]


async def test_in_stages_the_answer_comes_from_the_explanation_alone_and_the_thinking_is_dropped():
    replies = [
        "Question: What is 6 times 7?\nExplanation:",
        "Thinking: Perhaps 48.\nExplanation: No.\nLet me check.\nExplanation: Six sevens:\n6 × 7 = 42.",
        "Answer: 42\n",
        "\nWrong answer: 13\nWrong answer: 36\nWrong answer: 49",
    ]
    engine = Replying(*replies)
    [made] = await written(engine, "A multiple-choice question.", staged=True, targeted=True)

    assert all(re.fullmatch(asked.regex, reply) for asked, reply in zip(engine.asked, replies, strict=True))
    assert (made.explanation, made.answer, made.origin.prompt) == ("Six sevens:\n6 × 7 = 42.", "42", "cpqg/1")
    assert {each.text: each.correct for each in made.options} == {"42": True, "13": False, "36": False, "49": False}
    assert [each.chat[-1]["content"] for each in engine.asked[1:3]] == [made.stem, made.explanation]
    assert all(reasoning.PROMPTS["targeted"] in each.chat[0]["content"] for each in engine.asked)


async def test_a_hosted_models_reply_is_read_without_its_thinking_or_bold_labels():
    whole = "<think>Question: no</think>\n**Question:** What is 2 + 2?\n**Explanation**: Add.\n**Answer:** 4"
    engine, example = Replying("<think>Question: a\nExplanation: b\nAnswer: c", whole), question("Which?", "a", "b")
    examples = [Style.Example(brief=Brief(instructions="Anything."), question=example)]
    rejection, made = await written(engine, "An open-ended question.", examples=examples)

    assert (rejection, made.stem, made.explanation, made.answer) == ("malformed", "What is 2 + 2?", "Add.", "4")
    system, _, shown, _ = engine.asked[0].chat
    assert ("Which?" in shown["content"], reasoning.PROMPTS["targeted"] in system["content"]) == (True, False)


async def test_a_real_models_reverse_prompt_names_its_own_tags(tmp_path):
    async with running(LocalEngine(SMALL_MODEL, AdapterFolder(tmp_path))) as engine:
        prompt = await reverse(Drafter(engine, "", 0), SEEDS[4], SEEDS[:3], random.Random(0))
    assert f"a multiple-choice question on {prompt.knowledge_point}" in prompt.text
    assert (brief_of(prompt).type, prompt.model) == (SEEDS[4].prompt.type, SMALL_MODEL)
