"""The options of every command that calls the API."""

from typing import Annotated

from typer import Argument, Option

Url = Annotated[str, Option(envvar="QUIZWRIGHT_URL", help="Where Quizwright is running.")]
Key = Annotated[str, Option(envvar="QUIZWRIGHT_API_KEY", help="Your API key.")]
LOCAL_URL = "http://127.0.0.1:8000"
ProfileId = Annotated[str, Argument(help="The profile's id.")]
