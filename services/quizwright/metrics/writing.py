"""Asking for an arm's questions once, however many studies and evaluations have that arm."""

import hashlib
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version

from google.protobuf.message import Message

from quizwright.metrics import store
from quizwright.questions import reasoning
from quizwright.questions.prompt import PROMPT_NAME
from quizwright.runtime.caller import tenant
from quizwright.runtime.database import Database
from quizwright.runtime.jobs.lease import Lease
from quizwright.v1.generation_pb2 import GenerateCandidatesRequest
from quizwright.v1.generation_pb2_grpc import GenerationServiceStub
from quizwright.v1.metrics_pb2 import Evaluation, Written

_RELEASE = f"{version('quizwright')} {PROMPT_NAME} {reasoning.PROMPTS['name']}"


@dataclass(frozen=True)
class Writing:
    database: Database
    generation: GenerationServiceStub
    lease: Lease[Evaluation]

    async def __call__(self, asked: GenerateCandidatesRequest) -> Written:
        async def write() -> Written:
            written = Written()
            async for candidate in self.generation.GenerateCandidates(asked):
                if candidate.rejection:
                    written.rejections.counts[candidate.rejection] += 1
                else:
                    written.questions.append(candidate.question)
            return written

        return await self.once(write, asked)

    async def once(self, make: Callable[[], Awaitable[Written]], *asked: Message) -> Written:
        setting = " ".join([_RELEASE, self.lease.resource.model, *self.lease.resource.judges]).encode()
        key = hashlib.sha256(
            setting + b"".join(each.SerializeToString(deterministic=True) for each in asked)
        ).hexdigest()
        if (written := await self.database.read(store.find_written, tenant(), key)) is None:
            written = await make()
            keep = partial(store.keep_written, tenant_id=tenant(), job_id=self.lease.job_id, key=key, written=written)
            await self.lease.write(keep)
        return written
