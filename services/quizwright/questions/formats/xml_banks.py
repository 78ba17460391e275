"""Finding the questions in an XML file or a package of them. The root of each file tells its format."""

import posixpath
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain
from urllib.parse import unquote
from zipfile import ZipFile

from quizwright.errors import InvalidArgument, TooLarge
from quizwright.questions.findings import excerpt
from quizwright.questions.formats import archives
from quizwright.questions.formats.entry import Row
from quizwright.questions.formats.lms.incoming import entry_from
from quizwright.questions.formats.moodle import reading as moodle
from quizwright.questions.formats.qti12 import reading as qti12
from quizwright.questions.formats.qti21 import reading as qti21
from quizwright.questions.formats.richtext import name_of
from quizwright.questions.formats.xml_reading import Document, Reader, unsupported

_FORMATS: dict[str, Callable[[Document], Iterable[Reader]]] = {
    "quiz": moodle.questions,
    "questestinterop": qti12.questions,
    "assessmentitem": qti21.questions,
    "assessmenttest": qti21.shared_texts,
    "qti-assessment-item": lambda _: [unsupported("QTI 3 is not read; export it as QTI 2.1")],
}
_MANIFEST = "imsmanifest.xml"


def read_xml(content: bytes) -> Iterator[Row]:
    document = Document(content)
    if document.kind in ("manifest", "assessmenttest"):
        raise InvalidArgument("this file only lists the questions of a package: give the whole zip")
    if document.kind not in _FORMATS:
        raise InvalidArgument(f"the XML is neither Moodle's nor QTI: its root is {excerpt(document.kind)}")
    return (partial(entry_from, "", read) for read in _FORMATS[document.kind](document))


def read_zip(content: bytes) -> Iterator[Row]:
    """First what the manifests list, in their order, then any other file: one zipped by hand has no manifest."""
    archive = archives.opened(content)
    files = [name for name in archive.namelist() if _is_xml(name)]
    by_path = {_path(name): name for name in files}
    manifests = [name for name in files if posixpath.basename(_path(name)) == _MANIFEST]
    listed = (by_path.get(path, path) for manifest in manifests for path in _listed(archive, manifest))
    present, done = set(files), set()
    for name in chain(listed, files):
        if name not in done and not _has_fuller_copy(_path(name), by_path):
            done.add(name)
            readers = _in_file(archive, name) if name in present else [unsupported("the package lacks this file")]
            yield from (partial(entry_from, f"File {excerpt(name, 120)}", read) for read in readers)


def _in_file(archive: ZipFile, name: str) -> Iterator[Reader]:
    try:
        document = Document(archive.read(name))
        if document.kind in _FORMATS:
            yield from _FORMATS[document.kind](document)
    except TooLarge:
        raise
    except InvalidArgument as cause:
        yield unsupported(f"the file is read no further, since {cause}")


def _listed(archive: ZipFile, manifest: str) -> Iterator[str]:
    """The paths of its QTI resources."""
    folder = posixpath.dirname(_path(manifest))
    # A broken manifest is reported in its turn among the files.
    with suppress(InvalidArgument):
        # Dependencies and items are named only so that they are let go: there may be one for each question.
        for element in Document(archive.read(manifest)).elements("resource", "file", "dependency", "item"):
            resource = element.getparent() if name_of(element) == "file" else element
            href = unquote(element.get("href", ""))
            if href and resource is not None and resource.get("type", "").startswith("imsqti") and _is_xml(href):
                yield _path(posixpath.join(folder, href))


def _has_fuller_copy(path: str, paths: Container[str]) -> bool:
    """A Canvas cartridge has each quiz twice, and the standard copy lacks the types that the standard lacks."""
    folder, file = posixpath.split(path)
    top, quiz = posixpath.split(folder)
    return file == "assessment_qti.xml" and posixpath.join(top, "non_cc_assessments", f"{quiz}.xml.qti") in paths


def _is_xml(name: str) -> bool:
    """macOS adds a "._" twin of each file, which is not XML whatever its name says."""
    file = posixpath.basename(_path(name))
    return file.endswith((".xml", ".qti")) and not file.startswith("._")


def _path(name: str) -> str:
    """Packages made on Windows are careless of letter case and of the kind of slash."""
    return posixpath.normpath(name.replace("\\", "/")).lower()
