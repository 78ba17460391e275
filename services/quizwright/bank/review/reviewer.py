"""Approving, rejecting, editing and regenerating one question."""

from dataclasses import dataclass

import sqlalchemy as sa

from quizwright.bank import repeats
from quizwright.bank import store as bank
from quizwright.bank.plan import SetPlanner
from quizwright.bank.review import store
from quizwright.bank.review.editing import edited, give_verdict, reads_the_same
from quizwright.bank.review.telling import Teller
from quizwright.messages import project, rule_of
from quizwright.questions.findings import excerpt, warning
from quizwright.runtime.caller import tenant
from quizwright.runtime.channels import SLOW_SECONDS
from quizwright.runtime.database import Database
from quizwright.runtime.jobs.api import JobApi
from quizwright.v1.bank_pb2 import QuestionSet
from quizwright.v1.judge_pb2 import CheckQuestionRequest
from quizwright.v1.judge_pb2_grpc import JudgeServiceStub
from quizwright.v1.model_pb2 import Priority
from quizwright.v1.question_pb2 import Brief, Question
from quizwright.v1.review_pb2 import BankQuestion, CreateReplacementRequest, EditQuestionRequest

_LONGEST_TOPIC = rule_of(Brief.DESCRIPTOR.fields_by_name["topic"]).max_length


@dataclass
class Reviewer:
    database: Database
    judge: JudgeServiceStub
    sets: JobApi[QuestionSet]
    plan: SetPlanner
    teller: Teller

    async def revise(
        self, question_id: str, if_match: str, review: BankQuestion.Review.ValueType, edit: Question | None = None
    ) -> BankQuestion:
        revised = await self.database.write(store.revise, tenant(), question_id, if_match, review, edit)
        await self.teller.tell(revised.profile_id)
        return revised

    async def edit(self, request: EditQuestionRequest) -> BankQuestion:
        kept = await self._current(request.id, request.etag)
        question = edited(kept.question, request.edit.question)
        if reads_the_same(question, kept.question):
            return kept
        await self._check(question, kept, rules_only=request.rules_only)
        if kept.question.HasField("origin"):
            question.origin.CopyFrom(kept.question.origin)
        return await self.revise(request.id, request.etag, BankQuestion.UNREVIEWED, question)

    async def replace(self, request: CreateReplacementRequest) -> str:
        """Returns the id of the set that writes the replacement."""
        tenant_id = tenant()

        def reject(connection: sa.Connection, set_id: str) -> None:
            store.revise(connection, tenant_id, request.id, request.etag, BankQuestion.REJECTED)

        return await self.sets.create(request, lambda: self._plan_replacement(request), reject)

    async def _current(self, question_id: str, if_match: str) -> BankQuestion:
        """Refuses a stale request before a model works on it."""
        kept = await self.database.read(bank.get_question, tenant(), question_id)
        store.require_current(kept, if_match)
        return kept

    async def _check(self, question: Question, kept: BankQuestion, *, rules_only: bool) -> None:
        # The rest of the brief binds a model, but a teacher may depart from it.
        brief = Brief(passage=kept.brief.passage)
        asked = CheckQuestionRequest(
            brief=brief, question=question, review=True, rules_only=rules_only, priority=Priority.NOW
        )
        give_verdict(question, await self.judge.CheckQuestion(asked, timeout=SLOW_SECONDS))
        if kept.profile_id and (other := await self.database.read(repeats.repeated, kept.profile_id, question)):
            message = f"This has the key and most of the words of {other.id}, {excerpt(other.stem)}."
            question.findings.append(warning("duplicate_question", message))

    async def _plan_replacement(self, request: CreateReplacementRequest) -> QuestionSet:
        kept = await self._current(request.id, request.etag)
        asked, brief = project(kept.brief, QuestionSet), kept.brief
        asked.MergeFrom(QuestionSet(count=1, profile_id=kept.profile_id, passage=kept.question.citation.text))
        if not (brief.topic or brief.objective or brief.instructions or asked.passage):
            # Nothing else says what an imported question is about.
            asked.topic = kept.question.stem[:_LONGEST_TOPIC]
        if kept.question_set_id:
            asked.scoring.CopyFrom((await self.sets.get(kept.question_set_id)).scoring)
        planned = await self.plan(asked)
        planned.replaced_question_id = kept.id
        return planned
