"""The rating sheet: questions with nothing to say what wrote them, and an empty column for each criterion."""

import csv
import hashlib
import io
from collections.abc import Mapping, Sequence
from string import ascii_uppercase

from quizwright.errors import InvalidArgument, TooLarge
from quizwright.questions.brief import describe
from quizwright.questions.findings import excerpt
from quizwright.questions.formats import decode, delimited
from quizwright.v1.judge_pb2 import Rubric
from quizwright.v1.metrics_pb2 import Trial
from quizwright.v1.question_pb2 import Brief, Question
from quizwright.v1.rating_pb2 import Ratings

Items = Mapping[str, tuple[Brief, Question]]

MAX_LINES = 200_000


def items(evaluation_id: str, trials: Sequence[Trial]) -> Items:
    """The scored questions, in the order of names that tell nothing. A spreadsheet takes no name for a number."""

    def name(trial: Trial, arm: str) -> str:
        return "q" + hashlib.sha256(f"{evaluation_id} {trial.number} {arm}".encode()).hexdigest()[:12]

    named = {
        name(trial, arm): (brief, question)
        for trial in trials
        for arm, question in trial.questions.items()
        # A reference question has no prompt, and would be known by that.
        if question.HasField("scores") and (brief := trial.briefs.get(arm, trial.brief)) != Brief()
    }
    return dict(sorted(named.items()))


def write(drawn: Items, rubric: Rubric, count: int) -> bytes:
    criteria = [f"{name}: {asks} ({_replies(rubric, name)})" for name, asks in sorted(rubric.dimensions.items())]
    rows = [["item", "request", "question", "options", "explanation", "answer", *criteria]]
    for name, (brief, question) in list(drawn.items())[:count]:
        options = "\n".join(f"{at}. {each.text}" for at, each in zip(ascii_uppercase, question.options, strict=False))
        asked = f"{question.stimulus}\n{question.stem}".strip()
        rows.append([name, describe(brief), asked, options, question.explanation, question.answer])
    csv.writer(sheet := io.StringIO()).writerows([delimited.as_text(cell) for cell in row] for row in rows)
    # Without the mark, Excel reads UTF-8 as something else.
    return sheet.getvalue().encode("utf-8-sig")


def read(content: bytes, known: Items, rubric: Rubric) -> Ratings:
    """An empty cell is a criterion that was not rated."""
    if max(content.count(b"\n"), content.count(b"\r")) > MAX_LINES:
        raise TooLarge(f"the sheet has more than {MAX_LINES:,} lines")
    found = delimited.after_header(
        decode(content), lambda row: len({"item", *rubric.dimensions} & {*map(_name, row)}) > 1
    )
    if found is None or "item" not in (names := list(map(_name, found.header))):
        raise InvalidArgument("the sheet has lost its header, which has the column item and one for each criterion")
    if twice := [name for name in ("item", *rubric.dimensions) if names.count(name) > 1]:
        raise InvalidArgument(f"two columns are called {twice[0]}")
    ratings = Ratings()
    for number, row in found.rows:
        if isinstance(row, csv.Error):
            raise InvalidArgument(f"row {number} cannot be read: {row}")
        cells = dict(zip(names, row, strict=False))
        if not (given := {name: cells[name] for name in rubric.dimensions if cells.get(name)}):
            continue
        if (item := cells.get("item", "").lower()) not in known:
            raise InvalidArgument(f"row {number}: {excerpt(item)} is not an item of this evaluation")
        if item in ratings.items:
            raise InvalidArgument(f"row {number}: {item} is rated twice")
        ratings.items[item].scores.update({name: _score(rubric, name, cell, number) for name, cell in given.items()})
    if not ratings.items:
        raise InvalidArgument("the sheet has no ratings")
    return ratings


def _name(header: str) -> str:
    return "_".join(header.partition(":")[0].lower().split())


def _score(rubric: Rubric, name: str, cell: str, row: int) -> float:
    """A reply may also be given as what it scores."""
    replies = rubric.scales[name].replies
    accepted = {f"{score:{form}}": score for score in replies.values() for form in ("g", ".1f", ".2f")}
    accepted |= {reply.lower(): score for reply, score in replies.items()}
    if (score := accepted.get(cell.lower().replace(",", "."))) is None:
        raise InvalidArgument(f"row {row}: {name} is {excerpt(cell)}, and must be one of {_replies(rubric, name)}")
    return score


def _replies(rubric: Rubric, name: str) -> str:
    replies = rubric.scales[name].replies
    return ", ".join(sorted(replies, key=replies.__getitem__))
