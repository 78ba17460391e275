"""What each option is worth in Moodle, which stops an import at a percentage that is not on its list."""

from quizwright.questions.formats.export import Unfit
from quizwright.questions.formats.lms.outgoing import Item
from quizwright.v1.question_pb2 import Question

# Moodle's list has every 1/n down to a tenth, and then only a twentieth.
_MAX_EVEN_SHARES = 10
_MAX_SHARES = 20


def percentages(item: Item) -> list[str]:
    """The keys share 100 and the distractors -100, so that ticking every box earns nothing."""
    keyed = [correct for _, correct in item.options]
    if item.kind != Question.MULTIPLE_SELECT:
        return ["100" if correct else "0" for correct in keyed]
    if sum(keyed) > _MAX_SHARES:
        raise Unfit(f"Moodle cannot share a mark among more than {_MAX_SHARES} keys")
    gains, losses = _shares(keyed.count(True)), _shares(keyed.count(False))
    return [gains.pop() if correct else f"-{losses.pop()}" for correct in keyed]


def _shares(count: int) -> list[str]:
    if count <= _MAX_EVEN_SHARES:
        return [f"{100 / count:.7g}" for _ in range(count)]
    return (["10"] * (_MAX_SHARES - count) + ["5"] * count)[:count]
