"""The commands that check or convert a bank, and measure the judge. They need no server."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from quizwright.cli.commands.running import run, settings_with
from quizwright.errors import InvalidArgument
lazy from quizwright.cli import check, convert, measure

app = Typer()

Bank = Annotated[Path, Argument(help="Questions as CSV, XLSX, JSONL, GIFT, Aiken, Moodle XML or QTI.")]
Model = Annotated[str | None, Option(help="Hub id or folder of the judge.", show_default="the one in the settings")]


@app.command("check")
def check_bank(
    bank: Bank,
    judge: Annotated[bool, Option("--judge", help="Also have the judge answer each, with its key hidden.")] = False,
    model: Model = None,
    as_json: Annotated[bool, Option("--json", help="Print each verdict as one line of JSON.")] = False,
) -> None:
    """Find the faults in a bank of questions. Exits with 1 if any is an error."""
    report = check.Report(as_json)
    if judge or model:
        run(check.with_judge(bank, settings_with(judge_model=model), report))
    else:
        check.by_rules(bank, report)
    raise Exit(report.close())


@app.command("convert")
def convert_bank(
    bank: Bank,
    out: Annotated[Path, Argument(help="The file to write, which must not exist.")],
    to: Annotated[
        str, Option(help="qti12, qti21, moodle, gift, csv, xlsx, kahoot, jsonl or docx.", show_default="by extension")
    ] = "",
    title: Annotated[str, Option(help="Of the quiz or the paper.", show_default="the name of OUT")] = "",
    versions: Annotated[int, Option(help="How many shuffled papers to make, for docx.")] = 1,
    seed: Annotated[int, Option(help="Picks the shuffles.")] = 0,
    strict: Annotated[bool, Option("--strict", help="Write nothing, and exit with 1, if anything is lost.")] = False,
) -> None:
    """Write a bank in another format, and say what could not be carried over."""
    target = convert.Target(out, to.lower() or convert.format_of(out), title or out.stem, versions, seed)
    convert.convert(bank, target, strict=strict)


@app.command()
def measure_judge(
    passed: Annotated[Path, Argument(help="A bank of questions that people have found good.")],
    failed: Annotated[
        Path | None, Option(help="Those that they have found bad.", show_default="half of PASSED, with keys changed")
    ] = None,
    criterion: Annotated[str, Option(help="Measure this dimension of a rubric.", show_default="key confidence")] = "",
    rubric: Annotated[str, Option(help="The rubric that has the criterion.")] = "cpqg",
    reasons: Annotated[bool, Option("--reasons", help="Score it as JSON with reasons.")] = False,
    subject: Annotated[str, Option(help="What the questions should be about, for a criterion that asks.")] = "",
    model: Model = None,
    seed: Annotated[int, Option(help="Picks the keys to change.")] = 0,
) -> None:
    """Measure how well a judge agrees with people. Prints JSON, which for key confidence is a calibration."""
    if reasons and not criterion:
        raise InvalidArgument("--reasons needs a --criterion: key confidence comes from answering, not from scoring")
    labelled = measure.labelled(passed, failed, subject, seed)
    settings = settings_with(judge_model=model)
    if criterion:
        run(measure.criterion(settings, labelled, rubric, criterion, reasons=reasons))
    else:
        run(measure.keys(settings, labelled))
