"""QTI 1.2, as Canvas reads and writes it."""

from quizwright.questions.formats.qti12.writing import write

__all__ = ["write"]
