"""The public API, as the commands use it."""

import asyncio
import contextlib
import json
import re
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from pathlib import Path
from typing import Any

import httpx
from google.protobuf import json_format
from google.protobuf.message import Message
from pydantic import HttpUrl, ValidationError

from quizwright.cli.display import log
from quizwright.cli.files import new_file, read_file
from quizwright.errors import (
    BY_CODE,
    DeadlineExceeded,
    FailedPrecondition,
    InvalidArgument,
    QuizwrightError,
    ResourceExhausted,
    Unavailable,
)
from quizwright.messages import ENDED, project
from quizwright.v1.job_pb2 import Job, JobEvent
from quizwright.v1.preference_pb2 import Choice, Pair

TRAINING_JOBS = "/v1/training-jobs"
QUESTION_SETS = "/v1/question-sets"
DOCUMENTS = "/v1/documents"
EVALUATIONS = "/v1/evaluations"
PROMPT_SETS = "/v1/prompt-sets"

PAGE_SIZE = 200
UPLOAD_SECONDS = 300
PAUSE_SECONDS = 2
RESTART_SECONDS = 60
"""The least patience while following a job."""

Watch = Callable[[AsyncIterator[JobEvent]], Awaitable[None]]


class Client:
    def __init__(self, url: str, key: str, patience: float = 0) -> None:
        """With `patience`, a request that is safe to repeat outlasts an outage of that many seconds, and any 429."""
        if not re.fullmatch(r"[!-~]+", key := key.strip()):
            raise InvalidArgument("the API key is empty, or has a space or a character that is not ASCII")
        try:
            url = str(HttpUrl(url))
        except ValidationError:
            raise InvalidArgument(f"{url!r} is not a URL like http://127.0.0.1:8000") from None
        self._http = httpx.AsyncClient(base_url=url, headers={"Authorization": f"Bearer {key}"}, timeout=30)
        self._patience = patience

    async def aclose(self) -> None:
        await self._http.aclose()

    async def get[M: Message](self, path: str, reply_type: type[M]) -> M:
        return _parse(await self._send("GET", path, patience=self._patience), reply_type)

    async def pages[M: Message](self, collection: str, reply_type: type[M], **query: str) -> AsyncIterator[M]:
        while True:
            page: Any = await self.get(f"{collection}?{httpx.QueryParams(page_size=PAGE_SIZE, **query)}", reply_type)
            yield page
            if not page.next_page_token:
                return
            query["page_token"] = page.next_page_token

    async def create[M: Message](self, collection: str, resource: M, idempotency_key: str = "") -> M:
        headers, patience = ({"Idempotency-Key": idempotency_key}, self._patience) if idempotency_key else (None, 0)
        return _parse(await self._send("POST", collection, resource, headers, patience), type(resource))

    async def upload[M: Message](
        self, path: str, file: Path, reply_type: type[M], *, verb: str = "POST", query: dict[str, str] | None = None
    ) -> M:
        """The query is the file's name, unless another is given."""
        request = self._http.build_request(
            verb,
            path,
            params={"filename": file.name} if query is None else query,
            content=read_file(file),
            timeout=UPLOAD_SECONDS,
        )
        return _parse(await self._send_once(request, stream=False), reply_type)

    async def download(self, path: str, out: Path) -> None:
        async with contextlib.aclosing(await self._send("GET", path, stream=True)) as response:
            try:
                with new_file(out) as file:
                    async for block in response.aiter_bytes():
                        file.write(block)
            except httpx.TransportError:
                raise Unavailable("the download was cut off, and nothing was saved") from None

    async def post(self, path: str) -> None:
        await self._send("POST", path)

    async def cancel(self, job_path: str) -> None:
        await self.post(f"{job_path}/cancel")

    async def choose(self, pair_id: str, verdict: Pair.Verdict.ValueType) -> None:
        await self._send("PUT", f"/v1/pairs/{pair_id}/choice", Choice(verdict=verdict))

    async def next_pair(self, profile_id: str) -> Pair | None:
        """Waits for a pair. None means that the diagnostic is complete."""
        while (response := await self._send("GET", f"/v1/profiles/{profile_id}/next-pair")).status_code == 202:
            await asyncio.sleep(float(response.headers["Retry-After"]))
        return None if response.status_code == 204 else _parse(response, Pair)

    async def succeeded[M: Message](self, job_path: str, job_type: type[M], watch: Watch) -> M:
        """Lets `watch` follow a job to its end. Returns the job if it succeeded, and raises its cause if not."""
        await watch(self.events(job_path))
        ended = await self.get(job_path, job_type)
        if (job := project(ended, Job)).state != Job.SUCCEEDED:
            raise FailedPrecondition(f"job {job.id} " + (f"failed: {job.error}" if job.error else "was cancelled"))
        return ended

    async def events(self, job_path: str) -> AsyncIterator[JobEvent]:
        """Follows a job to its end, through restarts of the server."""
        last, patience = JobEvent(), max(self._patience, RESTART_SECONDS)
        while True:
            headers = {"Last-Event-ID": str(last.sequence)}
            response = await self._send("GET", f"{job_path}/events", headers=headers, patience=patience, stream=True)
            async with contextlib.aclosing(response):
                with contextlib.suppress(httpx.TransportError):
                    async for line in response.aiter_lines():
                        if line.startswith("data: "):
                            last = json_format.Parse(
                                line.removeprefix("data: "), JobEvent(), ignore_unknown_fields=True
                            )
                            yield last
            if last.state in ENDED:
                return
            await asyncio.sleep(PAUSE_SECONDS)

    async def _send(
        self,
        verb: str,
        path: str,
        body: Message | None = None,
        headers: dict[str, str] | None = None,
        patience: float = 0,
        *,
        stream: bool = False,
    ) -> httpx.Response:
        content: Any = None if body is None else json_format.MessageToDict(body, preserving_proto_field_name=True)
        request = self._http.build_request(verb, path, json=content, headers=headers)
        return await _patiently(lambda: self._send_once(request, stream), patience)

    async def _send_once(self, request: httpx.Request, stream: bool) -> httpx.Response:
        try:
            response = await self._http.send(request, stream=stream)
            if not response.is_success:
                await response.aread()
                raise _problem(response)
        except httpx.TransportError:
            raise Unavailable(
                f"cannot reach Quizwright at {self._http.base_url}: is `quizwright up` running?"
            ) from None
        return response


