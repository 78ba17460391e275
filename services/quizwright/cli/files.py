"""The files that a command is given."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from quizwright.errors import InvalidArgument, TooLarge

MAX_BYTES = 64 * 2**20


def read_file(path: Path, limit: int = MAX_BYTES) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise InvalidArgument(f"cannot read {path}: {error.strerror}") from error
    if len(content) > limit:
        raise TooLarge(f"{path} is over {limit >> 20} MiB")
    return content


@contextmanager
def new_file(path: Path) -> Iterator[BinaryIO]:
    """Never replaces a file, and leaves no half-written one."""
    try:
        file = path.open("xb")
        try:
            with file:
                yield file
        except BaseException:
            path.unlink()
            raise
    except OSError as error:
        raise InvalidArgument(f"cannot write {path}: {error.strerror}") from error
