"""The characters that are markup in GIFT unless a backslash precedes them."""

import re

_SPECIAL = {sign: sign for sign in "\\~=#{}:"} | {"n": "\n"}
_ESCAPED = re.compile(rf"\\([{re.escape(''.join(_SPECIAL))}])")
# Halves of surrogate pairs, which decoded text never holds.
_MASKS = {sign: chr(0xD800 + at) for at, sign in enumerate(_SPECIAL)}


def escaped(text: str) -> str:
    for sign, meaning in _SPECIAL.items():
        text = text.replace(meaning, f"\\{sign}")
    return text


def masked(text: str) -> str:
    """Hides each escaped character, so that the rest can be split at its markup."""
    return _ESCAPED.sub(lambda escape: _MASKS[escape[1]], text)


def unmasked(text: str) -> str:
    for sign, mask in _MASKS.items():
        text = text.replace(mask, _SPECIAL[sign])
    return text
