"""The peer of the `questions` benchmark: write a batch, run every check on it, keep what passes, and go again.

It has Quizwright's own ideas, prompts, tidying and thresholds, so only the use of the model differs: the loop
stops no draft early, skips no check, retries no idea and replaces no distractor.
"""

import asyncio
import random

from quizwright.generation.assembly import Arrangement, Draft, assembled
from quizwright.generation.candidates import DRAFTS_PER_CANDIDATE
from quizwright.generation.drafting import Drafter, Unusable
from quizwright.generation.ideas import Ideas, Spent
from quizwright.generation.orders import Order, require_fit, task, tidied
from quizwright.generation.writer import Writer
from quizwright.judge import checks
from quizwright.judge.asking import Judge
from quizwright.judge.calibration import default_calibration
from quizwright.questions.brief import resolve
from quizwright.questions.findings import errors
from quizwright.questions.rules import examine
from quizwright.questions.similar import Seen
from quizwright.v1.question_pb2 import Question

DRAFTS_PER_MISSING = 2
"""About one draft in two passes."""
SMALLEST_BATCH = 8
"""A smaller one takes almost as long."""


async def plain_loop(engine, asked, count, seed):
    brief, rng, judge, kept = resolve(asked), random.Random(seed), Judge(engine), []
    writer = Writer(drafter := Drafter(engine, "", 0), None, Seen())
    ideas = Ideas(drafter, brief, Spent([]), count)

    async def write():
        order = Order(brief, await ideas.next("", rng), None)
        chat, asking, answering = task(order, rng, raw=False)
        question = tidied(drafter.read(brief, await drafter.write(brief, chat, "", asking + answering, rng)), order)
        draft = Draft(question, await writer.offered(question, order, chat, rng), order, rng)
        return assembled(draft, Arrangement(*(rng.randrange(brief.option_count) for _ in range(2)))), order

    async def check(question, order):
        verdict = examine(question, brief)
        weighed, solved = await asyncio.gather(
            checks.false_distractors(judge, question, ""), checks.blind_solve(judge, question, "")
        )
        agreed = solved and solved.key_confidence > default_calibration().accept_from
        if (
            errors(verdict)
            or (weighed and weighed.findings)
            or not (agreed or verdict.key_check == Question.RECOMPUTED)
        ):
            return
        require_fit(question, order)
        writer.keep(question)
        kept.append(question)

    budget = DRAFTS_PER_CANDIDATE * count
    while len(kept) < count and budget > 0:
        budget -= (size := max(SMALLEST_BATCH, DRAFTS_PER_MISSING * (count - len(kept))))
        batch = await usable([write() for _ in range(size)])
        await usable([check(*each) for each in batch])
    return kept[:count]


async def usable(attempts):
    outcomes = await asyncio.gather(*attempts, return_exceptions=True)
    for each in outcomes:
        if isinstance(each, Exception) and not isinstance(each, Unusable):
            raise each
    return [each for each in outcomes if not isinstance(each, Unusable)]
