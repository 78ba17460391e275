"""Drafts for the places of a set, some written before they are known to be needed.

About half of all drafts are rejected. A model writes several in the time of one, so a place that waited to learn
of a rejection before it began again would take several times as long.
"""

import asyncio
import random
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import cycle

from quizwright.generation.assembly import Draft
from quizwright.generation.drafting import Unusable
from quizwright.generation.ideas import Idea, Ideas, Spent, of_twin
from quizwright.generation.orders import Order
from quizwright.generation.steering import Steering
from quizwright.generation.writer import Writer
from quizwright.questions.grammar import Form
from quizwright.v1.generation_pb2 import GenerateCandidatesRequest
from quizwright.v1.question_pb2 import Brief, Citation


@dataclass(frozen=True)
class Sources:
    """What all the supplies of a set draw on."""

    request: GenerateCandidatesRequest
    brief: Brief
    writer: Writer
    spent: Spent
    steerings: Iterator[Steering]
    _ideas: dict[bool, Ideas] = field(default_factory=dict)

    async def idea(self, brief: Brief, rng: random.Random) -> Idea:
        if self.request.raw:
            return Idea()
        if idea := of_twin(self.request.twin, brief):
            return idea
        if brief.calculation not in self._ideas:
            self._ideas[brief.calculation] = Ideas(self.writer.drafter, brief, self.spent, self.request.count)
        return await self._ideas[brief.calculation].next(brief.passage, rng)


class Supply:
    """Hands drafts out in the order that they were begun. The first to finish would mostly be the shortest."""

    def __init__(self, sources: Sources, passages: Sequence[Citation], truth: str, seed: int) -> None:
        self._sources, self._truth = sources, truth
        self._passages = cycle(passages)
        self._rng = random.Random(seed)
        self._ahead: deque[asyncio.Task[Draft]] = deque()
        self._again: deque[Order] = deque()

    def take(self) -> asyncio.Task[Draft]:
        return self._ahead.popleft() if self._ahead else self._begin()

    def keep_ahead(self, count: int) -> None:
        self._ahead.extend(self._begin() for _ in range(count - len(self._ahead)))

    def abandon(self) -> list[asyncio.Task[Draft]]:
        abandoned, self._ahead = list(self._ahead), deque()
        for draft in abandoned:
            draft.cancel()
        return abandoned

    def _begin(self) -> asyncio.Task[Draft]:
        return asyncio.create_task(self._draft(next(self._sources.steerings), random.Random(self._rng.getrandbits(64))))

    async def _draft(self, steering: Steering, rng: random.Random) -> Draft:
        order = self._again.popleft() if self._again else await self._order(steering, rng)
        try:
            return await self._sources.writer.draft(order, rng)
        except Unusable as reason:
            # The idea was not at fault. It is mostly a made-up situation that leads a draft astray.
            may_do_without = order.steering.form.stimulus is None and not order.steering.keeps_stimulus
            if order.idea.key and may_do_without and str(reason) in ("off_the_fact", "key_given_away"):
                self._again.append(replace(order, steering=Steering(form=Form(stimulus=False))))
            raise

    async def _order(self, steering: Steering, rng: random.Random) -> Order:
        citation = next(self._passages, None)
        brief = with_passage(self._sources.brief, citation)
        brief.calculation |= steering.calculation
        return Order(brief, await self._sources.idea(brief, rng), citation, self._truth, steering)


def with_passage(brief: Brief, citation: Citation | None) -> Brief:
    asked = Brief()
    asked.CopyFrom(brief)
    asked.passage = citation.text if citation else brief.passage
    return asked
