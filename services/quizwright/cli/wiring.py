"""What each service is made of. No other module knows more than one service."""

from collections.abc import Callable, Collection, Coroutine
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import grpc
from google.protobuf.message import Message

from quizwright.bank.checks.store import CHECK
from quizwright.bank.checks.worker import BankChecker
from quizwright.bank.exchange.exporter import Exporter
from quizwright.bank.exchange.importer import Importer
from quizwright.bank.plan import SetPlanner
from quizwright.bank.review.reviewer import Reviewer
from quizwright.bank.review.telling import Teller
from quizwright.bank.servicer import BankServicer
from quizwright.bank.store import QUESTION_SET
from quizwright.bank.worker import SetWriter
from quizwright.cli.models import Models, require_local_extra
from quizwright.cli.services import Role
from quizwright.gateway.routes import STUBS
from quizwright.gateway.servicer import GatewayServicer
from quizwright.generation.servicer import GenerationServicer
from quizwright.judge.rubric import Rubrics
from quizwright.judge.servicer import JudgeServicer
from quizwright.metrics.planning import Planner
from quizwright.metrics.servicer import MetricsServicer
from quizwright.metrics.store import EVALUATION
from quizwright.metrics.trials import Peers
from quizwright.metrics.worker import Evaluator
from quizwright.preference.diagnostic import PAIRS
from quizwright.preference.servicer import PreferenceServicer
from quizwright.preference.worker import PairWriter
from quizwright.runtime.channels import Channels
from quizwright.runtime.corpora import Corpora
from quizwright.runtime.database import Database
from quizwright.runtime.jobs import backlog
from quizwright.runtime.jobs.api import JobApi
from quizwright.runtime.jobs.kafka.queue import KafkaQueue
from quizwright.runtime.jobs.queue import Queue, TableQueue
from quizwright.runtime.jobs.store import Kind
from quizwright.runtime.jobs.worker import Work, Worker
from quizwright.runtime.settings import Settings
from quizwright.training.audition import Audition
from quizwright.training.process import TrainerProcess
from quizwright.training.servicer import TrainingServicer
from quizwright.training.store import TRAINING_JOB
from quizwright.training.sweeping import Sweeper
from quizwright.training.tuning import BaseTuner
from quizwright.training.worker import Tuner
from quizwright.v1.bank_pb2_grpc import add_BankServiceServicer_to_server
from quizwright.v1.gateway_pb2_grpc import add_GatewayServiceServicer_to_server
from quizwright.v1.generation_pb2_grpc import GenerationServiceStub, add_GenerationServiceServicer_to_server
from quizwright.v1.judge_pb2_grpc import JudgeServiceStub, add_JudgeServiceServicer_to_server
from quizwright.v1.metrics_pb2_grpc import add_MetricsServiceServicer_to_server
from quizwright.v1.preference_pb2_grpc import PreferenceServiceStub, add_PreferenceServiceServicer_to_server
from quizwright.v1.training_pb2_grpc import TrainingServiceStub, add_TrainingServiceServicer_to_server

Loop = Callable[[], Coroutine[Any, Any, None]]


