import math

import pytest

from quizwright.errors import FailedPrecondition, Unavailable
from quizwright.runtime.concurrency import for_each
from quizwright.training.serving import confirm_applied, patiently
from quizwright.v1.generation_pb2 import Likelihood
from quizwright.v1.training_pb2 import TrainerReport

TRAINED = TrainerReport.Result(base=Likelihood(token_logprobs=[-3, -2]), tuned=Likelihood(token_logprobs=[-1, -1]))


@pytest.mark.parametrize(
    ("served", "cause"),
    [([-3.02, -1.97], "does not apply it"), ([-1, math.nan], "does not apply it"), ([-1], "chat templates")],
)
def test_an_adapter_that_the_server_does_not_really_apply_is_refused(served, cause):
    confirm_applied(Likelihood(token_logprobs=[-1.03, -0.98]), TRAINED)
    with pytest.raises(FailedPrecondition, match=cause):
        confirm_applied(Likelihood(token_logprobs=served), TRAINED)


async def test_an_outage_at_the_promotion_gate_does_not_cost_the_training():
    outages, written = [Unavailable("restarting")], []

    async def write(brief):
        if outages:
            raise outages.pop()
        written.append(brief)

    await patiently(lambda: for_each(["sums"], write, at_once=2))
    assert written == ["sums"]
