"""What a command costs, start-up included."""

import os
import subprocess
import sys
from typing import NamedTuple

# A small parent of its own, since a child's peak memory starts from its parent's.
MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=sys.stderr, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
"""


class Cost(NamedTuple):
    seconds: float
    """Of processor time, which other work on the machine changes less than it does the clock's."""
    megabytes: float


def cost(command, folder):
    """Bytecode is cached in `folder`, so after a first run the command starts as an installed one does."""
    env = os.environ | {"PYTHONPYCACHEPREFIX": str(folder / "bytecode"), "PYTHONDONTWRITEBYTECODE": ""}
    done = subprocess.run(
        [sys.executable, "-c", MEASURE, *command], cwd=folder, env=env, capture_output=True, check=False
    )
    assert done.returncode == 0, done.stderr.decode()[-2000:]
    return Cost(*map(float, done.stdout.split()))
