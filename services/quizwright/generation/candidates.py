"""Filling each place in a set with a question that passes the gate, within a budget."""

import asyncio
import random
from collections import Counter, deque
from collections.abc import AsyncGenerator
from dataclasses import dataclass
from functools import cache
from itertools import chain, cycle, islice, repeat

import prometheus_client

from quizwright.engines.engine import Engine
from quizwright.generation.assembly import Arrangement, Draft
from quizwright.generation.drafting import Drafter, Unusable
from quizwright.generation.ideas import Spent
from quizwright.generation.steering import Steering, steerings
from quizwright.generation.supply import Sources, Supply, with_passage
from quizwright.generation.writer import Check, Writer
from quizwright.questions.brief import resolve
from quizwright.questions.options import key_positions
from quizwright.questions.similar import Seen
from quizwright.questions.text import TRUTHS
from quizwright.v1.generation_pb2 import Candidate, GenerateCandidatesRequest
from quizwright.v1.model_pb2 import Priority
from quizwright.v1.question_pb2 import Question

DRAFTS = prometheus_client.Counter(
    "quizwright_drafts", "Drafts that the model wrote, by what became of them", ["outcome"]
)
UNUSED = prometheus_client.Counter("quizwright_unused_drafts", "Drafts that were begun ahead of need, and not needed")

DRAFTS_PER_CANDIDATE = 4
DRAFTS_AT_ONCE = 32


@dataclass
class Place:
    """Its arrangement is dealt before any draft, so that rejections cannot unbalance a set."""

    arrangement: Arrangement
    supply: Supply


async def candidates(engine: Engine, check: Check, request: GenerateCandidatesRequest) -> AsyncGenerator[Candidate]:
    """Yields what became of each draft that was needed, as soon as that is known."""
    brief = resolve(with_passage(request.brief, request.passages[0] if request.passages else None))
    towards = await asyncio.to_thread(steerings, brief, request.style, tuned=bool(request.adapter.id))
    budget = request.count * DRAFTS_PER_CANDIDATE
    # The last drafts are plain: a set is better full than stylish.
    steered = chain(islice(cycle(towards), budget - request.count), repeat(Steering()))
    delivered, spent = await asyncio.to_thread(_remembering, request)
    drafter = Drafter(engine, request.adapter.id, request.priority)
    procedure = request.procedure if request.HasField("procedure") else None
    writer = Writer(drafter, None if request.raw else check, delivered, procedure)

    async def fill(place: Place, draft: asyncio.Task[Draft]) -> Candidate:
        try:
            return Candidate(question=await writer.finish(await draft, place.arrangement))
        except Unusable as reason:
            return Candidate(rejection=str(reason))

    waiting = deque(_places(request, Sources(request, brief, writer, spent, steered)))
    empty = Counter(place.supply for place in waiting)
    # Only a person's wait is worth unused drafts, and a passage has too few sentences to spend on them.
    hurried = request.priority <= Priority.NOW and not (request.raw or brief.passage)
    filling: dict[asyncio.Task[Candidate], Place] = {}
    unused: list[asyncio.Task[Draft]] = []
    try:
        while filling or (waiting and budget):
            while waiting and budget and len(filling) < DRAFTS_AT_ONCE:
                place, budget = waiting.popleft(), budget - 1
                filling[asyncio.create_task(fill(place, place.supply.take()))] = place
            for supply, places in empty.items():
                if not places:
                    unused += supply.abandon()
                elif hurried:
                    supply.keep_ahead(min(_spares_for(places), budget, (DRAFTS_AT_ONCE - len(filling)) // len(empty)))
            finished, _ = await asyncio.wait(filling, return_when=asyncio.FIRST_COMPLETED)
            place = filling.pop(task := finished.pop())
            candidate = task.result()
            if candidate.rejection:
                waiting.append(place)
            else:
                empty[place.supply] -= 1
            DRAFTS.labels(candidate.rejection or "usable").inc()
            yield candidate
    finally:
        for task in filling:
            task.cancel()
        unused += (draft for supply in empty for draft in supply.abandon())
        UNUSED.inc(len(unused))
        await asyncio.gather(*filling, *unused, return_exceptions=True)


def _spares_for(places: int) -> int:
    """More are begun as these are taken. The last place has two, so that it seldom waits for a third."""
    return places // 2 + 2


def _places(request: GenerateCandidatesRequest, sources: Sources) -> list[Place]:
    rng, count, brief = random.Random(request.seed), request.count, sources.brief
    positions, lengths = (key_positions(brief.option_count or 2, random.Random(rng.random())) for _ in range(2))

    @cache
    def supply(start: int, end: int, truth: str) -> Supply:
        return Supply(sources, request.passages[start : max(end, start + 1)], truth, rng.getrandbits(64))

    def place(index: int) -> Place:
        arrangement = Arrangement(next(positions), next(lengths))
        stretch = (len(request.passages) * each // count for each in (index, index + 1))
        return Place(
            arrangement, supply(*stretch, TRUTHS[arrangement.position] if brief.type == Question.TRUE_FALSE else "")
        )

    return list(map(place, range(count)))


def _remembering(request: GenerateCandidatesRequest) -> tuple[Seen, Spent]:
    seen = Seen()
    for question in request.taken:
        seen.add(question)
    return seen, Spent(request.taken)
