"""Writing a question set. Each question is stored and streamed as it arrives, and scored afterwards."""

import asyncio
from collections import Counter
from dataclasses import dataclass
from functools import partial
from itertools import count

import sqlalchemy as sa

from quizwright.bank import repeats, store, telemetry
from quizwright.bank.documents import store as documents
from quizwright.bank.documents.selection import about, spread
from quizwright.bank.review import store as reviews
from quizwright.errors import FailedPrecondition
from quizwright.messages import project
from quizwright.runtime.caller import tenant
from quizwright.runtime.channels import SLOW_SECONDS
from quizwright.runtime.concurrency import for_each
from quizwright.runtime.database import Database
from quizwright.runtime.jobs.lease import Lease
from quizwright.v1.bank_pb2 import QuestionSet
from quizwright.v1.generation_pb2 import Candidate, GenerateCandidatesRequest
from quizwright.v1.generation_pb2_grpc import GenerationServiceStub
from quizwright.v1.job_pb2 import JobEvent, Progress
from quizwright.v1.judge_pb2 import ScoreQuestionRequest
from quizwright.v1.judge_pb2_grpc import JudgeServiceStub
from quizwright.v1.model_pb2 import Priority
from quizwright.v1.question_pb2 import Brief, Citation, Question
from quizwright.v1.review_pb2 import BankQuestion

SCORED_AT_ONCE = 16
REMEMBERED = 1000
"""How many of a profile's newest questions generation steers clear of. The rest are looked up as drafts arrive."""
ROUNDS = 3
"""A draft that repeats one of the rest leaves its place empty for another round."""


@dataclass
class SetWriter:
    database: Database
    generation: GenerationServiceStub
    judge: JudgeServiceStub

    async def __call__(self, lease: Lease[QuestionSet]) -> None:
        asked = lease.resource
        questions = await self.database.read(store.list_questions, tenant(), asked.id)
        if len(questions) < asked.count and not asked.shortfall:
            await self._write(lease, questions)
            if len(questions) < asked.count:
                asked.shortfall = _shortfall(asked, len(questions))
                await lease.save()
        if not questions:
            raise FailedPrecondition(asked.shortfall)
        await self._score(lease, questions)

    async def _write(self, lease: Lease[QuestionSet], questions: list[Question]) -> None:
        asked = lease.resource

        def progress() -> JobEvent:
            done, rejected = len(questions), sum(asked.rejections.values())
            return JobEvent(progress=Progress(stage="questions", done=done, total=asked.count, rejected=rejected))

        await lease.renew(progress())
        replaced, family_id = await self.database.read(_lineage, tenant(), asked)
        avoided = [replaced] if replaced else []
        for _ in range(ROUNDS):
            known = len(avoided)
            request = await self._request(asked, questions, avoided)
            if replaced and replaced.HasField("citation"):
                request.passages.append(replaced.citation)
            async for candidate in self.generation.GenerateCandidates(request):
                if earlier := await self._repeated(asked, candidate):
                    avoided.append(earlier)
                if rejection := "duplicate_question" if earlier else candidate.rejection:
                    asked.rejections[rejection] += 1
                    await lease.save(progress())
                    continue
                questions.append(question := candidate.question)
                row = store.new_row(tenant(), family_id, _placed(asked, question, len(questions)))
                await lease.write(partial(_add, row=row), JobEvent(question=question), progress())
                telemetry.record_question(asked, question, first=len(questions) == 1)
            if len(avoided) == known:
                return

    async def _repeated(self, asked: QuestionSet, candidate: Candidate) -> Question | None:
        if candidate.rejection or not asked.profile_id:
            return None
        return await self.database.read(repeats.repeated, asked.profile_id, candidate.question)

    async def _request(
        self, asked: QuestionSet, questions: list[Question], avoided: list[Question]
    ) -> GenerateCandidatesRequest:
        taken = questions[::-1] + avoided
        if asked.profile_id:
            taken += await self.database.read(repeats.newest, asked.profile_id, asked.id, REMEMBERED)
        return GenerateCandidatesRequest(
            brief=project(asked, Brief),
            count=asked.count - len(questions),
            adapter=asked.adapter,
            style=asked.style,
            # A resumed set must not draw again the drafts that it has already had.
            seed=(asked.seed + len(questions) + sum(asked.rejections.values())) % 2**32,
            priority=Priority.NOW,
            taken=repeats.taken(taken),
            passages=await self._passages(asked, questions) if asked.document_id else [],
        )

    async def _passages(self, asked: QuestionSet, questions: list[Question]) -> list[Citation]:
        passages = await self.database.read(documents.all_passages, tenant(), asked.document_id)
        relevant = await asyncio.to_thread(about, f"{asked.topic} {asked.objective}", passages, asked.count)
        return spread(relevant, asked.count, asked.seed, [each.citation.passage_number for each in questions])

    async def _score(self, lease: Lease[QuestionSet], questions: list[Question]) -> None:
        asked, judged = lease.resource, count(1)
        unscored = [question for question in questions if not question.HasField("scores")]
        in_order = asyncio.Lock()

        async def score(question: Question) -> None:
            request = ScoreQuestionRequest(
                brief=project(asked, Brief), question=question, scoring=asked.scoring, priority=Priority.NOW
            )
            request.brief.passage = question.citation.text or asked.passage
            question.MergeFrom(project(await self.judge.ScoreQuestion(request, timeout=SLOW_SECONDS), Question))
            async with in_order:
                if question.HasField("scores"):
                    await lease.write(partial(store.keep_scores, tenant_id=tenant(), scored=question))
                    telemetry.record_scores(question)
                await lease.report(Progress(stage="scores", done=next(judged), total=len(unscored)))

        await lease.report(Progress(stage="scores", total=len(unscored)))
        await for_each(unscored, score, at_once=SCORED_AT_ONCE)


def _lineage(connection: sa.Connection, tenant_id: str, asked: QuestionSet) -> tuple[Question | None, str]:
    """The question that the set replaces, and the family that its own questions join."""
    if not asked.replaced_question_id:
        return None, asked.id
    replaced = store.get_row(connection, tenant_id, asked.replaced_question_id)
    return replaced.question, replaced.family_id


def _placed(asked: QuestionSet, question: Question, position: int) -> BankQuestion:
    return BankQuestion(
        question=question,
        profile_id=asked.profile_id,
        question_set_id=asked.id,
        position=position,
        brief=project(asked, Brief),
    )


def _add(connection: sa.Connection, row: store.Row) -> None:
    store.add_questions(connection, [row])
    # It may be the rival that a rejected question has lacked.
    reviews.mark_untold(connection, store.questions.c.family_id == row["family_id"])


def _shortfall(asked: QuestionSet, delivered: int) -> str:
    reasons = ", ".join(f"{code} ({times})" for code, times in Counter(dict(asked.rejections)).most_common())
    why = f"the other drafts were rejected for {reasons}" if reasons else "the model wrote no other drafts"
    return f"requested {asked.count}, delivered {delivered}: {why}"
