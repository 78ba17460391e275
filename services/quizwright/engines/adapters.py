"""The folder of adapters that the trainer writes and the engines read."""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from quizwright.errors import InvalidArgument, NotFound

RANK = 16
"""Of every adapter. A vLLM server's --max-lora-rank must not be lower."""

RECORD = "quizwright.json"
"""In an adapter's folder: what it was made from, and by which job."""

_ID = re.compile(r"[0-9a-f]{32}")


def require_adapter_id(adapter_id: str) -> str:
    """An id becomes a path here and in vLLM, which does not sanitise it."""
    if not _ID.fullmatch(adapter_id):
        raise InvalidArgument(f"{adapter_id!r} is not an adapter id")
    return adapter_id


@dataclass(frozen=True)
class AdapterFolder:
    root: Path

    @property
    def tunings(self) -> Path:
        """Holds a folder for each tuning job, with what its next attempt needs."""
        return self.root / ".tunings"

    def find(self, adapter_id: str) -> Path:
        path = self.root / require_adapter_id(adapter_id)
        if not path.is_dir():
            raise NotFound(f"adapter {adapter_id} is missing from the adapter folder")
        return path

    @contextmanager
    def workspace(self, job_id: str, fence: int) -> Iterator[Path]:
        """Where one attempt at a job writes adapters, so that `install` can move them atomically."""
        folders = [self._unfinished / f"{job_id}.{each}" for each in range(fence + 1)]
        try:
            yield folders[-1]
        finally:
            # An earlier attempt that was killed could not clear its own.
            for folder in folders:
                shutil.rmtree(folder, ignore_errors=True)

    def install(self, written: Path) -> str:
        """Names an adapter by its content, and makes it appear whole or not at all."""
        digest = hashlib.sha256()
        for path in sorted(written.iterdir()):
            with path.open("rb") as file:
                digest.update(path.name.encode() + hashlib.file_digest(file, "sha256").digest())
            _flush(path)
        _flush(written)
        target = self.root / digest.hexdigest()[:32]
        try:
            written.rename(target)
        except OSError:
            # The same name means the same content, whoever got there first.
            if not target.is_dir():
                raise
        _flush(self.root)
        return target.name

    def remove_jobs(self, job_ids: Collection[str]) -> None:
        """Removes all that these jobs wrote, published or not. No adapter is two jobs', since its record names one."""
        for record in list(self.root.glob(f"[0-9a-f]*/{RECORD}")):
            # Another process may be removing the same, and a damaged record names no job.
            with suppress(FileNotFoundError, ValueError):
                if (job_id := json.loads(record.read_bytes()).get("training_job_id")) in job_ids:
                    # Moved whole, so that a removal which is cut short can be finished without the record.
                    self._unfinished.mkdir(exist_ok=True)
                    record.parent.rename(self._unfinished / f"{job_id}.{record.parent.name}")
        for folder in [*self._unfinished.glob("*"), *self.tunings.glob("*")]:
            if folder.name.partition(".")[0] in job_ids:
                with suppress(FileNotFoundError):
                    shutil.rmtree(folder)

    @property
    def _unfinished(self) -> Path:
        return self.root / ".unfinished"


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
