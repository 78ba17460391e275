"""The protocol of section 4.4: every arm writes several times for each prompt, and the panel scores each question."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from quizwright.metrics.cpqg import prompt_sets, store
from quizwright.metrics.cpqg.arms import Preparer
from quizwright.metrics.cpqg.marking import Marker, rubric_called
from quizwright.metrics.cpqg.noise import noisy
from quizwright.metrics.cpqg.prompting import Prompter
from quizwright.metrics.ledger import Ledger
from quizwright.metrics.presets import treatment_of
from quizwright.metrics.trials import QUESTIONS_AT_ONCE, Peers
from quizwright.metrics.writing import Writing
from quizwright.questions.maths import number_in
from quizwright.questions.problems import as_question, brief_of, is_answer
from quizwright.runtime.caller import tenant
from quizwright.runtime.channels import SLOW_SECONDS
from quizwright.runtime.concurrency import for_each
from quizwright.runtime.database import Database
from quizwright.v1.generation_pb2 import GenerateCandidatesRequest, SolveProblemRequest
from quizwright.v1.job_pb2 import JobEvent, Progress
from quizwright.v1.judge_pb2 import Scoring
from quizwright.v1.metrics_pb2 import Arm, Evaluation, Trial
from quizwright.v1.problem_pb2 import WorkedProblem
from quizwright.v1.question_pb2 import Brief, Question


async def run(database: Database, peers: Peers, writing: Writing, ledger: Ledger) -> None:
    lease, evaluation = ledger.lease, ledger.lease.resource
    protocol, arms = evaluation.protocol, evaluation.arms
    set_id = protocol.prompt_set_id or (await prompt_sets.from_starters(database)).id
    evaluation.prompt_set.CopyFrom(await database.read(store.get_set, tenant(), set_id))
    prompter = Prompter(lease, peers, evaluation.prompt_set, await database.read(store.all_problems, tenant(), set_id))
    tested = await prompter.for_testing(evaluation.trial_count)
    kinds = (await rubric_called(peers.judge, "faults")).dimensions if protocol.rubric == "cpqg" else []
    marker = Marker(peers.judge, Scoring(rubric=protocol.rubric, weights=evaluation.weights), sorted(kinds))

    preparer, requests, references = Preparer(evaluation, peers, writing, prompter, marker), {}, {}
    for done, arm in enumerate(arms):
        await lease.report(Progress(stage="teaching", done=done, total=len(arms)))
        if arm.reference.id not in ("", set_id):
            references[arm.name] = await database.read(store.all_problems, tenant(), arm.reference.id)
        elif arm.reference.id or treatment_of(arm).reference:
            arm.reference.CopyFrom(evaluation.prompt_set)
            references[arm.name] = tested
        else:
            requests[arm.name] = await preparer.request(arm, treatment_of(arm))
    await lease.save(JobEvent(progress=Progress(stage="teaching", done=len(arms), total=len(arms))))

    player = _Player(evaluation, peers, writing, marker, tested, requests, references)
    ledger.total = protocol.generations * len(tested)

    async def play(number: int) -> None:
        await ledger.record([await player.play(number)])

    await ledger.report()
    unplayed = [number for number in range(1, ledger.total + 1) if number not in ledger.finished]
    await for_each(unplayed, play, at_once=QUESTIONS_AT_ONCE // len(arms) + 1)


@dataclass(frozen=True)
class _Player:
    evaluation: Evaluation
    peers: Peers
    writing: Writing
    marker: Marker
    tested: Sequence[WorkedProblem]
    requests: Mapping[str, GenerateCandidatesRequest]
    references: Mapping[str, Sequence[WorkedProblem]]

    async def play(self, number: int) -> Trial:
        generation, at = divmod(number - 1, len(self.tested))
        trial = Trial(number=number, generation=generation + 1, brief=brief_of(self.tested[at].prompt))

        async def enter(arm: Arm) -> None:
            if arm.name in self.requests:
                await self._write(trial, arm, at)
                if treatment_of(arm).solves and not generation:
                    trial.solved[arm.name] = await self._solves(arm, self.tested[at])
            # A reference is the same every time.
            elif not generation and at < len(self.references[arm.name]):
                await self._mark(trial, arm, Brief(), as_question(self.references[arm.name][at]))

        await for_each(self.evaluation.arms, enter, at_once=len(self.evaluation.arms))
        return trial

    async def _write(self, trial: Trial, arm: Arm, at: int) -> None:
        rng, meant = random.Random(f"{self.evaluation.seed} {trial.generation} {at}"), trial.brief
        asked = GenerateCandidatesRequest(brief=meant, seed=rng.getrandbits(32))
        asked.MergeFrom(self.requests[arm.name])
        if noise := treatment_of(arm).noise:
            spoilt = brief_of(noisy(self.tested[at].prompt, noise, [each.prompt for each in self.tested], rng))
            asked.brief.CopyFrom(spoilt)
            meant = meant if noise == "words" else spoilt
        written = await self.writing(asked)
        trial.rejections[arm.name].CopyFrom(written.rejections)
        for question in written.questions:
            await self._mark(trial, arm, meant, question)

    async def _mark(self, trial: Trial, arm: Arm, brief: Brief, question: Question) -> None:
        scored = await self.marker.scored(brief, question, is_reference=arm.name in self.references)
        faults = await self.marker.faults(brief, scored)
        trial.questions[arm.name].CopyFrom(scored)
        trial.faults[arm.name].CopyFrom(faults)
        if brief != trial.brief:
            trial.briefs[arm.name].CopyFrom(brief)

    async def _solves(self, arm: Arm, problem: WorkedProblem) -> bool:
        tokens = self.evaluation.protocol.reply_tokens
        numeric = number_in(problem.answer) is not None
        asked = SolveProblemRequest(stem=problem.stem, adapter=arm.adapter, reply_tokens=tokens, numeric=numeric)
        return is_answer((await self.peers.generation.SolveProblem(asked, timeout=SLOW_SECONDS)).answer, problem)
