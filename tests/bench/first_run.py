"""A new teacher's waits and the memory they take, once the model is downloaded: python -m tests.bench.first_run"""

import contextlib
import tempfile
import threading
import time
from pathlib import Path

import psutil
import typer
from google.protobuf.json_format import ParseDict

from quizwright.metrics.personas.exam import liking
from quizwright.metrics.presets import COURSES
from quizwright.runtime.settings import Settings
from quizwright.training.recipe import DEFAULT_RECIPE
from quizwright.v1.question_pb2 import Question
from tests.support.product import Up

COURSE = COURSES["history"]
CHOICES = 25


class Memory(threading.Thread):
    """The peak of a process with its children. Pages that they share count once."""

    def __init__(self, pid):
        super().__init__(daemon=True)
        self.process, self.peak = psutil.Process(pid), 0

    def run(self):
        while self.process.is_running():
            with contextlib.suppress(psutil.Error):
                family = [self.process, *self.process.children(recursive=True)]
                self.peak = max(self.peak, sum(each.memory_full_info().pss for each in family))
            time.sleep(1)


def diagnose(api, profile_id, reading_seconds):
    waits, own = [], 0
    while True:
        asked = time.perf_counter()
        if not (pair := api.next_pair(profile_id)):
            return waits, own
        waits.append(time.perf_counter() - asked)
        own += not pair["starter"]
        time.sleep(reading_seconds)
        api.choose(pair, max("AB", key=lambda side: liking(ParseDict(pair[side.lower()], Question()))))


def ask(api, profile_id, topic):
    asked, path = time.perf_counter(), api.create("/v1/question-sets", topic=topic, profile_id=profile_id)
    times = [time.perf_counter() - asked for event in api.events(path) if "question" in event]
    for each in api.succeeded(path)["questions"]:
        typer.echo(f"  {each['stimulus']} {each['stem']} {each['answer']}", err=True)
    return f"first question after {times[0]:.0f} s, {len(times)} after {times[-1]:.0f} s"


def train(api, profile_id, choices):
    recipe = {"labelled_pairs": DEFAULT_RECIPE.labelled_pairs * choices // CHOICES}
    asked, path = time.perf_counter(), api.create("/v1/training-jobs", profile_id=profile_id, recipe=recipe)
    steps = [(time.perf_counter() - asked, event["progress"]) for event in api.events(path) if "progress" in event]
    tuned = max(at for at, step in steps if step["stage"] == "dpo")
    foretold = next(at + step["seconds_left"] for at, step in steps if step["done"] == 3)
    promotion = api.succeeded(path)["version"]["promotion"]
    gate = f"gate {steps[-1][0] - tuned:.0f} s: {promotion}"
    return f"SFT and DPO {tuned:.0f} s (foretold at step 3: {foretold:.0f} s), {gate}"


def main(model: str = Settings.model_fields["model"].default, reading_seconds: float = 5, choices: int = CHOICES):
    with tempfile.TemporaryDirectory() as folder, Up(Path(folder), model, api_key="bench") as up, up.api() as api:
        ready, api.patience = time.perf_counter(), 3600
        (memory := Memory(up.pid)).start()

        def say(what):
            typer.echo(f"{what}; peak so far {memory.peak / 1e9:.1f} GB")

        profile_id = api.profile(subject=COURSE.subject, topics=COURSE.taught, choice_target=choices, pair_source=None)
        api.next_pair(profile_id)
        say(f"first pair {time.perf_counter() - ready:.2f} s after ready")
        waits, own = diagnose(api, profile_id, reading_seconds)
        say(f"{len(waits)} pairs, {own} on the teacher's topics, longest wait {max(waits):.2f} s")
        say(f"before training: {ask(api, profile_id, COURSE.unseen[0])}")
        say(train(api, profile_id, choices))
        say(f"after training: {ask(api, profile_id, COURSE.unseen[1])}")


if __name__ == "__main__":
    typer.run(main)
