"""Making a draft into the question that one place of a set needs."""

import random
from dataclasses import dataclass

from quizwright.generation.distractors import by_length
from quizwright.generation.orders import HAS_DISTRACTORS, Order
from quizwright.messages import new_id
from quizwright.questions import options
from quizwright.questions.quotes import is_quoted
from quizwright.v1.question_pb2 import Brief, Option, Question


@dataclass(frozen=True)
class Draft:
    question: Question
    offered: list[str]
    """The distractors to choose from, best first."""
    order: Order
    rng: random.Random


@dataclass(frozen=True)
class Arrangement:
    position: int
    """Of the key among the options."""
    longer: int
    """How many distractors should be longer than the key."""


def assembled(draft: Draft, arrangement: Arrangement) -> Question:
    written, brief = draft.question, draft.order.brief
    if written.type in HAS_DISTRACTORS:
        count = min(len(draft.offered), distractors_needed(written, brief))
        written = with_distractors(written, by_length(written.answer, draft.offered, count, arrangement.longer))
    question = Question(id=new_id("qst"), citation=draft.order.citation)
    question.MergeFrom(written)
    question.origin.idea = draft.order.idea.about
    if question.type == Question.SINGLE_CHOICE:
        options.place_key(question, arrangement.position)
    else:
        options.shuffle(question, draft.rng)
    if question.stimulus:
        quoted = is_quoted(question.stimulus, brief.passage)
        question.stimulus_source = Question.QUOTED if quoted else Question.MODEL_WRITTEN
    return question


def distractors_needed(draft: Question, brief: Brief) -> int:
    return brief.option_count - len(options.keys(draft))


def with_distractors(draft: Question, texts: list[str]) -> Question:
    question = Question()
    question.CopyFrom(draft)
    question.ClearField("options")
    question.options.extend([*options.keys(draft), *(Option(text=each) for each in texts)])
    return question