@dataclass
class Wiring:
    """Adds services to a server, and collects what the process must start and stop for them."""

    settings: Settings
    roles: Collection[Role]
    server: grpc.aio.Server
    channels: Channels
    database: Database
    models: Models
    trainer: TrainerProcess
    loops: list[Loop] = field(default_factory=list)

    def add(self, service: str) -> None:
        add: Callable[[], None] = getattr(self, f"_{service}")
        add()

    async def close(self) -> None:
        await self.trainer.aclose()
        await self.models.aclose()

    def _gateway(self) -> None:
        stubs = {service: self.channels.stub(service, stub_type) for service, stub_type in STUBS.items()}
        add_GatewayServiceServicer_to_server(GatewayServicer(self.database, stubs), self.server)

    def _metrics(self) -> None:
        peers = Peers(
            self.channels.stub("training", TrainingServiceStub),
            self.channels.stub("preference", PreferenceServiceStub),
            self.channels.stub("generation", GenerationServiceStub),
            self.channels.stub("judge", JudgeServiceStub),
        )
        jobs = self._jobs(EVALUATION, Evaluator(self.database, peers), slots=2)
        planner = Planner(self.database, peers, self.settings.model, Corpora(self.settings.corpora))
        self._api(add_MetricsServiceServicer_to_server, MetricsServicer(jobs, planner, peers.judge))

    def _training(self) -> None:
        if Role.WORKER in self.roles:
            require_local_extra("training")
        preference = self.channels.stub("preference", PreferenceServiceStub)
        generation = self.channels.stub("generation", GenerationServiceStub)
        adapters, questions = self.models.adapters, self.settings.promotion_questions
        audition = Audition(generation, questions) if questions else None
        model, corpora = self.settings.model, Corpora(self.settings.corpora)
        tuner = Tuner(self.database, preference, generation, self.trainer, adapters, model, audition)
        base_tuner = BaseTuner(self.database, generation, self.trainer, adapters, model, corpora)
        sweeper = Sweeper(self.database, adapters)
        work = sweeper.around(lambda lease: (tuner if lease.profile_id else base_tuner)(lease))
        jobs = self._jobs(TRAINING_JOB, work, slots=1)
        servicer = TrainingServicer(jobs, preference, adapters, model, corpora)
        self._api(add_TrainingServiceServicer_to_server, servicer, sweeper.keep_sweeping)

    def _bank(self) -> None:
        preference = self.channels.stub("preference", PreferenceServiceStub)
        generation = self.channels.stub("generation", GenerationServiceStub)
        judge = self.channels.stub("judge", JudgeServiceStub)
        sets = self._jobs(QUESTION_SET, SetWriter(self.database, generation, judge), slots=8)
        checks = self._jobs(CHECK, BankChecker(self.database, judge), slots=4)
        plan, teller = SetPlanner(self.database, preference, judge), Teller(self.database, preference)
        reviewer = Reviewer(self.database, judge, sets, plan, teller)
        importer, exporter = Importer(self.database, preference, checks, teller), Exporter(self.database, preference)
        servicer = BankServicer(self.database, sets, checks, plan, preference, reviewer, importer, exporter)
        self._api(add_BankServiceServicer_to_server, servicer, teller.keep_telling)

    def _preference(self) -> None:
        generation = self.channels.stub("generation", GenerationServiceStub)
        jobs = self._jobs(PAIRS, PairWriter(self.database, generation), slots=16)
        self._api(add_PreferenceServiceServicer_to_server, PreferenceServicer(self.database, jobs.pending_per_tenant))

    def _generation(self) -> None:
        judge = self.channels.stub("judge", JudgeServiceStub)
        servicer = GenerationServicer(self.models.generator, judge, self.models.other_generators)
        add_GenerationServiceServicer_to_server(servicer, self.server)

    def _judge(self) -> None:
        servicer = JudgeServicer(self.models.gate, self.models.panel, Rubrics(self.settings.rubrics))
        add_JudgeServiceServicer_to_server(servicer, self.server)

    def _api[S](self, add: Callable[[S, grpc.aio.Server], None], servicer: S, *loops: Loop) -> None:
        if Role.API in self.roles:
            add(servicer, self.server)
            self.loops += loops

    def _jobs[M: Message](self, kind: Kind[M], work: Work[M], *, slots: int) -> JobApi[M]:
        if Role.API in self.roles:
            self.loops += [partial(self._queue.relay, kind.name), partial(backlog.watch, self.database, kind.name)]
        if Role.WORKER in self.roles:
            self.loops.append(partial(self._queue.feed, Worker(kind, work, slots, self.database, self.settings)))
        return JobApi(kind, self.database, self.settings.pending_jobs_per_tenant)

    @cached_property
    def _queue(self) -> Queue:
        per_tenant, kafka = self.settings.released_jobs_per_tenant, self.settings.kafka
        return KafkaQueue(self.database, per_tenant, kafka) if kafka else TableQueue(self.database, per_tenant)
