"""Seeded questions of every type, full of the text that some format treats as markup."""

import random

from quizwright.questions.options import key_text
from quizwright.v1.question_pb2 import Option, Question

PHRASES = [
    *(r"\(\frac{1}{2} \times \beta\)", r"\(x \neq \nu\)", r"\(a<b \le c_{n}^{2}\)", r"\(\{x : \sqrt[3]{x} = 2\}\)"),
    *("=SUM(A1:A3)", "+A1-A3", "@SUM", "-5", "- 3", "'+'", "007", "0.50", "1/2", "1e3", "TRUE", "1984.", "_x000D_"),
    *("x -> x + 1", "%50% x", "{x: 1} ~ #1", "// sum", "####", "::title::", "[html]", "$CATEGORY: a", "C:\\new\\"),
    *("<b>bold</b>", "a < b && c > d", "&amp;", "]]>", "> 5", '"so", she said; twice', "$5 and $10", "a*b*c", "|x|"),
    *("¿Llegó Colón?", "水の沸点", "ما هي العاصمة", "10⁵ m/s²", "🙂", "*not*", "**always**", "`xs[i] < n`", "B", "(A)"),
]
BLOCKS = [
    '```java\nList<Integer> xs = List.of(1, 2);\n// sum them\n\nif (a < 3 && b) {\n    print("\\n");\n}\n```',
    "```python\nfor x in xs:\n\tprint(f'{x:>3}')  # right\n```",
    "| Year | Price |\n| --- | ---: |\n| 1990 | $5 |\n| 2000 | \\(x^2\\) |",
    r"\[\sum_{k=1}^{n} k = \begin{pmatrix} 1 & 0 \\ 0 & 1 \end{pmatrix}\]",
    "I. The first claim\nII. The second claim",
]
NUMBERS = ["12", "-3", "0.25", "1200.5", "0"]
WORDS = ["Lima", "mitochondria", "Colón", "x = y", "50%", "a#b", "{}"]
TYPES = [Question.SINGLE_CHOICE] * 3 + Question.Type.values()[2:]


def awkward_questions(count, seed=0):
    rng = random.Random(seed)
    return [awkward_question(rng, number) for number in range(1, count + 1)]


def awkward_question(rng, number):
    question = Question(
        id=f"q{number}",
        type=rng.choice(TYPES),
        stimulus=rng.choice(["", "", passage(rng)]),
        stem=f"{line(rng)} in case {number}",
        explanation=rng.choice(["", line(rng), passage(rng)]),
    )
    match question.type:
        case Question.SINGLE_CHOICE | Question.MULTIPLE_SELECT:
            question.stem += rng.choice(["?", "?", f"?\n{rng.choice(BLOCKS)}"])
            texts = rng.sample(PHRASES + BLOCKS[:2], rng.randint(3, 6))
            key_count = 1 if question.type == Question.SINGLE_CHOICE else rng.randint(2, len(texts) - 1)
            add_options(question, texts, rng.sample(texts, key_count))
        case Question.TRUE_FALSE:
            add_options(question, ["True", "False"], [rng.choice(["True", "False"])])
        case Question.FILL_IN_THE_BLANK:
            question.stem += rng.choice([" is ____.", f" has ____ and {line(rng)}"])
            question.answer = rng.choice(WORDS)
        case Question.NUMERIC:
            question.answer = rng.choice(NUMBERS)
        case Question.OPEN_RESPONSE:
            question.answer = rng.choice(["", f"Because {line(rng)}"])
    return question


def add_options(question, texts, keyed):
    question.options.extend(Option(id=f"o{at}", text=text, correct=text in keyed) for at, text in enumerate(texts))
    question.answer = key_text(question)


def line(rng):
    return " and ".join(rng.sample(PHRASES, rng.randint(1, 3)))


def passage(rng):
    return f"{line(rng)}\n\n{rng.choice([*BLOCKS, line(rng)])}"


def substance(question):
    """What a round trip must keep."""
    options = [(option.text, option.correct) for option in question.options]
    return question.type, question.stimulus, question.stem, options, question.answer, question.explanation
