"""Several judges, averaged. Most panels have one."""

import asyncio
from collections.abc import Sequence
from statistics import fmean

from quizwright.judge import scoring
from quizwright.judge.asking import Judge
from quizwright.judge.rubric import Rubric
from quizwright.questions.rules import examine
from quizwright.v1.judge_pb2 import CompareQuestionsResponse, Scoring
from quizwright.v1.question_pb2 import Brief, Question, Scores


async def score(
    judges: Sequence[Judge], rubric: Rubric, how: Scoring, brief: Brief, question: Question, only: Sequence[str] = ()
) -> Scores | None:
    """A judge without a readable verdict is left out of the mean, and of `judges`."""
    wanted = rubric.only(only or rubric.dimensions)
    weights = wanted.resolve(how.weights)
    scores = await _settled_by_rules(wanted, brief, question)
    if open_names := [name for name in wanted.dimensions if name not in scores.dimensions]:
        method = scoring.with_reasons if how.reasons else scoring.by_odds
        verdicts = await asyncio.gather(*(method(judge, rubric, open_names, brief, question) for judge in judges))
        readable = [(judge.engine.model, verdict) for judge, verdict in zip(judges, verdicts, strict=True) if verdict]
        if not readable:
            return None
        scores.judges.extend(model for model, _ in readable)
        for name in open_names:
            scores.dimensions[name] = fmean(verdict.dimensions[name] for _, verdict in readable)
            if how.reasons:
                scores.reasons[name] = "\n".join(verdict.reasons[name] for _, verdict in readable)
    scores.composite = fmean([scores.dimensions[name] for name in weights], list(weights.values()))
    return scores


async def compare(
    judges: Sequence[Judge], rubric: Rubric, brief: Brief, a: Question, b: Question
) -> CompareQuestionsResponse:
    """A judge counts only with both orders, in which its liking for a position cancels out."""

    async def for_a(judge: Judge) -> tuple[float, float] | None:
        first, second = await asyncio.gather(
            scoring.prefers(judge, rubric, brief, a, b), scoring.prefers(judge, rubric, brief, b, a)
        )
        return None if first is None or second is None else (first, 1 - second)

    verdicts = [each for each in await asyncio.gather(*map(for_a, judges)) if each]
    if not verdicts:
        return CompareQuestionsResponse()
    consistent = all((one > 0.5) == (other > 0.5) for one, other in verdicts)
    return CompareQuestionsResponse(a_wins=fmean(map(fmean, verdicts)), consistent=consistent)


async def _settled_by_rules(rubric: Rubric, brief: Brief, question: Question) -> Scores:
    scores = Scores(rubric=rubric.name)
    if any(dimension.findings for dimension in rubric.dimensions.values()):
        findings = (await asyncio.to_thread(examine, question, brief)).findings
        for name, dimension in rubric.dimensions.items():
            if finding := dimension.settled(findings):
                scores.dimensions[name], scores.reasons[name] = dimension.findings[finding.code], finding.message
    return scores
