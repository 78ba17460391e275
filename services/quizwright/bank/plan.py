"""Turning what a client asked for into a whole question set, or refusing it before it is queued."""

import asyncio
from dataclasses import dataclass

from quizwright.bank.documents import store as documents
from quizwright.errors import InvalidArgument
from quizwright.messages import project, random_seed
from quizwright.questions.brief import resolve
from quizwright.runtime.caller import tenant
from quizwright.runtime.database import Database
from quizwright.v1.bank_pb2 import QuestionSet
from quizwright.v1.judge_pb2_grpc import JudgeServiceStub
from quizwright.v1.preference_pb2 import GetProfileRequest, GetTasteRequest
from quizwright.v1.preference_pb2_grpc import PreferenceServiceStub
from quizwright.v1.question_pb2 import Brief

DEFAULT_COUNT = 5


@dataclass
class SetPlanner:
    database: Database
    preference: PreferenceServiceStub
    judge: JudgeServiceStub

    async def __call__(self, asked: QuestionSet) -> QuestionSet:
        planned = QuestionSet(count=DEFAULT_COUNT, seed=random_seed())
        if asked.profile_id:
            profile = await self.preference.GetProfile(GetProfileRequest(id=asked.profile_id))
            planned.subject, planned.grade = profile.subject, profile.grade
            planned.style.CopyFrom((await self.preference.GetTaste(GetTasteRequest(profile_id=profile.id))).style)
            if profile.active_version:
                planned.adapter.CopyFrom(profile.active_adapter)
        planned.MergeFrom(asked)

        brief = await self._resolved_brief(planned)
        for field in Brief.DESCRIPTOR.fields:
            planned.ClearField(field.name)  # type: ignore[arg-type]
        planned.MergeFrom(project(brief, QuestionSet))
        planned.scoring.CopyFrom(await self.judge.ResolveScoring(asked.scoring))
        return planned

    async def _resolved_brief(self, asked: QuestionSet) -> Brief:
        brief = project(asked, Brief)
        if asked.document_id:
            if asked.passage:
                raise InvalidArgument("give a passage or a document_id, not both")
            brief.passage = (await self.database.read(documents.middle_passage, tenant(), asked.document_id)).text
        brief = await asyncio.to_thread(resolve, brief)
        if asked.document_id:
            brief.ClearField("passage")
        return brief
