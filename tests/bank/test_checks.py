import json
import random
from functools import partial
from types import SimpleNamespace

import pytest

from quizwright.bank.checks import store
from quizwright.bank.checks.worker import BankChecker
from quizwright.errors import Unavailable
from quizwright.runtime.caller import tenant
from quizwright.runtime.jobs.queue import TableQueue
from quizwright.v1.check_pb2 import ListVerdictsRequest
from quizwright.v1.job_pb2 import Job
from quizwright.v1.question_pb2 import Finding, Verdict
from tests.support.api import assert_problem
from tests.support.jobs import Bench, feeding

CHECKS = "/v1/checks"
HEAD = "question,A,B,C,answer\n"
BANK = HEAD + (
    "Which gas do plants take in?,Carbon dioxide,Nitrous oxide,Water vapour,A\n"
    "Which planet is the largest?,Jupiter,Saturn,Saturn,A\n"
    "Which river runs through Cairo?,Congo,Niger,Nile,\n"
)


def errors_of(verdict):
    return [finding["code"] for finding in verdict["findings"] if finding["severity"] == "error"]


def test_a_bank_gets_a_verdict_for_each_question_in_order_and_counts_of_its_findings(api, new_tenant):
    path = api.upload(CHECKS, "bank.csv", BANK, rules_only=True)
    check, verdicts = api.succeeded(path), list(api.every(f"{path}/verdicts", page_size=2))

    assert [errors_of(verdict) for verdict in verdicts] == [[], ["duplicate_options"], ["missing_key"]]
    assert [(each["number"], each["question"]["stem"].split()[1]) for each in verdicts] == [
        (1, "gas"),
        (2, "planet"),
        (3, "river"),
    ]
    findings = sum(len(verdict["findings"]) for verdict in verdicts)
    assert (check["question_count"], check["error_count"], check["warning_count"]) == (3, 2, findings - 2)
    assert (list(api.every(CHECKS)), list(new_tenant().every(CHECKS))) == ([check], [])


@pytest.mark.parametrize(("params", "calls"), [({}, 3), ({"rules_only": False}, 3), ({"rules_only": True}, 0)])
def test_unless_told_otherwise_the_judge_is_asked_about_each_question(api, up, params, calls):
    assert api.succeeded(api.upload(CHECKS, "bank.csv", BANK, **params))["error_count"] == 2
    tenant_id = api.read("/v1/tenant")["id"]
    methods = [call["method"] for call in up.logged("rpc") if call.get("tenant_id") == tenant_id]
    assert methods.count("CheckQuestion") == calls


def test_a_large_bank_is_stored_in_batches(api):
    rng = random.Random(0)
    rows = (f"Which word is {rng.getrandbits(64):x}?,red,green,blue,B\n" for _ in range(1000))
    events = api.events(api.upload(CHECKS, "bank.csv", HEAD + "".join(rows), rules_only=True))
    done = [event["progress"]["done"] for event in events if "progress" in event]
    assert (done[0], done[-1]) == (0, 1000)
    assert len(done) < 100


@pytest.mark.parametrize(
    ("query", "content", "cause"),
    [
        ("filename=bank.csv", b"question,answer", "no questions"),
        ("filename=bank.pdf", BANK, ".csv"),
        ("filename=bank.csv", f"{BANK}Où?".encode("cp1252"), "UTF-8"),
        ("filename=bank.csv&rules_only=yes", BANK, "rules_only must be true or false"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_at_once(api, query, content, cause):
    assert_problem(api.post(f"{CHECKS}?{query}", content=content), 400, cause)
    assert list(api.every(CHECKS)) == []


def test_a_question_that_the_judge_refuses_does_not_fail_the_others(api):
    options = [{"text": "red", "correct": True}, {"text": "green"}]
    lines = (json.dumps({"stem": stem, "options": options}) for stem in ("Which? " * 5000, "Which is warm?"))
    path = api.upload(CHECKS, "bank.jsonl", "\n".join(lines))
    api.succeeded(path)
    too_long, other = api.every(f"{path}/verdicts")
    assert (errors_of(too_long), errors_of(other)) == (["unreadable"], [])


async def test_an_interrupted_check_asks_again_only_what_it_had_not_stored(database):
    bench, asked = Bench(database, kind=store.CHECK), []
    stems = [f"Which colour is flag {letter * 4}?" for letter in "abcdefghijklmnopqrst"]

    async def check_question(request, **options):
        asked.append(request.question.stem)
        if asked == stems:
            raise Unavailable("down")
        return Verdict(findings=[Finding(code="disputed_key", severity="error")])

    content = HEAD + "".join(f"{stem},red,green,blue,A\n" for stem in stems)
    attach = partial(store.add_file, content=content.encode())
    check_id = await bench.submit(attach=attach, filename="a.csv", question_count=20)
    checker = BankChecker(database, SimpleNamespace(CheckQuestion=check_question))
    async with feeding(TableQueue(database, 1), bench.worker(checker)):
        await bench.history(check_id)

    check = await bench.api.get(check_id)
    verdicts, _ = await database.read(store.list_verdicts, tenant(), check_id, ListVerdictsRequest())
    assert (check.state, check.error_count, asked.count(stems[0]), asked.count(stems[-1])) == (Job.SUCCEEDED, 20, 1, 2)
    assert [verdict.question.stem for verdict in verdicts] == stems
    assert await database.read(lambda connection: connection.execute(store.files.select()).all()) == []
