import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from functools import partial

from google.protobuf.empty_pb2 import Empty

from quizwright.bank import search, store
from quizwright.bank.checks import store as checks
from quizwright.bank.documents import store as documents
from quizwright.bank.documents.process import Reader
from quizwright.bank.exchange import store as imports
from quizwright.bank.exchange.exporter import Exporter
from quizwright.bank.exchange.importer import Importer
from quizwright.bank.plan import SetPlanner
from quizwright.bank.review import store as reviews
from quizwright.bank.review.reviewer import Reviewer
from quizwright.bank.students import for_student
from quizwright.messages import new_id, project
from quizwright.questions.formats import read_bank
from quizwright.runtime.caller import tenant
from quizwright.runtime.database import Database
from quizwright.runtime.idempotency import create_once, recall
from quizwright.runtime.jobs.api import JobApi
from quizwright.runtime.server import Context
from quizwright.v1 import bank_pb2 as pb
from quizwright.v1 import check_pb2 as check_pb
from quizwright.v1 import document_pb2 as document_pb
from quizwright.v1 import exchange_pb2 as exchange_pb
from quizwright.v1 import review_pb2 as review_pb
from quizwright.v1.bank_pb2_grpc import BankServiceServicer
from quizwright.v1.check_pb2 import BankCheck
from quizwright.v1.document_pb2 import Document
from quizwright.v1.exchange_pb2 import BankImport
from quizwright.v1.file_pb2 import FilePiece
from quizwright.v1.job_pb2 import JobEvent
from quizwright.v1.preference_pb2 import GetProfileRequest, Taste
from quizwright.v1.preference_pb2_grpc import PreferenceServiceStub
from quizwright.v1.review_pb2 import BankQuestion


