"""Steering drafts towards a taste with no training, by way of the starter questions that it likes best."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from quizwright.questions import prompt
from quizwright.questions.grammar import Form
from quizwright.questions.style.features import OPENINGS, appeal
from quizwright.questions.style.library import Starter, starters
from quizwright.v1.question_pb2 import Brief, Question
from quizwright.v1.style_pb2 import Style

FAVOURITES = 8
EXAMPLES = 2
LONG_STIMULUS_WORDS = 30


@dataclass(frozen=True)
class Steering:
    examples: Sequence[tuple[Brief, Question]] = ()
    form: Form = field(default_factory=Form)
    ranking: Mapping[str, float] = field(default_factory=dict)
    """The weights to choose between two beginnings by."""


def with_calculation(brief: Brief, style: Style) -> Brief:
    """A taste for calculations turns a bare topic into word problems. It does not overrule a brief that says more."""
    steered = Brief()
    steered.CopyFrom(brief)
    is_open = prompt.ideas_for(brief) == "terms" and prompt.field_of(brief) == "general" and not brief.passage
    if is_open and style.weights.get("calculation", 0) > 0 and Style.FORM not in style.without:
        steered.calculation = fmean(each.features["calculation"] for each in _favourites(style, starters())) > 0.5
    return steered


def steerings(brief: Brief, style: Style) -> list[Steering]:
    """Drafts take these in turn, so a set is as varied in form as the favourites are."""
    examples = [(Brief(subject=brief.subject), each) for each in style.examples]
    if not style.weights:
        return [Steering(examples)]
    calculation = prompt.field_of(brief) == "calculation"
    # A key that is given to the model is a term, so only questions with such a key can show it what to do.
    fitting = [each for each in starters() if (each.features["calculation"] if calculation else each.has_term_key)]
    favourites = _favourites(style, fitting)
    takes_examples = brief.type == Question.SINGLE_CHOICE and prompt.ideas_for(brief) == "terms" and not brief.passage
    if takes_examples and not examples and Style.EXAMPLES not in style.without:
        # The best comes last, where a model heeds it most.
        examples = [(each.brief, each.question) for each in reversed(favourites[:EXAMPLES])]
    is_free = brief.passage or Style.FORM in style.without
    ranking = {} if Style.RANKING in style.without else dict(style.weights)
    return [Steering(examples, Form() if is_free else _form(brief, each), ranking) for each in favourites]


def _favourites(style: Style, among: Sequence[Starter]) -> list[Starter]:
    weights = dict(style.weights)
    return sorted(among, key=lambda each: -appeal(weights, each.features))[:FAVOURITES]


def _form(brief: Brief, like: Starter) -> Form:
    def opening(feature: str) -> str:
        return OPENINGS[feature] if like.features[feature] and brief.language in ("", "en") else ""

    stimulus = like.question.stimulus
    return Form(
        stimulus=bool(stimulus),
        stimulus_opening=(opening("friendly") or opening("scenario")) if like.features["scenario"] else "",
        long_stimulus=len(stimulus.split()) >= LONG_STIMULUS_WORDS and brief.language in ("", "en"),
        stem_opening=opening("formal") if brief.type == Question.SINGLE_CHOICE else "",
    )
