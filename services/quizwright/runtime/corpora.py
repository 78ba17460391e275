"""The corpora that tenants may tune on. Only an operator says where one is, so no client can have a file read."""

from pathlib import Path

from quizwright.errors import FailedPrecondition, InvalidArgument


class Corpora(dict[str, str]):
    def source(self, name: str) -> str:
        if name not in self:
            known = f"the corpora are {', '.join(self)}" if self else "this server has none in QUIZWRIGHT_CORPORA"
            raise InvalidArgument(f"there is no corpus called {name!r}: {known}")
        return self[name]

    def edition(self, name: str) -> str:
        """Changes when a file does. A data set on the hub is taken to stay as it is."""
        if not is_file(source := self.source(name)):
            return source
        try:
            status = Path(source).stat()
        except OSError as error:
            raise FailedPrecondition(f"cannot read the corpus {name}: {error.strerror}") from error
        return f"{source} {status.st_size} {status.st_mtime_ns}"


def is_file(source: str) -> bool:
    return source.lower().endswith(".jsonl")
