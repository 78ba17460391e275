"""Giving problems their prompts (section 4.2): reverse generation, filtering, and repeating those."""

import random
import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from importlib.resources import files

from quizwright.errors import FailedPrecondition
from quizwright.metrics.cpqg import store
from quizwright.metrics.trials import Peers
from quizwright.questions import words
from quizwright.questions.brief import TYPE_NAMES, is_english
from quizwright.questions.problems import as_question, brief_of, identity
from quizwright.runtime.channels import SLOW_SECONDS
from quizwright.runtime.concurrency import for_each
from quizwright.runtime.jobs.lease import Lease
from quizwright.v1.generation_pb2 import ReversePromptRequest
from quizwright.v1.job_pb2 import JobEvent, Progress
from quizwright.v1.judge_pb2 import ScoreQuestionRequest, Scoring
from quizwright.v1.metrics_pb2 import Evaluation
from quizwright.v1.model_pb2 import Priority
from quizwright.v1.problem_pb2 import TaggedPrompt, WorkedProblem
from quizwright.v1.prompt_set_pb2 import PromptSet
from quizwright.v1.question_pb2 import Brief

_SEEDS = tomllib.loads(files(__package__).joinpath("seeds.toml").read_text(encoding="utf-8"))["seeds"]
SEEDS = [WorkedProblem(**each) for each in _SEEDS]
TEMPLATES = 3
ATTEMPTS = 4
AT_ONCE = 32
FEWEST_WORDS = 18
SHARE_OF_STORY = 0.4
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+")


@dataclass(frozen=True)
class Prompter:
    lease: Lease[Evaluation]
    peers: Peers
    prompt_set: PromptSet
    problems: Sequence[WorkedProblem]

    async def for_testing(self, count: int) -> list[WorkedProblem]:
        return await self._first(range(self.prompt_set.test_count), count)

    async def for_tuning(self, count: int) -> list[WorkedProblem]:
        return await self._first(range(self.prompt_set.test_count, len(self.problems)), count)

    async def _first(self, numbers: range, count: int) -> list[WorkedProblem]:
        """That many of those with a prompt, or all that there are."""
        while True:
            chosen = [at for at in numbers if self.problems[at].prompt.text or self._is_untried(at)][:count]
            if untried := list(filter(self._is_untried, chosen)):
                await for_each(untried, partial(self._give_prompt, among=chosen), at_once=AT_ONCE)
            elif len(chosen) == count or not (failed := list(filter(self._failed_with_other_models, numbers))):
                break
            else:
                for at in failed:
                    self.problems[at].ClearField("prompt")
        if not chosen:
            raise FailedPrecondition(f"none of {len(numbers)} problems yielded a prompt that passed the filter")
        return [self.problems[at] for at in chosen]

    def _is_untried(self, number: int) -> bool:
        return not self.problems[number].HasField("prompt")

    def _failed_with_other_models(self, number: int) -> bool:
        prompt = self.problems[number].prompt
        return not prompt.text and prompt.model != self._models

    @property
    def _models(self) -> str:
        return " and ".join([self.lease.resource.model, *self.lease.resource.judges])

    async def _give_prompt(self, number: int, among: Sequence[int]) -> None:
        keep = partial(store.keep_prompt, set_id=self.prompt_set.id, number=number, prompt=await self._made(number))
        done = sum(not self._is_untried(at) for at in among) + 1
        progress = Progress(stage="prompts", done=done, total=len(among))
        self.problems[number].prompt.CopyFrom(await self.lease.write(keep, JobEvent(progress=progress)))

    async def _made(self, number: int) -> TaggedPrompt:
        problem, rng = self.problems[number], random.Random(f"{self.prompt_set.seed} {number}")
        typed = WorkedProblem(stem=problem.stem, prompt=TaggedPrompt(type=[*TYPE_NAMES][number % len(TYPE_NAMES)]))
        for _ in range(ATTEMPTS):
            # Whole groups of seeds, so that a model reads each group once.
            start = rng.randrange(0, len(SEEDS), TEMPLATES)
            templates = SEEDS[start : start + TEMPLATES]
            asked = ReversePromptRequest(problem=typed, templates=templates, seed=rng.getrandbits(32))
            prompt: TaggedPrompt = await self.peers.generation.ReversePrompt(asked, timeout=SLOW_SECONDS)
            prompt.subject = self.prompt_set.subject
            is_new = all(each.prompt.text != prompt.text for each in self.problems)
            if is_new and is_usable(prompt, problem) and await self._fits(prompt, problem):
                return prompt
        return TaggedPrompt(model=self._models)

    async def _fits(self, prompt: TaggedPrompt, problem: WorkedProblem) -> bool:
        """Unless the judge says that the problem does not test the knowledge point."""
        asked = ScoreQuestionRequest(
            brief=Brief(subject=prompt.subject, topic=prompt.knowledge_point),
            question=as_question(problem),
            scoring=Scoring(rubric="cpqg"),
            dimensions=["knowledge_coverage"],
            priority=Priority.BACKGROUND,
        )
        scored = await self.peers.judge.ScoreQuestion(asked, timeout=SLOW_SECONDS)
        return not scored.HasField("scores") or scored.scores.composite >= 0.5


def is_usable(prompt: TaggedPrompt, problem: WorkedProblem) -> bool:
    """It says enough, in its own words, asks for its own type, and does not retell the problem."""
    if len(prompt.text.split()) < FEWEST_WORDS:
        return False
    brief, story = brief_of(prompt), words.content_words(problem.stem) - words.content_words(prompt.knowledge_point)
    is_copied = _opening(prompt) in {_opening(each.prompt) for each in SEEDS}
    retells = len(story & words.content_words(prompt.text)) > SHARE_OF_STORY * len(story)
    has_its_names = any(name in problem.stem for name in _NAME.findall(prompt.text))
    return brief.type == prompt.type and is_english(brief) and not (is_copied or retells or has_its_names)


def _opening(prompt: TaggedPrompt) -> str:
    return identity(prompt.text.partition(". ")[0])
