"""What one draft is asked to be, and whether it is that."""

import random
import re
from dataclasses import dataclass, field
from typing import NamedTuple

from quizwright.chat import Chat
from quizwright.generation.completion import as_completion
from quizwright.generation.drafting import SPARE_DISTRACTORS, Unusable
from quizwright.generation.ideas import Idea
from quizwright.generation.steering import Steering
from quizwright.questions import grammar, prompt, words
from quizwright.questions.brief import is_english
from quizwright.questions.markup import blanks
from quizwright.questions.maths import corrected, is_calculation, results
from quizwright.questions.quotes import is_quoted
from quizwright.v1.question_pb2 import Brief, Citation, Question

SHARE_OF_FACT = 0.3
SHARE_OF_FACT_IN_A_PASSAGE = 0.5
"""A long text has more words by chance. A scenario puts the fact in other words, and is not held to this."""
SHARE_OF_EXAMPLE = 0.4
HAS_DISTRACTORS = (Question.SINGLE_CHOICE, Question.MULTIPLE_SELECT)
_ASKS = re.compile(r"^(can|do|does|did|is|are|was|were) |\bwhat\b|\btrue or false\b", re.IGNORECASE)
_POINTS_BACK = re.compile(r"\b(this|these|the passage)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Order:
    brief: Brief
    idea: Idea
    citation: Citation | None
    truth: str = ""
    """The key of a true/false question."""
    steering: Steering = field(default_factory=Steering)

    @property
    def key(self) -> str:
        """Empty if it is for the model to say."""
        return self.truth or self.idea.key


class Task(NamedTuple):
    """The prompt, and the grammars of the two parts of its reply."""

    chat: Chat
    asking: str
    answering: str


def task(order: Order, rng: random.Random, *, raw: bool) -> Task:
    brief, idea = order.brief, order.idea
    keys = rng.randint(2, max(2, brief.option_count - 2)) if brief.type == Question.MULTIPLE_SELECT else 1
    distractors = brief.option_count - keys if brief.type in HAS_DISTRACTORS else 0
    if distractors and not raw:
        derivable = brief.type == Question.SINGLE_CHOICE and prompt.field_of(brief) == "calculation"
        distractors = 0 if derivable else distractors + (0 if idea.rivals else SPARE_DISTRACTORS)
    worked = prompt.wants_working(brief) and not raw
    return Task(
        prompt.ask(brief, idea.about, order.key, order.steering.examples),
        grammar.of_asking(brief.type, order.steering.form),
        grammar.of_answering(brief.type, keys=keys, distractors=distractors, answer=order.key, worked=worked),
    )


def tidied(draft: Question, order: Order) -> Question:
    """Redoes wrong arithmetic, makes a missing blank, and drops a stimulus that asks a question or names the key."""
    brief = order.brief
    # A wrong fraction mostly comes of a wrong method, which would still be there in words.
    question = draft if "/" in draft.answer else corrected(draft) or draft
    if question.type == Question.FILL_IN_THE_BLANK and not blanks(question.stem):
        question.stem = re.sub(rf"(?i)(?<!\w){re.escape(question.answer)}(?!\w)", "_____", question.stem, count=1)
    if order.steering.keeps_stimulus and order.idea.key:
        question = as_completion(question, brief)
    key = words.content_words(question.answer)
    names_key = key and key <= words.content_words(question.stimulus) and is_quoted(question.answer, question.stimulus)
    gives_key = names_key and not (is_calculation(question) or is_quoted(question.stimulus, brief.passage))
    if gives_key or question.stimulus.endswith("?"):
        if _POINTS_BACK.search(question.stem) or not is_english(brief):
            raise Unusable("key_given_away" if gives_key else "malformed")
        question.ClearField("stimulus")
    return question


def require_fit(draft: Question, order: Order) -> None:
    if draft.type in (Question.TRUE_FALSE, Question.FILL_IN_THE_BLANK) and _ASKS.search(draft.stem):
        raise Unusable("not_a_statement")
    if _strays(draft, order) or _copies(draft, order):
        raise Unusable("off_the_fact")
    if prompt.field_of(order.brief) == "calculation" and results(draft.answer):
        raise Unusable("working_in_key")
    if prompt.wants_working(order.brief) and not is_calculation(draft):
        raise Unusable("no_working")


def _strays(draft: Question, order: Order) -> bool:
    """The grammar forces the key, so a draft that asks about something else has a wrong one."""
    # A model that is asked for another language may list its ideas in English all the same.
    if not order.idea.key or not is_english(order.brief):
        return False
    fact, asked = words.content_words(order.idea.about), words.content_words(f"{draft.stimulus} {draft.stem}")
    is_passage = draft.stimulus and order.steering.form.stimulus and not order.steering.form.stimulus_opening
    return len(fact & asked) < (SHARE_OF_FACT_IN_A_PASSAGE if is_passage else SHARE_OF_FACT) * len(fact)


def _copies(draft: Question, order: Order) -> bool:
    """A small model may take an example's stimulus along with its style."""
    own = words.content_words(draft.stimulus) - words.content_words(order.idea.about)
    examples = (words.content_words(each.stimulus) for _, each in order.steering.examples)
    return any(len(own & example) > SHARE_OF_EXAMPLE * len(own) for example in examples)
