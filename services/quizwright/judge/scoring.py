"""One judge's scores on a rubric: from the odds of each reply, or as JSON with reasons."""

import asyncio
import json
import math
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import Any

from quizwright.chat import Chat
from quizwright.judge import prompts
from quizwright.judge.asking import Judge
from quizwright.judge.rubric import Rubric
from quizwright.v1.question_pb2 import Brief, Question, Scores

REASON_CHARACTERS = 200
TOKENS_PER_DIMENSION = 128


def ask(rubric: Rubric, brief: Brief, question: Question, task: str) -> Chat:
    """The rubric comes first, so that a model reads it once for all questions, and a question once for all criteria."""
    criteria = (f"{_spoken(name)}: {each.asks} ({_either(each.scale)})" for name, each in rubric.dimensions.items())
    material = f"{prompts.quoted_brief(brief)}\n\n{prompts.quoted(question)}".strip()
    return prompts.ask("score", f"{material}\n\n{task}", "\n".join([rubric.instructions, *criteria]))


async def by_odds(
    judge: Judge, rubric: Rubric, names: Sequence[str], brief: Brief, question: Question
) -> Scores | None:
    """Each score is the mean of its scale, weighted by the judge's odds. Nothing is written, so it is quick."""

    async def score(name: str) -> float | None:
        scale = rubric.dimensions[name].scale
        task = f"Reply with only {_either(scale)} for {_spoken(name)}."
        logprobs = await judge.pick(ask(rubric, brief, question, task), list(scale))
        return fmean(scale.values(), list(map(math.exp, logprobs))) if logprobs else None

    scores = await asyncio.gather(*map(score, names))
    readable = {name: score for name, score in zip(names, scores, strict=True) if score is not None}
    return Scores(dimensions=readable) if len(readable) == len(scores) else None


async def with_reasons(
    judge: Judge, rubric: Rubric, names: Sequence[str], brief: Brief, question: Question
) -> Scores | None:
    task = f'Reply in JSON on {", ".join(names)}. Give each an object with a short "reason", then the "verdict".'
    asked = rubric.only(names)
    reply = await judge.write(ask(rubric, brief, question, task), TOKENS_PER_DIMENSION * len(names), _schema(asked))
    return read_json(asked, reply or "")


def read_json(rubric: Rubric, reply: str) -> Scores | None:
    """None unless every dimension has a verdict on its scale: a guess would pass for a judgement."""
    try:
        # A server that cannot enforce a schema may wrap the object in prose or a code fence.
        given = json.loads(reply[reply.find("{") : reply.rfind("}") + 1])
        return Scores(
            dimensions={name: each.scale[str(given[name]["verdict"])] for name, each in rubric.dimensions.items()},
            reasons={name: given[name]["reason"] for name in rubric.dimensions},
        )
    except ValueError, KeyError, TypeError:
        return None


async def prefers(judge: Judge, rubric: Rubric, brief: Brief, first: Question, second: Question) -> float | None:
    """The probability that the judge picks the question that it reads first."""
    shown = [prompts.quoted_brief(brief), f"A:\n{prompts.quoted(first)}", f"B:\n{prompts.quoted(second)}"]
    criteria = "\n".join(dimension.asks for dimension in rubric.dimensions.values())
    logprobs = await judge.pick(prompts.ask("compare", "\n\n".join([*shown, criteria])), "AB")
    return math.exp(logprobs[0]) if logprobs else None


def _spoken(name: str) -> str:
    return name.replace("_", " ")


def _either(replies: Iterable[str]) -> str:
    *most, last = replies
    return f"{', '.join(most)} or {last}"


def _schema(rubric: Rubric) -> dict[str, Any]:
    def exactly(**properties: Any) -> dict[str, Any]:
        return {"type": "object", "properties": properties, "required": [*properties], "additionalProperties": False}

    reason = {"type": "string", "maxLength": REASON_CHARACTERS}
    return exactly(
        **{
            name: exactly(reason=reason, verdict={"type": "string", "enum": list(dimension.scale)})
            for name, dimension in rubric.dimensions.items()
        }
    )
