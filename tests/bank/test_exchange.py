import json
from email.message import EmailMessage
from io import BytesIO
from zipfile import ZipFile

import pytest

from quizwright.bank import search
from quizwright.bank import store as bank
from quizwright.errors import InvalidArgument
from quizwright.gateway import store as keys
from quizwright.messages import to_json
from quizwright.preference.likeness import CHOICES
from quizwright.questions.formats import read_bank
from quizwright.questions.style.library import starters
from quizwright.v1.question_pb2 import Question
from quizwright.v1.review_pb2 import BankQuestion, ListQuestionsRequest
from tests.support.api import assert_problem
from tests.support.banks import BANK, HEAD, checked_bank, choices, codes, numbered_bank

KEYLESS = "Which river runs through Cairo?,Congo,Niger,Nile,,\n"


@pytest.fixture
def profile_id(api):
    return api.profile(pair_source="STARTERS", choice_target=25)


def wording(name, content):
    read = (entry.question for entry in read_bank(name, content))
    return [(each.stem, [(o.text, o.correct) for o in each.options], each.explanation) for each in read]


def test_what_cannot_be_imported_is_reported_by_position_and_the_rest_arrive(api, profile_id):
    lines = [
        {"id": "same", "stem": "Which gas is noble?", "options": ["Argon", "Oxygen"], "answer": "A"},
        {"stem": "Match these.", "type": "matching"},
        {"id": "same", "stem": "Which is a metal?", "options": ["Iron", "Neon"]},
    ]
    report = api.import_bank(profile_id, "\n".join(map(json.dumps, lines)) + "\n{", "bank.jsonl")

    assert [(each["number"], each["message"][:7]) for each in report["skipped"]] == [(2, "Line 2:"), (4, "Line 4:")]
    assert [(each["number"], each["code"]) for each in report["notes"]] == [(3, "missing_key")]
    assert [each["position"] for each in api.every("/v1/questions", profile_id=profile_id)] == [3, 1]
    assert [report] == [api.read(f"/v1/imports/{report['id']}")] == list(api.every("/v1/imports"))
    assert report["added_count"] == 2


def test_a_file_that_is_no_bank_is_refused_and_leaves_nothing(api, profile_id):
    path = f"/v1/profiles/{profile_id}/imports"
    assert_problem(api.post(path, params={"filename": "bank.exe"}, content=BANK), 400, "a bank's name ends in")
    assert_problem(api.post(path, params={"filename": "bank.csv"}, content=HEAD), 400, "has no questions")
    assert [*api.every("/v1/imports"), *api.every("/v1/checks")] == []


def test_an_import_is_checked_and_its_questions_get_the_findings(api):
    gas, _, planet, again = checked_bank(api, BANK + BANK.splitlines()[1])
    assert [codes(each) for each in (gas, planet, again)] == [[], ["duplicate_options"], ["duplicate_question"]]
    assert gas["question"]["key_check"] == "RULES_ONLY"
    assert planet["question"]["findings"][0]["option_id"] == planet["question"]["options"][2]["id"]


def test_the_judge_checks_an_import_only_if_it_is_asked_to(api, up):
    def calls():
        return sum(call["method"] == "CheckQuestion" for call in up.logged("rpc") if call["tenant_id"] == tenant_id)

    tenant_id = api.read("/v1/tenant")["id"]
    checked_bank(api)
    assert calls() == 0
    checked_bank(api, ask_judge=True)
    assert calls() == 3


def test_importing_again_adds_only_what_is_new_and_does_not_undo_an_edit(api):
    gas, *_ = checked_bank(api)
    api.edit(gas, stem="Which gas do leaves take in?")
    again, more = (api.import_bank(gas["profile_id"], content) for content in (BANK, BANK + KEYLESS))
    assert [(each["added_count"], each["repeated_count"]) for each in (again, more)] == [(0, 3), (1, 3)]
    assert (again["check_id"], api.succeeded(f"/v1/checks/{more['check_id']}")["import_id"]) == ("", more["id"])


def test_a_repeated_request_gets_the_first_import(api, profile_id):
    request = {"params": {"filename": "bank.csv"}, "content": BANK, "headers": {"Idempotency-Key": "once"}}
    first, again = (api.post(f"/v1/profiles/{profile_id}/imports", **request) for _ in range(2))
    assert (first.status_code, first.json()) == (201, again.json())


