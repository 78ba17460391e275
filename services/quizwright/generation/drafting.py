"""What generation asks of the model: ideas, drafts and more distractors."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace

from quizwright.chat import Chat
from quizwright.engines.engine import Engine, Request, Sample
from quizwright.questions import grammar, prompt, text
from quizwright.v1.question_pb2 import Brief, Origin, Question

# Variety comes from the ideas, so a draft can be written with care.
TERM_TEMPERATURE = 0.9
FACT_TEMPERATURE = 0.6
DRAFT_TEMPERATURE = 0.4
DISTRACTOR_TEMPERATURE = 0.9
MIN_P = 0.1
DRAFT_TOKENS = 512
CALCULATION_TOKENS = 256
"""Working that runs longer has mostly lost its way, and holds up the end of its set."""
LINE_TOKENS = 64
FACT_TOKENS = 192
"""A sentence in some scripts takes three times the tokens of an English one."""
SPARE_DISTRACTORS = 2
"""Writing these with the draft costs less than coming back for them."""


class Unusable(Exception):
    """Its one argument is the code that a rejection reports."""


@dataclass(frozen=True)
class Drafter:
    engine: Engine
    adapter_id: str
    priority: int

    async def ideas(self, brief: Brief, so_far: Sequence[str], count: int, rng: random.Random) -> list[str]:
        """Goes on with a list."""
        name, opening = prompt.ideas_for(brief), "".join(f"- {idea}\n" for idea in so_far) + "-"
        line, temperature = (grammar.TERM, TERM_TEMPERATURE) if name == "terms" else (grammar.LINE, FACT_TEMPERATURE)
        regex = rf" {line}(\n- {line}){{{count - 1}}}\n?"
        lines = await self._list(
            prompt.ask_for_list(brief, name), opening, regex, LINE_TOKENS * count, temperature, rng
        )
        return [each.removeprefix("- ").strip() for each in lines]

    async def fact(self, brief: Brief, term: str, rng: random.Random) -> str:
        """Empty if the model runs on."""
        chat, regex = prompt.ask_for_list(brief, "term_facts"), rf" {grammar.LINE}\n?"
        return "".join(await self._list(chat, f"- {term}:", regex, FACT_TOKENS, FACT_TEMPERATURE, rng)).strip()

    async def write(
        self, brief: Brief, chat: Chat, opening: str, regex: str, rng: random.Random, parts: int = 1
    ) -> str:
        """A draft, or the next of its parts with what came before."""
        is_short = prompt.field_of(brief) == "calculation" and brief.type != Question.OPEN_RESPONSE
        tokens = (CALCULATION_TOKENS if is_short else DRAFT_TOKENS) // parts
        return opening + await self.reply(chat, regex, tokens, DRAFT_TEMPERATURE, rng, opening)

    async def reply(
        self, chat: Chat, regex: str, max_tokens: int, temperature: float, rng: random.Random, opening: str = ""
    ) -> str:
        sample = await self._write(chat, opening, regex, max_tokens, temperature, rng)
        if not sample.finished:
            raise Unusable("unfinished")
        return sample.text

    def read(self, brief: Brief, written: str) -> Question:
        try:
            question = text.parse(written, brief.type)
        except text.Malformed:
            raise Unusable("malformed") from None
        question.origin.CopyFrom(Origin(model=self.engine.model, adapter_id=self.adapter_id, prompt=prompt.PROMPT_NAME))
        return question

    async def more_distractors(self, chat: Chat, question: Question, count: int, rng: random.Random) -> list[str]:
        """Goes on from the distractors that the question has."""
        regex, tokens = grammar.of_distractors(count), LINE_TOKENS * count
        sample = await self._write(chat, text.render(question), regex, tokens, DISTRACTOR_TEMPERATURE, rng)
        return [line.partition(":")[2].strip() for line in _whole_lines(sample)]

    async def _list(
        self, chat: Chat, opening: str, regex: str, max_tokens: int, temperature: float, rng: random.Random
    ) -> list[str]:
        """The base model writes it: an adapter has learnt only to write questions."""
        base = replace(self, adapter_id="")
        return _whole_lines(await base._write(chat, opening, regex, max_tokens, temperature, rng))

    async def _write(
        self, chat: Chat, opening: str, regex: str, max_tokens: int, temperature: float, rng: random.Random
    ) -> Sample:
        request = Request(
            chat=chat,
            opening=opening,
            regex=regex,
            max_tokens=max_tokens,
            temperature=temperature,
            min_p=MIN_P,
            seed=rng.getrandbits(31),
            adapter_id=self.adapter_id,
            priority=self.priority,
        )
        (sample,) = await self.engine.sample(request)
        return sample


def _whole_lines(sample: Sample) -> list[str]:
    lines = sample.text.split("\n")
    return [line for line in (lines if sample.finished else lines[:-1]) if line.strip()]
