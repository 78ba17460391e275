"""Two ways to keep a stimulus where the model has failed to write a usable one."""

import re

from quizwright.questions import words
from quizwright.questions.brief import is_english
from quizwright.v1.question_pb2 import Brief, Question

STEM = "Which of the following best completes the passage?"
STEM_FOR_A_FACT = "Which of the following does the passage describe?"
FEWEST_WORDS = 12


def as_completion(question: Question, brief: Brief) -> Question:
    """A small model writes well about a thing by name, and seldom manages to write around it."""
    if not _has_stock_stems(brief) or "```" in question.stimulus:
        return question
    name = re.sub(r"(?i)^(the|an?) ", "", question.answer)
    article = "" if name == question.answer else r"(?:\b(?:the|an?) )?"
    # An abbreviation beside the blank would point to the key, and so would "an".
    mention = rf"(?i:{article}(?<!\w){re.escape(name)}(?!\w))(?: \([A-Z]\w{{1,5}}\))?"
    blanked, times = re.subn(mention, "_____", question.stimulus)
    blanked = re.sub(r"\b([Aa])n? _____", r"\1(n) _____", blanked)
    if not times or len(blanked.split()) < FEWEST_WORDS or _points_to(name, blanked):
        return question
    completion = Question()
    completion.CopyFrom(question)
    completion.stimulus, completion.stem = blanked, STEM
    return completion


def on_the_fact(fact: str, brief: Brief) -> str:
    """The beginning of a draft whose stimulus is its fact, or nothing if that would not do."""
    fits = _has_stock_stems(brief) and len(fact.split()) >= FEWEST_WORDS
    return f"Stimulus: {fact}\nQuestion: {STEM_FOR_A_FACT}\nExplanation:" if fits else ""


def _has_stock_stems(brief: Brief) -> bool:
    return brief.type == Question.SINGLE_CHOICE and is_english(brief)


def _points_to(name: str, text: str) -> bool:
    """As "Carnegie" does to Andrew Carnegie. "The act" tells only what kind of thing the Stamp Act is."""
    *rest, kind = name.split()
    said = re.sub(rf"\b{re.escape(kind.lower())}\b", "", text) if rest else text
    telling = words.content_words(name)
    return bool(telling & words.content_words(said)) or not (telling or "`" in name)
