"""What a profile has asked already, in a bank too large to be sent with each request for questions."""

from collections.abc import Iterable, Iterator

import sqlalchemy as sa

from quizwright.bank.store import questions
from quizwright.questions.catalogue import folded
from quizwright.questions.options import key_text
from quizwright.questions.similar import Seen
from quizwright.questions.words import content_words
from quizwright.v1.question_pb2 import Question

MAX_TAKEN_BYTES = 8 << 20
WORDS_SOUGHT = 12
COMPARED = 50


def newest(connection: sa.Connection, profile_id: str, other_than_set: str, limit: int) -> list[Question]:
    query = sa.select(questions.c.question).filter_by(profile_id=profile_id)
    others = query.where(questions.c.job_id.is_distinct_from(other_than_set))
    return list(connection.scalars(others.order_by(questions.c.id.desc()).limit(limit)))


def taken(asked: Iterable[Question]) -> Iterator[Question]:
    """What generation reads of each, for as many as fit its request: an imported question may be very long."""
    size = 0
    for each in asked:
        gist = Question(type=each.type, stimulus=each.stimulus, stem=each.stem, answer=each.answer)
        if (size := size + gist.ByteSize()) > MAX_TAKEN_BYTES:
            return
        yield gist


def repeated(connection: sa.Connection, profile_id: str, question: Question) -> Question | None:
    """Another of the profile's that asks the same. The database picks those that share most words with it."""
    said = {folded(word) for word in content_words(f"{question.stem} {key_text(question)}")} or {folded(question.stem)}
    longest = sorted(said, key=lambda word: (-len(word), word))[:WORDS_SOUGHT]
    hits = [sa.case((questions.c.words.contains(word[:50], autoescape=True), 1), else_=0) for word in longest]
    others = sa.select(questions.c.question).where(questions.c.profile_id == profile_id, questions.c.id != question.id)
    seen = Seen()
    for each in connection.scalars(others.order_by(sum(hits[1:], hits[0]).desc()).limit(COMPARED)):
        seen.add(each)
    return seen.repeats(question)
