"""Likes the style of standardised exams: a substantial stimulus that is needed, exam wording and parallel options."""

import re
from statistics import fmean, pstdev

from quizwright.metrics.personas.reading import cues, little, near, option_lengths, plenty, weigh, words
from quizwright.v1.question_pb2 import Question

_POINTER = re.compile(
    r"\b(excerpt|passage|text|source|author|speaker|quotation|document|table|data|graph|code|segment|study|"
    r"information|scenario|situation|described|expressed|shown|above|based on|according to)\b",
    re.IGNORECASE,
)
_WORDING = re.compile(
    r"\b(which of the following|best|most(?= \w+ly\b)|likely|directly|primar(il)?y|(describe|explain|support|reflect|"
    r"illustrate|suggest|contribute)(s|e?d)?|infer(red|ence)?|evidence|claim|conclusion|consistent with)\b",
    re.IGNORECASE,
)


def liking(question: Question) -> float:
    return weigh(
        question,
        (0.3, near(len(words(question.stimulus)), 70)),
        (0.2, _reliance(question)),
        (0.25, plenty(cues(_WORDING, question.stem), 1.2)),
        (0.17, _parallelism(option_lengths(question))),
        (0.08, near(len(words(question.stem)), 17)),
    )


def _reliance(question: Question) -> float:
    read = words(question.stimulus)
    shared = {word for word in words(question.stem) if len(word) > 5} & set(read)
    return plenty(len(read), 10) * plenty(2 * cues(_POINTER, question.stem) + len(shared), 1.5)


def _parallelism(lengths: list[int]) -> float:
    if len(lengths) < 2 or not all(lengths):
        return 0.0
    return little(pstdev(lengths) / fmean(lengths), 0.35) * min(1, len(lengths) / 4)
