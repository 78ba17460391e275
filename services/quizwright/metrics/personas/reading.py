"""What every persona notices in a question, and how its rules become a liking."""

import re

from quizwright.v1.question_pb2 import Question

# The cap makes an unbroken run of characters count as long text, not as one short word.
_WORD = re.compile(r"\d[\d,.]{0,18}\d|\w{1,20}")
_SENTENCE_END = re.compile(r"[.?!][\"'”’)]*\s|\n")
_CODE = re.compile(r"```.*?```", re.DOTALL)


def words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def asking(question: Question) -> str:
    return f"{question.stimulus}\n{question.stem}"


def option_lengths(question: Question) -> list[int]:
    return [len(words(option.text)) for option in question.options]


def cues(pattern: re.Pattern[str], text: str) -> int:
    """Counts each cue once, so that saying it again earns nothing."""
    return len({match.group().lower() for match in pattern.finditer(text)})


def plenty(amount: float, half: float) -> float:
    """From 0 towards 1, through 0.5 at `half`. It has no plateau, which would make ties."""
    return amount**2 / (amount**2 + half**2)


def little(amount: float, half: float) -> float:
    return 1 - plenty(amount, half)


def near(amount: float, ideal: float) -> float:
    """1 at `ideal`, 0.8 at half or twice as much, 0 at nothing."""
    return 2 * amount * ideal / (amount**2 + ideal**2)


def weigh(question: Question, *rules: tuple[float, float]) -> float:
    """Each rule is a weight and a grade from 0 to 1. Tidiness multiplies, so that no merit makes up for rambling."""
    if not words(question.stem):
        return 1.0
    merit = sum(weight * grade for weight, grade in rules) / sum(weight for weight, _ in rules)
    return 1 + 4 * merit * _concision(question) * _freshness(question)


def _concision(question: Question) -> float:
    limits = [(question.stimulus, 200), (question.stem, 70), (question.explanation, 100)]
    limits += [(option.text, 30) for option in question.options]
    excess = max(len(words(text)) / limit - 1 for text, limit in limits)
    sentence = max(len(words(part)) for text, _ in limits for part in _SENTENCE_END.split(text))
    return little(max(0, excess), 0.6) * little(max(0, sentence - 40), 25)


def _freshness(question: Question) -> float:
    # Read apart, since parallel options share phrases and an explanation restates the question.
    options = [option.text for option in question.options]
    repeated = max(_repeated_share(text) for text in [asking(question), question.explanation, *options])
    duplicates = len(options) - len({text.strip() for text in options})
    return little(repeated, 0.25) * little(duplicates, 1)


def _repeated_share(text: str) -> float:
    # Sound code repeats its phrases.
    said = words(_CODE.sub(" ", text))
    phrases = list(zip(said, said[1:], said[2:], said[3:], strict=False))
    return 1 - len(set(phrases)) / len(phrases) if phrases else 0.0
