"""QTI 1.2 names no key. It has rules that give points, and the key is whatever earns the most."""

from decimal import Decimal
from typing import NamedTuple

from lxml.etree import _Element

from quizwright.questions.formats.lms.incoming import Answer, Draft, Unsupported, between, check_identifiers, number
from quizwright.questions.formats.lms.typed import DECIMAL
from quizwright.questions.formats.xml_reading import setting, text_in
from quizwright.v1.question_pb2 import Question

_LOWER, _UPPER = ("vargt", "vargte"), ("varlt", "varlte")
_SIGNS = {"set": 1, "add": 1, "subtract": -1}


class Rule(NamedTuple):
    tests: list[_Element]
    """Those that a response must pass, without those that it must fail."""
    chosen: list[str]
    """What it must be equal to."""
    points: float
    variable: str
    adds: bool
    shows: list[str]
    element: _Element


def rules(item: _Element) -> list[Rule]:
    found = [_rule(element) for element in item.iter("respcondition")]
    # Brightspace gives a point for a wrong answer too, in a variable of its own.
    if len({rule.variable for rule in found if rule.points > 0}) > 1:
        raise Unsupported("its answers earn points in different variables, so its key cannot be told")
    return found


def option_weights(rules: list[Rule], idents: list[str], *, several: bool) -> dict[str, float]:
    scoring = [rule for rule in rules if rule.points > 0]
    if several and not all(rule.adds for rule in scoring):
        scoring = [_best_combination(scoring)]
    weights = {ident: rule.points for rule in reversed(scoring) for ident in rule.chosen}
    # New Quizzes mark the key when every option earns points, or none does.
    marked = [ident for rule in rules if setting(rule.element, "correctanswer") == "yes" for ident in rule.chosen]
    if any(weights.get(ident, 0) < max(weights.values(), default=0) for ident in marked):
        raise Unsupported("one option is marked as correct and another earns more, so its key cannot be told")
    weights |= dict.fromkeys(marked, max(weights.values(), default=0) + 1)
    check_identifiers(idents, weights)
    return weights


def typed_answers(rules: list[Rule], draft: Draft) -> list[Answer]:
    scoring = [rule for rule in rules if rule.points > 0]
    if draft.kind == Question.NUMERIC:
        return [answer for rule in scoring for answer in _numbers(rule)]
    tests = [test for rule in scoring for test in rule.tests]
    if any(test.tag != "varequal" for test in tests):
        raise Unsupported("its key is a pattern, not an answer")
    if any(setting(test, "case") == "yes" for test in tests):
        draft.note("letter case will no longer count in its key")
    return [Answer(text, rule.points) for rule in scoring for text in rule.chosen]


def _rule(element: _Element) -> Rule:
    tests = [
        test
        for test in element.iter("varequal", "varsubstring", "varsubset", *_LOWER, *_UPPER)
        if len(list(test.iterancestors("not"))) % 2 == 0
    ]
    # A variable may also hold the name of some feedback.
    change = next((each for each in element.iterchildren("setvar") if DECIMAL.fullmatch(text_in(each))), None)
    action = "" if change is None else setting(change, "action", "set")
    return Rule(
        tests=tests,
        chosen=[text_in(test) for test in tests if test.tag == "varequal"],
        points=_SIGNS[action] * float(text_in(change)) if action in _SIGNS else 0,
        variable="" if change is None else setting(change, "varname", "score"),
        adds=action == "add",
        shows=[each.get("linkrefid", "") for each in element.iterchildren("displayfeedback")],
        element=element,
    )


def _best_combination(rules: list[Rule]) -> Rule:
    best = max(rules, key=lambda rule: rule.points)
    keys = set(best.chosen)
    # Any other rule must give less, for a part of the same keys.
    rivals = any(set(rule.chosen) != keys and (rule.points == best.points or set(rule.chosen) - keys) for rule in rules)
    if rivals or any(next(test.iterancestors("or"), None) is not None for test in best.tests):
        raise Unsupported("different sets of options earn marks, so its keys cannot be told")
    return best


def _numbers(rule: Rule) -> list[Answer]:
    bounds = [text_in(test) for test in rule.tests if test.tag in _LOWER + _UPPER]
    limits = [number(bound, "limit") for bound in bounds]
    if rule.chosen:
        margin = (max(limits) - min(limits)) / 2 if limits else Decimal(0)
        return [Answer(text, rule.points, margin=margin) for text in rule.chosen]
    if len(bounds) == 2:
        return [between(bounds[0], bounds[1], rule.points)]
    if bounds:
        raise Unsupported(f"its key is only bounded (by {', '.join(bounds[:3])}), not one number")
    return []
