"""Drafts for the places of a set, some written before they are known to be needed.

About half of all drafts are rejected. A model writes several in the time of one, so a place that waited to learn
of a rejection before it began again would take several times as long.
"""

import asyncio
import random
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle

from quizwright.generation.assembly import Draft
from quizwright.generation.drafting import Unusable
from quizwright.generation.ideas import Idea, Ideas
from quizwright.generation.orders import Order
from quizwright.generation.writer import Writer
from quizwright.v1.question_pb2 import Brief, Citation


class Supply:
    """Hands drafts out in the order that they were begun. The first to finish would mostly be the shortest."""

    def __init__(
        self, writer: Writer, brief: Brief, ideas: Ideas | None, passages: Sequence[Citation], truth: str, seed: int
    ) -> None:
        self._writer, self._brief, self._ideas, self._truth = writer, brief, ideas, truth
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
        return asyncio.create_task(self._draft(random.Random(self._rng.getrandbits(64))))

    async def _draft(self, rng: random.Random) -> Draft:
        order = self._again.popleft() if self._again else await self._order(rng)
        try:
            return await self._writer.draft(order, rng)
        except Unusable as reason:
            # The idea was not at fault. It is mostly a made-up situation that leads a draft astray.
            if order.idea.key and order.stimulus and str(reason) in ("off_the_fact", "key_given_away"):
                self._again.append(replace(order, stimulus=False))
            raise

    async def _order(self, rng: random.Random) -> Order:
        citation = next(self._passages, None)
        brief = with_passage(self._brief, citation)
        return Order(
            brief, await self._ideas.next(brief.passage, rng) if self._ideas else Idea(), citation, self._truth
        )


def with_passage(brief: Brief, citation: Citation | None) -> Brief:
    asked = Brief()
    asked.CopyFrom(brief)
    asked.passage = citation.text if citation else brief.passage
    return asked
