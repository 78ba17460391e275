"""Moodle XML."""

from quizwright.questions.formats.moodle.writing import write

__all__ = ["write"]
