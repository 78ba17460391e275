"""vLLM's server, with many adapters on one base.

Nothing is ever loaded through its API, which would reach one replica and be lost on a restart. A request names
an adapter, and whichever replica gets it reads that folder through vLLM's filesystem resolver.
"""

import asyncio
from dataclasses import replace
from typing import Any

import structlog

from quizwright.chat import Chat, Turn, bracketed, defuse
from quizwright.engines.adapters import AdapterFolder, require_adapter_id
from quizwright.engines.blank import install_blank_adapter
from quizwright.engines.endpoint import Endpoint
from quizwright.engines.engine import Request, Sample
from quizwright.engines.openai import completion_body, read_samples
from quizwright.errors import FailedPrecondition, NotFound, ResourceExhausted, Unavailable

START_POLL_SECONDS = 2

# What a request leaves unset, vLLM takes from the model's generation_config.json.
_NEUTRAL_SAMPLING = {"top_p": 1, "top_k": -1, "repetition_penalty": 1, "presence_penalty": 0, "frequency_penalty": 0}


class VllmEngine:
    def __init__(self, model: str, endpoint: Endpoint, adapters: AdapterFolder | None) -> None:
        """`adapters` is None for a server that serves none, such as the judge's own."""
        self.model = model
        self._endpoint = endpoint
        self._adapters = adapters
        self._base_name = model
        self._started = asyncio.Event()

    async def start(self) -> None:
        if self._adapters:
            self._base_name = await asyncio.to_thread(install_blank_adapter, self._adapters, self.model)
        while not self._started.is_set():
            try:
                await self._check_server()
                self._started.set()
            except Unavailable, ResourceExhausted:
                structlog.get_logger().info("waiting for vLLM", model=self.model)
                await asyncio.sleep(START_POLL_SECONDS)

    async def close(self) -> None:
        await self._endpoint.close()

    async def sample(self, request: Request) -> list[Sample]:
        name = self._served_name(request.adapter_id)
        chat = [*request.chat, Turn(role="assistant", content=request.opening)] if request.opening else request.chat
        body = completion_body(name, replace(request, chat=await self._as_text(chat)))
        body |= _NEUTRAL_SAMPLING | {"min_p": request.min_p, "priority": request.priority}
        if request.opening:
            body |= {"continue_final_message": True, "add_generation_prompt": False}
        if request.regex:
            body["structured_outputs"] = {"regex": request.regex}
        return read_samples(await self._endpoint.call("v1/chat/completions", body))

    async def likelihood(self, chat: Chat, adapter_id: str = "") -> list[float]:
        name, chat = self._served_name(adapter_id), await self._as_text(chat)
        prompt = await self._tokenize(messages=chat[:-1], add_generation_prompt=True)
        tokens = await self._tokenize(messages=chat, add_generation_prompt=False)
        body = {"model": name, "prompt": tokens, "max_tokens": 1, "prompt_logprobs": 0}
        (choice,) = (await self._endpoint.call("v1/completions", body))["choices"]
        return [choice["prompt_logprobs"][at][str(tokens[at])]["logprob"] for at in range(len(prompt), len(tokens))]

    def _served_name(self, adapter_id: str) -> str:
        if not self._started.is_set():
            raise Unavailable("the model server has not started yet", retry_after=START_POLL_SECONDS)
        return require_adapter_id(adapter_id) if adapter_id else self._base_name

    async def _check_server(self) -> None:
        cards = (await self._endpoint.call("v1/models"))["data"]
        bases = [card["id"] for card in cards if not card["parent"]]
        if self.model not in bases:
            raise FailedPrecondition(f"vLLM serves {', '.join(bases)}, not {self.model}")
        try:
            await self._endpoint.call("v1/completions", {"model": self._base_name, "prompt": "Hi", "max_tokens": 1})
        except NotFound as error:
            raise FailedPrecondition(
                "vLLM cannot see Quizwright's adapters: it needs --enable-lora, and its filesystem resolver "
                "pointed at the adapter folder"
            ) from error

    async def _as_text(self, chat: Chat) -> Chat:
        """Asks the server which bracketed spans are control tokens: those that it reads as one token."""
        spans = [span for span in bracketed(chat) if any(map(str.isalpha, span))]
        lengths = [len(await self._tokenize(prompt=span, add_special_tokens=False)) for span in spans]
        return defuse(chat, {span for span, length in zip(spans, lengths, strict=True) if length == 1})

    async def _tokenize(self, **what: Any) -> list[int]:
        tokens: list[int] = (await self._endpoint.call("tokenize", {"model": self.model, **what}))["tokens"]
        return tokens
