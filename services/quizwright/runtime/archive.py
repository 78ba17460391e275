"""A ZIP file, made as it is sent."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from quizwright.runtime.files import BLOCK_BYTES


class Pipe(list[bytes]):
    """It cannot seek, so ZipFile never goes back to what it has written."""

    def write(self, block: bytes) -> int:
        self.append(block)
        return len(block)

    def flush(self) -> None:
        pass

    def close(self) -> None:
        pass

    def drain(self) -> bytes:
        written = b"".join(self)
        self.clear()
        return written


def zipped(folder: Path) -> Iterator[bytes]:
    pipe = Pipe()
    # Weights hardly compress, but some readers refuse a stored entry whose size comes after it.
    with ZipFile(pipe, "w", ZIP_DEFLATED, compresslevel=0) as archive:
        for path in sorted(folder.iterdir()):
            with path.open("rb") as file, archive.open(path.name, "w") as entry:
                for block in iter(partial(file.read, BLOCK_BYTES), b""):
                    entry.write(block)
                    yield pipe.drain()
    yield pipe.drain()
