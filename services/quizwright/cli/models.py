"""The engines that the settings ask for, and the judge that is made of them."""

from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass, field
from functools import cached_property
from importlib.util import find_spec

import structlog

from quizwright.engines.adapters import AdapterFolder
from quizwright.engines.endpoint import Endpoint
from quizwright.engines.engine import Engine, TunableEngine
from quizwright.engines.openai import OpenAIEngine
from quizwright.engines.vllm import VllmEngine
from quizwright.errors import FailedPrecondition
from quizwright.judge.calibration import find_calibration
from quizwright.judge.gate import Gate
from quizwright.runtime.settings import Generator, ModelServer, Settings
lazy from quizwright.engines.local.engine import LocalEngine


@dataclass
class Models:
    """Makes each engine when it is first wanted, so that a process loads only those that it uses."""

    settings: Settings
    _engines: list[Engine] = field(default_factory=list)

    async def start(self) -> None:
        for engine in self._engines:
            structlog.get_logger().info("loading", model=engine.model)
            await engine.start()

    async def aclose(self) -> None:
        for engine in self._engines:
            await engine.close()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Runs the engines that have been wanted so far."""
        async with aclosing(self):
            await self.start()
            yield

    @cached_property
    def generator(self) -> TunableEngine:
        model, vllm = self.settings.model, self.settings.vllm
        return self._kept(VllmEngine(model, _endpoint(vllm), self.adapters)) if vllm else self._local(model)

    @cached_property
    def other_generators(self) -> dict[str, Engine]:
        def engine(of: Generator) -> Engine:
            if of.url:
                return self._kept(OpenAIEngine(of.model, _endpoint(ModelServer(url=of.url, api_key=of.api_key))))
            return self._local(of.model)

        return {each.model: engine(each) for each in self.settings.generators.values()}

    @cached_property
    def judge(self) -> Engine:
        model = self.settings.judge_model or self.settings.model
        if server := self.settings.judge_vllm:
            return self._kept(VllmEngine(model, _endpoint(server), adapters=None))
        if server := self.settings.judge_openai:
            return self._kept(OpenAIEngine(model, _endpoint(server)))
        return self.generator if model == self.settings.model else self._local(model)

    @cached_property
    def panel(self) -> list[Engine]:
        others = [OpenAIEngine(member.model, _endpoint(member)) for member in self.settings.panel.values()]
        return [self.judge, *map(self._kept, others)]

    @cached_property
    def gate(self) -> Gate:
        return Gate(self.judge, find_calibration(self.judge.model, self.settings.calibration))

    @property
    def adapters(self) -> AdapterFolder:
        return AdapterFolder(self.settings.adapters)

    def _kept[E: Engine](self, engine: E) -> E:
        self._engines.append(engine)
        return engine

    def _local(self, model: str) -> TunableEngine:
        require_local_extra(f"running {model} in this process")
        loaded = (each for each in self._engines if isinstance(each, LocalEngine) and each.model == model)
        return next(loaded, None) or self._kept(LocalEngine(model, self.adapters))


def _endpoint(server: ModelServer) -> Endpoint:
    return Endpoint(str(server.url), server.api_key.get_secret_value() if server.api_key else None)


def require_local_extra(purpose: str) -> None:
    if not all(find_spec(package) for package in ("torch", "trl", "peft", "llguidance")):
        raise FailedPrecondition(f"{purpose} needs torch: install Quizwright with its extra, as quizwright[local]")
