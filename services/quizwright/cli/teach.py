"""What a teacher's commands do. They use only the public API."""

import asyncio
import signal
from collections.abc import AsyncIterator
from datetime import timedelta
from pathlib import Path

from google.protobuf.message import Message
from rich.progress import TaskID
from rich.prompt import Prompt

from quizwright.cli import display
from quizwright.cli.client import DOCUMENTS, QUESTION_SETS, TRAINING_JOBS, Client
from quizwright.cli.display import console, errors, printable
from quizwright.messages import project, to_json
from quizwright.v1.bank_pb2 import QuestionSet
from quizwright.v1.document_pb2 import Document
from quizwright.v1.job_pb2 import Job, JobEvent
from quizwright.v1.preference_pb2 import Pair, Profile, Taste
from quizwright.v1.training_pb2 import AdapterVersion, Recipe, TrainingJob

_VERDICTS = {"a": Pair.A, "b": Pair.B, "tie": Pair.TIE, "bad": Pair.BOTH_BAD, "skip": Pair.SKIP}
_STAGES = {
    "sft": "Training: SFT",
    "dpo": "Training: DPO",
    "promotion": "Trying the adapter",
    "teaching": "Preparing the arms",
    "questions": "Writing questions",
    "scores": "Scoring them",
    "trials": "Paired trials",
    "prompts": "Making prompts",
}


async def run_job[M: Message](client: Client, collection: str, asked: M) -> M:
    """Starts a job, and returns it once it has succeeded. Interrupting the command cancels the job."""
    path = f"{collection}/{project(await client.create(collection, asked), Job).id}"
    try:
        return await client.succeeded(path, type(asked), show_progress)
    except asyncio.CancelledError:
        await client.cancel(path)
        raise


async def show_progress(events: AsyncIterator[JobEvent]) -> None:
    with display.progress_bars() as bars:
        stages: dict[str, TaskID] = {}
        waiting = bars.add_task("Starting", total=None, note="")
        async for event in events:
            if event.state == Job.QUEUED and event.error:
                errors.print(f"Trying again: {printable(event.error)}")
            if (progress := event.progress).stage:
                bars.update(waiting, visible=False)
                if progress.stage not in stages:
                    stages[progress.stage] = bars.add_task(_STAGES.get(progress.stage, progress.stage), note="")
                note = f"loss {progress.loss:.3f}" if progress.HasField("loss") else ""
                if progress.seconds_left:
                    note += f"  about {timedelta(seconds=round(progress.seconds_left))} left"
                bars.update(stages[progress.stage], completed=progress.done, total=progress.total, note=note)


async def diagnose(client: Client, profile: Profile) -> None:
    """Takes the diagnostic for a new profile, or carries on with the one that has `profile.id`."""
    profile_id = profile.id or (await client.create("/v1/profiles", profile)).id
    console.print(f"To stop and carry on later: quizwright diagnose --profile {profile_id}")
    answered: list[Pair] = []
    again: Pair | None = None
    while True:
        with errors.status("Preparing a pair"):
            pair, again = again or await client.next_pair(profile_id), None
        if pair is None:
            await show_taste(client, profile_id)
            console.print(f"That is enough to learn from. Next: quizwright train {profile_id}")
            return
        profile = await client.get(f"/v1/profiles/{profile_id}", Profile)
        source = ", a starter pair that a model wrote" if pair.starter else ""
        title = f"{pair.brief.topic}{source} ({profile.choice_count} of {profile.choice_target} chosen)"
        display.side_by_side(title, {"A": pair.a, "B": pair.b})
        words = [*_VERDICTS, *(["back"] if answered else []), "quit"]
        match _ask("Which would you rather set?", words):
            case "quit":
                return
            case "back":
                again = answered.pop()
            case word:
                await client.choose(pair.id, _VERDICTS[word])
                answered.append(pair)


def _ask(question: str, words: list[str]) -> str:
    # asyncio's handler only cancels a task, which a blocked read would never notice.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        return Prompt.ask(question, choices=words, case_sensitive=False)
    except EOFError, KeyboardInterrupt:
        return "quit"
    finally:
        signal.signal(signal.SIGINT, handler)


async def show_taste(client: Client, profile_id: str) -> None:
    taste = await client.get(f"/v1/profiles/{profile_id}/taste", Taste)
    console.print("\n".join(taste.summary) or "These choices do not yet show a taste. More would help.")


async def train(client: Client, profile_id: str, *, paper: bool = False) -> AdapterVersion:
    asked = TrainingJob(profile_id=profile_id, recipe=Recipe(method=Recipe.PAPER) if paper else None)
    version = (await run_job(client, TRAINING_JOBS, asked)).version
    name = f"Version {version.number}, learnt from {version.pair_count} choices,"
    if reasons := version.promotion.reasons:
        console.print(f"{name} was not promoted, and the profile stays as it was.", *reasons, sep="\n")
    else:
        console.print(f"{name} is now active.")
    return version


async def ask(client: Client, asked: QuestionSet, document: Path | None, *, as_json: bool) -> None:
    if document:
        # Given to the profile, it is deleted with it.
        query = {"filename": document.name, "profile_id": asked.profile_id}
        with errors.status("Reading the document"):
            asked.document_id = (await client.upload(DOCUMENTS, document, Document, query=query)).id
    question_set = await run_job(client, QUESTION_SETS, asked)
    for question in question_set.questions:
        if as_json:
            console.out(to_json(question))
        else:
            console.print(display.show(question), end="\n\n")
    errors.print("Checks and models can be wrong: read each question before you set it.")
    if question_set.shortfall:
        errors.print(question_set.shortfall)
