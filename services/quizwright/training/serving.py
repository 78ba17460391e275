"""Seeing that the serving model applies what the trainer made."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable

from quizwright.errors import FailedPrecondition, Unavailable
from quizwright.runtime.channels import SLOW_SECONDS
from quizwright.v1.generation_pb2 import Likelihood, MeasureLikelihoodRequest
from quizwright.v1.generation_pb2_grpc import GenerationServiceStub
from quizwright.v1.training_pb2 import TrainerReport

PATIENCE_SECONDS = 600
PAUSE_SECONDS = 1


async def require_served(
    generation: GenerationServiceStub, probe: MeasureLikelihoodRequest, trained: TrainerReport.Result
) -> None:
    confirm_applied(await patiently(lambda: generation.MeasureLikelihood(probe, timeout=SLOW_SECONDS)), trained)


async def patiently[T](call: Callable[[], Awaitable[T]]) -> T:
    """Waits out a model server's restart, since a new attempt would have to train again."""
    give_up = math.inf
    while True:
        try:
            return await call()
        except* Unavailable:
            if time.monotonic() > (give_up := min(give_up, time.monotonic() + PATIENCE_SECONDS)):
                raise
            await asyncio.sleep(PAUSE_SECONDS)


def confirm_applied(served: Likelihood, trained: TrainerReport.Result) -> None:
    """A server can load an adapter that matches none of its modules, and go on serving the base model.

    Its figures then lie much nearer to the trainer's base than to its tuned model. A ratio needs no tolerance for
    each dtype, and lets through a change so slight that rounding hides it.
    """
    logprobs, tuned, base = served.token_logprobs, trained.tuned.token_logprobs, trained.base.token_logprobs
    if len(logprobs) != len(tuned):
        raise FailedPrecondition("the serving model and the trainer use different chat templates or tokenizers")
    # Put this way round, a NaN is refused too.
    if not math.dist(logprobs, tuned) <= 2 * math.dist(logprobs, base):
        raise FailedPrecondition("the new adapter was not activated: the serving model does not apply it")
