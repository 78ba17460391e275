"""Likes questions in which the student works with numbers."""

import re
from statistics import fmean

from quizwright.metrics.personas.reading import asking, cues, near, plenty, weigh, words
from quizwright.v1.question_pb2 import Question

_NUMBER = re.compile(r"(?<![\w.])\d+(?:[.,]\d+)*")
# A date is remembered or read, not worked with.
_YEAR = re.compile(r"(?<![$€£\d.,])\b(1[4-9]|20)\d\ds?\b(?![.,]\d)")
_ASKS = re.compile(
    r"\b(how (many|much|long|far|fast)|calculate|compute|solve|estimate|approximately|total|sum|average|mean|"
    r"difference|ratio|rate|percent(age)?|value|maximum|minimum|probability|times|per)\b",
    re.IGNORECASE,
)
_OPERATION = re.compile(r"[\d)%]\s*(?:[+*/×÷^=]|\s[-−]\s|\\times|\\div)\s*[$(\d]|\\frac|\b(divid|multipl|subtract)\w+")


def liking(question: Question) -> float:
    given = cues(_NUMBER, _YEAR.sub(" ", asking(question)))
    answers = [option.text for option in question.options] or [question.answer]
    working = len({match.group() for match in _OPERATION.finditer(question.explanation)})
    return weigh(
        question,
        (0.35, plenty(given, 1.3)),
        (0.3, fmean(_numeric(answer) for answer in answers) * (0.4 + 0.6 * plenty(given, 0.5))),
        (0.17, plenty(cues(_ASKS, question.stem), 0.8)),
        (0.1, plenty(working, 0.7)),
        (0.08, near(len(words(asking(question))), 30)),
    )


def _numeric(answer: str) -> float:
    if not _NUMBER.search(answer):
        return 0.0
    return (1.0 if _NUMBER.search(_YEAR.sub(" ", answer)) else 0.3) * min(1, 4 / max(1, len(words(answer))))