@dataclass
class BankServicer(BankServiceServicer):
    database: Database
    sets: JobApi[pb.QuestionSet]
    checks: JobApi[BankCheck]
    plan: SetPlanner
    preference: PreferenceServiceStub
    reviewer: Reviewer
    importer: Importer
    exporter: Exporter
    reader: Reader = field(default_factory=Reader)

    async def CreateQuestionSet(self, request: pb.CreateQuestionSetRequest, context: Context) -> pb.QuestionSet:
        return await self._with_questions(await self.sets.create(request, lambda: self.plan(request.question_set)))

    async def GetQuestionSet(self, request: pb.GetQuestionSetRequest, context: Context) -> pb.QuestionSet:
        return await self._with_questions(request.id)

    async def ListQuestionSets(
        self, request: pb.ListQuestionSetsRequest, context: Context
    ) -> pb.ListQuestionSetsResponse:
        question_sets, token = await self.sets.list(request)
        return pb.ListQuestionSetsResponse(question_sets=question_sets, next_page_token=token)

    async def CancelQuestionSet(self, request: pb.CancelQuestionSetRequest, context: Context) -> pb.QuestionSet:
        return await self._with_questions(await self.sets.cancel(request.id))

    def WatchQuestionSet(self, request: pb.WatchQuestionSetRequest, context: Context) -> AsyncIterator[JobEvent]:
        return self.sets.watch(request.id, request.after)

    async def GetQuestion(self, request: review_pb.GetQuestionRequest, context: Context) -> BankQuestion:
        return await self.database.read(store.get_question, tenant(), request.id)

    async def ListQuestions(
        self, request: review_pb.ListQuestionsRequest, context: Context
    ) -> review_pb.ListQuestionsResponse:
        return await self.database.read(search.find, tenant(), request)

    async def EditQuestion(self, request: review_pb.EditQuestionRequest, context: Context) -> BankQuestion:
        return await self.reviewer.edit(request)

    async def ApproveQuestion(self, request: review_pb.ReviewQuestionRequest, context: Context) -> BankQuestion:
        return await self.reviewer.revise(request.id, request.etag, BankQuestion.APPROVED)

    async def RejectQuestion(self, request: review_pb.ReviewQuestionRequest, context: Context) -> BankQuestion:
        return await self.reviewer.revise(request.id, request.etag, BankQuestion.REJECTED)

    async def CreateReplacement(self, request: review_pb.CreateReplacementRequest, context: Context) -> pb.QuestionSet:
        return await self._with_questions(await self.reviewer.replace(request))

    async def ListRevisions(
        self, request: review_pb.ListRevisionsRequest, context: Context
    ) -> review_pb.ListRevisionsResponse:
        found, token = await self.database.read(reviews.list_revisions, tenant(), request.question_id, request)
        return review_pb.ListRevisionsResponse(revisions=found, next_page_token=token)

    async def ListStudentQuestions(
        self, request: review_pb.ListStudentQuestionsRequest, context: Context
    ) -> review_pb.ListStudentQuestionsResponse:
        asked = project(request, review_pb.ListQuestionsRequest)
        found, token = await self.database.read(search.page_for_class, tenant(), asked)
        shown = await asyncio.to_thread(lambda: [for_student(each, request.seed) for each in found])
        return review_pb.ListStudentQuestionsResponse(student_questions=shown, next_page_token=token)

    async def CreateImport(self, request: exchange_pb.CreateImportRequest, context: Context) -> BankImport:
        return await self.database.read(imports.get_import, tenant(), await self.importer.create(request))

    async def GetImport(self, request: exchange_pb.GetImportRequest, context: Context) -> BankImport:
        return await self.database.read(imports.get_import, tenant(), request.id)

    async def ListImports(
        self, request: exchange_pb.ListImportsRequest, context: Context
    ) -> exchange_pb.ListImportsResponse:
        found, token = await self.database.read(imports.list_imports, tenant(), request)
        return exchange_pb.ListImportsResponse(imports=found, next_page_token=token)

    async def DeleteImport(self, request: exchange_pb.DeleteImportRequest, context: Context) -> Empty:
        await self.importer.delete(request.id)
        return Empty()

    async def SeedStyle(self, request: exchange_pb.SeedStyleRequest, context: Context) -> Taste:
        return await self.importer.seed_style(request.import_id)

    def ExportQuestions(
        self, request: exchange_pb.ExportQuestionsRequest, context: Context
    ) -> AsyncIterator[FilePiece]:
        return self.exporter.file(request)

    async def GetExportLosses(
        self, request: exchange_pb.ExportQuestionsRequest, context: Context
    ) -> exchange_pb.ExportLosses:
        return await self.exporter.losses(request)

    async def CreateDocument(self, request: document_pb.CreateDocumentRequest, context: Context) -> Document:
        document_id = await self.database.read(recall, tenant(), request) or await self._add_document(request)
        return await self.database.read(documents.get_document, tenant(), document_id)

    async def GetDocument(self, request: document_pb.GetDocumentRequest, context: Context) -> Document:
        return await self.database.read(documents.get_document, tenant(), request.id)

    async def ListDocuments(
        self, request: document_pb.ListDocumentsRequest, context: Context
    ) -> document_pb.ListDocumentsResponse:
        found, token = await self.database.read(documents.list_documents, tenant(), request)
        return document_pb.ListDocumentsResponse(documents=found, next_page_token=token)

    async def DeleteDocument(self, request: document_pb.DeleteDocumentRequest, context: Context) -> Empty:
        await self.database.write(documents.delete_document, tenant(), request.id)
        return Empty()

    async def ListPassages(
        self, request: document_pb.ListPassagesRequest, context: Context
    ) -> document_pb.ListPassagesResponse:
        passages, token = await self.database.read(documents.list_passages, tenant(), request.document_id, request)
        return document_pb.ListPassagesResponse(passages=passages, next_page_token=token)

    async def CreateCheck(self, request: check_pb.CreateCheckRequest, context: Context) -> BankCheck:
        keep_file = partial(checks.add_file, content=request.content)
        return await self.checks.get(await self.checks.create(request, lambda: _plan_check(request), keep_file))

    async def GetCheck(self, request: check_pb.GetCheckRequest, context: Context) -> BankCheck:
        return await self.checks.get(request.id)

    async def ListChecks(self, request: check_pb.ListChecksRequest, context: Context) -> check_pb.ListChecksResponse:
        found, token = await self.checks.list(request)
        return check_pb.ListChecksResponse(checks=found, next_page_token=token)

    async def CancelCheck(self, request: check_pb.CancelCheckRequest, context: Context) -> BankCheck:
        return await self.checks.get(await self.checks.cancel(request.id))

    def WatchCheck(self, request: check_pb.WatchCheckRequest, context: Context) -> AsyncIterator[JobEvent]:
        return self.checks.watch(request.id, request.after)

    async def ListVerdicts(
        self, request: check_pb.ListVerdictsRequest, context: Context
    ) -> check_pb.ListVerdictsResponse:
        verdicts, token = await self.database.read(checks.list_verdicts, tenant(), request.check_id, request)
        return check_pb.ListVerdictsResponse(verdicts=verdicts, next_page_token=token)

    async def _with_questions(self, set_id: str) -> pb.QuestionSet:
        # The job is read first: once it has ended, the questions read after it are all there will be.
        question_set = await self.sets.get(set_id)
        question_set.questions.extend(await self.database.read(store.list_questions, tenant(), set_id))
        return question_set

    async def _add_document(self, request: document_pb.CreateDocumentRequest) -> str:
        if request.profile_id:
            await self.preference.GetProfile(GetProfileRequest(id=request.profile_id))
        reading = await self.reader.read(request)
        reading.document.id, reading.document.profile_id = new_id("doc"), request.profile_id
        reading.document.create_time.GetCurrentTime()
        add = partial(documents.add_document, tenant_id=tenant(), reading=reading)
        return await self.database.write(create_once, tenant(), request, reading.document.id, add, request.profile_id)


async def _plan_check(request: check_pb.CreateCheckRequest) -> BankCheck:
    check = project(request, BankCheck)
    check.question_count = len(await asyncio.to_thread(read_bank, request.filename, request.content))
    return check
