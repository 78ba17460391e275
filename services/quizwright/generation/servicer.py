from collections.abc import AsyncIterator
from dataclasses import dataclass

from quizwright.engines.engine import TunableEngine
from quizwright.errors import FailedPrecondition
from quizwright.generation.candidates import candidates
from quizwright.questions import prompt
from quizwright.runtime.channels import SLOW_SECONDS
from quizwright.runtime.server import Context
from quizwright.v1 import generation_pb2 as pb
from quizwright.v1.generation_pb2_grpc import GenerationServiceServicer
from quizwright.v1.judge_pb2 import CheckQuestionRequest
from quizwright.v1.judge_pb2_grpc import JudgeServiceStub
from quizwright.v1.model_pb2 import Adapter
from quizwright.v1.question_pb2 import Brief, Question, Verdict


@dataclass
class GenerationServicer(GenerationServiceServicer):
    engine: TunableEngine
    judge: JudgeServiceStub

    def GenerateCandidates(
        self, request: pb.GenerateCandidatesRequest, context: Context
    ) -> AsyncIterator[pb.Candidate]:
        async def check(brief: Brief, question: Question) -> Verdict:
            asked = CheckQuestionRequest(
                brief=brief, question=question, priority=request.priority, rules_only=request.rules_only
            )
            return await self.judge.CheckQuestion(asked, timeout=SLOW_SECONDS)

        self._require_fit(request.adapter)
        return candidates(self.engine, check, request)

    async def MeasureLikelihood(self, request: pb.MeasureLikelihoodRequest, context: Context) -> pb.Likelihood:
        self._require_fit(request.adapter)
        chat = [*prompt.ask(request.brief), prompt.reply(request.question)]
        return pb.Likelihood(token_logprobs=await self.engine.likelihood(chat, request.adapter.id))

    def _require_fit(self, adapter: Adapter) -> None:
        if adapter.id and adapter.base_model != self.engine.model:
            raise FailedPrecondition(
                f"the adapter was trained on {adapter.base_model}, but the model in use is {self.engine.model}: "
                "train the profile again, restore its version 0, or go back to that model"
            )
