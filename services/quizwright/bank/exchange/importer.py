"""Adding a file's questions to a profile's bank. Rules are slower than reading, so a check applies them afterwards."""

import asyncio
from dataclasses import dataclass, field

import sqlalchemy as sa

from quizwright.bank import store as bank
from quizwright.bank.checks import store as checks
from quizwright.bank.exchange import store
from quizwright.bank.review.telling import Teller
from quizwright.messages import new_id, project
from quizwright.questions.formats import Entry, read_bank
from quizwright.questions.options import new_option
from quizwright.runtime.caller import caller, tenant
from quizwright.runtime.concurrency import to_completion
from quizwright.runtime.database import Database
from quizwright.runtime.idempotency import create_once, recall
from quizwright.runtime.jobs.api import JobApi
from quizwright.v1.check_pb2 import BankCheck
from quizwright.v1.exchange_pb2 import BankImport, CreateImportRequest, ImportNote
from quizwright.v1.preference_pb2 import ChooseLikeRequest, GetProfileRequest, Profile, ReplaceChoicesRequest, Taste
from quizwright.v1.preference_pb2_grpc import PreferenceServiceStub
from quizwright.v1.question_pb2 import Brief
from quizwright.v1.review_pb2 import BankQuestion

READ_AT_ONCE = 2
STYLE_SAMPLE = 100


@dataclass
class Importer:
    database: Database
    preference: PreferenceServiceStub
    checks: JobApi[BankCheck]
    teller: Teller
    _turns: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(READ_AT_ONCE), init=False)

    async def create(self, request: CreateImportRequest) -> str:
        if request.request_id and (earlier := await self.database.read(recall, tenant(), request)):
            return earlier
        profile = await self.preference.GetProfile(GetProfileRequest(id=request.profile_id))
        async with self._turns:
            return await self._add(request, profile)

    async def delete(self, import_id: str) -> None:
        report = await self.database.read(store.get_import, tenant(), import_id)
        await self.preference.ReplaceChoices(ReplaceChoicesRequest(profile_id=report.profile_id, source_id=report.id))
        await self.database.write(store.delete_import, report)
        await self.teller.tell(report.profile_id)

    async def seed_style(self, import_id: str) -> Taste:
        report = await self.database.read(store.get_import, tenant(), import_id)
        exam = await self.database.read(store.sample, report.id, STYLE_SAMPLE)
        asked = ChooseLikeRequest(profile_id=report.profile_id, source_id=report.id, questions=exam)
        return await self.preference.ChooseLike(asked)

    async def _add(self, request: CreateImportRequest, profile: Profile) -> str:
        asker, report = caller(), project(request, BankImport)
        report.id = new_id("imp")
        report.create_time.GetCurrentTime()
        entries = await to_completion(read_bank, request.filename, request.content)
        known = await self.database.read(store.fingerprints, profile.id)
        rows = await to_completion(_rows, asker.tenant_id, profile, report, entries, known)
        report.check_id = new_id(checks.CHECK.id_prefix) if rows else ""
        check = BankCheck(
            filename=report.filename, rules_only=not request.ask_judge, question_count=len(entries), import_id=report.id
        )

        def add(connection: sa.Connection) -> None:
            store.add_import(connection, asker.tenant_id, report)
            if rows:
                bank.add_questions(connection, rows)
                self.checks.submit(connection, asker, report.check_id, check, profile.id)
                checks.add_file(connection, report.check_id, request.content)

        return await self.database.write(create_once, asker.tenant_id, request, report.id, add, profile.id)


def _rows(
    tenant_id: str, profile: Profile, report: BankImport, entries: list[Entry], known: set[str]
) -> list[bank.Row]:
    """Counts each entry in the report."""
    rows = []
    # Questions are listed by id, and ids that were made in one microsecond need not sort as they were made.
    ids = sorted(new_id("qst") for _ in entries)
    for number, (entry, question_id) in enumerate(zip(entries, ids, strict=True), start=1):
        notes = [ImportNote(number=number, code=each.code, message=each.message) for each in entry.findings]
        if not entry.readable:
            report.skipped.extend(notes)
            continue
        new = BankQuestion(question=entry.question, profile_id=profile.id, import_id=report.id, position=number)
        new.brief.CopyFrom(Brief(subject=profile.subject, grade=profile.grade, type=entry.question.type))
        new.question.id = question_id
        new.question.findings.extend(entry.findings)
        # Students see ids, and a file may call its key "correct".
        for option in new.question.options:
            option.id = new_option(option.text, correct=option.correct).id
        if (row := bank.new_row(tenant_id, question_id, new))["fingerprint"] in known:
            report.repeated_count += 1
        else:
            rows.append(row)
            report.notes.extend(notes)
    report.added_count = len(rows)
    return rows
