import random
from collections.abc import AsyncIterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from quizwright.engines.engine import Engine, TunableEngine
from quizwright.errors import FailedPrecondition, InvalidArgument
from quizwright.generation import procedures
from quizwright.generation.candidates import candidates
from quizwright.generation.drafting import Drafter, Unusable
from quizwright.generation.reversing import reverse
from quizwright.questions import prompt, reasoning
from quizwright.runtime.channels import SLOW_SECONDS
from quizwright.runtime.server import Context
from quizwright.v1 import generation_pb2 as pb
from quizwright.v1.generation_pb2_grpc import GenerationServiceServicer
from quizwright.v1.judge_pb2 import CheckQuestionRequest
from quizwright.v1.judge_pb2_grpc import JudgeServiceStub
from quizwright.v1.model_pb2 import Adapter, Priority
from quizwright.v1.problem_pb2 import TaggedPrompt
from quizwright.v1.question_pb2 import Brief, Question, Verdict


@dataclass
class GenerationServicer(GenerationServiceServicer):
    engine: TunableEngine
    judge: JudgeServiceStub
    others: Mapping[str, Engine] = field(default_factory=dict)
    """By model. They write only for evaluations."""

    def GenerateCandidates(
        self, request: pb.GenerateCandidatesRequest, context: Context
    ) -> AsyncIterator[pb.Candidate]:
        async def check(brief: Brief, question: Question) -> Verdict:
            asked = CheckQuestionRequest(
                brief=brief, question=question, priority=request.priority, rules_only=request.rules_only
            )
            return await self.judge.CheckQuestion(asked, timeout=SLOW_SECONDS)

        self._require_fit(request.adapter)
        if (model := request.procedure.model) and model not in self.others:
            raise FailedPrecondition(f"{model} is no longer in QUIZWRIGHT_GENERATORS")
        return candidates(self.others[model] if model else self.engine, check, request)

    async def MeasureLikelihood(self, request: pb.MeasureLikelihoodRequest, context: Context) -> pb.Likelihood:
        self._require_fit(request.adapter)
        chat = [*prompt.ask(request.brief), prompt.reply(request.question)]
        return pb.Likelihood(token_logprobs=await self.engine.likelihood(chat, request.adapter.id))

    async def SolveProblem(self, request: pb.SolveProblemRequest, context: Context) -> pb.Solution:
        self._require_fit(request.adapter)
        drafter = Drafter(self.engine, request.adapter.id, Priority.BACKGROUND)
        procedure = pb.Procedure(reply_tokens=request.reply_tokens)
        form = reasoning.NUMBER if request.numeric else reasoning.ANSWER
        with suppress(Unusable, InvalidArgument):
            return await procedures.solve(drafter, procedure, request.stem, 0, random.Random(0), form)
        return pb.Solution()

    async def ReversePrompt(self, request: pb.ReversePromptRequest, context: Context) -> TaggedPrompt:
        drafter = Drafter(self.engine, "", Priority.BACKGROUND)
        with suppress(Unusable, InvalidArgument):
            return await reverse(drafter, request.problem, request.templates, random.Random(request.seed))
        return TaggedPrompt()

    async def ListGenerators(self, request: pb.ListGeneratorsRequest, context: Context) -> pb.ListGeneratorsResponse:
        return pb.ListGeneratorsResponse(models=list(self.others))

    def _require_fit(self, adapter: Adapter) -> None:
        if adapter.id and adapter.base_model != self.engine.model:
            raise FailedPrecondition(
                f"the adapter was trained on {adapter.base_model}, but the model in use is {self.engine.model}: "
                "train the profile again, restore its version 0, or go back to that model"
            )
