"""Quizwright beside the best alternative, in one run: python -m tests.bench.speed --help

With no name, every benchmark runs as it is by default. Each writes build/bench/NAME.json.
"""

import subprocess
import sys

import typer

from tests.bench.speed.convert import convert
from tests.bench.speed.generate import generate
from tests.bench.speed.judge import judge
from tests.bench.speed.overhead import overhead
from tests.bench.speed.questions import questions
from tests.bench.speed.train import train

BENCHMARKS = [train, questions, generate, judge, overhead, convert]

app = typer.Typer(pretty_exceptions_enable=False)
for benchmark in BENCHMARKS:
    app.command()(benchmark)


@app.callback(invoke_without_command=True)
def every(context: typer.Context):
    # A process each, so that none inherits another's memory.
    for each in [] if context.invoked_subcommand else BENCHMARKS:
        subprocess.run([sys.executable, "-m", __package__, each.__name__], check=True)


app()
