"""Reads tasks from standard input, and writes reports to standard output."""

import gc
import os
import signal
import sys
import threading
from functools import lru_cache
from queue import SimpleQueue

from google.protobuf import json_format

from quizwright.errors import Refusal
from quizwright.v1.training_pb2 import TrainerReport, TrainerTask

NICENESS = 10


def main() -> None:
    # TRL prints each step's figures. From here on, only reports reach the parent.
    reports = os.fdopen(os.dup(sys.stdout.fileno()), "w", encoding="utf-8")
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    # Ctrl-C reaches the whole process group, but it is for the parent to hand the job back.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.nice(NICENESS)

    def send(report: TrainerReport) -> None:
        print(json_format.MessageToJson(report, indent=None), file=reports, flush=True)

    tasks: SimpleQueue[str] = SimpleQueue()
    threading.Thread(target=_read_until_orphaned, args=[tasks], daemon=True).start()

    # Imported last, so that torch's threads inherit the niceness.
    from quizwright.training.trainer import memory
    from quizwright.training.trainer.common import Base
    from quizwright.training.trainer.rounds import tune
    from quizwright.training.trainer.stages import train

    # Accelerate collects garbage before each stage, and would go through all that the imports made.
    gc.freeze()
    resident = lru_cache(1)(Base.load)
    while True:
        task = json_format.Parse(tasks.get(), TrainerTask())
        if task.HasField("tuning"):
            # A refusal would cost the checkpoints, where a card may only be full for now. Dying brings a new attempt.
            resident(task.model)
        try:
            work = tune if task.HasField("tuning") else train
            result = work(resident(task.model), task, lambda progress: send(TrainerReport(progress=progress)))
            send(TrainerReport(result=result))
        except Refusal as refusal:
            send(TrainerReport(refusal=str(refusal)))
        gc.collect()
        memory.release()


def _read_until_orphaned(tasks: SimpleQueue[str]) -> None:
    # Not sys.stdin: its lock, held by this thread, would abort the interpreter as it exits on an error.
    for line in os.fdopen(os.dup(sys.stdin.fileno()), encoding="utf-8"):
        tasks.put(line)
    os._exit(0)


if __name__ == "__main__":
    main()
