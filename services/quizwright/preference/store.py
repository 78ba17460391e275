"""Profiles and their pairs. A choice is the verdict column of its pair."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa

from quizwright.errors import NotFound
from quizwright.messages import new_id
from quizwright.runtime.jobs import store as jobs
from quizwright.runtime.paging import PageRequest, page
from quizwright.runtime.tables import Serialised, metadata, owned_by
from quizwright.v1.model_pb2 import Adapter
from quizwright.v1.preference_pb2 import (
    ActivateAdapterRequest,
    Comparison,
    ListComparisonsResponse,
    ListProfilesRequest,
    Pair,
    Profile,
    RestoreAdapterRequest,
)

profiles = sa.Table(
    "profiles",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    owned_by("tenant"),
    sa.Column("profile", Serialised(Profile), nullable=False),
    sa.Column("active_adapter", Serialised(Adapter)),
    sa.Column("active_version", sa.Integer, nullable=False, default=0),
    sa.Column("newest_version", sa.Integer, nullable=False, server_default="0"),
    # Rises whenever what training would learn from changes. The newest adapter learnt from `trained_revision`.
    sa.Column("choice_revision", sa.Integer, nullable=False, default=0),
    sa.Column("trained_revision", sa.Integer, nullable=False, default=0),
    sa.Index(None, "tenant_id", "id"),
)

pairs = sa.Table(
    "pairs",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    owned_by("tenant"),
    owned_by("profile"),
    sa.Column("pair", Serialised(Pair), nullable=False),
    sa.Column("verdict", sa.Integer),
    # What the verdict was inferred from, by which it can be taken back.
    sa.Column("source_id", sa.Text),
    sa.Index(None, "profile_id", "id"),
)

_SIDES = {Pair.A, Pair.B}
_DECIDED = pairs.c.verdict.in_(_SIDES)
_CHOICE_COUNT = sa.select(sa.func.count()).where(pairs.c.profile_id == profiles.c.id, _DECIDED).scalar_subquery()
_NEEDS_TRAINING = (profiles.c.choice_revision != profiles.c.trained_revision) & (_CHOICE_COUNT > 0)
_PROFILES = sa.select(profiles, _CHOICE_COUNT.label("choice_count"), _NEEDS_TRAINING.label("needs_training"))


class Counts(NamedTuple):
    chosen: int
    open: int


def add_profile(connection: sa.Connection, tenant_id: str, profile: Profile) -> None:
    connection.execute(profiles.insert().values(id=profile.id, tenant_id=tenant_id, profile=profile))


def get_profile(connection: sa.Connection, tenant_id: str, profile_id: str) -> Profile:
    row = connection.execute(_PROFILES.where(profiles.c.id == profile_id, profiles.c.tenant_id == tenant_id)).first()
    if row is None:
        raise NotFound(f"there is no profile with the id {profile_id!r}")
    return _profile(row)


def delete_profile(connection: sa.Connection, tenant_id: str, profile_id: str) -> None:
    get_profile(connection, tenant_id, profile_id)
    jobs.delete(connection, profile_id=profile_id)
    connection.execute(profiles.delete().filter_by(id=profile_id))


def lock_profile(connection: sa.Connection, profile_id: str) -> None:
    connection.execute(sa.select(profiles.c.id).filter_by(id=profile_id).with_for_update(key_share=True))


def list_profiles(connection: sa.Connection, tenant_id: str, request: ListProfilesRequest) -> tuple[list[Profile], str]:
    query = _PROFILES.where(profiles.c.tenant_id == tenant_id)
    rows, token = page(
        connection, query.where(_NEEDS_TRAINING) if request.needs_training else query, profiles.c.id, request
    )
    return [_profile(row) for row in rows], token


def activate(connection: sa.Connection, tenant_id: str, request: ActivateAdapterRequest) -> Profile:
    """Only moves forward, so that a late or repeated call cannot bring back an older adapter or undo a restore."""
    promoted = {"active_adapter": request.adapter, "active_version": request.version} if request.adapter.id else {}
    connection.execute(
        profiles.update()
        .filter_by(id=request.profile_id, tenant_id=tenant_id)
        .where(profiles.c.newest_version < request.version)
        .values(newest_version=request.version, trained_revision=request.choice_revision, **promoted)
    )
    return get_profile(connection, tenant_id, request.profile_id)


def restore(connection: sa.Connection, tenant_id: str, request: RestoreAdapterRequest) -> Profile:
    adapter = request.adapter if request.version else None
    update = profiles.update().filter_by(id=request.profile_id, tenant_id=tenant_id)
    connection.execute(update.values(active_adapter=adapter, active_version=request.version))
    return get_profile(connection, tenant_id, request.profile_id)


def add_choices(
    connection: sa.Connection, tenant_id: str, profile_id: str, judged: Sequence[Pair], source_id: str | None = None
) -> None:
    for pair in judged:
        pair.id, pair.profile_id = new_id("pair"), profile_id
    owners = {"tenant_id": tenant_id, "profile_id": profile_id, "source_id": source_id}
    if rows := [{"id": pair.id, **owners, "pair": pair, "verdict": pair.verdict} for pair in judged]:
        connection.execute(pairs.insert(), rows)
        _revise(connection, profile_id)


def pairs_from(connection: sa.Connection, profile_id: str, source_id: str) -> list[Pair]:
    return list(map(_pair, connection.execute(sa.select(pairs).filter_by(profile_id=profile_id, source_id=source_id))))


def delete_pairs(connection: sa.Connection, profile_id: str, pair_ids: Sequence[str]) -> None:
    if pair_ids:
        connection.execute(pairs.delete().where(pairs.c.id.in_(pair_ids)))
        _revise(connection, profile_id)


def add_pair(connection: sa.Connection, tenant_id: str, pair: Pair) -> None:
    connection.execute(pairs.insert().values(id=pair.id, tenant_id=tenant_id, profile_id=pair.profile_id, pair=pair))


def first_open_pair(connection: sa.Connection, profile_id: str) -> Pair | None:
    query = sa.select(pairs).filter_by(profile_id=profile_id, verdict=None).order_by(pairs.c.id)
    row = connection.execute(query.limit(1)).first()
    return _pair(row) if row else None


def all_pairs(connection: sa.Connection, profile_id: str) -> list[Pair]:
    return list(map(_pair, connection.execute(sa.select(pairs).filter_by(profile_id=profile_id).order_by(pairs.c.id))))


def count_pairs(connection: sa.Connection, profile_id: str) -> Counts:
    query = sa.select(sa.func.count().filter(_DECIDED), sa.func.count().filter(pairs.c.verdict.is_(None)))
    return Counts(*connection.execute(query.where(pairs.c.profile_id == profile_id)).one())


def list_pairs(
    connection: sa.Connection, tenant_id: str, profile_id: str, request: PageRequest
) -> tuple[list[Pair], str]:
    get_profile(connection, tenant_id, profile_id)
    rows, token = page(connection, sa.select(pairs).filter_by(profile_id=profile_id), pairs.c.id, request)
    return [_pair(row) for row in rows], token


def set_verdict(connection: sa.Connection, tenant_id: str, pair_id: str, verdict: Pair.Verdict.ValueType) -> Pair:
    query = sa.select(pairs.c.profile_id, pairs.c.verdict).filter_by(id=pair_id, tenant_id=tenant_id)
    before = connection.execute(query.with_for_update(key_share=True)).first()
    if before is None:
        raise NotFound(f"there is no pair with the id {pair_id!r}")
    if verdict != before.verdict and _SIDES & {verdict, before.verdict}:
        _revise(connection, before.profile_id)
    update = pairs.update().filter_by(id=pair_id).values(verdict=verdict)
    return _pair(connection.execute(update.returning(pairs)).one())


def list_comparisons(connection: sa.Connection, tenant_id: str, profile_id: str) -> ListComparisonsResponse:
    get_profile(connection, tenant_id, profile_id)
    # Read first: a choice made between the two reads then costs one more training, and is never missed.
    revision = connection.scalar(sa.select(profiles.c.choice_revision).filter_by(id=profile_id))
    comparisons = [comparison_of(pair) for pair in all_pairs(connection, profile_id) if pair.verdict in _SIDES]
    return ListComparisonsResponse(comparisons=comparisons, choice_revision=revision)


def _revise(connection: sa.Connection, profile_id: str) -> None:
    connection.execute(
        profiles.update().filter_by(id=profile_id).values(choice_revision=profiles.c.choice_revision + 1)
    )


def _profile(row: Any) -> Profile:
    profile: Profile = row.profile
    profile.MergeFrom(
        Profile(
            choice_count=row.choice_count,
            active_adapter=row.active_adapter,
            active_version=row.active_version,
            needs_training=row.needs_training,
        )
    )
    return profile


def _pair(row: Any) -> Pair:
    pair: Pair = row.pair
    pair.MergeFrom(Pair(verdict=row.verdict))
    return pair


def comparison_of(pair: Pair) -> Comparison:
    chosen, rejected = (pair.a, pair.b) if pair.verdict == Pair.A else (pair.b, pair.a)
    return Comparison(pair_id=pair.id, brief=pair.brief, chosen=chosen, rejected=rejected)
