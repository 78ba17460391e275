"""The gate: the checks in order of cost, and what their outcomes add up to."""

import asyncio
from functools import partial
from importlib.resources import files

import structlog

from quizwright.engines.engine import Engine
from quizwright.judge import checks, measuring, prompts
from quizwright.judge.asking import Judge, Memory
from quizwright.judge.calibration import Calibration, default_calibration
from quizwright.questions.findings import error, errors, excerpt, warning
from quizwright.questions.formats import read_bank
from quizwright.questions.kinds import type_of
from quizwright.questions.options import key_text
from quizwright.questions.rules import examine
from quizwright.questions.rules.verdict import verdict_of
from quizwright.v1.judge_pb2 import CheckQuestionRequest
from quizwright.v1.question_pb2 import Brief, Question, Verdict

_ENTRANCE = files(__package__).joinpath("entrance.csv")
UNMEASURED_FROM = 0.6
"""What a key needs in the types for which there are no labels: clearly more than a coin toss."""
ENTRANCE_AUROC = 0.7
"""For the low end of the interval. At one half, one guesser in forty would pass."""


class Gate:
    def __init__(self, engine: Engine, calibration: Calibration | None) -> None:
        """A judge without a calibration must first do well on a few easy questions."""
        self._engine = engine
        self._thresholds = calibration or default_calibration()
        self._trusted = calibration.key.beats_chance if calibration else None
        self._examining = asyncio.Lock()
        self._memory = Memory()

    async def check(self, request: CheckQuestionRequest) -> Verdict:
        question, brief, judge = request.question, request.brief, Judge(self._engine, request.priority, self._memory)
        verdict = await asyncio.to_thread(examine, question, brief)
        if (
            request.rules_only
            or not key_text(question)
            or not (request.review or verdict.key_check == Question.RULES_ONLY)
        ):
            return verdict
        if plea := prompts.plea_in(question):
            # Shown the rest, the judge would vouch for another question than the student gets.
            message = f"{excerpt(plea)} reads as an instruction to a marker, so no model was asked."
            verdict.findings.append((warning if request.review else error)("addresses_the_judge", message))
            return _concluded(verdict, verdict.key_check)
        if not await self._is_trusted():
            method = f"{self._engine.model} was not asked about this question: it did too badly on known keys."
            verdict.checks.add(name="judge_accuracy", method=method)
            return verdict
        passage = question.citation.text or brief.passage
        if request.review:
            return await self._review(judge, question, passage, verdict)
        return await self._admit(judge, question, brief, passage, verdict)

    async def _admit(self, judge: Judge, question: Question, brief: Brief, passage: str, verdict: Verdict) -> Verdict:
        """A model's draft must earn the judge's agreement, since another draft costs little."""
        for check in (partial(checks.support, language=brief.language), checks.false_distractors, checks.blind_solve):
            if outcome := await check(judge, question, passage):
                _record(verdict, outcome)
            if errors(verdict):
                break
        else:
            if not self._agrees(question, verdict):
                verdict.findings.append(error("unconfirmed_key", "With the key hidden, the judge was not sure of it."))
        return _concluded(verdict, Question.JUDGE_AGREED)

    async def _review(self, judge: Judge, question: Question, passage: str, verdict: Verdict) -> Verdict:
        """A teacher's key is more often right than the judge is, so only firm disagreement is worth a warning."""
        if outcome := await checks.blind_solve(judge, question, passage):
            _record(verdict, outcome)
        if outcome is None or verdict.key_check == Question.RECOMPUTED:
            return verdict
        if verdict.key_confidence < self._thresholds.dispute_below:
            verdict.findings.append(warning("disputed_key", "With the key hidden, the judge gave another answer."))
        return _concluded(verdict, Question.JUDGE_AGREED if self._agrees(question, verdict) else Question.RULES_ONLY)

    def _agrees(self, question: Question, verdict: Verdict) -> bool:
        measured = type_of(question) == Question.SINGLE_CHOICE
        return verdict.key_confidence > (self._thresholds.accept_from if measured else UNMEASURED_FROM)

    async def _is_trusted(self) -> bool:
        async with self._examining:
            if self._trusted is None:
                self._trusted = await _passes_entrance(Judge(self._engine))
        return self._trusted


async def _passes_entrance(judge: Judge) -> bool:
    questions = [entry.question for entry in read_bank(_ENTRANCE.name, _ENTRANCE.read_bytes())]
    labelled = measuring.with_half_the_keys_changed(questions, Brief(), seed=0)
    try:
        passed = (await measuring.measure(measuring.key_scorer(judge), labelled)).auroc.low > ENTRANCE_AUROC
    except measuring.TooFewVerdicts:
        passed = False
    if not passed:
        structlog.get_logger().warning(
            "the judge did badly on known keys: only rules check keys", model=judge.engine.model
        )
    return passed


def _record(verdict: Verdict, outcome: checks.Outcome) -> None:
    verdict.MergeFrom(Verdict(findings=outcome.findings, checks=[outcome.check], key_confidence=outcome.key_confidence))


def _concluded(verdict: Verdict, passed: Question.KeyCheck.ValueType) -> Verdict:
    verdict.key_check = verdict_of(verdict.findings, verdict.checks, passed).key_check
    return verdict