async def _patiently(send: Callable[[], Awaitable[httpx.Response]], patience: float) -> httpx.Response:
    give_up, reported = time.monotonic() + patience, ""
    while True:
        try:
            return await send()
        except (Unavailable, DeadlineExceeded, ResourceExhausted) as error:
            pause = error.retry_after or PAUSE_SECONDS
            # A full queue is no outage: it drains, however long its jobs take.
            if patience and isinstance(error, ResourceExhausted):
                give_up = time.monotonic() + pause + patience
            if time.monotonic() >= give_up:
                raise
            if str(error) != reported:
                log(f"Waiting to try again: {error}")
            reported = str(error)
            await asyncio.sleep(pause)


def _parse[M: Message](response: httpx.Response, reply_type: type[M]) -> M:
    return json_format.Parse(response.content, reply_type(), ignore_unknown_fields=True)


def _problem(response: httpx.Response) -> QuizwrightError:
    seconds = response.headers.get("Retry-After", "")
    retry_after = int(seconds) if seconds.isdecimal() else None
    if response.headers.get("Content-Type") == "application/problem+json":
        problem = json.loads(response.content)
        return BY_CODE[problem["code"]](problem["detail"], retry_after=retry_after)
    # A proxy has answered, and not the gateway.
    error = {429: ResourceExhausted}.get(
        response.status_code, Unavailable if response.is_server_error else QuizwrightError
    )
    return error(f"{response.url} answered {response.status_code} {response.reason_phrase}", retry_after=retry_after)
