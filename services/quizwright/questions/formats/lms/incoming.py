"""What a reader gathers about a platform's question, and how that becomes an entry."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from quizwright.questions.findings import excerpt, warning
from quizwright.questions.formats.entry import Entry, build, located, unreadable
from quizwright.questions.formats.keys import Choice
from quizwright.questions.formats.lms.outgoing import ANSWER, STIMULUS
from quizwright.questions.formats.lms.typed import DECIMAL, figure_of, text_of
from quizwright.questions.formats.richtext import Html, from_html, split_html
from quizwright.questions.markup import blanks
from quizwright.v1.question_pb2 import Question

BLANK = "____"
IF_RIGHT, IF_PARTLY_RIGHT, IF_WRONG = "If right", "If partly right", "If wrong"
NO_QUESTION = "it is a text, not a question"
_WILDCARD = re.compile(r"(?<!\\)\*")


class Unsupported(Exception):
    """The question cannot be read, or not without guessing its key."""


class Answer(NamedTuple):
    """An option, or something that a student may type. Its texts are Markdown."""

    text: str
    weight: float
    feedback: str = ""
    margin: Decimal = Decimal(0)
    is_range: bool = False
    """Then any number in it is right, and none is the key."""


@dataclass(slots=True)
class Draft:
    """Its texts are Markdown."""

    kind: Question.Type.ValueType = Question.TYPE_UNSPECIFIED
    """If it stays unspecified, the answers are the options of a single choice or of a true/false question."""
    id: str = ""
    stimulus: str = ""
    stem: str = ""
    answers: list[Answer] = field(default_factory=list)
    unit: str = ""
    wording: str = ""
    """A model answer, or the key as the question words it."""
    feedback: list[tuple[str, str]] = field(default_factory=list)
    """Each after the case in which it is shown, which is empty for "always"."""
    notes: list[str] = field(default_factory=list)

    def note(self, message: str) -> None:
        self.notes.append(message)

    def markdown(self, html: Html) -> str:
        return from_html(html, self.note)

    def set_prompt(self, html: Html) -> None:
        self.stimulus, self.stem = split_html(html, STIMULUS, self.note)

    def add_general_feedback(self, html: Html) -> None:
        wording, explanation = split_html(html, ANSWER, self.note)
        self.wording = paragraphs(self.wording, wording)
        self.feedback.append(("", explanation))


def entry_from(place: str, fill: Callable[[Draft], None]) -> Entry:
    """What `fill` notes becomes warnings, and what it finds unsupported makes the entry unreadable."""
    draft = Draft()
    try:
        fill(draft)
        entry = _entry(place, draft)
    except Unsupported as cause:
        return unreadable(place, str(cause))
    if entry.readable:
        entry.findings.extend(warning("not_imported", located(place, note)) for note in dict.fromkeys(draft.notes))
    return entry


def number(text: str, name: str) -> Decimal:
    if not DECIMAL.fullmatch(text.strip()):
        raise Unsupported(f"its {name} {excerpt(text)} is not a number")
    return Decimal(text.strip())


def between(low: str, high: str, weight: float) -> Answer:
    if number(low, "limit") == number(high, "limit"):
        return Answer(low.strip(), weight)
    return Answer(f"{low.strip()} to {high.strip()}", weight, is_range=True)


def paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))


def on(answer: str) -> str:
    """The case in which the feedback on one answer is shown."""
    return f"On {excerpt(answer)}"


def check_identifiers(options: list[str], weights: dict[str, float]) -> None:
    if len(set(options)) < len(options):
        raise Unsupported("two of its options have the same identifier, so its key cannot be told")
    if strays := {name for name, weight in weights.items() if weight > 0}.difference(options):
        raise Unsupported(f"its key {excerpt(min(strays))} is not one of its options")


def without_patterns(draft: Draft) -> list[Answer]:
    """In Moodle a bare star matches anything. One that earns nothing only carries feedback."""
    top = max((each.weight for each in draft.answers), default=0)
    patterns = [each for each in draft.answers if each.weight > 0 and _WILDCARD.search(each.text)]
    plain = [each for each in draft.answers if each.weight <= 0 or not _WILDCARD.search(each.text)]
    if patterns and not any(each.weight == top for each in plain):
        raise Unsupported(f"its key is the pattern {excerpt(patterns[0].text)}, not an answer")
    for pattern in patterns:
        draft.note(f"the pattern {excerpt(pattern.text)} will no longer be accepted")
    return [each._replace(text=each.text.replace(r"\*", "*")) for each in plain]


def _entry(place: str, draft: Draft) -> Entry:
    if not draft.stem:
        raise Unsupported("it has no text")
    choices, answer = [], draft.wording
    if draft.kind in (Question.FILL_IN_THE_BLANK, Question.NUMERIC):
        answer = _typed_key(draft)
    elif draft.kind != Question.OPEN_RESPONSE:
        choices, answer = _choices(draft), ""
        draft.feedback.append(("", draft.wording))
    # Left to its shape, "either of these" would become "both of these".
    if not draft.kind and sum(choice.correct for choice in choices) > 1:
        draft.kind = Question.SINGLE_CHOICE
    # A platform's short answer needs no blank. As an open response it would no longer be marked.
    if draft.kind == Question.FILL_IN_THE_BLANK and not blanks(draft.stem):
        draft.stem += f"\n\n{BLANK}"
    cells = {"id": draft.id, "type": Question.Type.Name(draft.kind), "stimulus": draft.stimulus, "stem": draft.stem}
    return build(place, cells | {"answer": answer, "explanation": _explanation(draft)}, choices)


def _choices(draft: Draft) -> list[Choice]:
    if not draft.answers:
        raise Unsupported("it has no options")
    least = 0 if draft.kind == Question.MULTIPLE_SELECT else _full_marks(draft)
    return [Choice("", each.text, each.weight > 0 and each.weight >= least) for each in draft.answers]


def _full_marks(draft: Draft) -> float:
    top = max((each.weight for each in draft.answers), default=0)
    if partial := [each.text for each in draft.answers if 0 < each.weight < top]:
        draft.note(f"the partial credit for {_listed(partial)} is left out")
    return top


def _typed_key(draft: Draft) -> str:
    top = _full_marks(draft)
    if not (best := [each for each in draft.answers if each.text and each.weight == top > 0]):
        raise Unsupported("no answer earns a mark")
    if (key := next((each for each in best if not each.is_range), None)) is None:
        raise Unsupported(f"its key is a range ({best[0].text}), not one number")
    # The first is no safe guess: a Canvas export may give full marks to a stray 0, and list it before the key.
    if draft.kind == Question.NUMERIC and (rivals := [each.text for each in best if _is_rival(each, key)]):
        raise Unsupported(
            f"different numbers earn full marks ({_listed([key.text, *rivals])}), so its key cannot be told"
        )
    if others := [each.text for each in best if each.text.casefold() != key.text.casefold()]:
        draft.note(f"its key is {excerpt(key.text)}, and {_listed(others)} will no longer be accepted")
    figure = figure_of(draft.wording) if draft.kind == Question.NUMERIC else None
    # The key may have been changed on the platform since its wording was exported.
    worded = _same_number(figure.digits, key.text) if figure else text_of(draft.wording) == key.text
    if key.margin and not (worded and figure and key.margin == Decimal(figure.margin)):
        draft.note(f"the margin of {key.margin.normalize():f} around its key is left out")
    if not worded:
        draft.feedback.append(("", draft.wording))
    return draft.wording if worded else f"{key.text} {draft.unit}".rstrip()


def _is_rival(other: Answer, key: Answer) -> bool:
    """Another rounding of the key is none."""
    if other.is_range or other.text == key.text:
        return False
    ours, theirs = number(key.text, "key"), number(other.text, "key")
    return abs(ours - theirs) > max(key.margin, other.margin, abs(ours) / 100)


def _same_number(digits: str, key: str) -> bool:
    return bool(DECIMAL.fullmatch(key)) and Decimal(digits) == Decimal(key)


def _explanation(draft: Draft) -> str:
    """A question has one explanation, so all feedback goes there, each piece once."""
    cases: dict[str, list[str]] = {}
    commented = (each for each in draft.answers if each.feedback)
    for case, text in [*draft.feedback, *((on(each.text), each.feedback) for each in commented)]:
        if text:
            cases.setdefault(text, []).append(case)
    return "\n\n".join(_introduced(text, shown) for text, shown in cases.items())


def _introduced(text: str, cases: list[str]) -> str:
    if "" in cases or {IF_RIGHT, IF_WRONG} <= set(cases):
        return text
    # A fence or a table must start its line.
    return ", ".join(cases) + (":\n" if "\n" in text else ": ") + text


def _listed(texts: Iterable[str]) -> str:
    return ", ".join(map(excerpt, dict.fromkeys(texts)))
