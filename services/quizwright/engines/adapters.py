"""The folder of adapters that the trainer writes and the engines read."""

import hashlib
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from quizwright.errors import InvalidArgument, NotFound

RANK = 16
"""Of every adapter. A vLLM server's --max-lora-rank must not be lower."""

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
        folders = [self.root / ".unfinished" / f"{job_id}.{each}" for each in range(fence + 1)]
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


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
