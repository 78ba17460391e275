"""Streaming a tuning's problems into rows on disk, so that memory does not grow with the corpus."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from datasets import Dataset, load_dataset
from datasets.arrow_writer import ArrowWriter
from datasets.exceptions import DatasetsError
from transformers import PreTrainedTokenizerFast

from quizwright.chat import Turn
from quizwright.engines.local.model import encode
from quizwright.engines.tokens import shared_length
from quizwright.errors import FailedPrecondition, InvalidArgument
from quizwright.questions import problems, prompt, reasoning
from quizwright.questions.brief import TYPE_NAMES
from quizwright.runtime.corpora import is_file
from quizwright.training.trainer.common import Report
from quizwright.training.trainer.rows import Row
from quizwright.v1.job_pb2 import Progress
from quizwright.v1.problem_pb2 import TaggedPrompt, WorkedProblem
from quizwright.v1.question_pb2 import Question
from quizwright.v1.training_pb2 import TrainerTask
from quizwright.v1.tuning_pb2 import TunedRound, Tuning

SPLIT = "cot"
ROWS_AT_ONCE = 100


def stream(source: str) -> Iterator[WorkedProblem]:
    """`source` is a JSON Lines file, or a data set as NAME or NAME:SPLIT."""
    try:
        if is_file(source):
            with Path(source).open("rb") as lines:
                yield from (problem for _, problem in problems.read_lines(lines))
        else:
            name, _, split = source.partition(":")
            records = load_dataset(name, split=split or SPLIT, streaming=True)
            yield from (problems.from_record(each, f"row {number}") for number, each in enumerate(records, start=1))
    except InvalidArgument as fault:
        raise InvalidArgument(f"in the corpus, {fault}") from None
    # Any other failure may be the network's, and is worth another attempt.
    except (FileNotFoundError, PermissionError, IsADirectoryError, DatasetsError, ValueError) as error:
        raise FailedPrecondition(f"cannot read the corpus: {error}") from error


def prepare(task: TrainerTask, tokenizer: PreTrainedTokenizerFast, max_tokens: int, report: Report) -> list[TunedRound]:
    """Reads the problems once for all rounds, so that a faulty one is found before any training."""
    tuning, held_out = task.tuning, set(map(problems.identity, task.lessons.held_out))
    rounds = [TunedRound(round=each) for each in tuning.rounds]
    writers = [ArrowWriter(path=str(_path(task, each)), writer_batch_size=ROWS_AT_ONCE) for each in tuning.rounds]
    given: Iterable[WorkedProblem] = stream(task.source) if task.source else task.lessons.problems
    # So that leaving that round out does not change which problems are learnt from.
    also_measured = [Tuning.REASONING] if list(tuning.rounds) == [Tuning.ANSWERING] else []
    for read, problem in enumerate(given):
        if read % ROWS_AT_ONCE == 0:
            report(Progress(stage="reading", done=rounds[0].problem_count, total=tuning.problem_count))
        is_held_out = problems.identity(problem.stem) in held_out
        rows = (
            [] if is_held_out else [_row(tokenizer, _chat(each, problem)) for each in (*tuning.rounds, *also_measured)]
        )
        is_too_long = any(len(row.prompt_ids) + len(row.chosen_ids) > max_tokens for row in rows)
        for each in rounds:
            each.held_out_count += is_held_out
            each.too_long_count += is_too_long
            each.problem_count += not (is_held_out or is_too_long)
        for writer, row in zip(writers, [] if is_too_long else rows, strict=False):
            writer.write(row.completion)
        if rounds[0].problem_count == tuning.problem_count:
            break
    if not (first := rounds[0]).problem_count:
        raise FailedPrecondition(
            f"there is no problem to learn from: {first.too_long_count} have over {max_tokens} tokens, "
            f"and {first.held_out_count} are tested on"
        )
    for writer in writers:
        writer.finalize()
    report(Progress(stage="reading", done=first.problem_count, total=first.problem_count))
    return rounds


def rows_of(task: TrainerTask, round_: Tuning.Round.ValueType) -> Dataset:
    return Dataset.from_file(str(_path(task, round_)))


def longest(rows: Dataset) -> Row:
    """As if all of it were scored, which is the most memory that a row can need."""
    batches = (batch["input_ids"] for batch in rows.select_columns("input_ids").iter(ROWS_AT_ONCE))
    return Row([], max(chain.from_iterable(batches), key=len), [])


def _path(task: TrainerTask, round_: Tuning.Round.ValueType) -> Path:
    return Path(task.folder) / f"{round_}.arrow"


def _chat(round_: Tuning.Round.ValueType, problem: WorkedProblem) -> list[Turn]:
    match round_:
        case Tuning.REASONING:
            return [*reasoning.ask_for_solution(problem.stem), reasoning.solution_reply(problem)]
        case Tuning.ANSWERING:
            return [*reasoning.ask_for_answer(problem.explanation), reasoning.answer_reply(problem)]
    # A worked problem is open-ended, and must not teach a model to ignore the type that is asked for.
    wording = problem.prompt.text.replace(TYPE_NAMES[problem.prompt.type], TYPE_NAMES[Question.OPEN_RESPONSE])
    brief = problems.brief_of(TaggedPrompt(text=wording, subject=problem.prompt.subject))
    return [*reasoning.ask_for_question(brief), prompt.reply(problems.as_question(problem))]


def _row(tokenizer: PreTrainedTokenizerFast, chat: list[Turn]) -> Row:
    tokens = encode(tokenizer, chat)
    start = shared_length(encode(tokenizer, chat[:-1]), tokens)
    return Row(tokens[:start], tokens[start:], [])
