"""From the outbox to a topic, and from the topic to a worker."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import structlog
from google.protobuf.message import DecodeError
from kafka.errors import KafkaError
from prometheus_client import Counter

from quizwright.errors import Unavailable
from quizwright.messages import ID
from quizwright.runtime.database import Database
from quizwright.runtime.jobs import outbox
from quizwright.runtime.jobs.kafka.reader import Reader
from quizwright.runtime.jobs.kafka.topic import Topic
from quizwright.runtime.jobs.lease import is_held
from quizwright.runtime.jobs.worker import Worker
from quizwright.runtime.settings import KafkaSettings
from quizwright.v1.job_pb2 import JobNotice

log = structlog.get_logger()

DEAD_LETTERS = Counter("quizwright_dead_letters", "Messages moved to the dead-letter topic", ["topic"])

RETRY_SECONDS = 1
BURIAL_TRIES = 10


@dataclass(frozen=True)
class KafkaQueue:
    database: Database
    released_per_tenant: int
    settings: KafkaSettings

    async def relay(self, kind: str) -> None:
        """Sends first and records it after, so that a crash between them repeats a message and never loses one."""
        async with self._topic(kind) as topic:
            async for _ in self.database.changes():
                async with _surviving_outages(topic):
                    await outbox.release(self.database, kind, self.released_per_tenant)
                    # An autoscaler needs the topic to exist before its first job does.
                    await asyncio.to_thread(topic.connect)
                    now = time.time()
                    if job_ids := await self.database.read(outbox.unannounced, kind):
                        await asyncio.to_thread(topic.announce, job_ids)
                        await self.database.write(outbox.mark_announced, job_ids, now)

    async def feed(self, worker: Worker[Any]) -> None:
        async with self._topic(worker.kind.name) as topic:
            DEAD_LETTERS.labels(topic.name).inc(0)
            await _consume(topic, worker)

    @contextlib.asynccontextmanager
    async def _topic(self, kind: str) -> AsyncIterator[Topic]:
        topic = Topic(self.settings, kind)
        try:
            yield topic
        finally:
            await asyncio.to_thread(topic.close)


async def _consume(topic: Topic, worker: Worker[Any]) -> None:
    reader, thread = Reader(topic, worker.settings.lease_seconds), ThreadPoolExecutor(1, topic.name)
    free_slots = worker.slots

    def on_thread[T](work: Callable[..., T], *arguments: object) -> asyncio.Future[T]:
        return asyncio.wrap_future(thread.submit(work, *arguments))

    async def deliver(record: Any) -> None:
        nonlocal free_slots
        await _handle(topic, worker, record)
        free_slots += 1
        await _until_stopped(topic, worker.database, record)
        thread.submit(reader.finish, record)

    try:
        async with asyncio.TaskGroup() as deliveries:
            while True:
                # Apart, because after a rebalance a commit keeps failing until there has been a poll.
                async with _surviving_outages(topic):
                    await on_thread(reader.commit)
                async with _surviving_outages(topic):
                    for record in await on_thread(reader.poll, free_slots):
                        free_slots -= 1
                        deliveries.create_task(deliver(record))
    finally:
        await on_thread(reader.close)
        thread.shutdown()


async def _handle(topic: Topic, worker: Worker[Any], record: Any) -> None:
    """Returns once the message is dealt with, however long the database is away."""
    job_id = _job_id(record.value)
    cause = None if job_id else "the message is not a JobNotice"
    while job_id:
        async with _surviving_outages(topic):
            cause = await worker.attempt(job_id)
            break
    if cause:
        await _bury(topic, record, cause)


async def _until_stopped(topic: Topic, database: Database, record: Any) -> None:
    """A rebalance can bring the message of another worker's job.

    Committed now, it would take the lag to zero, and an autoscaler would stop that worker in mid-job.
    """
    while job_id := _job_id(record.value):
        async with _surviving_outages(topic):
            if not await database.read(is_held, job_id):
                return
            await asyncio.sleep(RETRY_SECONDS)


async def _bury(topic: Topic, record: Any, cause: str) -> None:
    """The log and the database hold the failure too, so a topic that cannot be written must not block a worker."""
    DEAD_LETTERS.labels(topic.name).inc()
    log.warning("dead letter", topic=topic.name, offset=record.offset, cause=cause)
    for _ in range(BURIAL_TRIES):
        async with _surviving_outages(topic):
            await asyncio.to_thread(topic.bury, record, cause)
            return


def _job_id(value: bytes | None) -> str | None:
    try:
        job_id = JobNotice.FromString(value or b"").job_id
    except DecodeError:
        return None
    return job_id if ID.fullmatch(job_id) else None


@contextlib.asynccontextmanager
async def _surviving_outages(topic: Topic) -> AsyncIterator[None]:
    try:
        yield
    except (KafkaError, Unavailable) as error:
        log.warning("the queue is held up", topic=topic.name, cause=str(error))
        await asyncio.sleep(RETRY_SECONDS)
