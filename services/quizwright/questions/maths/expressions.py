"""Expressions as trees, and their exact values."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

# With every intermediate value this small, no calculation takes long: 9^9^9 is refused before it is tried.
_MAX_BITS = 4096
_MAX_PLACES = 12


@dataclass(frozen=True, slots=True)
class Number:
    figure: Fraction
    """As written: 25 for 25%."""
    percent: bool = False
    places: int = 0
    """Digits after the decimal point."""
    span: tuple[int, int] = (0, 0)


@dataclass(frozen=True, slots=True)
class Symbol:
    name: str


@dataclass(frozen=True, slots=True)
class Operation:
    operator: str
    """One of + - * / ^."""
    left: Expression
    right: Expression
    span: tuple[int, int] = (0, 0)
    """Where it stands in the text, if it is written as a fraction."""


Expression = Number | Symbol | Operation

NEGATIVE = Number(Fraction(-1))
"""The factor that a minus sign before a bracket, a fraction or an unknown stands for."""


def value(expression: Expression) -> Fraction | None:
    """None when there is an unknown, or the value is undefined, irrational or enormous."""
    if isinstance(expression, Number):
        return expression.figure / 100 if expression.percent else expression.figure
    if isinstance(expression, Symbol):
        return None
    left, right = value(expression.left), value(expression.right)
    if left is None or right is None:
        return None
    result = _apply(expression.operator, left, right)
    return result if result is not None and _bits(result) <= _MAX_BITS else None


def _apply(operator: str, left: Fraction, right: Fraction) -> Fraction | None:
    match operator:
        case "+":
            return left + right
        case "-":
            return left - right
        case "*":
            return left * right
        case "/":
            return left / right if right else None
    if _bits(left) * abs(right.numerator) > _MAX_BITS or (not left and right <= 0):
        return None
    if right.denominator == 1:
        return left**right.numerator
    if right.denominator == 2 and left >= 0:
        root = Fraction(math.isqrt(left.numerator), math.isqrt(left.denominator))
        return root**right.numerator if root * root == left else None
    return None


def _bits(number: Fraction) -> int:
    return max(number.numerator.bit_length(), number.denominator.bit_length())


def places_needed(figure: Fraction) -> int | None:
    """How many decimal places write a number exactly, if a few do."""
    return next((places for places in range(_MAX_PLACES + 1) if 10**places % figure.denominator == 0), None)


def parts(expression: Expression) -> Iterator[Expression]:
    """The expression, then all that it contains, from left to right."""
    yield expression
    if isinstance(expression, Operation):
        yield from parts(expression.left)
        yield from parts(expression.right)


def numbers(expression: Expression) -> list[Number]:
    return [part for part in parts(expression) if isinstance(part, Number)]


def unknowns(*expressions: Expression) -> set[str]:
    return {part.name for each in expressions for part in parts(each) if isinstance(part, Symbol)} - {"π"}


def rewritten(expression: Expression, rewrite: Callable[[Expression], Expression | None]) -> Expression:
    """Replaces the outermost parts for which `rewrite` has a replacement."""
    if (replacement := rewrite(expression)) is not None:
        return replacement
    if isinstance(expression, Operation):
        return replace(expression, left=rewritten(expression.left, rewrite), right=rewritten(expression.right, rewrite))
    return expression
