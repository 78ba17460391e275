"""The child process that trains. It can be killed at any step, and its memory goes when it does."""

import asyncio
import contextlib
import contextvars
import os
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import Awaitable, Callable

import structlog
from google.protobuf import json_format

from quizwright.errors import FailedPrecondition, Unavailable
from quizwright.v1.job_pb2 import Progress
from quizwright.v1.training_pb2 import TrainerReport, TrainerTask

IDLE_SECONDS = 60.0
"""How long a process that shares its machine waits for another job, which then finds the model loaded."""
SILENCE_SECONDS = 3600.0
"""Longer than a download or a step on a CPU. This process renews the lease, so that would not catch a hang."""

ENVIRONMENT = {
    # Every step frees and asks for the same gigabytes. Told nothing, glibc hands them back to the kernel each time.
    "MALLOC_MMAP_MAX_": "0",
    "MALLOC_TRIM_THRESHOLD_": str(1 << 33),
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_PROGRESS_BARS": "1",
    "HF_DATASETS_DISABLE_PROGRESS_BARS": "1",
    "TQDM_DISABLE": "1",
    "PYTHONWARNINGS": "ignore",
    "TRANSFORMERS_VERBOSITY": "error",
    "HF_HUB_VERBOSITY": "error",
}


class TrainerProcess:
    """Takes one task at a time. Tasks and reports are lines of JSON on its standard input and output."""

    def __init__(self, *, resident: bool) -> None:
        """A resident process stays however long it is idle."""
        self._resident = resident
        self._process: Process | None = None
        self._retirement: asyncio.TimerHandle | None = None

    async def run(self, task: TrainerTask, report: Callable[[Progress], Awaitable[None]]) -> TrainerReport.Result:
        process = await self._warm_process()
        assert process.stdin and process.stdout
        try:
            process.stdin.write(json_format.MessageToJson(task, indent=None).encode() + b"\n")
            while (line := await _next_line(process.stdout)).endswith(b"\n"):
                reply = json_format.Parse(line, TrainerReport())
                if not reply.HasField("progress"):
                    break
                await report(reply.progress)
            else:
                raise Unavailable(_describe_exit(await process.wait()))
        except BaseException:
            await self.aclose()
            raise
        if not self._resident:
            self._retirement = asyncio.get_running_loop().call_later(IDLE_SECONDS, self._kill)
        if reply.HasField("refusal"):
            raise FailedPrecondition(reply.refusal)
        return reply.result

    async def make_room(self) -> None:
        """For a model that is about to be busy on the same machine."""
        if not self._resident:
            await self.aclose()

    async def aclose(self) -> None:
        if process := self._kill():
            await process.wait()

    def _kill(self) -> Process | None:
        process, self._process = self._process, None
        if process:
            with contextlib.suppress(ProcessLookupError):
                process.kill()
        return process

    async def _warm_process(self) -> Process:
        if self._retirement:
            self._retirement.cancel()
        if self._process is None or self._process.returncode is not None:
            # -P keeps the working directory off the import path.
            command = sys.executable, "-P", "-m", "quizwright.training.trainer"
            self._process = await asyncio.create_subprocess_exec(
                *command, stdin=PIPE, stdout=PIPE, stderr=PIPE, env=ENVIRONMENT | os.environ, limit=1 << 20
            )
            assert self._process.stderr
            self._logging = asyncio.create_task(_log(self._process.stderr), context=contextvars.Context())
        return self._process


async def _next_line(stdout: asyncio.StreamReader) -> bytes:
    try:
        return await asyncio.wait_for(stdout.readline(), SILENCE_SECONDS)
    except TimeoutError:
        raise Unavailable(f"the trainer hung: it finished no step in {SILENCE_SECONDS:g} seconds") from None


async def _log(stderr: asyncio.StreamReader) -> None:
    while output := await stderr.read(1 << 16):
        structlog.get_logger().warning("trainer output", text=output.decode(errors="replace"))


def _describe_exit(status: int) -> str:
    if status == -9:
        return "the trainer was killed, perhaps for lack of memory"
    return f"the trainer stopped with status {status}; the server's log has the details"
