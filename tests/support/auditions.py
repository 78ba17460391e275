"""Real adapters, some of them bad on purpose, put to the promotion gate with no server."""

from types import SimpleNamespace

from quizwright.engines.adapters import AdapterFolder
from quizwright.engines.local.engine import LocalEngine
from quizwright.generation.candidates import candidates
from quizwright.questions.rules import examine
from quizwright.training.audition import Audition
from quizwright.training.trainer import stages
from quizwright.training.trainer.common import Base
from quizwright.v1.model_pb2 import Adapter
from quizwright.v1.preference_pb2 import Comparison
from tests.support.models import running
from tests.support.samples import task_for


def running_on(comparison, times):
    """Still to the teacher's taste, but its explanation goes round and round."""
    copy = Comparison()
    copy.CopyFrom(comparison)
    copy.chosen.explanation = " ".join([comparison.chosen.explanation] * times)
    return copy


def trained(model, folder, lessons, **recipe):
    adapters = AdapterFolder(folder)
    with adapters.workspace("job", 0) as written:
        stages.train(Base.load(model), task_for(model, written, lessons, **recipe), lambda _: None)
        return Adapter(id=adapters.install(written / "dpo"), base_model=model)


async def auditioned(folder, adapter, profile, taste, questions=16):
    """Only rules check its questions."""

    async def check(brief, question):
        return examine(question, brief)

    async def report(progress):
        assert progress.done <= progress.total

    async with running(LocalEngine(adapter.base_model, AdapterFolder(folder))) as engine:
        generation = SimpleNamespace(GenerateCandidates=lambda request: candidates(engine, check, request))
        return await Audition(generation, questions)(profile, taste, [], adapter, report)
