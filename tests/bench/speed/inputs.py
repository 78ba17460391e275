"""What the benchmarks work on. SmolLM2-1.7B-Instruct wrote the questions, through Quizwright."""

import random
from itertools import cycle, islice
from pathlib import Path

from quizwright.questions.formats import read_bank
from quizwright.runtime.settings import Settings
from quizwright.v1.preference_pb2 import Comparison
from quizwright.v1.question_pb2 import Brief
from tests.bench.soundness import TOPICS

DEFAULT_MODEL = Settings.model_fields["model"].default
MEDIUM_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"

_FILE = Path(__file__).with_name("questions.jsonl")
QUESTIONS = [entry.question for entry in read_bank(_FILE.name, _FILE.read_bytes())]


def briefs(count):
    return [Brief(subject="U.S. history", topic=each) for each in islice(cycle(TOPICS["test"]["U.S. history"]), count)]


def pairs(count, passage_characters=0):
    """Each has a passage of its own, if any."""
    rng, sides, made = random.Random(0), cycle(QUESTIONS), []
    for number, brief in enumerate(briefs(count)):
        brief.passage = " ".join(each.explanation for each in rng.sample(QUESTIONS, 50))[:passage_characters]
        made.append(Comparison(pair_id=f"pair_{number}", brief=brief, chosen=next(sides), rejected=next(sides)))
    return made
