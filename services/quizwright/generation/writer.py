"""One attempt at one question: draft it, and repair what the gate finds repairable."""

import asyncio
import random
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace

from quizwright.chat import Chat
from quizwright.generation import procedures
from quizwright.generation.assembly import Arrangement, Draft, assembled, distractors_needed, with_distractors
from quizwright.generation.completion import asking_for_the_term, on_the_fact
from quizwright.generation.distractors import usable
from quizwright.generation.drafting import SPARE_DISTRACTORS, Drafter, Unusable
from quizwright.generation.orders import HAS_DISTRACTORS, Order, require_fit, task, tidied
from quizwright.messages import project
from quizwright.questions import options
from quizwright.questions.findings import errors
from quizwright.questions.maths import is_calculation, slips
from quizwright.questions.similar import Seen
from quizwright.v1.generation_pb2 import Procedure
from quizwright.v1.question_pb2 import Brief, Question, Verdict

Check = Callable[[Brief, Question], Awaitable[Verdict]]

CHECKS_PER_DRAFT = 3
BARE_WORDS = 4


@dataclass(frozen=True)
class Writer:
    drafter: Drafter
    check: Check | None
    """None for raw drafts."""
    delivered: Seen
    procedure: Procedure | None = None
    """For raw drafts that are written as in the CPQG paper."""
    wordings: set[str] = field(default_factory=set)
    """Of this set's questions. In a bank, a problem with other numbers is another problem; in a set, it is not."""

    async def draft(self, order: Order, rng: random.Random) -> Draft:
        """Raises Unusable for one that is not worth the judge's time."""
        if self.check is None:
            question = await self._raw(order, rng)
            return Draft(question, [each.text for each in options.distractors(question)], order, rng)
        brief, (chat, asking, answering) = order.brief, task(order, rng, raw=False)
        if order.key:
            asked = await self._beginning(order, chat, asking, rng)
            written = await self.drafter.write(brief, chat, asked, answering, rng, parts=2)
        else:
            written = await self.drafter.write(brief, chat, "", asking + answering, rng)
        question = await self._screened(written, order)
        return Draft(question, await self.offered(question, order, chat, rng), order, rng)

    async def finish(self, draft: Draft, arrangement: Arrangement) -> Question:
        """Raises Unusable for a draft that cannot be delivered."""
        if self.check is None:
            return assembled(draft, arrangement)
        self._require_new(draft.question)
        for _ in range(CHECKS_PER_DRAFT):
            question = assembled(draft, arrangement)
            verdict = await self.check(draft.order.brief, question)
            if not (faults := errors(verdict)):
                self.keep(question)
                question.MergeFrom(project(verdict, Question))
                return question
            replaceable = {option.id: option.text for option in options.distractors(question)}
            if fatal := [fault for fault in faults if fault.option_id not in replaceable]:
                raise Unusable(fatal[0].code)
            faulty = {replaceable[fault.option_id] for fault in faults}
            draft = replace(draft, offered=[each for each in draft.offered if each not in faulty])
            if len(draft.offered) < len(replaceable):
                break
        raise Unusable(faults[0].code)

    def keep(self, question: Question) -> None:
        self._require_new(question)
        self.delivered.add(question)
        if wording := _wording(question):
            self.wordings.add(wording)

    async def _raw(self, order: Order, rng: random.Random) -> Question:
        if self.procedure:
            return await procedures.write(self.drafter, self.procedure, order.brief, rng)
        chat, asking, answering = task(order, rng, raw=True)
        return self.drafter.read(order.brief, await self.drafter.write(order.brief, chat, "", asking + answering, rng))

    async def _beginning(self, order: Order, chat: Chat, asking: str, rng: random.Random) -> str:
        """With the key known, the stem shows most faults, and they come before most of the writing."""
        brief, form, rest = order.brief, order.steering.form, f" Unwritten.\nAnswer: {order.key}"
        wants_stimulus = form.stimulus
        try:
            asked = await self.drafter.write(brief, chat, "", asking, rng, parts=2)
            if order.steering.keeps_stimulus:
                begun = self.drafter.read(brief, asked + rest)
                asked = asking_for_the_term(begun, order.idea.about, brief) or asked
                wants_stimulus = bool(begun.stimulus)
            await self._screened(asked + rest, order)
        except Unusable:
            # A fact is no story, so that is worth another draft.
            if form.stimulus_opening or not (wants_stimulus and (asked := on_the_fact(order.idea.about, brief))):
                raise
            await self._screened(asked + rest, order)
        return asked

    async def _screened(self, written: str, order: Order) -> Question:
        question = await asyncio.to_thread(tidied, self.drafter.read(order.brief, written), order)
        self._require_new(question)
        require_fit(question, order)
        return question

    def _require_new(self, question: Question) -> None:
        if self.delivered.repeats(question) or _wording(question) in self.wordings:
            raise Unusable("duplicate_question")

    async def offered(self, draft: Question, order: Order, chat: Chat, rng: random.Random) -> list[str]:
        """The distractors to choose from, best first."""
        if draft.type not in HAS_DISTRACTORS:
            return []
        keys, needed = [each.text for each in options.keys(draft)], distractors_needed(draft, order.brief)
        if is_calculation(draft) and len(derived := await asyncio.to_thread(slips, draft)) >= needed:
            return derived[:needed]
        # A model's own distractors are mostly too far from the topic, and too many rivals make a second right answer.
        written, rivals = [each.text for each in options.distractors(draft)], order.idea.rivals
        copied = {each.text.casefold() for _, example in order.steering.examples for each in example.options}
        written = [each for each in written if each.casefold() not in copied]
        offered = usable([*written[:2], *rivals[:1], *written[2:], *rivals[1:]], keys)
        if len(offered) < needed:
            count = needed - len(offered) + SPARE_DISTRACTORS
            more = await self.drafter.more_distractors(chat, with_distractors(draft, offered), count, rng)
            offered = usable([*offered, *more], keys)
        if len(offered) < needed:
            raise Unusable("duplicate_options")
        return offered


def _wording(question: Question) -> str:
    """A word problem without its numbers. Empty for other questions, and for a bare sum, of which a drill has many."""
    said = re.findall(r"[^\W\d]+", f"{question.stimulus} {question.stem}".casefold())
    return " ".join(said) if len(said) > BARE_WORDS and is_calculation(question) else ""
