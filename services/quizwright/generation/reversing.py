"""Guessing the prompt that led to a problem, as in section 4.2 of the CPQG paper."""

import random
from collections.abc import Sequence

from quizwright.chat import with_examples
from quizwright.generation.drafting import LINE_TOKENS, Drafter
from quizwright.questions import grammar, reasoning
from quizwright.questions.brief import TYPE_NAMES
from quizwright.v1.problem_pb2 import TaggedPrompt, WorkedProblem

TAG_TEMPERATURE = 0.3
REQUEST_TEMPERATURE = 0.9
_TAGS = r"Knowledge point: [a-zA-Z][a-zA-Z ,'-]{2,59}\nGrade: ([1-9]|1[0-2])\nRequest:"
_ASKS = "(Could you|Can you|Would you|Please) (write|make|set|prepare|give me)"


async def reverse(
    drafter: Drafter, problem: WorkedProblem, templates: Sequence[WorkedProblem], rng: random.Random
) -> TaggedPrompt:
    """The grammar makes the request name its tags. Raises Unusable if the model runs on."""
    examples = [(_shown(each), _reply(each.prompt)) for each in templates]
    chat = with_examples(reasoning.PROMPTS["reversing"], examples, _shown(problem))
    tags = await drafter.reply(chat, _TAGS, LINE_TOKENS, TAG_TEMPERATURE, rng)
    point, grade, _ = (line.partition(":")[2].strip() for line in tags.split("\n"))
    wanted = f"{TYPE_NAMES[problem.prompt.type]} on {grammar.literal(point)}"
    regex = rf" [A-Z][^\n.?!]+\. {_ASKS} {wanted}[ ,.?][^\n]*\n?"
    request = await drafter.reply(chat, regex, 2 * LINE_TOKENS, REQUEST_TEMPERATURE, rng, opening=tags)
    return TaggedPrompt(
        text=request.strip(),
        knowledge_point=point,
        type=problem.prompt.type,
        grade=int(grade),
        model=drafter.engine.model,
    )


def _shown(problem: WorkedProblem) -> str:
    return f"Problem: {' '.join(problem.stem.split())}\nAsk for: {TYPE_NAMES[problem.prompt.type]}"


def _reply(prompt: TaggedPrompt) -> str:
    return f"Knowledge point: {prompt.knowledge_point}\nGrade: {prompt.grade}\nRequest: {prompt.text}"
