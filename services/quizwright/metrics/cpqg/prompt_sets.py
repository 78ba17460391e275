"""Making a prompt set: shuffling problems, and dividing them into those for testing and those for tuning."""

import asyncio
import hashlib
import io
import random
from collections.abc import Iterable, Iterator

from quizwright.errors import InvalidArgument, TooLarge
from quizwright.messages import new_id
from quizwright.metrics.cpqg import store
from quizwright.questions import problems
from quizwright.questions.maths import is_calculation
from quizwright.questions.style.library import WRITER, starters
from quizwright.runtime.caller import tenant
from quizwright.runtime.database import Database
from quizwright.v1.problem_pb2 import WorkedProblem
from quizwright.v1.prompt_set_pb2 import CreatePromptSetRequest, PromptSet

SUBJECT = "Mathematics"
MAX_LINES = 20_000
MAX_CHARACTERS = 6000
"""Of a problem without its thinking, so that a judge can read it."""
MOST_TESTED = 1000
"""Twice the paper's sample, since not every problem yields a prompt."""


async def from_file(database: Database, request: CreatePromptSetRequest) -> PromptSet:
    if request.content.count(b"\n") > MAX_LINES:
        raise TooLarge(f"the file has more than {MAX_LINES:,} lines")
    asked = PromptSet(title=request.filename, subject=request.subject.strip() or SUBJECT, seed=request.seed)
    return await _stored(database, asked, _read(request.content))


async def from_starters(database: Database) -> PromptSet:
    questions = (each.question for each in starters() if is_calculation(each.question))
    worked = (
        WorkedProblem(stem=f"{each.stimulus} {each.stem}".strip(), explanation=each.explanation, answer=each.answer)
        for each in questions
    )
    return await _stored(database, PromptSet(title=WRITER, subject=SUBJECT), worked)


def _read(content: bytes) -> Iterator[WorkedProblem]:
    for number, problem in problems.read_lines(io.BytesIO(content)):
        if (length := len(problem.stem + problem.explanation + problem.answer)) > MAX_CHARACTERS:
            raise TooLarge(f"line {number} has {length:,} characters besides thinking; the limit is {MAX_CHARACTERS:,}")
        yield problem


async def _stored(database: Database, new: PromptSet, given: Iterable[WorkedProblem]) -> PromptSet:
    def arrange() -> tuple[list[WorkedProblem], str]:
        # A problem that came twice could be on both sides.
        distinct = list({problems.identity(each.stem): each for each in given}.values())
        random.Random(new.seed).shuffle(distinct)
        content = repr((new.subject, new.seed, [each.SerializeToString() for each in distinct]))
        return distinct, hashlib.sha256(content.encode()).hexdigest()

    ordered, digest = await asyncio.to_thread(arrange)
    if len(ordered) < 2:
        raise InvalidArgument("a prompt set needs two different problems at least: one to test on, and one to tune on")
    new.id, new.problem_count, new.test_count = new_id("pset"), len(ordered), min(MOST_TESTED, len(ordered) * 2 // 3)
    new.create_time.GetCurrentTime()
    return await database.write(store.add_set, tenant(), digest, new, ordered)
