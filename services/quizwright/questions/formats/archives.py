"""Zip archives. One from outside may be broken, or far larger than it looks."""

import zlib
from collections.abc import Iterable
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from quizwright.errors import InvalidArgument, TooLarge
from quizwright.questions.findings import excerpt

MAX_UNPACKED_BYTES = 512 * 2**20
MAX_ENTRIES = 120_000
"""QTI 2.1 has a file for each question."""

_ENTRY_SIGNATURE = b"PK\x01\x02"
_ENCRYPTED = 0x1
# zipfile raises NotImplementedError for a version or a flag that it does not know.
_DAMAGE = (BadZipFile, zlib.error, EOFError, NotImplementedError, OverflowError, ValueError)


class _Archive(ZipFile):
    def read(self, name: str | ZipInfo, pwd: bytes | None = None) -> bytes:
        """Stops at the size that the entry declares. The stock method unpacks all of it first."""
        entry = self.getinfo(name) if isinstance(name, str) else name
        try:
            with self.open(entry) as file:
                return file.read(entry.file_size + 1)
        except _DAMAGE as cause:
            raise InvalidArgument(f"the archive is damaged at {excerpt(entry.filename)}") from cause


def opened(content: bytes) -> ZipFile:
    # Opening builds an object for each entry, whatever number the archive declares.
    if content.count(_ENTRY_SIGNATURE) > MAX_ENTRIES:
        raise TooLarge(f"the archive has more than {MAX_ENTRIES:,} entries")
    try:
        archive = _Archive(BytesIO(content))
    except _DAMAGE as cause:
        raise InvalidArgument("the file is not a zip archive, or it is damaged") from cause
    entries = archive.infolist()
    if any(entry.flag_bits & _ENCRYPTED for entry in entries):
        raise InvalidArgument("the archive is encrypted: save it without a password")
    # The other methods are unpacked whole, before their size is looked at.
    if any(entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for entry in entries):
        raise InvalidArgument("the archive has an unusual compression: zip it again with the default one")
    if (size := sum(entry.file_size for entry in entries)) > MAX_UNPACKED_BYTES:
        raise TooLarge(f"the archive unpacks to {size >> 20:,} MiB; the limit is {MAX_UNPACKED_BYTES >> 20} MiB")
    return archive


def zipped(files: Iterable[tuple[str, bytes]]) -> bytes:
    """Its entries are undated, so that the same files make the same archive."""
    with ZipFile(content := BytesIO(), "w") as archive:
        for name, file in files:
            archive.writestr(ZipInfo(name), file, ZIP_DEFLATED)
    return content.getvalue()
