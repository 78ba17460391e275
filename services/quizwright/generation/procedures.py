"""Writing as in the CPQG paper: in one reply, or as a stem, then its explanation, then the answer that follows."""

import random
import re

from quizwright.chat import Chat
from quizwright.errors import InvalidArgument
from quizwright.generation.assembly import with_distractors
from quizwright.generation.drafting import DRAFT_TOKENS, LINE_TOKENS, Drafter, Unusable
from quizwright.questions import grammar, reasoning
from quizwright.v1.generation_pb2 import Procedure, Solution
from quizwright.v1.question_pb2 import Brief, Question

TEMPERATURE = 0.7
"""A prompt's generations have no ideas to set them apart."""
_ASKING = grammar.of_asking(Question.OPEN_RESPONSE, grammar.Form(stimulus=False))
"""Any stem will do, since whether it is of the type asked for is one of the criteria."""
_BOLD_LABEL = re.compile(r"^\*\*([A-Za-z ]+)(?::\*\*|\*\*:)", re.MULTILINE)


async def write(drafter: Drafter, procedure: Procedure, brief: Brief, rng: random.Random) -> Question:
    """Raises Unusable for a draft that is not complete."""
    examples = [(each.brief, each.question) for each in procedure.examples]
    chat = reasoning.ask_for_question(brief, examples, procedure.targeted)
    try:
        question = await (_in_stages if procedure.staged else _at_once)(drafter, procedure, brief, chat, rng)
    # One prompt that is too long, or that a hosted model filters, must not end an experiment.
    except InvalidArgument:
        raise Unusable("refused") from None
    question.origin.prompt = reasoning.PROMPTS["name"]
    return question


async def solve(
    drafter: Drafter,
    procedure: Procedure,
    stem: str,
    temperature: float,
    rng: random.Random,
    form: str = reasoning.ANSWER,
) -> Solution:
    """The answer is read from the explanation alone, and nothing of the thinking is kept."""
    chat, tokens = reasoning.ask_for_solution(stem, procedure.targeted), procedure.reply_tokens or DRAFT_TOKENS
    explanation = reasoning.explanation_in(await drafter.reply(chat, reasoning.SOLUTION, tokens, temperature, rng))
    if not explanation:
        raise Unusable("unfinished")
    chat = reasoning.ask_for_answer(explanation, procedure.targeted)
    if not (answer := reasoning.answer_in(await drafter.reply(chat, form, LINE_TOKENS, 0, rng))):
        raise Unusable("malformed")
    return Solution(explanation=explanation, answer=answer)


async def _at_once(drafter: Drafter, procedure: Procedure, brief: Brief, chat: Chat, rng: random.Random) -> Question:
    regex = _ASKING + grammar.of_answering(brief.type, distractors=_distractors(brief))
    reply = await drafter.reply(chat, regex, procedure.reply_tokens or DRAFT_TOKENS, TEMPERATURE, rng)
    # A hosted model is held to no grammar.
    return drafter.read(brief, _BOLD_LABEL.sub(r"\1:", reasoning.split_thinking(reply)[1]))


async def _in_stages(drafter: Drafter, procedure: Procedure, brief: Brief, chat: Chat, rng: random.Random) -> Question:
    asked = await drafter.reply(chat, _ASKING, DRAFT_TOKENS // 2, TEMPERATURE, rng)
    question = drafter.read(brief, f"{asked} Unwritten.\nAnswer: Unwritten")
    solution = await solve(drafter, procedure, question.stem, TEMPERATURE, rng)
    question.explanation, question.answer = solution.explanation, solution.answer
    if not (count := _distractors(brief)):
        return question
    question.options[0].text = solution.answer
    return with_distractors(question, await drafter.more_distractors(chat, question, count, rng))


def _distractors(brief: Brief) -> int:
    return brief.option_count - 1 if brief.type == Question.SINGLE_CHOICE else 0
