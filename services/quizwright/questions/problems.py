"""Reading worked problems, with the fields of OpenMathReasoning or of GSM8K."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping

from quizwright.errors import InvalidArgument
from quizwright.questions import words
from quizwright.questions.brief import resolve
from quizwright.questions.maths import number_in
from quizwright.questions.reasoning import split_thinking
from quizwright.v1.problem_pb2 import TaggedPrompt, WorkedProblem
from quizwright.v1.question_pb2 import Brief, Question

_CALCULATOR_NOTE = re.compile(r"<<[^<>]*>>")
_MARKUP = re.compile(r"\\[()\[\]]|[\s$]")


def read_lines(lines: Iterable[bytes]) -> Iterator[tuple[int, WorkedProblem]]:
    """Each problem of a JSON Lines file, with its line's number."""
    for number, line in enumerate(lines, start=1):
        if line.strip():
            try:
                record = json.loads(line, parse_float=str, parse_int=str)
            except ValueError, RecursionError:
                raise InvalidArgument(f"line {number} is not JSON in UTF-8") from None
            yield number, from_record(record, f"line {number}")


def from_record(record: object, place: str) -> WorkedProblem:
    try:
        if not isinstance(record, Mapping):
            raise ValueError("it is not an object")
        return _of_open_math(record) if "problem" in record else _of_gsm8k(record)
    except ValueError as cause:
        raise InvalidArgument(f"{place} is not a worked problem: {cause}") from None


def identity(stem: str) -> str:
    """The same for copies of a problem that differ in case, spacing or stops."""
    return " ".join(re.findall(rf"{words.WORD.pattern}|[-+*/^=<>()!]", stem.casefold()))


def is_answer(given: str, problem: WorkedProblem) -> bool:
    """The same number, whatever its unit, or else the same text but for spaces and maths delimiters."""
    if (expected := number_in(problem.answer)) is not None:
        return number_in(given) == expected
    return _MARKUP.sub("", given) == _MARKUP.sub("", problem.answer)


def brief_of(prompt: TaggedPrompt) -> Brief:
    """An arm is given the text, and none of its tags."""
    return resolve(Brief(subject=prompt.subject, instructions=prompt.text))


def as_question(problem: WorkedProblem) -> Question:
    # The grammar of a one-reply draft keeps an explanation to one line.
    explanation = " ".join(problem.explanation.split("\n"))
    return Question(type=Question.OPEN_RESPONSE, stem=problem.stem, explanation=explanation, answer=problem.answer)


def _of_open_math(record: Mapping[str, object]) -> WorkedProblem:
    thinking, explanation = split_thinking(_text(record, "generated_solution"))
    if not explanation:
        raise ValueError('"generated_solution" has no write-up after its thinking')
    stem, answer = _text(record, "problem"), _text(record, "expected_answer")
    return WorkedProblem(stem=stem, thinking=thinking, explanation=explanation, answer=answer)


def _of_gsm8k(record: Mapping[str, object]) -> WorkedProblem:
    if "question" not in record:
        raise ValueError('it has neither "problem" nor "question"')
    working, _, answer = map(str.strip, _text(record, "answer").rpartition("####"))
    if not (working and answer):
        raise ValueError('"answer" is not a solution followed by #### and its result')
    return WorkedProblem(stem=_text(record, "question"), explanation=_CALCULATOR_NOTE.sub("", working), answer=answer)


def _text(record: Mapping[str, object], name: str) -> str:
    if not (isinstance(value := record.get(name), str) and value.strip()):
        raise ValueError(f'"{name}" is missing, empty or not text')
    if re.search("[\0\ud800-\udfff]", value):
        raise ValueError(f'"{name}" has a NUL or half of a character')
    return value.strip()
