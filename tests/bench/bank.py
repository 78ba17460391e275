"""Times the bank's routes through HTTP, on a small bank and a large one: python -m tests.bench.bank"""

import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import psutil
import typer

from quizwright.questions.formats import FORMATS, Export, write_bank
from tests.stack.servers import Postgres
from tests.support.awkward import awkward_questions
from tests.support.models import tiny_model
from tests.support.product import Up

IMPORTED = ("csv", "xlsx", "jsonl", "gift", "moodle", "qti12", "qti21")
QUICK_RUNS = 20


class Clock:
    """The server's CPU time says more than the wall's on a machine that has other work."""

    def __init__(self, up, api):
        self.server, self.api = psutil.Process(up.pid), api

    def cpu(self):
        return sum(self.server.cpu_times()[:2])

    def settle(self):
        """A check that was deleted still finishes reading its file."""
        while self.server.cpu_percent(interval=1) > 15:
            pass

    def quick(self, name, request):
        cpu, replies = self.cpu(), [request().raise_for_status() for _ in range(QUICK_RUNS)]
        wall = statistics.median(reply.elapsed.total_seconds() for reply in replies)
        typer.echo(f"  {name}: {1000 * wall:.0f} ms, CPU {1000 * (self.cpu() - cpu) / QUICK_RUNS:.0f} ms")

    def slow(self, name, work):
        """Also times the other requests that the server answers meanwhile."""

        def timed():
            cpu, started = self.cpu(), time.perf_counter()
            return work(), time.perf_counter() - started, self.cpu() - cpu

        with ThreadPoolExecutor(1) as thread:
            running, others = thread.submit(timed), []
            while not running.done():
                others.append(self.api.get("/v1/tenant").elapsed.total_seconds())
                time.sleep(0.2)
        result, wall, cpu = running.result()
        typer.echo(f"  {name}: {wall:.2f} s, CPU {cpu:.2f} s; slowest other request {1000 * max(others or [0]):.0f} ms")
        return result


def imported(clock, api, questions, format):
    profile_id, written = api.profile(pair_source="STARTERS"), write_bank(format, Export(questions))
    name = f"import {format} ({len(written.content) / 1e6:.1f} MB)"
    return clock.slow(name, lambda: api.import_bank(profile_id, written.content, f"bank{written.suffix}"))


def measure(clock, api, count):
    questions = awkward_questions(count)
    report = imported(clock, api, questions, IMPORTED[0])
    clock.slow("its check", lambda: list(api.events(f"/v1/checks/{report['check_id']}")))

    def get(path, **params):
        return lambda: api.get(path, params={"profile_id": report["profile_id"], **params}).raise_for_status()

    clock.quick("first page", get("/v1/questions"))
    clock.quick("first page of 200", get("/v1/questions", page_size=200))
    clock.quick("search", get("/v1/questions", search="mitochondria colon"))
    clock.quick("search that finds nothing", get("/v1/questions", search="zebra"))
    clock.quick("student view", get("/v1/student-questions"))
    page = api.read("/v1/questions", page_size=QUICK_RUNS)["questions"]
    unedited, unrejected = iter(page), iter(page)
    clock.quick("edit", lambda: api.edit(next(unedited), explanation="It follows."))
    clock.quick("reject", lambda: api.post(f"/v1/questions/{next(unrejected)['id']}/reject"))
    clock.slow("seed a style", lambda: api.post(f"/v1/imports/{report['id']}/seed-style").raise_for_status())
    for format in FORMATS:
        clock.slow(f"export {format}", get("/v1/export", format=format))
    clock.slow("export the tenant", lambda: api.get("/v1/tenant/export").raise_for_status())
    clock.slow("delete the profile", lambda: api.delete(f"/v1/profiles/{report['profile_id']}").raise_for_status())
    for format in IMPORTED[1:]:
        api.delete(f"/v1/profiles/{imported(clock, api, questions, format)['profile_id']}")
        clock.settle()


def main(small: int = 50, large: int = 10_000, postgres: bool = False):
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        database = {"database_url": stack.enter_context(Postgres(folder)).create_database()} if postgres else {}
        up = stack.enter_context(Up(folder, tiny_model(), api_key="bench", **database))
        api = stack.enter_context(up.api())
        api.timeout = 300
        for count in (small, large):
            typer.echo(f"{count:,} questions")
            measure(Clock(up, api), api, count)


if __name__ == "__main__":
    typer.run(main)
