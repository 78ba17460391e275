"""Reviews reach the preference service through failures that no server shows on demand."""

import asyncio
from types import SimpleNamespace

import pytest

from quizwright.bank import store as bank
from quizwright.bank.review import store, telling
from quizwright.errors import Unavailable
from quizwright.gateway import store as keys
from quizwright.preference import adding
from quizwright.preference import store as profiles
from quizwright.runtime.caller import Caller, act_for, tenant
from quizwright.v1.preference_pb2 import Pair, Profile
from quizwright.v1.review_pb2 import BankQuestion
from tests.support.jobs import running
from tests.support.samples import question


@pytest.fixture
async def school(database):
    """Has a profile with two questions, of which the first is rejected."""
    await database.write(keys.add_key, "school", "school")
    tenant_id = await database.read(keys.tenant_of, "school")
    await database.write(profiles.add_profile, tenant_id, Profile(id="prof_1"))
    for name in "ab":
        new = BankQuestion(question=question(f"{name}?", "yes", "no"), profile_id="prof_1")
        new.question.id = name
        await database.write(bank.add_questions, [bank.new_row(tenant_id, "set_1", new)])
    await database.write(store.revise, tenant_id, "a", "", BankQuestion.REJECTED)
    return tenant_id


def teller(database, before):
    async def replace(request):
        await before()
        await database.write(adding.replace, tenant(), request.profile_id, request.source_id, request.pairs)

    return telling.Teller(database, SimpleNamespace(ReplaceChoices=replace))


async def test_a_review_made_during_an_outage_is_told_afterwards(database, school, monkeypatch):
    monkeypatch.setattr(telling, "PAUSE_SECONDS", 0.01)
    outages = [Unavailable("down")] * 3

    async def fail_at_first():
        if outages:
            raise outages.pop()

    await teller(database, fail_at_first).tell("prof_1")
    assert await database.read(profiles.all_pairs, "prof_1") == []
    async with asyncio.timeout(30), running(teller(database, fail_at_first).keep_telling()):
        while await database.read(store.all_untold):
            await asyncio.sleep(0.01)
    assert [(pair.a.id, pair.b.id) for pair in await database.read(profiles.all_pairs, "prof_1")] == [("b", "a")]


async def test_a_slow_call_cannot_bring_back_a_choice_that_a_later_review_undid(database, school):
    act_for(Caller(school, "request"))

    async def overtaken():
        await database.write(store.revise, school, "a", "", BankQuestion.APPROVED)
        await teller(database, lambda: asyncio.sleep(0)).tell("prof_1")

    await teller(database, overtaken).tell("prof_1")
    assert await database.read(profiles.all_pairs, "prof_1") == []


async def test_choices_that_are_too_many_or_too_long_to_train_on_are_left_out(database, school, monkeypatch):
    monkeypatch.setattr(adding, "MAX_CHOICES", 2)
    stems = ["x" * adding.MAX_INFERRED_BYTES, "b", "c", "d"]
    pairs = [Pair(a=question(stem, "yes"), b=question("a", "no"), verdict=Pair.A) for stem in stems]
    await database.write(adding.replace, school, "prof_1", "set_1", pairs)
    assert [pair.a.stem for pair in await database.read(profiles.all_pairs, "prof_1")] == ["b", "c"]
