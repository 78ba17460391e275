"""Finding the beginning of a prompt among what has already been computed."""

from collections import deque
from itertools import chain

from quizwright.engines.local.layout import Segment
from quizwright.engines.local.sequence import Sequence
from quizwright.engines.tokens import shared_length

FAMILY_TOKENS = 16
"""Prompts that begin with this many of the same tokens are a family: they have the same instructions."""
FAMILIES = 16
KEPT_PER_FAMILY = 12
"""A draft or a list is written in parts, and each part goes on from a sequence that has just finished."""
KEPT_POSITIONS = 12288
"""In bf16. A position in fp32 takes twice the memory, and counts twice."""
WORTH_WAITING = 6
"""Fewer tokens cost less to compute again than a step's wait for another sequence to reach them."""


class Prefixes:
    """Keeps finished sequences by family, so that a burst of judging does not push out the generator's examples."""

    def __init__(self) -> None:
        self._families: dict[tuple[str, tuple[int, ...]], deque[Sequence]] = {}

    def remember(self, sequence: Sequence) -> None:
        family = (sequence.adapter_id, tuple(sequence.tokens[:FAMILY_TOKENS]))
        self._families[family] = self._families.pop(family, deque(maxlen=KEPT_PER_FAMILY))
        self._families[family].append(sequence)
        while len(self._families) > FAMILIES or self._kept_positions() > KEPT_POSITIONS:
            del self._families[next(iter(self._families))]

    def lend(self, sequence: Sequence, running: list[Sequence]) -> list[Segment] | None:
        """None while another sequence is still reading the shared part: waiting is cheaper than repeating it."""
        # The prompt's last token is always computed, for its logits.
        prompt = sequence.tokens[: sequence.prompt_length - 1]
        shared = {
            other: shared_length(prompt, other.tokens[: max(other.prompt_length, other.computed)])
            for other in chain(*self._families.values(), running)
            if other.adapter_id == sequence.adapter_id
        }
        lender = max(shared, key=lambda other: (shared[other], other.computed), default=None)
        if lender is None:
            return []
        if shared[lender] - lender.computed >= WORTH_WAITING:
            return None
        return lender.segments(min(shared[lender], lender.computed))

    def _kept_positions(self) -> int:
        """A cache is held whole for as long as any sequence borrows from it."""
        kept = chain(*self._families.values())
        caches = {segment.cache for sequence in kept for segment in sequence.segments(sequence.computed)}
        return sum(cache.shape[1] * cache.itemsize // 2 for cache in caches)
