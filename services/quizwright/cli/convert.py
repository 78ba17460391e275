"""What `quizwright convert` does."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

from quizwright.cli.display import log
from quizwright.cli.files import new_file, read_file
from quizwright.errors import InvalidArgument
from quizwright.questions.findings import ERROR
from quizwright.questions.formats import (
    FORMATS,
    MAX_BYTES,
    SUFFIXES,
    Entry,
    Export,
    Loss,
    check_export,
    find_rows,
    write_bank,
)

_BY_EXTENSION = {".zip": "qti12", ".xml": "moodle"} | {
    f".{name}": name for name in ("gift", "csv", "xlsx", "jsonl", "docx")
}


@dataclass(frozen=True)
class Target:
    path: Path
    format: str
    title: str
    versions: int
    seed: int


def format_of(path: Path) -> str:
    if (format := _BY_EXTENSION.get(path.suffix.lower())) is None:
        raise InvalidArgument(f"the name {path.name} tells no format: give --to, one of {', '.join(FORMATS)}")
    return format


def convert(source: Path, target: Target, *, strict: bool) -> None:
    entries = _entries(source, target)
    numbers = [number for number, entry in enumerate(entries, start=1) if not _is_faulty(entry)]
    export = Export([entries[number - 1].question for number in numbers], target.title, target.versions, target.seed)
    content = write_bank(target.format, export).content
    # The export counts only the questions that it was given.
    losses = [*_in_reading(entries), *(loss._replace(number=numbers[loss.number - 1]) for loss in export.losses)]
    if losses:
        log("\n".join(map(_told, sorted(losses, key=lambda loss: loss.number))))
    written = len(entries) - len({loss.number for loss in losses if loss.left_out})
    if not written:
        raise InvalidArgument("no question could be converted, so nothing was written")
    if strict and losses:
        raise InvalidArgument("something would be lost, so with --strict nothing was written")
    files = _files(target, content)
    with ExitStack() as all_or_none:
        for path, data in files.items():
            all_or_none.enter_context(new_file(path)).write(data)
    log(f"Wrote {written} of {len(entries)} questions as {target.format}: {', '.join(map(str, files))}")


def _entries(source: Path, target: Target) -> list[Entry]:
    """What would be refused anyway is refused before the questions are read."""
    rows = find_rows(source.name, read_file(source, MAX_BYTES))
    check_export(target.format, len(rows), target.versions)
    _check_name(target)
    return [row() for row in rows]


def _check_name(target: Target) -> None:
    """No program would open a zip that is called quiz.xml."""
    suffix, wanted = target.path.suffix.lower(), SUFFIXES[target.format]
    if suffix != wanted and _BY_EXTENSION.get(suffix, target.format) != target.format:
        raise InvalidArgument(f"{target.format} is written as {wanted}, so the name cannot end in {suffix}")


def _is_faulty(entry: Entry) -> bool:
    return any(finding.severity == ERROR for finding in entry.findings)


def _in_reading(entries: Sequence[Entry]) -> Iterator[Loss]:
    for number, entry in enumerate(entries, start=1):
        yield from (Loss(number, each.message, left_out=each.severity == ERROR) for each in entry.findings)


def _told(loss: Loss) -> str:
    return f"Question {loss.number}{' is left out' * loss.left_out}: {loss.message.removesuffix('.')}."


def _files(target: Target, content: bytes) -> dict[Path, bytes]:
    """Whoever asks for quiz.docx gets that and quiz-key.docx, and not an archive under that name."""
    path = target.path
    if target.format != "docx" or path.suffix.lower() == ".zip":
        return {path: content}
    with ZipFile(BytesIO(content)) as papers:
        return {
            path.with_stem(path.stem + Path(name).stem.removeprefix("questions")): papers.read(name)
            for name in papers.namelist()
        }
