"""Having a new adapter and the active one write on the same fresh briefs, for the promotion gate."""

import asyncio
import random
import time
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle, product

from quizwright.runtime.concurrency import for_each
from quizwright.training.promotion import Sample, decide
from quizwright.training.telemetry import Report
from quizwright.v1.generation_pb2 import GenerateCandidatesRequest
from quizwright.v1.generation_pb2_grpc import GenerationServiceStub
from quizwright.v1.job_pb2 import Progress
from quizwright.v1.model_pb2 import Adapter, Priority
from quizwright.v1.preference_pb2 import Comparison, Profile, Taste
from quizwright.v1.question_pb2 import Brief
from quizwright.v1.style_pb2 import Style
from quizwright.v1.training_pb2 import Promotion

PER_BRIEF = 4
SETS_AT_ONCE = 8


@dataclass(frozen=True)
class Audition:
    generation: GenerationServiceStub
    questions: int
    """For each adapter."""

    async def __call__(
        self, profile: Profile, taste: Taste, taught: Sequence[Comparison], adapter: Adapter, report: Report
    ) -> Promotion:
        """Both have a personalised set's repairs, and neither its steering, so that only the adapters differ."""
        weights = {each.feature: each.weight for each in taste.leanings}
        style = Style(weights=weights, without=[Style.EXAMPLES, Style.FORM])
        serves = profile.active_adapter.base_model == adapter.base_model
        sides = [(each, Sample(self.questions)) for each in (adapter, profile.active_adapter if serves else Adapter())]
        started, total = time.monotonic(), 2 * self.questions

        async def write(task: tuple[GenerateCandidatesRequest, tuple[Adapter, Sample]]) -> None:
            asked, (writer, sample) = task
            request = GenerateCandidatesRequest(adapter=writer, style=style)
            request.MergeFrom(asked)
            async for candidate in self.generation.GenerateCandidates(request):
                sample.add(candidate)
                if not candidate.rejection:
                    done = sum(len(each.questions) for _, each in sides)
                    left = (time.monotonic() - started) * (total - done) / done
                    await report(Progress(stage="promotion", done=done, total=total, seconds_left=left))

        await report(Progress(stage="promotion", total=total))
        await for_each(product(self._fresh(profile, taught, adapter.id), sides), write, at_once=SETS_AT_ONCE)
        rival = f"version {profile.active_version}" if serves else "the base model"
        return await asyncio.to_thread(decide, weights, sides[0][1], sides[1][1], rival)

    def _fresh(self, profile: Profile, taught: Sequence[Comparison], seed: str) -> list[GenerateCandidatesRequest]:
        """Topics that training did not see come first. On any other, its facts are not asked about again."""
        rng, seen = random.Random(seed), {each.brief.topic for each in taught}
        topics = list(profile.topics) or [profile.subject]
        fresh_first = sorted(rng.sample(topics, len(topics)), key=seen.__contains__)
        return [
            GenerateCandidatesRequest(
                brief=Brief(topic=topic, subject=profile.subject, grade=profile.grade),
                count=min(PER_BRIEF, self.questions - start),
                seed=rng.getrandbits(32),
                priority=Priority.BACKGROUND,
                taken=[each.chosen for each in taught if each.brief.topic == topic],
            )
            for start, topic in zip(range(0, self.questions, PER_BRIEF), cycle(fresh_first))
        ]
