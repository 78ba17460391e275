"""How many delivered questions are sound, beside a plain prompt's: python -m tests.bench.soundness --help

`write` makes the questions, `sheet` mixes them for labelling, and `report` counts the labels.
"""

import asyncio
import json
import random
import re
import time
import tomllib
from collections import Counter
from itertools import chain
from pathlib import Path
from string import ascii_uppercase

import typer
from google.protobuf.json_format import ParseDict

from quizwright.cli.models import Models
from quizwright.engines.engine import Request
from quizwright.generation.candidates import candidates
from quizwright.messages import to_dict
from quizwright.questions.grammar import LINE
from quizwright.runtime.settings import load_settings
from quizwright.v1.generation_pb2 import GenerateCandidatesRequest
from quizwright.v1.judge_pb2 import CheckQuestionRequest
from quizwright.v1.question_pb2 import Brief, Question
from tests.bench.rule_accuracy import report as report_share
from tests.bench.rule_accuracy import rows

TOPICS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())
SET_SIZE, LABELLED, PLAIN_COUNT = 5, 25, 10
PLAIN = (
    "Write one multiple-choice exam question in {subject} about {topic}, with four options A to D, of which exactly "
    "one is right. Then give a short explanation, and the letter of the answer."
)
PLAIN_FORM = rf"Question: {LINE}\nA\. {LINE}\nB\. {LINE}\nC\. {LINE}\nD\. {LINE}\nExplanation: {LINE}\nAnswer: [A-D]"

app = typer.Typer()


async def gated(models, subject, topics):
    async def check(brief, question):
        return await models.gate.check(CheckQuestionRequest(brief=brief, question=question))

    async def one_set(topic):
        request = GenerateCandidatesRequest(brief=Brief(subject=subject, topic=topic), count=SET_SIZE, seed=len(topic))
        return [each async for each in candidates(models.generator, check, request)]

    outcomes = list(chain(*await asyncio.gather(*map(one_set, topics))))
    return {
        "delivered": [to_dict(each.question) for each in outcomes if each.HasField("question")],
        "rejections": Counter(each.rejection for each in outcomes if each.rejection),
    }


async def plain(models, subject, topics):
    async def one(seed):
        chat = [{"role": "user", "content": PLAIN.format(subject=subject, topic=topics[seed % SET_SIZE])}]
        request = Request(chat=chat, regex=PLAIN_FORM, max_tokens=200, temperature=0.5, min_p=0.1, seed=seed)
        return (await models.generator.sample(request))[0]

    return {"plain": [each.text for each in await asyncio.gather(*map(one, range(PLAIN_COUNT))) if each.finished]}


@app.command()
def write(out: Path, topics: str = "test", only: str = ""):
    """Writes a line to OUT for each subject, and prints the time that each arm took."""
    subjects = {subject: listed for subject, listed in TOPICS[topics].items() if re.search(only, subject)}

    async def timed(arm, models):
        started = time.perf_counter()
        results = await asyncio.gather(*(arm(models, *each) for each in subjects.items()))
        typer.echo(f"{arm.__name__}: {time.perf_counter() - started:.0f} s")
        return results

    async def run():
        models = Models(load_settings())
        assert models.gate
        assert models.generator
        async with models.running():
            return await timed(gated, models), await timed(plain, models)

    arms = zip(subjects, *asyncio.run(run()), strict=True)
    out.write_text("".join(json.dumps({"subject": subject} | ours | theirs) + "\n" for subject, ours, theirs in arms))


def in_plain_form(question):
    lettered = dict(zip(ascii_uppercase, question.options, strict=False))
    return "\n".join(
        [
            f"Question: {f'{question.stimulus} {question.stem}'.strip()}",
            *(f"{letter}. {option.text}" for letter, option in lettered.items()),
            f"Explanation: {question.explanation}",
            f"Answer: {next(letter for letter, option in lettered.items() if option.correct)}",
        ]
    )


def delivered(result):
    return [ParseDict(each, Question()) for each in result["delivered"]]


def mixed(written):
    """(arm, subject, text), in an order that tells nothing."""
    items = []
    for result in rows(written):
        items += [("delivered", result["subject"], in_plain_form(each)) for each in delivered(result)[:LABELLED]]
        items += [("plain", result["subject"], each) for each in result.get("plain", [])]
    return random.Random(0).sample(sorted(items), len(items))


@app.command()
def sheet(written: Path):
    for number, (_, _, text) in enumerate(mixed(written), start=1):
        typer.echo(f"#{number}\n{text}\n")


@app.command()
def report(written: Path, labels: Path):
    """LABELS has a line for each question of the sheet, in order, such as {"sound": true, "definition": false}."""
    labelled = [(arm, subject, label) for (arm, subject, _), label in zip(mixed(written), rows(labels), strict=True)]
    for wanted in sorted({arm for arm, _, _ in labelled}):
        of_arm = [(subject, label) for arm, subject, label in labelled if arm == wanted]
        report_share(f"{wanted}, sound", [label["sound"] for _, label in of_arm])
        for name in TOPICS["test"]:
            report_share(f"  {name}", [label["sound"] for subject, label in of_arm if subject == name])
        report_share("  only a definition", [label["definition"] for _, label in of_arm])
    for result in rows(written):
        count, rejected = len(result["delivered"]), sum(result["rejections"].values())
        typer.echo(f"{result['subject']}: {1 + rejected / count:.1f} drafts for each of {count}")


@app.command()
def guess(written: list[Path]):
    """What a student scores who never reads the question. A tie in length is broken at random."""
    questions, rng = [each for path in written for result in rows(path) for each in delivered(result)], random.Random(0)
    for position, letter in enumerate("ABCD"):
        report_share(f"always {letter}", [each.options[position].correct for each in questions])
    for name, pick in {"the longest": max, "the shortest": min}.items():
        picked = [pick(rng.sample([*each.options], 4), key=lambda option: len(option.text)) for each in questions]
        report_share(f"always {name}", [option.correct for option in picked])


if __name__ == "__main__":
    app()
