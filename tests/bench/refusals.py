"""Whether the promotion gate refuses adapters that were trained badly on purpose: python -m tests.bench.refusals"""

import asyncio
import tempfile
from pathlib import Path

import typer

from quizwright.messages import to_json
from quizwright.metrics.personas.exam import liking
from quizwright.metrics.presets import COURSES
from quizwright.preference.lessons import lessons
from quizwright.preference.taste import believe, in_words
from quizwright.training.recipe import DEFAULT_RECIPE
from quizwright.v1.preference_pb2 import Profile
from tests.support.auditions import auditioned, running_on, trained
from tests.support.teachers import comparisons_in, diagnosed

COURSE = COURSES["history"]


def taught(pairs):
    return lessons(believe(pairs), comparisons_in(pairs), DEFAULT_RECIPE.labelled_pairs)


def main(model: str = "HuggingFaceTB/SmolLM2-360M-Instruct"):
    pairs, flipped = (diagnosed(each, 25, COURSE.subject) for each in (liking, lambda question: -liking(question)))
    profile, taste = Profile(subject=COURSE.subject, topics=COURSE.taught), in_words(believe(pairs))
    # By the default recipe, a few looping explanations do not teach a model to loop.
    looping = [running_on(each, 6) for each in taught(pairs)[-6:]], {"sft_epochs": 8, "sft_learning_rate": 1e-3}
    for name, (choices, recipe) in {"runs on": looping, "flipped labels": (taught(flipped), {})}.items():
        with tempfile.TemporaryDirectory() as folder:
            adapter = trained(model, Path(folder), choices, **recipe)
            typer.echo(f"{name}: {to_json(asyncio.run(auditioned(Path(folder), adapter, profile, taste)))}")


if __name__ == "__main__":
    typer.run(main)
