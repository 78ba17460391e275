"""Getting each arm ready: tuning its adapter, and picking its examples."""

from dataclasses import dataclass, field
from itertools import cycle
from statistics import fmean

from quizwright.errors import FailedPrecondition
from quizwright.metrics.cpqg.marking import Marker
from quizwright.metrics.cpqg.prompting import Prompter
from quizwright.metrics.presets import Treatment
from quizwright.metrics.trials import QUESTIONS_AT_ONCE, Peers, succeeded
from quizwright.metrics.writing import Writing
from quizwright.questions import text
from quizwright.questions.problems import brief_of
from quizwright.runtime.channels import SLOW_SECONDS
from quizwright.runtime.concurrency import for_each
from quizwright.v1.generation_pb2 import GenerateCandidatesRequest, Procedure
from quizwright.v1.metrics_pb2 import Arm, Evaluation, Written
from quizwright.v1.model_pb2 import Adapter, Priority
from quizwright.v1.question_pb2 import Brief
from quizwright.v1.style_pb2 import Style
from quizwright.v1.training_pb2 import EnsureTuningRequest
from quizwright.v1.tuning_pb2 import Lessons, Tuning

EXAMPLE_CHARACTERS = 900
"""With its prompt. Ten of these and a reply fit a context of 4,096 tokens."""


@dataclass
class Preparer:
    """Every step can be repeated, and finds its work done."""

    evaluation: Evaluation
    peers: Peers
    writing: Writing
    prompter: Prompter
    marker: Marker
    _pool: list[Style.Example] = field(default_factory=list)

    async def request(self, arm: Arm, treatment: Treatment) -> GenerateCandidatesRequest:
        """All but the brief and the seed. What the arm came to have is noted on it."""
        if treatment.gated:
            return GenerateCandidatesRequest(
                count=1, priority=Priority.BACKGROUND, rules_only=self.evaluation.rules_only
            )
        asked = self._plain()
        model = arm.name if arm.name in self.evaluation.protocol.other_models else ""
        asked.procedure.MergeFrom(Procedure(staged=treatment.staged, targeted=treatment.targeted, model=model))
        if treatment.rounds:
            arm.adapter.CopyFrom(await self._tuned(arm.name, treatment))
            asked.adapter.CopyFrom(arm.adapter)
        if treatment.examples:
            asked.procedure.examples.extend(examples := await self._examples(treatment))
            arm.example_score = fmean(each.question.scores.composite for each in examples)
        return asked

    def _plain(self) -> GenerateCandidatesRequest:
        procedure = Procedure(reply_tokens=self.evaluation.protocol.reply_tokens)
        return GenerateCandidatesRequest(count=1, priority=Priority.BACKGROUND, raw=True, procedure=procedure)

    async def _tuned(self, name: str, treatment: Treatment) -> Adapter:
        protocol, tuning = self.evaluation.protocol, Tuning(rounds=map(Tuning.Round.Value, treatment.rounds))
        tuning.MergeFrom(protocol.tuning)
        problems, test_count = self.prompter.problems, self.prompter.prompt_set.test_count
        lessons = Lessons(held_out=[each.stem for each in problems[:test_count]])
        if Tuning.QUESTIONS in tuning.rounds:
            tuning.ClearField("corpus")
            count = min(protocol.qgt_count, tuning.problem_count or protocol.qgt_count)
            lessons.problems.extend(await self.prompter.for_tuning(count))
        elif not tuning.corpus:
            lessons.problems.extend(problems[test_count:])
            # Prompts come with time, and would make it another tuning.
            for each in lessons.problems:
                each.ClearField("prompt")
        asked = EnsureTuningRequest(tuning=tuning, lessons=lessons)
        job = await self.peers.training.EnsureTuning(asked, timeout=SLOW_SECONDS)
        rounds = (await succeeded(self.peers.training, job.id, f"the arm {name}")).tuned_rounds
        return rounds[len(treatment.learnt) - 1].adapter

    async def _examples(self, treatment: Treatment) -> list[Style.Example]:
        self._pool = self._pool or await self._written_pool()
        if len(self._pool) < treatment.examples:
            raise FailedPrecondition(f"only {len(self._pool)} questions can serve as examples: raise example_pool")
        nearest = sorted(self._pool, key=lambda each: abs(each.question.scores.composite - treatment.quality))
        return nearest[: treatment.examples]

    async def _written_pool(self) -> list[Style.Example]:
        """The base model's, on prompts that are not tested. Their scores are kept, so a resumed job picks the same."""
        size, pool = self.evaluation.protocol.example_pool, dict[int, Style.Example]()

        async def add(numbered: tuple[int, Brief]) -> None:
            number, brief = numbered
            asked = GenerateCandidatesRequest(brief=brief, seed=(self.evaluation.seed + number) % 2**32)
            asked.MergeFrom(self._plain())

            async def scored() -> Written:
                return Written(
                    questions=[await self.marker.scored(brief, it) for it in (await self.writing(asked)).questions]
                )

            for question in (await self.writing.once(scored, asked, self.marker.scoring)).questions:
                if (
                    question.HasField("scores")
                    and len(brief.instructions + text.render(question)) <= EXAMPLE_CHARACTERS
                ):
                    pool[number] = Style.Example(brief=brief, question=question)

        briefs = [brief_of(each.prompt) for each in await self.prompter.for_tuning(size)]
        await for_each(zip(range(size), cycle(briefs)), add, at_once=QUESTIONS_AT_ONCE)
        return [pool[number] for number in sorted(pool)]
