"""Naming languages, and telling which one a text is in."""

import re
from functools import cache
from typing import Any

lazy from py3langid.langid import MODEL_FILE, LanguageIdentifier

from quizwright.errors import InvalidArgument
from quizwright.questions import words
from quizwright.questions.findings import excerpt

_CODES = words.table("languages")
# Each language lists its English name first.
_NAMES = {code: name.title() for name, code in reversed(_CODES.items())}
_TAG = re.compile(r"([a-z]{2})(?:[-_][a-z0-9]{2,8})*")
_SAMPLE_LENGTH = 1000
_SURE = 0.7
_RULED_OUT = 0.01


def resolve_language(text: str) -> str:
    """The ISO 639-1 code for a code ("es"), a tag ("es-MX") or a name ("Spanish")."""
    wanted = text.strip().casefold()
    tag = _TAG.fullmatch(wanted)
    code = tag[1] if tag else _CODES.get(wanted, "")
    if code not in _NAMES:
        raise InvalidArgument(f'language {excerpt(text)} is not known: give a code such as "es" or a name')
    return code


def language_name(code: str) -> str:
    return _NAMES[resolve_language(code)]


def other_language(text: str, expected: str) -> str | None:
    """The code of the language that `text` is in, when that is plainly not the expected one."""
    ranked: list[tuple[str, float]] = _identifier().rank(text[:_SAMPLE_LENGTH])
    likeliest, probability = ranked[0]
    return likeliest if probability > _SURE and dict(ranked)[expected] < _RULED_OUT else None


@cache
def _identifier() -> Any:
    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages(list(_NAMES))
    return identifier
