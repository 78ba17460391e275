"""The errors that a caller is meant to read. Each has a gRPC status code, and so an HTTP status."""

from typing import ClassVar

lazy from pydantic import ValidationError


class QuizwrightError(Exception):
    code: ClassVar[str] = "INTERNAL"
    transient: ClassVar[bool] = True
    """Whether the same request could succeed later."""

    def __init__(self, message: str, *, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Refusal(QuizwrightError):
    transient = False


class InvalidArgument(Refusal):
    code = "INVALID_ARGUMENT"


class TooLarge(InvalidArgument):
    pass


class Unconditional(InvalidArgument):
    """It would overwrite, and does not say which revision."""


class Unauthenticated(Refusal):
    code = "UNAUTHENTICATED"


class NotFound(Refusal):
    code = "NOT_FOUND"


class AlreadyExists(Refusal):
    code = "ALREADY_EXISTS"


class FailedPrecondition(Refusal):
    code = "FAILED_PRECONDITION"


class Aborted(Refusal):
    """It was made for a revision that is no longer the present one."""

    code = "ABORTED"


class ResourceExhausted(QuizwrightError):
    code = "RESOURCE_EXHAUSTED"


class Unavailable(QuizwrightError):
    code = "UNAVAILABLE"


class DeadlineExceeded(QuizwrightError):
    code = "DEADLINE_EXCEEDED"


BY_CODE: dict[str, type[QuizwrightError]] = {
    error.code: error
    for error in (
        QuizwrightError,
        InvalidArgument,
        Unauthenticated,
        NotFound,
        AlreadyExists,
        FailedPrecondition,
        Aborted,
        ResourceExhausted,
        Unavailable,
        DeadlineExceeded,
    )
}


def first_of(error: BaseException) -> BaseException:
    """Looks inside the groups that concurrent tasks wrap their errors in."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error


def first_cause(invalid: ValidationError) -> str:
    """Says where and why a file does not fit its model."""
    first = invalid.errors()[0]
    where, why = ".".join(map(str, first["loc"])), first["msg"].removeprefix("Value error, ")
    return f"{where}: {why}" if where else why
