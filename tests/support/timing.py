"""What a command costs, start-up included."""

import os
import subprocess
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    """Of processor time, which other work on the machine changes less than it does the clock's."""
    megabytes: float


def cost(command, folder):
    """Bytecode is cached in `folder`, so after a first run the command starts as an installed one does."""
    env = os.environ | {"PYTHONPYCACHEPREFIX": str(folder / "bytecode"), "PYTHONDONTWRITEBYTECODE": ""}
    with (log := folder / "log").open("w") as output:
        process = subprocess.Popen(command, cwd=folder, env=env, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 0, log.read_text()[-2000:]
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
