"""The command line."""

import typer

from quizwright.cli.commands import checking, evaluating, keeping, operating, submit, teaching
from quizwright.cli.display import errors, printable
from quizwright.errors import QuizwrightError, Unavailable, first_of

app = typer.Typer(
    help="Writes exam questions in the style of the teacher who asks.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for commands in (teaching, keeping, checking, evaluating, operating):
    app.add_typer(commands.app)
app.add_typer(submit.app, name="submit")


def main() -> None:
    try:
        app()
    except* QuizwrightError as failures:
        error = first_of(failures)
        # Clients are not told why the database is unavailable, but its operator needs to be.
        cause = f": {error.__cause__}" if isinstance(error, Unavailable) and str(error.__cause__ or "") else ""
        errors.print(printable(f"Error: {error}{cause}"), style="red")
        raise SystemExit(1) from None