@pytest.mark.parametrize("format", ["csv", "jsonl"])
def test_a_bank_goes_out_as_it_came_in_without_what_was_rejected(api, profile_id, format):
    content = numbered_bank(300).replace("The label says so.", "Long. " * 700)
    api.import_bank(profile_id, content)
    api.post(f"/v1/questions/{next(api.every('/v1/questions', page_size=1))['id']}/reject")
    response = api.get("/v1/export", params={"format": format, "profile_id": profile_id})

    assert wording(f"a.{format}", response.content) == wording("a.csv", content.encode())[:-1]
    assert response.headers["Content-Disposition"] == f'attachment; filename="Period 3.{format}"'
    assert response.headers["Quizwright-Losses"] == "0"
    api.delete(f"/v1/profiles/{profile_id}")


def test_what_an_export_goes_without_is_counted_and_named(api):
    *_, keyless = checked_bank(api, BANK + KEYLESS)
    asked = {"format": "csv", "search": "river"}
    response = api.get("/v1/export", params=asked)
    assert (len(wording("a.csv", response.content)), response.headers["Quizwright-Losses"]) == (1, "1")
    assert api.read("/v1/export/losses", **asked) == {
        "question_count": 2,
        "losses": [{"question_id": keyless["id"], "number": 2, "message": "it has no key", "left_out": True}],
    }
    assert_problem(api.get("/v1/export?format=pdf"), 400, "is not a format")
    assert_problem(api.get("/v1/export?format=csv&versions=2"), 400, "only docx")
    assert_problem(api.get("/v1/export?format=csv&review=APPROVED"), 404, "no question to export")


def test_a_paper_comes_in_shuffled_versions(api, profile_id):
    api.import_bank(profile_id, BANK)
    papers = ZipFile(BytesIO(api.get("/v1/export", params={"format": "docx", "versions": 2}).content))
    assert papers.namelist() == ["questions-A.docx", "questions-B.docx", "questions-key.docx"]


def test_a_title_stays_a_file_name(api, profile_id):
    api.import_bank(profile_id, BANK)
    for title, name in [
        ("Géo 历史 100%; x", "Géo 历史 100%; x.csv"),
        ('a"\r\nSet-Cookie: b', "a___Set-Cookie_ b.csv"),
        ("../..\\x\u202e", "_._.._x_.csv"),
    ]:
        headers = api.get("/v1/export", params={"format": "csv", "title": title}).headers
        plain, _, encoded = headers["Content-Disposition"].removeprefix("attachment; ").partition("; ")
        message = EmailMessage()
        message["Content-Disposition"] = f"attachment; {encoded or plain}"
        assert (message.get_filename(), plain.isascii(), "Set-Cookie" in headers) == (name, True, False)


@pytest.mark.parametrize("limit", ["MAX_QUESTIONS", "MAX_EXPORT_BYTES"])
async def test_an_export_past_a_limit_is_refused(database, monkeypatch, limit):
    monkeypatch.setattr(search, limit, 1)
    await database.write(keys.add_key, "school", "school")
    tenant_id = await database.read(keys.tenant_of, "school")
    rows = [bank.new_row(tenant_id, name, BankQuestion(question=Question(id=name))) for name in "ab"]
    await database.write(bank.add_questions, rows)
    with pytest.raises(InvalidArgument, match="narrow it"):
        await database.read(search.all_for_class, tenant_id, ListQuestionsRequest())


@pytest.mark.parametrize("sign", [1, -1])
def test_a_past_exam_seeds_the_style_that_it_has(api, profile_id, sign):
    exam = [each.question for each in starters() if each.features["stimulus"] == (sign > 0)][::5]
    report = api.import_bank(profile_id, "\n".join(map(to_json, exam)), "exam.jsonl")
    taste, again = (api.post(f"/v1/imports/{report['id']}/seed-style").json() for _ in range(2))

    assert sign * taste["style"]["weights"]["stimulus"] > 0
    assert (taste["choice_count"], again) == (CHOICES, taste)
    assert (
        api.read(api.create("/v1/question-sets", topic="sums", count=1, profile_id=profile_id))["style"]
        == taste["style"]
    )
    assert api.next_pair(profile_id)
    api.delete(f"/v1/profiles/{profile_id}")


def test_deleting_an_import_takes_back_its_questions_its_check_and_its_choices(api):
    first, *_ = checked_bank(api, numbered_bank(5))
    profile_id, path = first["profile_id"], f"/v1/imports/{first['import_id']}"
    other = api.import_bank(profile_id, BANK)
    assert_problem(api.post(f"/v1/imports/{other['id']}/seed-style"), 409, "at least 5 questions, and this has 3")
    api.edit(first, stem="What is in the first box?")
    api.post(f"{path}/seed-style")
    assert {source for source, *_ in choices(api, profile_id)} == {"EDIT", "PAST_EXAM"}

    assert api.delete(path).status_code == 204
    assert choices(api, profile_id) == set()
    assert {each["import_id"] for name in ("questions", "checks") for each in api.every(f"/v1/{name}")} == {other["id"]}
