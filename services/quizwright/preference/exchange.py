"""A profile's choices as the JSONL that TRL and OpenAI train on."""

import json
from collections.abc import Iterable, Iterator

from quizwright.errors import InvalidArgument, TooLarge
from quizwright.messages import enforce_rules
from quizwright.questions import brief as briefs
from quizwright.questions import prompt
from quizwright.questions.formats import decode
from quizwright.questions.formats.prose import read_question
from quizwright.v1.preference_pb2 import Comparison, ExportChoicesRequest
from quizwright.v1.question_pb2 import Brief, Question

MAX_CHOICES = 2000
MAX_LINE_BYTES = 24_000
"""So many choices of this size fit the one message that carries a profile's to the trainer."""


def write(comparisons: Iterable[Comparison], form: ExportChoicesRequest.Format.ValueType) -> Iterator[bytes]:
    for each in comparisons:
        asked, chosen, rejected = prompt.ask(each.brief), [prompt.reply(each.chosen)], [prompt.reply(each.rejected)]
        record: dict[str, object] = {"prompt": asked, "chosen": chosen, "rejected": rejected}
        if form == ExportChoicesRequest.OPENAI:
            # OpenAI trains on one turn, so the examples are left out.
            one_turn = {"messages": [asked[0], asked[-1]]}
            record = {"input": one_turn, "preferred_output": chosen, "non_preferred_output": rejected}
        yield json.dumps(record, ensure_ascii=False).encode() + b"\n"


def read(content: bytes) -> list[Comparison]:
    """Refuses the whole file for one bad line, so that it can be mended and sent again."""
    comparisons: list[Comparison] = []
    for number, line in enumerate(decode(content).split("\n"), start=1):
        if line.strip():
            comparisons.append(_comparison(f"line {number}", line))
        if len(comparisons) > MAX_CHOICES:
            raise TooLarge(f"the file has more than {MAX_CHOICES:,} choices")
    if not comparisons:
        raise InvalidArgument("the file has no choices")
    return comparisons


def fingerprint(comparison: Comparison) -> str:
    """Equal for choices that teach the same."""
    return repr([prompt.ask(comparison.brief)[-1], prompt.reply(comparison.chosen), prompt.reply(comparison.rejected)])


def _comparison(place: str, line: str) -> Comparison:
    try:
        asked, chosen, rejected = _texts(json.loads(line))
        if len(f"{asked}{chosen}{rejected}".encode()) > MAX_LINE_BYTES:
            raise InvalidArgument(f"its prompt and replies are over {MAX_LINE_BYTES:,} bytes")
        brief = briefs.from_description(asked)
        enforce_rules(brief)
    except json.JSONDecodeError as cause:
        raise InvalidArgument(f"{place}: it is not JSON ({cause.msg}: column {cause.colno})") from None
    except RecursionError:
        raise InvalidArgument(f"{place}: it is nested too deeply") from None
    except (InvalidArgument, ValueError) as cause:
        raise InvalidArgument(f"{place}: {cause}") from None
    comparison = Comparison(
        brief=brief,
        chosen=_question(f"{place}, the chosen reply", chosen, brief),
        rejected=_question(f"{place}, the rejected reply", rejected, brief),
    )
    if comparison.chosen.type != comparison.rejected.type:
        raise InvalidArgument(f"{place}: the two replies are different types of question")
    if prompt.reply(comparison.chosen) == prompt.reply(comparison.rejected):
        raise InvalidArgument(f"{place}: the two replies are the same")
    comparison.brief.type = brief.type or comparison.chosen.type
    return comparison


def _texts(record: object) -> tuple[str, str, str]:
    match record:
        case {"input": {"messages": asked}, "preferred_output": chosen, "non_preferred_output": rejected}:
            pass
        case {"prompt": asked, "chosen": chosen, "rejected": rejected}:
            pass
        # TRL's implicit prompt: each side is the whole conversation.
        case {"chosen": [*asked, _] as chosen, "rejected": rejected}:
            pass
        case _:
            raise InvalidArgument(
                "it needs prompt, chosen and rejected, or input.messages, preferred_output and non_preferred_output"
            )
    return _last(asked, "user"), _last(chosen, "assistant"), _last(rejected, "assistant")


def _last(turns: object, role: str) -> str:
    match turns:
        case str(content) if content.strip():
            return content
        case [*_, {"role": last, "content": str(content)}] if last == role and content.strip():
            return content
    raise InvalidArgument(f"expected text, or messages that end with the {role}'s text")


def _question(place: str, written: str, brief: Brief) -> Question:
    entry = read_question(place, written, brief.type)
    if entry.findings:
        raise InvalidArgument(entry.findings[0].message)
    return entry.question
