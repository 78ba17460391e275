"""The choices that reviews amount to. They follow from how a family stands, so undoing a review undoes its choice."""

from collections.abc import Iterator, Sequence

from quizwright.bank.review.store import Member
from quizwright.questions.catalogue import fingerprint, worst_finding
from quizwright.questions.options import key_text
from quizwright.v1.preference_pb2 import Pair
from quizwright.v1.question_pb2 import Question
from quizwright.v1.review_pb2 import BankQuestion


def choices(family: Sequence[Member]) -> Iterator[Pair]:
    kept = [each for each in family if each.now.review != BankQuestion.REJECTED and _is_sound(each.now.question)]
    for now, at_first in kept:
        if _can_lose(at_first, now.question):
            yield _pair(Pair.EDIT, now, at_first)
    rejected = [each.now.question for each in reversed(family) if each.now.review == BankQuestion.REJECTED]
    for turn, loser in enumerate(rejected):
        rivals = [each.now for each in kept if _can_lose(loser, each.now.question)]
        # They take turns, so that training does not imitate one question many times over.
        if best := [each for each in rivals if each.review == BankQuestion.APPROVED or each.edited] or rivals:
            yield _pair(Pair.REJECTION, best[turn % len(best)], loser)


def _is_sound(question: Question) -> bool:
    return _is_whole(question) and worst_finding(question) != BankQuestion.ERROR


def _can_lose(loser: Question, winner: Question) -> bool:
    return _is_whole(loser) and loser.type == winner.type and fingerprint(loser) != fingerprint(winner)


def _is_whole(question: Question) -> bool:
    """Anything less is no reply that the model may give."""
    return bool(question.explanation and key_text(question))


def _pair(inferred_from: Pair.Inferred.ValueType, winner: BankQuestion, loser: Question) -> Pair:
    pair = Pair(brief=winner.brief, a=winner.question, b=loser, verdict=Pair.A, inferred_from=inferred_from)
    pair.brief.passage = winner.question.citation.text or winner.brief.passage
    return pair
