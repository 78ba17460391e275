"""Comparing rows of tokens, so that what they begin with is computed once."""

import operator
from itertools import takewhile


def shared_length(ours: list[int], theirs: list[int]) -> int:
    return sum(takewhile(bool, map(operator.eq, ours, theirs, strict=False)))
