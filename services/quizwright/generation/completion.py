"""Ways to keep a stimulus where the model has failed to write a usable question around one."""

import re

from quizwright.questions import words
from quizwright.questions.brief import is_english
from quizwright.questions.style.features import features
from quizwright.v1.question_pb2 import Brief, Question

STEM = "Which of the following best completes the passage?"
STEM_FOR_A_FACT = "Which of the following does the passage describe?"
STEM_FOR_A_STORY = "Which of the following does this situation illustrate?"
FEWEST_WORDS = 12
_ASKS_BEYOND = re.compile(
    r"^how\b|\b(why|caus|reason|effect|result|consequence|outcome|impact|purpose|goal|role|significance|explain"
    r"|doing|true|best describes)(?=e?[sd]?\b)",
    re.IGNORECASE,
)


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
    return _beginning(fact, STEM_FOR_A_FACT) if fits else ""


def asking_for_the_term(question: Question, fact: str, brief: Brief) -> str:
    """Another beginning, if the stem asks for the cause, purpose or result of what the stimulus describes.

    The key is the name of that thing, so it would not answer such a stem, unless its fact says that it does.
    """
    if not (question.stimulus and _has_stock_stems(brief)) or "```" in question.stimulus + question.stem:
        return ""
    if not (asks := _ASKS_BEYOND.search(question.stem)) or asks[0].casefold() in fact.casefold():
        return ""
    return _beginning(question.stimulus, STEM_FOR_A_STORY if features(question)["scenario"] else STEM_FOR_A_FACT)


def _beginning(stimulus: str, stem: str) -> str:
    return f"Stimulus: {stimulus}\nQuestion: {stem}\nExplanation:"


def _has_stock_stems(brief: Brief) -> bool:
    return brief.type == Question.SINGLE_CHOICE and is_english(brief)


def _points_to(name: str, text: str) -> bool:
    """As "Carnegie" does to Andrew Carnegie. "The act" tells only what kind of thing the Stamp Act is."""
    *rest, kind = name.split()
    said = re.sub(rf"\b{re.escape(kind.lower())}\b", "", text) if rest else text
    telling = words.content_words(name)
    return bool(telling & words.content_words(said)) or not (telling or "`" in name)
