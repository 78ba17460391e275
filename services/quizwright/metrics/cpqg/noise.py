"""Spoiling a prompt, as in section 6.2."""

import random
from collections.abc import Sequence
from typing import Literal

from quizwright.questions.brief import TYPE_NAMES
from quizwright.v1.problem_pb2 import TaggedPrompt

Noise = Literal["words", "type", "point"]

SHARE_OF_WORDS = 0.2


def noisy(prompt: TaggedPrompt, noise: Noise, others: Sequence[TaggedPrompt], rng: random.Random) -> TaggedPrompt:
    """What is put in comes from the other prompts. Stray words spare the type and the knowledge point."""
    kind, point = prompt.type, prompt.knowledge_point
    before, _, after = (part.split() for part in prompt.text.partition(f"{TYPE_NAMES[kind]} on {point}"))
    if noise == "type":
        kind = rng.choice([each for each in TYPE_NAMES if each != kind])
    elif noise == "point":
        points = [each.knowledge_point for each in others if each.knowledge_point.casefold() != point.casefold()]
        point = rng.choice(points or [point])
    else:
        places = [(part, at) for part in (before, after) for at, word in enumerate(part) if word[0].isalnum()]
        # No word with a hyphen, or it might name another type.
        strays = [word for each in others for word in each.text.split() if word.isalpha()]
        for part, at in rng.sample(places, round(SHARE_OF_WORDS * len(places))):
            part[at] = rng.choice(strays)
    rest = " ".join(after)
    text = f"{' '.join(before)} {TYPE_NAMES[kind]} on {point}{' ' * rest[:1].isalnum()}{rest}"
    return TaggedPrompt(text=text, knowledge_point=point, type=kind, grade=prompt.grade, subject=prompt.subject)
