"""What the codes of rejected drafts say about the model that wrote them."""

from collections.abc import Mapping

_UNFINISHED = {"unfinished", "malformed", "repetition"}
_NOT_WRONG = _UNFINISHED | {"duplicate_question", "off_the_fact", "key_given_away", "refused"}


def unfinished(rejections: Mapping[str, int]) -> int:
    return sum(count for code, count in rejections.items() if code in _UNFINISHED)


def unsound(rejections: Mapping[str, int]) -> int:
    """Drafts that reached the rules or the judge, and failed."""
    return sum(count for code, count in rejections.items() if code not in _NOT_WRONG)
