"""Asking SymPy whether expressions are equal, under a time limit."""

import atexit
import pickle
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

from quizwright.questions.maths.expressions import Expression

Equation = tuple[Expression, Expression]


@dataclass(frozen=True, slots=True)
class Claim:
    """That `left` equals `right`: always, or at some solution of the `given` equations."""

    left: Expression
    right: Expression
    given: tuple[Equation, ...] = ()
    tolerance: Fraction = Fraction(0)
    exact_if_possible: bool = False
    """Whether the tolerance is only for a value that no short decimal writes: 0.33 for 1/3, but not 0.3 for 1/4."""


class _Solver:
    """One child process, started when first needed and again after it has run out of time."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        atexit.register(self._stop)

    def decide(self, claims: Sequence[Claim]) -> list[bool | None]:
        """For each claim, whether it is true, or None if that could not be settled in time."""
        if not claims:
            return []
        with self._lock:
            self._process = process = self._process or self._start()
            assert process.stdin and process.stdout
            try:
                pickle.dump(claims, process.stdin)
                process.stdin.flush()
                verdicts: list[bool | None] = pickle.load(process.stdout)
            except EOFError, OSError, pickle.UnpicklingError:
                self._stop()
                return [None] * len(claims)
            return verdicts

    @staticmethod
    def _start() -> subprocess.Popen[bytes]:
        # -P keeps the working folder, which may hold anyone's files, off the import path.
        command = [sys.executable, "-P", "-m", f"{__package__}.solver"]
        return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)

    def _stop(self) -> None:
        if process := self._process:
            self._process = None
            with suppress(OSError), process:
                process.kill()


decide = _Solver().decide
