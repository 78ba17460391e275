"""The questions of a GIFT file, between its blank lines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import NamedTuple

from quizwright.questions.formats.entry import Row
from quizwright.questions.formats.gift.escapes import masked, unmasked
from quizwright.questions.formats.lms.incoming import (
    BLANK,
    IF_RIGHT,
    IF_WRONG,
    Answer,
    Draft,
    Unsupported,
    between,
    entry_from,
    number,
    without_patterns,
)
from quizwright.v1.question_pb2 import Question

_ID = re.compile(r"\[id:([^\]]{1,200})\]")
_TITLE = re.compile(r"\A::.*?::", re.DOTALL)
_FORMAT = re.compile(r"\[(html|markdown|plain|moodle)\]")
_BEFORE_ANSWER = re.compile(r"(?=[=~])")
_WEIGHT = re.compile(r"%(-?\d{1,3}(?:\.\d*)?)%")
_INDENT = re.compile(r"\n[ \t]+")
_HTML = re.compile(r"</\w+>|<(?:br|img|hr)\b|&#?\w+;")
_TRUTHS = {"T": True, "TRUE": True, "F": False, "FALSE": False}
_MAX_ANSWERS = 100


class _Written(NamedTuple):
    text: str
    weight: float
    feedback: str


def read(text: str) -> Iterator[Row]:
    for _, group in groupby(enumerate(text.split("\n"), start=1), key=lambda line: not line[1].strip(" \t")):
        comments, lines = [], {}
        for at, line in group:
            if (bare := line.strip()).startswith("//"):
                comments.append(bare)
            elif bare and not bare.startswith("$CATEGORY:"):
                lines[at] = line
        if lines:
            fill = partial(_fill, "\n".join(comments), "\n".join(lines.values()))
            yield partial(entry_from, f"Line {min(lines)}", fill)


def _fill(comments: str, written: str, draft: Draft) -> None:
    draft.id = found[1].strip() if (found := _ID.search(comments)) else ""
    prompt, answers = _apart(_TITLE.sub("", masked(written.strip())))
    answers, _, general = answers.rpartition("####") if "####" in answers else (answers, "", "")
    reader = _Reader(draft, found[1] if (found := _FORMAT.match(prompt)) else "moodle")
    reader.answers(_INDENT.sub("\n", answers.strip()))
    if html := reader.html(prompt):
        draft.set_prompt(html)
    else:
        draft.stem = reader.markdown(prompt)
    if html := reader.html(general):
        draft.add_general_feedback(html)
    else:
        draft.feedback.insert(0, ("", reader.markdown(general)))


def _apart(written: str) -> tuple[str, str]:
    """The prompt, and what is in its braces."""
    braces = re.sub(r"[^{}]+", "", written)
    if not braces:
        raise Unsupported("it is a description, with no answers in braces")
    if braces != "{}":
        raise Unsupported(
            r"it needs one pair of braces: write others as \{ \}, and a blank line only between questions"
        )
    before, answers, after = re.split("[{}]", written)
    after = "" if after.lstrip().startswith("//") else after
    return (before + BLANK + after if after else before).strip(), answers


@dataclass(frozen=True)
class _Reader:
    draft: Draft
    format: str
    """Of the prompt, and of every other text that names none."""

    def answers(self, written: str) -> None:
        truth, *feedback = written.split("#", 2)
        if not written:
            self.draft.kind = Question.OPEN_RESPONSE
        elif written.startswith("#"):
            self._numeric(_split(written[1:]))
        elif "~" in written:
            self._choice(written)
        elif "=" in written and "->" in written:
            raise Unsupported("matching questions are not supported")
        elif truth.strip() in _TRUTHS:
            self._true_false(_TRUTHS[truth.strip()], feedback)
        else:
            self._short_answer(_split(written))

    def _choice(self, written: str) -> None:
        if written[0] not in "=~":
            raise Unsupported("its first option does not begin with = or ~")
        if "=" not in written:
            self.draft.kind = Question.MULTIPLE_SELECT
        self.draft.answers = [self._answer(self.markdown(each.text), each) for each in _split(written)]
        if not all(each.text for each in self.draft.answers):
            raise Unsupported(r"one of its options is empty; within a text, write \= and \~")
        if "=" in written and sum(each.weight >= 100 for each in self.draft.answers) > 1:
            self.draft.note(r"it is a single choice with several keys; within a text, write \= for =")

    def _true_false(self, truth: bool, feedback: list[str]) -> None:
        self.draft.kind = Question.TRUE_FALSE
        self.draft.answers = [Answer("True", truth), Answer("False", not truth)]
        self.draft.feedback += zip((IF_WRONG, IF_RIGHT), map(self.markdown, feedback), strict=False)

    def _short_answer(self, answers: list[_Written]) -> None:
        self.draft.kind = Question.FILL_IN_THE_BLANK
        for each in answers:
            text = self._parsed(each.text)[1]
            if text == "*" and not each.weight:
                self.draft.feedback.append((IF_WRONG, self.markdown(each.feedback)))
            else:
                self.draft.answers.append(self._answer(text, each))
        self.draft.answers = without_patterns(self.draft)

    def _numeric(self, answers: list[_Written]) -> None:
        self.draft.kind = Question.NUMERIC
        for each in answers:
            if each.text in ("", "*"):
                self.draft.feedback.append((IF_WRONG, self.markdown(each.feedback)))
            else:
                self.draft.answers.append(_number(each)._replace(feedback=self.markdown(each.feedback)))

    def _answer(self, text: str, written: _Written) -> Answer:
        return Answer(text, written.weight, self.markdown(written.feedback))

    def markdown(self, written: str) -> str:
        html = self.html(written)
        return self.draft.markdown(html) if html else self._parsed(written)[1]

    def html(self, written: str) -> str:
        """Empty if it is to be taken as typed. Moodle's own format may hold HTML, but List<T> is not that."""
        format, text = self._parsed(written)
        if format == "moodle" and _HTML.search(text):
            return re.sub(r"(?<!>)\n", "<br>", text)
        return text if format == "html" else ""

    def _parsed(self, written: str) -> tuple[str, str]:
        named = _FORMAT.match(written := written.strip())
        return named[1] if named else self.format, unmasked(written[named.end() if named else 0 :]).strip()


def _split(written: str) -> list[_Written]:
    answers = []
    for answer in filter(None, map(str.strip, _BEFORE_ANSWER.split(written, _MAX_ANSWERS + 1))):
        text, _, feedback = answer[answer[0] in "=~" :].strip().partition("#")
        if weight := _WEIGHT.match(text):
            answers.append(_Written(text[weight.end() :].strip(), float(weight[1]), feedback))
        else:
            answers.append(_Written(text.strip(), 0 if answer[0] == "~" else 100, feedback))
    if len(answers) > _MAX_ANSWERS:
        raise Unsupported(f"it has more than {_MAX_ANSWERS} answers")
    return answers


def _number(written: _Written) -> Answer:
    low, dots, high = (text := unmasked(written.text)).partition("..")
    if dots:
        return between(low, high, written.weight)
    key, _, margin = text.partition(":")
    return Answer(f"{number(key, 'key'):f}", written.weight, margin=number(margin or "0", "margin"))
