"""A diagnostic of starter pairs, with no server."""

from quizwright.preference.diagnostic import starter_pair
from quizwright.preference.store import comparison_of
from quizwright.v1.preference_pb2 import Pair, Profile


def diagnosed(liking, count, subject=""):
    """Fewer pairs if the library runs out."""
    pairs = []
    while len(pairs) < count and (pair := starter_pair(Profile(subject=subject), pairs)):
        # Sides are drawn at random, and must decide neither a tie nor what a seeded teacher does.
        chosen = max(sorted([pair.a, pair.b], key=lambda side: (side.stimulus, side.stem)), key=liking)
        pair.verdict = Pair.A if chosen == pair.a else Pair.B
        pairs.append(pair)
    return pairs


def comparisons_in(pairs):
    return list(map(comparison_of, pairs))
