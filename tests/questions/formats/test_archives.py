import struct
from contextlib import suppress
from io import BytesIO
from zipfile import ZIP_BZIP2, ZipFile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from quizwright.errors import InvalidArgument, TooLarge
from quizwright.questions.formats import archives

TEXT = b"question " * 100
ARCHIVE = archives.zipped([("a.xml", TEXT)])
FLAGS, UNPACKED_SIZE = 8, 24


def declaring(offset, form, value):
    content = bytearray(ARCHIVE)
    struct.pack_into(form, content, content.index(b"PK\x01\x02") + offset, value)
    return bytes(content)


def test_an_archive_that_unpacks_past_the_limit_is_refused_unread():
    with pytest.raises(TooLarge, match="unpacks to 2,048 MiB"):
        archives.opened(declaring(UNPACKED_SIZE, "<I", 2**31))


def test_an_entry_that_hides_its_size_is_damaged():
    with pytest.raises(InvalidArgument, match=r'damaged at "a\.xml"'):
        archives.opened(declaring(UNPACKED_SIZE, "<I", 10)).read("a.xml")


def test_too_many_entries_are_refused(monkeypatch):
    monkeypatch.setattr(archives, "MAX_ENTRIES", 2)
    with pytest.raises(TooLarge, match="more than 2 entries"):
        archives.opened(archives.zipped((name, b"") for name in "abc"))


def test_a_password_or_an_unusual_compression_is_named():
    with ZipFile(unusual := BytesIO(), "w", ZIP_BZIP2) as archive:
        archive.writestr("a.xml", TEXT)
    for content, cause in [(declaring(FLAGS, "<H", 1), "encrypted"), (unusual.getvalue(), "unusual compression")]:
        with pytest.raises(InvalidArgument, match=cause):
            archives.opened(content)


@given(st.integers(0, len(ARCHIVE) - 1), st.binary(min_size=1, max_size=4))
def test_a_damaged_archive_is_refused_or_read_right(at, damage):
    with suppress(InvalidArgument):
        archive = archives.opened(ARCHIVE[:at] + damage + ARCHIVE[at + len(damage) :])
        assert all(archive.read(entry) == TEXT for entry in archive.infolist())
