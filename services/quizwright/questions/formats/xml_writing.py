"""XML is written from templates, which costs a fraction of building a tree. All text goes in through here."""

import re
from hashlib import blake2b

from quizwright.questions.formats.export import Export, Note

DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def text(content: str) -> str:
    return content.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def attribute(content: str) -> str:
    """With its quotation marks."""
    return '"' + text(content).replace('"', "&quot;").replace("\t", "&#9;").replace("\n", "&#10;") + '"'


def encoded(xml: str, note: Note | None = None) -> bytes:
    """XML has no way to write most control characters, and one of them would spoil the whole file."""
    xml, count = FORBIDDEN.subn("\N{REPLACEMENT CHARACTER}", xml)
    if count and note:
        note("XML cannot hold its control characters, so they are replaced")
    return xml.encode()


def identifier(export: Export) -> str:
    """Made from the content, since Canvas overwrites what it once imported under the same identifier."""
    digest = blake2b(encoded(export.title), digest_size=8)
    for question in export.questions:
        digest.update(question.SerializeToString(deterministic=True))
    return f"qw{digest.hexdigest()}"
