import math

import pytest

from quizwright.errors import FailedPrecondition
from quizwright.training.worker import confirm_applied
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
