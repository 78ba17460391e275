"""The local engine: requests come in on the event loop, and all model work happens on one other thread."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache
from weakref import WeakValueDictionary

import llguidance.hf
from llguidance import LLMatcher

from quizwright.chat import Chat
from quizwright.engines.adapters import AdapterFolder
from quizwright.engines.engine import Request, Sample
from quizwright.engines.local import attention
from quizwright.engines.local.batcher import Batcher
from quizwright.engines.local.linear import pack_weights
from quizwright.engines.local.lora import Lora, read_lora
from quizwright.engines.local.model import can_share_a_row, context_length, encode, load
from quizwright.engines.local.sampling import Sampler
from quizwright.engines.local.sequence import Sequence
from quizwright.errors import FailedPrecondition, InvalidArgument

LOADED_ADAPTERS = 8


class LocalEngine:
    def __init__(self, model: str, adapters: AdapterFolder) -> None:
        self.model = model
        self._adapters = adapters
        self._recent_lora = lru_cache(LOADED_ADAPTERS)(self._shared_lora)
        self._loras_in_use: WeakValueDictionary[str, Lora] = WeakValueDictionary()
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="engine")
        self._loaded = asyncio.Event()
        self._waiting: dict[Sequence, asyncio.Future[None]] = {}
        self._stepping: asyncio.Task[None] | None = None

    async def start(self) -> None:
        # A download can take an hour, and a pool's thread would keep the process from exiting meanwhile.
        loading: Future[None] = Future()
        loading.set_running_or_notify_cancel()
        threading.Thread(target=self._load, args=[loading], daemon=True).start()
        await asyncio.wrap_future(loading)
        self._loaded.set()

    async def close(self) -> None:
        for future in self._waiting.values():
            future.cancel()
        if self._stepping:
            await self._stepping
        self._thread.shutdown()

    async def sample(self, request: Request) -> list[Sample]:
        sequences = await self._run(lambda: self._to_sample(request))
        return [self._finished_sample(sequence) for sequence in sequences]

    async def likelihood(self, chat: Chat, adapter_id: str = "") -> list[float]:
        (sequence,) = await self._run(lambda: [self._to_measure(chat, adapter_id)])
        return sequence.logprobs or []

    async def _run(self, prepare: Callable[[], list[Sequence]]) -> list[Sequence]:
        await self._loaded.wait()
        loop = asyncio.get_running_loop()
        sequences = await loop.run_in_executor(self._thread, prepare)
        futures = {sequence: loop.create_future() for sequence in sequences}
        self._waiting |= futures
        if self._stepping is None or self._stepping.done():
            self._stepping = asyncio.create_task(self._step_until_idle())
        await asyncio.gather(*futures.values())
        for sequence in sequences:
            if sequence.error:
                raise sequence.error
        return sequences

    async def _step_until_idle(self) -> None:
        while batch := self._still_wanted():
            await asyncio.wrap_future(self._thread.submit(self._batcher.step, batch))

    def _still_wanted(self) -> list[Sequence]:
        """Hands back the finished sequences, and drops those whose caller has gone."""
        for sequence, future in list(self._waiting.items()):
            if sequence.done and not future.done():
                future.set_result(None)
            if future.done():
                del self._waiting[sequence]
        return list(self._waiting)

    def _load(self, loading: Future[None]) -> None:
        try:
            self._model, self._tokenizer = load(self.model, attention=attention.NAME)
            if not can_share_a_row(self._model):
                raise FailedPrecondition(f"the local engine cannot run the layers of {self.model}; use vLLM")
            pack_weights(self._model)
            ends = self._model.generation_config.eos_token_id or []
            self._ends = {self._tokenizer.eos_token_id, *([ends] if isinstance(ends, int) else ends)}
            self._vocabulary = llguidance.hf.from_tokenizer(
                self._tokenizer, max(self._model.config.vocab_size, len(self._tokenizer)), list(self._ends)
            )
            self._batcher = Batcher(self._model)
        except Exception as error:
            loading.set_exception(error)
        else:
            loading.set_result(None)

    def _lora(self, adapter_id: str) -> Lora | None:
        return self._recent_lora(adapter_id) if adapter_id else None

    def _shared_lora(self, adapter_id: str) -> Lora:
        lora = self._loras_in_use.get(adapter_id) or read_lora(self._adapters.find(adapter_id), self._model)
        return self._loras_in_use.setdefault(adapter_id, lora)

    def _to_sample(self, request: Request) -> list[Sequence]:
        prompt = encode(self._tokenizer, request.chat, request.opening)
        return [
            Sequence(
                tokens=list(prompt),
                prompt_length=len(prompt),
                max_length=self._within_context(len(prompt) + request.max_tokens),
                adapter_id=request.adapter_id,
                lora=self._lora(request.adapter_id),
                priority=request.priority,
                sampler=Sampler(request, request.seed + index, self._matcher(request), self._ends),
                logprobs=[] if request.logprobs else None,
            )
            for index in range(request.n)
        ]

    def _to_measure(self, chat: Chat, adapter_id: str) -> Sequence:
        tokens = encode(self._tokenizer, chat)
        return Sequence(
            tokens=tokens,
            prompt_length=len(encode(self._tokenizer, chat[:-1])),
            max_length=self._within_context(len(tokens)),
            adapter_id=adapter_id,
            lora=self._lora(adapter_id),
            priority=0,
            sampler=None,
            logprobs=[],
        )

    def _within_context(self, length: int) -> int:
        if length > (limit := context_length(self._model)):
            raise InvalidArgument(f"the text and its reply need {length} tokens; the model's limit is {limit}")
        return length

    def _matcher(self, request: Request) -> LLMatcher | None:
        if request.regex:
            grammar = LLMatcher.grammar_from_regex(request.regex)
        elif request.schema:
            grammar = LLMatcher.grammar_from_json_schema(
                dict(request.schema),
                overrides={"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "},
            )
        else:
            return None
        matcher = LLMatcher(self._vocabulary, grammar, log_level=0)
        if matcher.is_error():
            raise InvalidArgument(f"the grammar is not valid: {matcher.get_error()}")
        return matcher

    def _finished_sample(self, sequence: Sequence) -> Sample:
        sampler = sequence.sampler
        assert sampler
        written = sequence.tokens[sequence.prompt_length :]
        text = self._vocabulary.decode_str([token for token in written if token not in self._ends])
        alternatives = [(self._vocabulary.decode_str([token]), logprob) for token, logprob in sampler.alternatives]
        return Sample(text, sampler.finished and not sampler.failed, sequence.logprobs, alternatives or None)
