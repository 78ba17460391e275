"""Telling the preference service what reviews amount to: at once, or as soon as it can be reached."""

import asyncio
import contextlib
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from quizwright.bank.review import store
from quizwright.bank.review.choices import choices
from quizwright.errors import QuizwrightError
from quizwright.runtime.caller import Caller, act_for
from quizwright.runtime.database import Database
from quizwright.v1.preference_pb2 import Pair, ReplaceChoicesRequest
from quizwright.v1.preference_pb2_grpc import PreferenceServiceStub

PAUSE_SECONDS = 2.0


@dataclass
class Teller:
    database: Database
    preference: PreferenceServiceStub

    async def tell(self, profile_id: str) -> None:
        """The review is stored already, so a failure here is no reason to fail its request."""
        with contextlib.suppress(QuizwrightError):
            for mark in await self.database.read(store.all_untold, profile_id=profile_id):
                await self._tell(mark)

    async def keep_telling(self) -> None:
        while True:
            await asyncio.sleep(PAUSE_SECONDS)
            with contextlib.suppress(QuizwrightError):
                for mark in await self.database.read(store.all_untold):
                    act_for(Caller(mark.tenant_id, mark.id))
                    # One profile's trouble must not hold up the others.
                    with contextlib.suppress(QuizwrightError):
                        await self._tell(mark)

    async def _tell(self, mark: Any) -> None:
        """Looks again after each call, since it may have landed after one with a newer state."""
        told = None
        while (pairs := await self.database.read(_choices_of, mark.family_id)) != told:
            await self.preference.ReplaceChoices(
                ReplaceChoicesRequest(profile_id=mark.profile_id, source_id=mark.family_id, pairs=pairs)
            )
            told = pairs
        await self.database.write(store.mark_told, mark.id)


def _choices_of(connection: sa.Connection, family_id: str) -> list[Pair]:
    return list(choices(store.family(connection, family_id)))
