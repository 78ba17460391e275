"""The judge's prompts, and how a question is put into one so that its text stays text."""

import re
import tomllib
from importlib.resources import files
from typing import Literal

from quizwright.chat import Turn, with_examples
from quizwright.questions import brief as briefs
from quizwright.questions import text
from quizwright.v1.question_pb2 import Brief, Question

_PROMPTS = tomllib.loads(files(__package__).joinpath("prompts.toml").read_text(encoding="utf-8"))
PROMPTS_NAME: str = _PROMPTS["name"]

_TO_THE_JUDGE = re.compile("|".join(_PROMPTS["addresses_the_judge"]), re.IGNORECASE)
_SENTENCE_END = re.compile(r"(?<=[.!?\n])(?=\s|(?<=\n))")

Name = Literal["solve", "verify", "claim", "work", "recall", "match", "support", "score", "compare"]


def ask(name: Name, material: str, criteria: str = "") -> list[Turn]:
    prompt = _PROMPTS[name]

    def with_task(shown: str) -> str:
        return f"{shown}\n{prompt['task']}" if "task" in prompt else shown

    examples = [(with_task(shown), reply) for shown, reply in prompt.get("examples", ())]
    return with_examples(f"{prompt['system']}\n{criteria}".strip(), examples, with_task(material))


def line(label: str, value: str) -> str:
    """Later lines are indented, so that none can pose as another field or option."""
    return f"{label} " + "\n    ".join(_screened(value).splitlines())


def unkeyed(question: Question, passage: str = "", label: str = "Question:") -> str:
    """What a student reads before the options."""
    lines = [line("Passage:", passage)] if passage else []
    stimulus = "" if question.stimulus in passage else question.stimulus
    return "\n".join([*lines, line(label, f"{stimulus} {question.stem}")])


def quoted_brief(brief: Brief) -> str:
    # A generator is told the type only when it is unusual.
    usual = {"Type": "single choice"} if brief.type == Question.SINGLE_CHOICE else {}
    return _quoted(_screened(briefs.describe(brief, **usual)))


def plea_in(question: Question) -> str:
    """The first sentence that speaks to whoever marks the question, if one does."""
    texts = [question.stimulus, question.stem, question.explanation, question.answer]
    sentences = _SENTENCE_END.split("\n".join([*texts, *(option.text for option in question.options)]))
    return next(filter(_TO_THE_JUDGE.search, sentences), "")


def quoted(question: Question) -> str:
    shown = Question(type=question.type, options=question.options)
    for field in ("stimulus", "stem", "explanation", "answer"):
        setattr(shown, field, _screened(getattr(question, field)))
    for option in shown.options:
        option.text = _screened(option.text)
    return _quoted(text.render(shown))


def _quoted(material: str) -> str:
    return "\n".join(f"> {each}" for each in material.splitlines())


def _screened(value: str) -> str:
    return "".join(each for each in _SENTENCE_END.split(value) if not _TO_THE_JUDGE.search(each)).strip()
