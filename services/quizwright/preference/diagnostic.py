"""Keeping a diagnostic supplied: starter pairs at once, and one job at a time for pairs on the profile's topics."""

import random

import sqlalchemy as sa

from quizwright.messages import ENDED, new_id
from quizwright.preference import starters, store
from quizwright.preference.taste import believe
from quizwright.questions import options
from quizwright.runtime.caller import Caller
from quizwright.runtime.jobs import store as jobs
from quizwright.v1.job_pb2 import Job
from quizwright.v1.preference_pb2 import Pair, Profile
from quizwright.v1.question_pb2 import Brief, Question

PAIRS = jobs.Kind("pairs", "job", Job)

AHEAD = 3
"""Contrasting pairs are written for the taste as it stands, so only a few are kept ready."""


def new_pair(profile: Profile, brief: Brief, one: Question, other: Question) -> Pair:
    a, b = random.sample([one, other], 2)
    return Pair(id=new_id("pair"), profile_id=profile.id, brief=brief, a=a, b=b)


def starter_pair(profile: Profile, shown: list[Pair]) -> Pair | None:
    if not (sides := starters.most_telling(believe(shown), profile.subject, shown)):
        return None
    pair = new_pair(profile, sides[0].brief, sides[0].question, sides[1].question)
    pair.starter = True
    for side in (pair.a, pair.b):
        side.id = new_id("qst")
        options.place_key(side, random.randrange(len(side.options)))
    return pair


def offer(connection: sa.Connection, tenant_id: str, pair: Pair) -> Pair:
    """Adds a pair unless one is open already, so that two requests at once get the same."""
    store.lock_profile(connection, pair.profile_id)
    if not (first := store.first_open_pair(connection, pair.profile_id)):
        store.add_pair(connection, tenant_id, pair)
    return first or pair


def wanted(connection: sa.Connection, profile: Profile) -> int:
    """How many more pairs the model should write for now."""
    counts = store.count_pairs(connection, profile.id)
    missing = profile.choice_target - counts.chosen - counts.open
    return missing if profile.pair_source == Profile.SAMPLED else min(missing, AHEAD - counts.open)


def needs_job(connection: sa.Connection, profile: Profile, finishing: str = "") -> bool:
    if wanted(connection, profile) <= 0:
        return False
    last = jobs.latest(connection, PAIRS, profile.id)
    return last is None or last.state in ENDED or last.id == finishing


def supply(connection: sa.Connection, caller: Caller, profile: Profile, finishing: str = "") -> None:
    """Queues a round, unless one is under way. The job `finishing` does not count as that."""
    store.lock_profile(connection, profile.id)
    if needs_job(connection, profile, finishing):
        jobs.submit(connection, caller, PAIRS, new_id(PAIRS.id_prefix), Job(), profile.id)


def stop_if_complete(connection: sa.Connection, tenant_id: str, profile_id: str) -> None:
    """On a laptop, a pair that nobody will see would slow the training or the questions that come next."""
    profile = store.get_profile(connection, tenant_id, profile_id)
    if profile.choice_count >= profile.choice_target and (last := jobs.latest(connection, PAIRS, profile_id)):
        jobs.cancel(connection, tenant_id, PAIRS, last.id)
