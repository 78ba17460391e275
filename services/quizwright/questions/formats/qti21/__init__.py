"""QTI 2.1, which Blackboard reads."""

from quizwright.questions.formats.qti21.writing import write

__all__ = ["write"]
