"""Likes applied questions that put a concept into a concrete, real-life situation."""

import re

from quizwright.metrics.personas.reading import asking, cues, near, plenty, weigh, words
from quizwright.v1.question_pb2 import Question

_PERSON = re.compile(
    r"\b(you|your|he|she|his|her|(student|teacher|friend|neighbou?r|parent|child|farmer|worker|owner|manager|customer|"
    r"merchant|shopkeeper|settler|soldier|voter|mayor|nurse|doctor|patient|engineer|programmer|developer|scientist|"
    r"driver|coach|chef|baker|clerk|journalist|employee|team)s?|family|company|"
    r"an? (\w+ )?(?!other|after|number|integer|computer|order|major|factor|list)\w{3,}(er|or|ist|ian))\b",
    re.IGNORECASE,
)
_SETTING = re.compile(
    r"\b((shop|store|farm|school|town|village|home|house|kitchen|garden|park|office|hospital|restaurant|bank|car|bus|"
    r"truck|bike|phone|app|website|game|trip|job|wage|rent|loan|ticket|letter|newspaper|meeting|crop|week)s?|"
    r"bakery|factory|library|business|city|food|coffee|bread|morning|night|today|summer|winter)\b",
    re.IGNORECASE,
)
_HAPPENING = re.compile(
    r"\b(suppose|imagine|(want|need|notice|decide|plan|open|own|work|hire|visit|move|save|borrow|ask|learn)(s|e?d|ing)|"
    r"(buy|sell|pay|run|build|find|see|hear|tell|lose|spend)(s|ing)|tries|trying|writes|writing|bought|sold|lost)\b",
    re.IGNORECASE,
)
_APPLYING = re.compile(
    r"\b(should|would|could|will|likely|happens?|next|advice|recommend|example|illustrates?|explains?|appl(y|ies)|"
    r"this (situation|case|scenario|decision|problem))\b",
    re.IGNORECASE,
)


def liking(question: Question) -> float:
    told = asking(question)
    return weigh(
        question,
        (0.3, plenty(cues(_PERSON, told), 1)),
        (0.2, plenty(cues(_SETTING, told), 1.2)),
        (0.2, plenty(cues(_HAPPENING, told), 1)),
        (0.15, plenty(cues(_APPLYING, question.stem), 0.7)),
        (0.15, near(len(words(told)), 50)),
    )
