import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass

import sqlalchemy as sa
from google.protobuf.empty_pb2 import Empty

from quizwright.errors import Unavailable
from quizwright.messages import new_id
from quizwright.preference import adding, diagnostic, exchange, store
from quizwright.preference.lessons import lessons
from quizwright.preference.likeness import choices_like
from quizwright.preference.taste import OUTCOMES, Belief, believe, in_words
from quizwright.runtime import files
from quizwright.runtime.caller import caller, tenant
from quizwright.runtime.database import Database
from quizwright.runtime.idempotency import create_once
from quizwright.runtime.jobs import store as jobs
from quizwright.runtime.server import Context
from quizwright.v1 import preference_pb2 as pb
from quizwright.v1.file_pb2 import FilePiece
from quizwright.v1.job_pb2 import Job
from quizwright.v1.preference_pb2_grpc import PreferenceServiceServicer

DEFAULT_CHOICE_TARGET = 25


@dataclass
class PreferenceServicer(PreferenceServiceServicer):
    database: Database
    pending_per_tenant: int

    async def CreateProfile(self, request: pb.CreateProfileRequest, context: Context) -> pb.Profile:
        asker = caller()
        profile = pb.Profile(id=new_id("prof"), choice_target=DEFAULT_CHOICE_TARGET, pair_source=pb.Profile.MIXED)
        profile.create_time.GetCurrentTime()
        profile.MergeFrom(request.profile)

        def create(connection: sa.Connection) -> None:
            jobs.require_room(connection, asker.tenant_id, diagnostic.PAIRS, self.pending_per_tenant)
            store.add_profile(connection, asker.tenant_id, profile)
            # Otherwise the first request for a pair starts the job, and a profile made for imports costs nothing.
            if profile.pair_source == pb.Profile.SAMPLED:
                diagnostic.supply(connection, asker, profile)

        profile_id = await self.database.write(create_once, tenant(), request, profile.id, create, profile.id)
        return await self.database.read(store.get_profile, tenant(), profile_id)

    async def GetProfile(self, request: pb.GetProfileRequest, context: Context) -> pb.Profile:
        return await self.database.read(store.get_profile, tenant(), request.id)

    async def ListProfiles(self, request: pb.ListProfilesRequest, context: Context) -> pb.ListProfilesResponse:
        profiles, token = await self.database.read(store.list_profiles, tenant(), request)
        return pb.ListProfilesResponse(profiles=profiles, next_page_token=token)

    async def DeleteProfile(self, request: pb.DeleteProfileRequest, context: Context) -> Empty:
        await self.database.write(store.delete_profile, tenant(), request.id)
        return Empty()

    async def GetNextPair(self, request: pb.GetNextPairRequest, context: Context) -> pb.GetNextPairResponse:
        profile = await self.database.read(store.get_profile, tenant(), request.profile_id)
        if profile.choice_count >= profile.choice_target:
            return pb.GetNextPairResponse(complete=True)
        pair = await self.database.read(store.first_open_pair, profile.id)
        if pair is None and profile.pair_source != pb.Profile.SAMPLED:
            shown = await self.database.read(store.all_pairs, profile.id)
            if starter := await asyncio.to_thread(diagnostic.starter_pair, profile, shown):
                pair = await self.database.write(diagnostic.offer, tenant(), starter)
        needs_model = pair is None or profile.pair_source != pb.Profile.STARTERS
        if needs_model and await self.database.read(diagnostic.needs_job, profile):
            last = await self.database.read(jobs.latest, diagnostic.PAIRS, profile.id)
            await self.database.write(diagnostic.supply, caller(), profile)
            if pair is None and last and last.state == Job.FAILED:
                raise Unavailable(f"preparing pairs failed, and has been restarted: {last.error}", retry_after=5)
        return pb.GetNextPairResponse(pair=pair)

    async def ListPairs(self, request: pb.ListPairsRequest, context: Context) -> pb.ListPairsResponse:
        pairs, token = await self.database.read(store.list_pairs, tenant(), request.profile_id, request)
        return pb.ListPairsResponse(pairs=pairs, next_page_token=token)

    async def SetChoice(self, request: pb.SetChoiceRequest, context: Context) -> pb.Pair:
        pair = await self.database.write(store.set_verdict, tenant(), request.pair_id, request.choice.verdict)
        await self.database.write(diagnostic.stop_if_complete, tenant(), pair.profile_id)
        return pair

    async def GetTaste(self, request: pb.GetTasteRequest, context: Context) -> pb.Taste:
        await self.database.read(store.get_profile, tenant(), request.profile_id)
        return in_words(await self._belief(request.profile_id, request.first_choices or None))

    async def ListComparisons(self, request: pb.ListComparisonsRequest, context: Context) -> pb.ListComparisonsResponse:
        choices = await self.database.read(store.list_comparisons, tenant(), request.profile_id)
        if not request.by_taste:
            return choices
        belief = await self._belief(request.profile_id)
        taught = await asyncio.to_thread(lessons, belief, choices.comparisons, request.labelled_count)
        return pb.ListComparisonsResponse(comparisons=taught, choice_revision=choices.choice_revision)

    async def AddChoices(self, request: pb.AddChoicesRequest, context: Context) -> pb.ImportChoicesResponse:
        return await self.database.write(adding.add_new, tenant(), request.profile_id, list(request.comparisons))

    async def ReplaceChoices(self, request: pb.ReplaceChoicesRequest, context: Context) -> Empty:
        await self.database.write(adding.replace, tenant(), request.profile_id, request.source_id, request.pairs)
        return Empty()

    async def ChooseLike(self, request: pb.ChooseLikeRequest, context: Context) -> pb.Taste:
        profile = await self.database.read(store.get_profile, tenant(), request.profile_id)
        if not await self.database.read(store.pairs_from, profile.id, request.source_id):
            shown = await self.database.read(store.all_pairs, profile.id)
            pairs = await asyncio.to_thread(choices_like, request.questions, profile, shown)
            await self.database.write(adding.replace, tenant(), profile.id, request.source_id, pairs)
        return in_words(await self._belief(profile.id))

    async def ExportChoices(self, request: pb.ExportChoicesRequest, context: Context) -> AsyncIterator[FilePiece]:
        choices = await self.database.read(store.list_comparisons, tenant(), request.profile_id)
        lines = exchange.write(choices.comparisons, request.format)
        async for piece in files.pieces(f"{request.profile_id}-choices.jsonl", "application/jsonl", lines):
            yield piece

    async def ImportChoices(self, request: pb.ImportChoicesRequest, context: Context) -> pb.ImportChoicesResponse:
        await self.database.read(store.get_profile, tenant(), request.profile_id)
        given = await asyncio.to_thread(exchange.read, request.content)
        return await self.database.write(adding.add_new, tenant(), request.profile_id, given)

    async def RestoreAdapter(self, request: pb.RestoreAdapterRequest, context: Context) -> pb.Profile:
        return await self.database.write(store.restore, tenant(), request)

    async def ActivateAdapter(self, request: pb.ActivateAdapterRequest, context: Context) -> pb.Profile:
        return await self.database.write(store.activate, tenant(), request)

    async def _belief(self, profile_id: str, first: int | None = None) -> Belief:
        judged = [pair for pair in await self.database.read(store.all_pairs, profile_id) if pair.verdict in OUTCOMES]
        return await asyncio.to_thread(believe, judged[:first])
