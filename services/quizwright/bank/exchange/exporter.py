"""Writing questions as a file. Nothing is stored: the same request writes it again to say what it lost."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass, field

from quizwright.bank import search
from quizwright.messages import project
from quizwright.questions.formats import Export, Written, write_bank
from quizwright.runtime import files
from quizwright.runtime.caller import tenant
from quizwright.runtime.concurrency import to_completion
from quizwright.runtime.database import Database
from quizwright.v1.exchange_pb2 import ExportLoss, ExportLosses, ExportQuestionsRequest
from quizwright.v1.file_pb2 import FilePiece
from quizwright.v1.preference_pb2 import GetProfileRequest
from quizwright.v1.preference_pb2_grpc import PreferenceServiceStub
from quizwright.v1.review_pb2 import ListQuestionsRequest

WRITTEN_AT_ONCE = 2


@dataclass
class Exporter:
    database: Database
    preference: PreferenceServiceStub
    _turns: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(WRITTEN_AT_ONCE), init=False)

    async def file(self, request: ExportQuestionsRequest) -> AsyncIterator[FilePiece]:
        export, written = await self._write(request)
        yield FilePiece(
            filename=export.title + written.suffix, media_type=written.media_type, loss_count=len(export.losses)
        )
        for block in files.blocks_of(written.content):
            yield FilePiece(content=block)

    async def losses(self, request: ExportQuestionsRequest) -> ExportLosses:
        export, _ = await self._write(request)
        losses = (
            ExportLoss(question_id=export.questions[each.number - 1].id, **each._asdict()) for each in export.losses
        )
        return ExportLosses(question_count=len(export.questions), losses=losses)

    async def _write(self, request: ExportQuestionsRequest) -> tuple[Export, Written]:
        title = request.title.strip() or await self._default_title(request.profile_id)
        async with self._turns:
            questions = await self.database.read(search.all_for_class, tenant(), project(request, ListQuestionsRequest))
            export = Export(questions, title, request.versions if request.HasField("versions") else 1, request.seed)
            return export, await to_completion(write_bank, request.format.lower(), export)

    async def _default_title(self, profile_id: str) -> str:
        if not profile_id:
            return Export.title
        return (await self.preference.GetProfile(GetProfileRequest(id=profile_id))).display_name
