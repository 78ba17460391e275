import json
import re
from zipfile import ZipFile

import pytest

from quizwright.cli.display import show
from tests.support.api import Api
from tests.support.processes import HOST, free_port
from tests.support.product import quizwright
from tests.support.samples import question


def test_a_teacher_takes_the_diagnostic_in_two_sittings_trains_and_asks(up):
    key = quizwright("create-key", "terminal", database_url=up.settings["database_url"]).stdout.strip()
    access = {"url": up.url, "api_key": key}

    first = quizwright(
        "diagnose",
        "--subject",
        "Retail",
        "--pairs",
        2,
        "--source",
        "sampled",
        typed="a\nback\nB\nwhat\nskip\n",
        **access,
    )
    profile_id = re.search(r"--profile (\S+)", first.stdout)[1]
    second = quizwright("diagnose", "--profile", profile_id, typed="a\n", **access)
    trained = quizwright("train", profile_id, **access)
    asked = quizwright("ask", "sums", "--count", 2, "--profile", profile_id, "--difficulty", "easy", "--json", **access)

    verdicts = [pair["verdict"] for pair in Api(up.url, key).every(f"/v1/profiles/{profile_id}/pairs")]
    assert verdicts == ["A", "SKIP", "B"]
    assert f"quizwright train {profile_id}" in second.stdout
    assert "Version 1, learnt from 2 choices" in trained.stdout
    assert [bool(json.loads(line)["origin"]["adapter_id"]) for line in asked.stdout.splitlines()] == [True, True]


def test_a_profiles_versions_adapter_and_choices_can_be_looked_after(api, tmp_path):
    profile_id, choices, adapter = api.trained_profile(), tmp_path / "choices.jsonl", tmp_path / "adapter.zip"

    def run(*arguments):
        return quizwright(*arguments, **api.access)

    run("restore", profile_id, 0)
    assert re.search(r"the base model.*active", run("versions", profile_id).stdout)
    run("download-adapter", profile_id, 1, adapter)
    assert "adapter_model.safetensors" in ZipFile(adapter).namelist()
    run("export-choices", profile_id, choices, "--format", "openai")
    assert "Choices added: 2." in run("import-choices", api.profile(), choices).stdout
    assert "File exists" in run("download-adapter", profile_id, 1, choices).stderr
    assert choices.read_text().startswith('{"input"')


def test_ask_writes_from_a_document_and_says_where_from_and_what_was_checked(up, tmp_path):
    (notes := tmp_path / "pens.md").write_text("# Shelves\n\nA shop sells pens.")
    result = quizwright("ask", "--document", notes, "--count", 1, "--options", 3, url=up.url, api_key="first")
    assert re.findall(r"^. (\w)\) ", result.stdout, re.MULTILINE) == ["a", "b", "c"], result.stderr
    assert "Shelves, passage 1\n" in result.stdout
    assert "Only rules have checked the key." in result.stdout


def test_a_document_that_ask_uploads_for_a_profile_is_deleted_with_it(api, tmp_path):
    (notes := tmp_path / "pens.md").write_text("A shop sells pens.")
    quizwright("ask", "--document", notes, "--count", 1, "--profile", profile_id := api.profile(), **api.access)
    assert len(list(api.every("/v1/documents"))) == 1
    api.delete(f"/v1/profiles/{profile_id}").raise_for_status()
    assert list(api.every("/v1/documents")) == []


def test_a_command_reports_the_servers_refusal_or_its_absence(up):
    refused = quizwright("ask", " ", url=up.url, api_key="first")
    absent = quizwright("ask", "sums", url=f"http://{HOST}:{free_port()}", api_key="first")
    assert (refused.returncode, absent.returncode) == (1, 1)
    assert refused.stderr == "Error: topic is empty: give a topic, an objective, a passage or instructions\n"
    assert "is `quizwright up` running?" in absent.stderr


def test_the_demo_keeps_and_explains_a_refused_adapter(tmp_path, tiny_model):
    """One question a side can show no clear gain."""
    result = quizwright("demo", "--model", tiny_model, "--out", tmp_path, "--trials", 2, promotion_questions=1)
    assert result.returncode == 0, result.stderr

    questions = [json.loads(line) for line in (tmp_path / "questions.jsonl").read_text().splitlines()]
    records = [json.loads((tmp_path / name / "quizwright.json").read_text()) for name in ("adapter-sft", "adapter")]
    assert questions and all(each["origin"]["adapter_id"] == "" for each in questions)
    assert [(record["stage"], len(record["pair_ids"])) for record in records] == [("sft", 25), ("dpo", 25)]
    assert "prefer a stimulus to read first" in result.stdout
    assert "was not promoted, and the profile stays as it was.\nIt " in result.stdout
    assert "After (the persona gives" in result.stdout
    assert "<svg" in (tmp_path / "report.html").read_text()


def test_a_models_text_cannot_steer_the_terminal():
    shown = show(question("[red]Which?\x1b]0;title\x07", "xs[i]", "b"))
    assert shown.plain.startswith("[red]Which?]0;title\n✓ a) xs[i]")


@pytest.mark.parametrize(
    ("access", "cause"), [({"api_key": "“first”"}, "not ASCII"), ({"url": "127.0.0.1:8000"}, "is not a URL like")]
)
def test_a_badly_pasted_key_or_url_is_named(access, cause):
    result = quizwright("ask", "sums", **{"api_key": "first"} | access)
    assert (result.returncode, cause in result.stderr, "Traceback" in result.stderr) == (1, True, False)
