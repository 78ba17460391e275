"""The prompts that ask for a question. Generation and training must use the same ones."""

import re
import tomllib
from collections.abc import Sequence
from importlib.resources import files
from typing import Any, Literal

from quizwright.chat import Turn, with_examples
from quizwright.questions import text
from quizwright.questions.brief import describe
from quizwright.v1.question_pb2 import ANALYZE, CREATE, EVALUATE, HARD, REMEMBER, UNDERSTAND, Brief, Question

_PROMPT = tomllib.loads(files(__package__).joinpath("prompt.toml").read_text(encoding="utf-8"))
PROMPT_NAME: str = _PROMPT["name"]

_WORDS_FOR = {field: f"{words}|^({_PROMPT['names'][field]})$" for field, words in _PROMPT["fields"].items()}
_SHORT_ANSWERED = (Question.SINGLE_CHOICE, Question.FILL_IN_THE_BLANK)
_IN_WORDS = (UNDERSTAND, ANALYZE, EVALUATE, CREATE)

Field = Literal["calculation", "code", "general"]
ListName = Literal["tasks", "terms", "facts"]


def field_of(brief: Brief) -> Field:
    """Which examples suit a brief. The subject decides if it can, since "area" and "string" mean many things."""
    if brief.type == Question.NUMERIC or (brief.calculation and "calculation" in _prompts_of(brief)):
        return "calculation"
    said = brief.subject or f"{brief.topic} {brief.objective} {brief.instructions}"
    fields: tuple[Field, ...] = ("code", "calculation")
    named = (each for each in fields if re.search(_WORDS_FOR[each], said.strip(), re.IGNORECASE))
    return next((each for each in named if each in _prompts_of(brief)), "general")


def ideas_for(brief: Brief) -> ListName:
    """What to list before drafting. A term makes the soundest key, but cannot answer a brief that asks for more."""
    if field_of(brief) == "calculation":
        return "tasks"
    return "terms" if _type(brief) in _SHORT_ANSWERED and not _asks_more(brief) else "facts"


def wants_working(brief: Brief) -> bool:
    """Whether the key must be a number that the explanation works out, which a library can then check."""
    if field_of(brief) != "calculation" or brief.passage:
        return False
    # A short answer on a bare topic is a number, whatever the topic: the model's other keys are mostly wrong.
    said = f"{brief.objective} {brief.instructions} {'' if _type(brief) in _SHORT_ANSWERED else brief.topic}"
    wants_words = brief.bloom_level in _IN_WORDS or re.search(_PROMPT["not_a_number"], said, re.IGNORECASE)
    return brief.calculation or brief.type == Question.NUMERIC or not wants_words


def ask(brief: Brief, idea: str = "", answer: str = "", examples: Sequence[tuple[Brief, Question]] = ()) -> list[Turn]:
    """Without `examples`, this is the plain prompt, which says nothing of style."""
    prompts = _prompts_of(brief)
    shown = [(_asked(asked, each.origin.idea, each.answer), text.render(each)) for asked, each in examples]
    return with_examples(prompts["system"], shown or prompts[field_of(brief)], _asked(brief, idea, answer))


def ask_for_either(brief: Brief, one: Question, other: Question) -> list[Turn]:
    """The plain prompt that both answer. Told what they share, a model has only their style left to learn."""
    same = one.origin.idea and (one.origin.idea, one.answer) == (other.origin.idea, other.answer)
    return ask(brief, one.origin.idea, one.answer) if same and ideas_for(brief) == "terms" else ask(brief)


def ask_for_list(brief: Brief, name: ListName | Literal["term_facts"]) -> list[Turn]:
    prompts = _PROMPT[name]
    return with_examples(prompts["system"], prompts[field_of(brief)], describe(_without(brief, "type")))


def reply(question: Question) -> Turn:
    return Turn(role="assistant", content=text.render(question))


def _asked(brief: Brief, idea: str, answer: str) -> str:
    hints = {"Answer": answer, "Find" if field_of(brief) == "calculation" and not brief.passage else "Fact": idea}
    # Shown the topic beside an answer, a model tends to ask about the topic instead.
    return describe(_without(brief, "topic") if answer and idea and brief.subject else brief, **hints)


def _asks_more(brief: Brief) -> bool:
    return bool(brief.objective or brief.instructions or brief.difficulty == HARD or brief.bloom_level > REMEMBER)


def _without(brief: Brief, field: Literal["topic", "type"]) -> Brief:
    rest = Brief()
    rest.CopyFrom(brief)
    rest.ClearField(field)
    return rest


def _prompts_of(brief: Brief) -> Any:
    return _PROMPT[Question.Type.Name(_type(brief)).lower()]


def _type(brief: Brief) -> Question.Type.ValueType:
    """A pair's brief has none."""
    return brief.type or Question.SINGLE_CHOICE
