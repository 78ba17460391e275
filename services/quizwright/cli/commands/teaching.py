"""A teacher's commands."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from quizwright.cli.commands.options import LOCAL_URL, Key, ProfileId, Url
from quizwright.cli.commands.running import call
from quizwright.errors import InvalidArgument
from quizwright.v1 import question_pb2 as pb
from quizwright.v1.preference_pb2 import Profile
lazy from quizwright.cli import teach
lazy from quizwright.v1.bank_pb2 import QuestionSet

app = Typer()

# The choices come from the contracts, which mypy cannot follow.
if TYPE_CHECKING:
    Difficulty = StrEnum
    Type = StrEnum
    BloomLevel = StrEnum
    PairSource = StrEnum
else:
    Difficulty, Type, BloomLevel, PairSource = (
        StrEnum(each.DESCRIPTOR.name, each.keys()[1:])
        for each in (pb.Difficulty, pb.Question.Type, pb.BloomLevel, Profile.PairSource)
    )


@app.command()
def diagnose(
    key: Key,
    subject: Annotated[str, Option(help="The course's subject, for a new profile.")] = "",
    topic: Annotated[list[str] | None, Option(help="A topic of the course. Repeat for more.")] = None,
    grade: str = "",
    name: Annotated[str, Option(help="The profile's name.", show_default="the subject")] = "",
    pairs: Annotated[int | None, Option(min=1, max=500, help="Choices to make.", show_default="25")] = None,
    source: Annotated[
        PairSource | None, Option(case_sensitive=False, help="Where pairs come from.", show_default="mixed")
    ] = None,
    profile: Annotated[str, Option(help="Carry on with this profile.")] = "",
    url: Url = LOCAL_URL,
) -> None:
    """Choose between pairs of questions, so that Quizwright can learn your style."""
    if bool(subject) == bool(profile):
        raise InvalidArgument("give --subject to start a profile, or --profile to carry on with one")
    asked = Profile(
        id=profile,
        display_name=name or subject,
        subject=subject,
        grade=grade,
        topics=topic,
        choice_target=pairs,
        pair_source=Profile.PairSource.Value(source.name) if source else Profile.MIXED,
    )
    call(url, key, lambda client: teach.diagnose(client, asked))


@app.command()
def taste(profile: ProfileId, key: Key, url: Url = LOCAL_URL) -> None:
    """Say what a profile's choices show of its taste."""
    call(url, key, lambda client: teach.show_taste(client, profile))


@app.command()
def train(
    profile: ProfileId,
    key: Key,
    paper: Annotated[bool, Option("--paper", help="Use the alignment paper's recipe.")] = False,
    url: Url = LOCAL_URL,
) -> None:
    """Train on a profile's choices. The new adapter becomes active if it proves better."""
    call(url, key, lambda client: teach.train(client, profile, paper=paper))


@app.command()
def ask(
    key: Key,
    topic: Annotated[str, Argument(help="What the questions are about.")] = "",
    count: Annotated[int | None, Option(min=1, max=100, show_default="5")] = None,
    profile: Annotated[str, Option(help="Write in this profile's style.")] = "",
    objective: Annotated[str, Option(help="What a student should be able to do.")] = "",
    passage: Annotated[str, Option(help="A text that the questions are about.")] = "",
    document: Annotated[
        Path | None, Option(exists=True, dir_okay=False, help="A text, Markdown, PDF or DOCX file to write from.")
    ] = None,
    instructions: Annotated[str, Option(help="The brief in free text.")] = "",
    subject: str = "",
    grade: str = "",
    kind: Annotated[Type | None, Option("--type", case_sensitive=False, show_default="single_choice")] = None,
    options: Annotated[int | None, Option(min=2, max=6, help="How many options a question has.")] = None,
    difficulty: Annotated[Difficulty | None, Option(case_sensitive=False)] = None,
    bloom_level: Annotated[BloomLevel | None, Option(case_sensitive=False)] = None,
    calculation: Annotated[bool, Option("--calculation", help="Word problems, whatever the subject.")] = False,
    language: Annotated[str, Option(help="Such as es or Spanish.")] = "",
    as_json: Annotated[bool, Option("--json", help="Print one JSON object a line.")] = False,
    url: Url = LOCAL_URL,
) -> None:
    """Ask for questions."""
    asked = QuestionSet(
        topic=topic,
        count=count,
        profile_id=profile,
        objective=objective,
        passage=passage,
        subject=subject,
        grade=grade,
        instructions=instructions,
        option_count=options,
        language=language,
        calculation=calculation,
    )
    for field, choice in {"type": kind, "difficulty": difficulty, "bloom_level": bloom_level}.items():
        if choice:
            setattr(asked, field, choice.name)
    call(url, key, lambda client: teach.ask(client, asked, document, as_json=as_json))
