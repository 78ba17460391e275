"""Running an evaluation, study by study or under a protocol."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from quizwright.metrics import store
from quizwright.metrics.cpqg import protocol
from quizwright.metrics.ledger import Ledger
from quizwright.metrics.persona import PERSONAS, Persona
from quizwright.metrics.presets import COURSES, DESIGNS, preset_of
from quizwright.metrics.statistics import summarise
from quizwright.metrics.teaching import Teacher
from quizwright.metrics.trials import QUESTIONS_AT_ONCE, SET_SIZE, Contender, Peers, Referee, Round, plan
from quizwright.metrics.writing import Writing
from quizwright.runtime.concurrency import for_each
from quizwright.runtime.database import Database
from quizwright.runtime.jobs.lease import Lease
from quizwright.v1.job_pb2 import JobEvent, Progress
from quizwright.v1.metrics_pb2 import Evaluation, Study
from quizwright.v1.preference_pb2 import GetProfileRequest
from quizwright.v1.question_pb2 import Brief
from quizwright.v1.style_pb2 import Style


@dataclass
class Evaluator:
    database: Database
    peers: Peers

    async def __call__(self, lease: Lease[Evaluation]) -> None:
        evaluation = lease.resource
        stored = await self.database.read(store.all_trials, evaluation.id)
        total = sum(study.trial_count for study in evaluation.studies) or evaluation.trial_count
        ledger = Ledger(lease, {trial.number: trial for trial in stored}, total)
        writing = Writing(self.database, self.peers.generation, lease)
        run, first = _Run(lease, self.peers, writing, ledger), 1
        for study in evaluation.studies:
            await run.study(study, range(first, first := first + study.trial_count))
        if evaluation.profile_id:
            await run.of_profile()
        if evaluation.HasField("protocol"):
            await protocol.run(self.database, self.peers, writing, ledger)
        await asyncio.to_thread(summarise, evaluation, list(ledger.finished.values()))


@dataclass
class _Run:
    lease: Lease[Evaluation]
    peers: Peers
    writing: Writing
    ledger: Ledger

    async def of_profile(self) -> None:
        evaluation = self.lease.resource
        profile = await self.peers.preference.GetProfile(GetProfileRequest(id=evaluation.profile_id))
        briefs = [Brief(topic=topic, subject=profile.subject, grade=profile.grade) for topic in evaluation.topics]
        contenders = [Contender(arm.name, arm.adapter, Style()) for arm in evaluation.arms]
        await self._play("", None, briefs, range(1, evaluation.trial_count + 1), contenders)

    async def study(self, study: Study, numbers: range) -> None:
        teacher, contenders = Teacher(self.peers, self.writing, self.lease.resource, study), list[Contender]()
        for arm in study.arms:
            await self.lease.report(Progress(stage="teaching", done=len(contenders), total=len(study.arms)))
            contenders.append(contender := await teacher.contender(arm.name, DESIGNS[arm.name]))
            if contender.adapter.id:
                arm.adapter.CopyFrom(contender.adapter)
        await self.lease.save(
            JobEvent(progress=Progress(stage="teaching", done=len(contenders), total=len(study.arms)))
        )
        course = COURSES[study.course]
        topics = getattr(course, preset_of(self.lease.resource).topics)
        briefs = [Brief(topic=topic, subject=course.subject) for topic in topics]
        await self._play(study.name, PERSONAS[study.persona], briefs, numbers, contenders)

    async def _play(
        self, study: str, persona: Persona | None, briefs: list[Brief], numbers: range, contenders: Sequence[Contender]
    ) -> None:
        evaluation = self.lease.resource
        raw = preset_of(evaluation).raw
        referee, size = Referee(evaluation, self.writing, self.peers.judge, persona, raw), 1 if raw else SET_SIZE

        async def play(round_: Round) -> None:
            await referee.play(round_, contenders)
            for trial in round_.trials:
                trial.study = study
            await self.ledger.record(round_.trials)

        await self.ledger.report()
        rounds = plan(briefs, numbers, evaluation.seed, size)
        unplayed = [each for each in rounds if each.trials[0].number not in self.ledger.finished]
        await for_each(unplayed, play, at_once=QUESTIONS_AT_ONCE // (size * len(contenders)) + 1)
