"""Likes short, direct recall questions for a quick quiz: nothing to read first, a brief stem and brief options."""

import re
from statistics import fmean

from quizwright.metrics.personas.reading import asking, cues, little, option_lengths, weigh, words
from quizwright.v1.question_pb2 import Question

_DIRECT = re.compile(r"\W*(\w+ )?(who|whom|what|when|where|which)\b|.*___", re.IGNORECASE)
_DETOUR = re.compile(
    r"\b(of the following|best|likely|why|how(?! many)|suppose|if|would|except|not|explains?|infer|calculate)\b"
    r"|[.?!]\s+(?=\w{3})(?<!\b\w\.\s)",
    re.IGNORECASE,
)


def liking(question: Question) -> float:
    lengths = option_lengths(question) or [len(words(question.answer))]
    opening = 1.0 if _DIRECT.match(question.stem) else 0.5
    return weigh(
        question,
        (0.3, little(len(words(question.stimulus)), 6)),
        (0.3, little(len(words(asking(question))), 16)),
        (0.25, little(fmean(lengths), 5)),
        (0.15, opening * little(cues(_DETOUR, question.stem), 1.2)),
    )
