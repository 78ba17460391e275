"""Choices that were not made in the diagnostic: imported, or inferred from reviews and past exams."""

from collections.abc import Sequence

import sqlalchemy as sa

from quizwright.errors import FailedPrecondition
from quizwright.preference import store
from quizwright.preference.exchange import MAX_CHOICES, fingerprint
from quizwright.v1.preference_pb2 import Comparison, ImportChoicesResponse, Pair

MAX_INFERRED_BYTES = 8000
"""A row that is too long fails a training job, which a pair that nobody asked for must not do."""


def add_new(
    connection: sa.Connection, tenant_id: str, profile_id: str, given: list[Comparison]
) -> ImportChoicesResponse:
    store.lock_profile(connection, profile_id)
    had = store.list_comparisons(connection, tenant_id, profile_id).comparisons
    known = set(map(fingerprint, had))
    new = {mark: each for each in given if (mark := fingerprint(each)) not in known}
    if new and len(had) + len(new) > MAX_CHOICES:
        raise FailedPrecondition(f"the profile has {len(had):,} choices, and may have {MAX_CHOICES:,}")
    pairs = [Pair(brief=each.brief, a=each.chosen, b=each.rejected, verdict=Pair.A) for each in new.values()]
    store.add_choices(connection, tenant_id, profile_id, pairs)
    return ImportChoicesResponse(added_count=len(new), repeated_count=len(given) - len(new))


def replace(connection: sa.Connection, tenant_id: str, profile_id: str, source_id: str, given: Sequence[Pair]) -> None:
    """A pair that stays keeps its verdict, which the teacher may have changed. What is past a limit is left out."""
    store.lock_profile(connection, profile_id)
    had = {_sides(pair): pair.id for pair in store.pairs_from(connection, profile_id, source_id)}
    wanted = {sides: pair for pair in given if len((sides := _sides(pair)).encode()) <= MAX_INFERRED_BYTES}
    store.delete_pairs(connection, profile_id, [had[sides] for sides in had.keys() - wanted.keys()])
    room = max(0, MAX_CHOICES - store.get_profile(connection, tenant_id, profile_id).choice_count)
    new = [pair for sides, pair in wanted.items() if sides not in had]
    store.add_choices(connection, tenant_id, profile_id, new[:room], source_id)


def _sides(pair: Pair) -> str:
    return fingerprint(Comparison(brief=pair.brief, chosen=pair.a, rejected=pair.b))
