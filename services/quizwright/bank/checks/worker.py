"""Checking a bank. Verdicts are stored in the file's order, so the progress says where to resume."""

import asyncio
import time
from collections.abc import AsyncGenerator, Iterator, Sequence
from contextlib import aclosing
from dataclasses import dataclass
from functools import partial
from itertools import islice

import sqlalchemy as sa

from quizwright.bank.checks import store
from quizwright.bank.exchange import store as imports
from quizwright.questions.bank_check import check_rules, numbered
from quizwright.questions.bank_check_judged import check_judged
from quizwright.questions.formats import Entry, read_bank
from quizwright.runtime.channels import SLOW_SECONDS
from quizwright.runtime.database import Database
from quizwright.runtime.jobs.lease import Lease
from quizwright.v1.check_pb2 import BankCheck, NumberedVerdict
from quizwright.v1.job_pb2 import JobEvent, Progress
from quizwright.v1.judge_pb2 import CheckQuestionRequest
from quizwright.v1.judge_pb2_grpc import JudgeServiceStub
from quizwright.v1.model_pb2 import Priority
from quizwright.v1.question_pb2 import Verdict

BATCH_SECONDS = 0.25


@dataclass
class BankChecker:
    database: Database
    judge: JudgeServiceStub

    async def __call__(self, lease: Lease[BankCheck]) -> None:
        check = lease.resource
        if (done := check.progress.done) == check.question_count:
            return
        await lease.report(Progress(stage="verdicts", done=done, total=check.question_count))
        entries = await asyncio.to_thread(read_bank, check.filename, await self.database.read(store.get_file, check.id))
        async with aclosing(_by_rules(entries, done) if check.rules_only else self._judged(entries, done)) as batches:
            async for verdicts in batches:
                batch = [numbered(each, at + 1, entries[at].question) for at, each in enumerate(verdicts, done)]
                severities = [finding.severity for verdict in verdicts for finding in verdict.findings]
                check.error_count += severities.count("error")
                check.warning_count += severities.count("warning")
                done += len(batch)
                await lease.write(
                    partial(_keep, check=check, batch=batch),
                    JobEvent(progress=Progress(stage="verdicts", done=done, total=check.question_count)),
                )

    async def _judged(self, entries: Sequence[Entry], start: int) -> AsyncGenerator[list[Verdict]]:
        """One at a time: beside a model's answer, a transaction costs nothing."""
        async for verdict in check_judged(entries, self._ask, start):
            yield [verdict]

    async def _ask(self, request: CheckQuestionRequest) -> Verdict:
        # A bank can take hours, and must not hold up a teacher who is waiting for a set or a pair.
        request.priority = Priority.BACKGROUND
        return await self.judge.CheckQuestion(request, timeout=SLOW_SECONDS)


def _keep(connection: sa.Connection, check: BankCheck, batch: Sequence[NumberedVerdict]) -> None:
    store.add_verdicts(connection, check, batch)
    if check.import_id:
        imports.keep_verdicts(connection, check.import_id, batch)


async def _by_rules(entries: Sequence[Entry], start: int) -> AsyncGenerator[list[Verdict]]:
    # The questions before `start` are checked again, since a later one may repeat them.
    verdicts = islice(check_rules(entries), start, None)
    while batch := await asyncio.to_thread(_next_batch, verdicts):
        yield batch


def _next_batch(verdicts: Iterator[Verdict]) -> list[Verdict]:
    """By time and not by number: a question takes a millisecond, or seconds if it has algebra."""
    batch, deadline = [], time.monotonic() + BATCH_SECONDS
    for verdict in verdicts:
        batch.append(verdict)
        if time.monotonic() > deadline:
            break
    return batch
