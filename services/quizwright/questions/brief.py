"""Completing a brief, and putting it into words."""

import re
from contextlib import suppress
from typing import Any, cast

from quizwright.errors import InvalidArgument
from quizwright.questions.languages import language_name, resolve_language
from quizwright.v1.question_pb2 import BloomLevel, Brief, Difficulty, Question

TYPE_NAMES = {
    Question.SINGLE_CHOICE: "a multiple-choice question",
    Question.FILL_IN_THE_BLANK: "a fill-in-the-blank question",
    Question.OPEN_RESPONSE: "an open-ended question",
}
"""How a request in free text names the CPQG paper's three types."""
_OPTION_COUNTS = {Question.SINGLE_CHOICE: 4, Question.MULTIPLE_SELECT: 5}
_TYPE_WORDS = {
    Question.MULTIPLE_SELECT: r"multi(ple)?.(select|response|answer)|all that apply",
    Question.SINGLE_CHOICE: r"(multiple|single).choice|\bMCQs?\b",
    Question.TRUE_FALSE: r"true(.or.|.)false",
    Question.FILL_IN_THE_BLANK: r"fill.in.the.(blank|gap)|\bcloze\b|gap.fill",
    Question.NUMERIC: r"numeric(al)?.(answer|response|question|entry)",
    Question.OPEN_RESPONSE: r"(open|free).(ended|response)|short.answer|(essay|solution) question|worked solution",
}
_DIFFICULTY_WORDS = {
    Difficulty.EASY: r"\b(easy|simple)\b[\w /-]{0,25}\b(question|problem|quiz)",
    Difficulty.HARD: r"\b(hard|difficult|challenging)\b[\w /-]{0,25}\b(question|problem|quiz)",
}
_FIELDS = {
    "Subject": "subject",
    "Grade": "grade",
    "Type": "type",
    "Difficulty": "difficulty",
    "Bloom level": "bloom_level",
    "Passage": "passage",
    "Request": "instructions",
    "Objective": "objective",
    "Topic": "topic",
    "Write in": "language",
}
_NAMED: dict[str, Any] = {"type": Question.Type, "difficulty": Difficulty, "bloom_level": BloomLevel}


def resolve(asked: Brief) -> Brief:
    """Fills in what is left out, from the free text where that says. Resolving again changes nothing."""
    if not (asked.topic + asked.objective + asked.passage + asked.instructions).strip():
        raise InvalidArgument("topic is empty: give a topic, an objective, a passage or instructions")
    brief = Brief()
    brief.CopyFrom(asked)
    brief.type = asked.type or next(
        (kind for kind, words in _TYPE_WORDS.items() if _says(asked, words)), Question.SINGLE_CHOICE
    )
    brief.difficulty = asked.difficulty or next(
        (level for level, words in _DIFFICULTY_WORDS.items() if _says(asked, words)), asked.difficulty
    )
    brief.language = resolve_language(asked.language) if asked.language.strip() else _language_named(asked)
    if brief.type in _OPTION_COUNTS:
        brief.option_count = asked.option_count or _OPTION_COUNTS[brief.type]
    elif asked.option_count:
        raise InvalidArgument(f"option_count does not apply to a {Question.Type.Name(brief.type)} question")
    if brief.calculation and brief.type in (Question.MULTIPLE_SELECT, Question.TRUE_FALSE):
        raise InvalidArgument(f"calculation does not apply to a {Question.Type.Name(brief.type)} question")
    if brief.type == Question.MULTIPLE_SELECT and brief.option_count < 3:
        raise InvalidArgument("option_count must be at least 3 for a MULTIPLE_SELECT question")
    return brief


def is_english(brief: Brief) -> bool:
    return brief.language in ("", "en")


def from_description(said: str) -> Brief:
    """Undoes `describe`. Any other text is a brief in free text."""
    lines = [line.partition(": ") for line in said.strip().split("\n")]
    with suppress(KeyError, ValueError, InvalidArgument):
        fields = {_FIELDS[label]: value for label, _, value in lines}
        for name in fields.keys() & _NAMED:
            fields[name] = fields[name].upper().replace(" ", "_")
        if "language" in fields:
            fields["language"] = resolve_language(fields["language"])
        if len(fields) == len(lines):
            return Brief(**cast(Any, fields))
    return Brief(instructions=said)


def describe(brief: Brief, **more: str) -> str:
    fields = {label: _in_words(brief, name) for label, name in _FIELDS.items()}
    language = fields.pop("Write in")
    fields |= {**more, "Write in": language}
    # One line each, so that no field can pose as another.
    return "\n".join(f"{name}: {' '.join(value.split())}" for name, value in fields.items() if value.strip())


def _in_words(brief: Brief, name: str) -> str:
    value = getattr(brief, name)
    if not value or (name, value) == ("type", Question.SINGLE_CHOICE):
        return ""
    if name in _NAMED:
        return str(_NAMED[name].Name(value)).lower().replace("_", " ")
    return language_name(value) if name == "language" else str(value)


def _says(brief: Brief, words: str) -> bool:
    return bool(re.search(words, brief.instructions, re.IGNORECASE))


def _language_named(brief: Brief) -> str:
    """As in "write it in French, please", but not "in French history"."""
    for name in re.findall(
        r"\b[Ii]n ([A-Z][a-z]+)(?=\s*(?:[.,;!?]|$|please\b|about\b|on\b|for\b))", brief.instructions
    ):
        try:
            return resolve_language(name)
        except InvalidArgument:
            continue
    return ""
