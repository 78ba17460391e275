"""Steering drafts towards a taste with no training, by way of the starter questions that it likes best."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from quizwright.questions import prompt
from quizwright.questions.brief import is_english
from quizwright.questions.grammar import Form
from quizwright.questions.style.features import OPENINGS, appeal, pursued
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
    calculation: bool = False
    """Makes a word problem of a brief that does not ask for one."""
    keeps_stimulus: bool = False
    """A stimulus may be the teacher's style, so one that goes wrong is not simply done without."""


def steerings(brief: Brief, style: Style, *, tuned: bool) -> list[Steering]:
    """Drafts take these in turn, so a set is as varied in form as the favourites are."""
    examples = [(each.brief, each.question) for each in style.examples]
    if not (weights := pursued(style.weights)):
        return [Steering(examples, keeps_stimulus=tuned or bool(examples))]
    # What a teacher has written outranks what their choices suggest.
    field_, is_free = prompt.field_of(brief), bool(brief.passage or brief.instructions) or Style.FORM in style.without
    asks_for_term = prompt.ideas_for(brief) == "terms" and not brief.passage
    may_calculate = asks_for_term and field_ == "general" and weights.get("calculation", 0) > 0 and not is_free

    def fits(each: Starter) -> bool:
        """A key that is given to the model is a term, so only questions with such a key can show it what to do."""
        if each.features["calculation"]:
            return may_calculate or field_ == "calculation"
        return each.asks_for_term and field_ != "calculation"

    ranked = sorted(filter(fits, starters()), key=lambda each: -appeal(weights, each.features))
    # An adapter has learnt the favourites, and would recite one that it was shown.
    is_shown = not (tuned or examples or Style.EXAMPLES in style.without)
    if is_shown and asks_for_term and brief.type == Question.SINGLE_CHOICE:
        # The best comes last, where a model heeds it most.
        examples = [(each.brief, each.question) for each in ranked if each.asks_for_term][:EXAMPLES][::-1]

    def towards(favourite: Starter) -> Steering:
        calculation = may_calculate and bool(favourite.features["calculation"])
        return Steering(
            examples=() if calculation else examples,
            form=Form() if is_free else _form(brief, favourite, weights),
            calculation=calculation,
            keeps_stimulus=True,
        )

    return list(map(towards, ranked[:FAVOURITES]))


def _form(brief: Brief, like: Starter, weights: Mapping[str, float]) -> Form:
    in_english, stimulus = is_english(brief), like.question.stimulus

    def opening(feature: str) -> str:
        return OPENINGS[feature] if like.features[feature] and weights.get(feature, 0) > 0 and in_english else ""

    return Form(
        stimulus=bool(stimulus),
        stimulus_opening=opening("scenario") and (opening("friendly") or opening("scenario")),
        stem_opening=opening("formal") if brief.type == Question.SINGLE_CHOICE else "",
        long_stimulus=in_english and len(stimulus.split()) >= LONG_STIMULUS_WORDS,
    )
