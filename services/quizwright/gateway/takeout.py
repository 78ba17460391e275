"""Everything that a tenant has, gathered through the services' own methods into a ZIP file."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from google.protobuf import message_factory

from quizwright.errors import NotFound
from quizwright.gateway.routes import method_of
from quizwright.messages import ENDED, to_json
from quizwright.runtime.archive import Pipe
from quizwright.runtime.concurrency import to_completion
from quizwright.runtime.paging import MAX_PAGE_SIZE

Blocks = AsyncIterator[bytes]


@dataclass(frozen=True)
class Part:
    """What a method lists, streams or downloads. Its `parts` are fetched for each thing that it lists."""

    name: str
    rpc: str
    ask: Callable[[Any], dict[str, Any] | None] = lambda _: {}
    """From the thing that it is a part of, the fields of the request; or None if that has no such part."""
    parts: tuple[Part, ...] = ()


def _within(name: str, rpc: str, key: str, *parts: Part) -> Part:
    return Part(f"{{0.id}}/{name}.jsonl", rpc, lambda parent: {key: parent.id}, parts)


def _events(rpc: str) -> Part:
    """The stream of a job that is still running would hold up the rest."""
    return Part("{0.id}/events.jsonl", rpc, lambda job: {"id": job.id} if job.state in ENDED else None)


def _adapter(stage: str) -> Part:
    def ask(version: Any) -> dict[str, Any]:
        return {"profile_id": version.profile_id, "number": version.number, "sft": stage == "sft"}

    return Part(f"{{0.number}}-{stage}.zip", "training.DownloadAdapterVersion", ask)


def _round(number: int) -> Part:
    def ask(job: Any) -> dict[str, Any] | None:
        return {"training_job_id": job.id, "number": number} if number <= len(job.tuned_rounds) else None

    return Part(f"{{0.id}}/round-{number}.zip", "training.DownloadTunedRound", ask)


def _revisions(question: Any) -> dict[str, Any] | None:
    return {"question_id": question.id} if question.revision > 1 else None


def _all(name: str, rpc: str, *parts: Part, **fields: Any) -> Part:
    return Part(f"{name}.jsonl", rpc, lambda _: fields, parts)


PARTS = (
    _all(
        "profiles",
        "preference.ListProfiles",
        _within("pairs", "preference.ListPairs", "profile_id"),
        _within("adapter-versions", "training.ListAdapterVersions", "profile_id", _adapter("sft"), _adapter("dpo")),
    ),
    _all(
        "questions",
        "bank.ListQuestions",
        Part("{0.id}/revisions.jsonl", "bank.ListRevisions", _revisions),
        oldest_first=True,
    ),
    _all("question-sets", "bank.ListQuestionSets", _events("bank.WatchQuestionSet")),
    _all("imports", "bank.ListImports"),
    _all("documents", "bank.ListDocuments", _within("passages", "bank.ListPassages", "document_id")),
    _all("checks", "bank.ListChecks", _events("bank.WatchCheck"), _within("verdicts", "bank.ListVerdicts", "check_id")),
    _all("training-jobs", "training.ListTrainingJobs", _events("training.WatchTrainingJob"), *map(_round, (1, 2, 3))),
    _all(
        "evaluations",
        "metrics.ListEvaluations",
        _events("metrics.WatchEvaluation"),
        _within("trials", "metrics.ListTrials", "evaluation_id"),
        _within("ratings", "metrics.ListRatings", "evaluation_id"),
    ),
    _all("prompt-sets", "metrics.ListPromptSets", _within("problems", "metrics.ListProblems", "prompt_set_id")),
)


@dataclass
class Takeout:
    """For one download."""

    stubs: Mapping[str, Any]
    _pipe: Pipe = field(default_factory=Pipe)
    _missing: list[str] = field(default_factory=list)

    async def zipped(self, tenant: Any) -> Blocks:
        # Level 1 costs little on weights, which hardly compress, and does most of the good on JSON.
        with ZipFile(self._pipe, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr("tenant.json", to_json(tenant))
            for part in PARTS:
                async for block in self._add(archive, part, part.name, part.ask(tenant)):
                    yield block
            if self._missing:
                archive.writestr("missing.txt", "".join(self._missing))
        yield self._pipe.drain()

    async def _add(self, archive: ZipFile, part: Part, path: str, fields: dict[str, Any] | None) -> Blocks:
        # An archive takes one entry at a time, so the parts of each thing wait until its list is written.
        later: list[tuple[Part, str, dict[str, Any]]] = []

        def render(things: list[Any]) -> bytes:
            for thing in things:
                asked = ((each, each.ask(thing)) for each in part.parts)
                folder = path.removesuffix(".jsonl")
                later.extend((each, f"{folder}/{each.name.format(thing)}", its) for each, its in asked if its)
            return "".join(f"{to_json(thing)}\n" for thing in things).encode()

        with contextlib.ExitStack() as stack:
            entry = None
            try:
                async for batch in self._fetch(part.rpc, fields or {}):
                    entry = entry or stack.enter_context(archive.open(path, "w", force_zip64=True))
                    block = batch if isinstance(batch, bytes) else await asyncio.to_thread(render, batch)
                    await to_completion(entry.write, block)
                    yield self._pipe.drain()
            except NotFound as error:
                self._missing.append(f"{path}: {error}\n")
        for each in later:
            async for block in self._add(archive, *each):
                yield block

    async def _fetch(self, rpc: str, fields: dict[str, Any]) -> AsyncIterator[list[Any] | bytes]:
        service, name = rpc.split(".")
        method, call = method_of(service, name), getattr(self.stubs[service], name)
        request: Any = message_factory.GetMessageClass(method.input_type)(**fields)
        if name.startswith("Download"):
            async for piece in call(request):
                yield piece.content
        elif name.startswith("Watch"):
            yield [event async for event in call(request) if event.sequence]
        else:
            if hasattr(request, "page_size"):
                request.page_size = MAX_PAGE_SIZE
            while True:
                reply = await call(request)
                yield list(getattr(reply, method.output_type.fields[0].name))
                if not getattr(reply, "next_page_token", ""):
                    return
                request.page_token = reply.next_page_token
