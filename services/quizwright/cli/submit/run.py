"""One run of a `submit` command. It may be killed at any point and repeated, and submits nothing twice."""

import hashlib
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from dataclasses import dataclass
from functools import partial

from google.protobuf.message import Message

from quizwright.cli.client import Client
from quizwright.cli.display import log
from quizwright.errors import FailedPrecondition, QuizwrightError, Unauthenticated, Unavailable
from quizwright.messages import project
from quizwright.runtime.concurrency import for_each
from quizwright.v1.job_pb2 import Job, JobEvent

PROGRESS_SECONDS = 30


@dataclass(frozen=True)
class Run:
    client: Client
    name: str

    async def job[M: Message](self, label: str, collection: str, asked: M) -> M:
        """Returns the job once it has succeeded. The label tells it from an equal request of the same run."""
        identity = self.name, label, collection, asked.SerializeToString(deterministic=True)
        key = hashlib.sha256(repr(identity).encode()).hexdigest()
        return await self.follow(label, collection, await self.client.create(collection, asked, key))

    async def follow[M: Message](self, label: str, collection: str, job: M) -> M:
        path = f"{collection}/{project(job, Job).id}"
        log(f"{label}: following {path}")
        return await self.client.succeeded(path, type(job), partial(_log_events, label))


async def for_all[T](items: Mapping[str, T], work: Callable[[str, T], Awaitable[None]], *, at_once: int) -> None:
    """Gives every labelled item its turn, and only then fails if any did. What would fail them all ends it at once."""
    failed: list[str] = []

    async def attempt(label: str) -> None:
        try:
            await work(label, items[label])
        except Unauthenticated, Unavailable:
            raise
        except QuizwrightError as error:
            log(f"{label}: {error}")
            failed.append(label)

    await for_each(items, attempt, at_once=at_once)
    if failed:
        named = ", ".join(failed[:10]) + (" and more" if failed[10:] else "")
        raise FailedPrecondition(f"{len(failed)} of {len(items)} failed: {named}")


async def _log_events(label: str, events: AsyncIterator[JobEvent]) -> None:
    """Logs each change of state and each stage's end, and now and then a step."""
    logged = time.monotonic()
    async for event in events:
        step = event.progress
        if event.state:
            log(f"{label}: {Job.State.Name(event.state)}" + (f" ({event.error})" if event.error else ""))
        elif step.stage and (step.done == step.total or time.monotonic() - logged > PROGRESS_SECONDS):
            loss = f", loss {step.loss:.3f}" if step.HasField("loss") else ""
            log(f"{label}: {step.stage} {step.done} of {step.total}{loss}")
            logged = time.monotonic()
