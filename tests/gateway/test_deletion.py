"""A tenant takes out all that it has, and what it deletes leaves nothing behind."""

import json
import shutil
from contextlib import closing
from io import BytesIO
from zipfile import ZipFile

import sqlalchemy as sa

import quizwright.cli.wiring  # noqa: F401  Defines every table.
from quizwright.runtime.database import Database
from quizwright.runtime.tables import metadata
from tests.support.api import assert_problem
from tests.support.banks import checked_bank, numbered_bank
from tests.support.problems import gsm8k, jsonl, open_math_row, rated
from tests.support.processes import wait_until

SHORT = {"sft_epochs": 1, "dpo_epochs": 1, "method": "PAPER"}
LONG = SHORT | {"dpo_epochs": 20, "batch_size": 1}

EXPORTED_AS = {
    "tenants": "tenant.json",
    "profiles": "profiles.jsonl",
    "pairs": "pairs.jsonl",
    "adapter_versions": "adapter-versions.jsonl",
    "questions": "questions.jsonl",
    "revisions": "revisions.jsonl",
    "imports": "imports.jsonl",
    "documents": "documents.jsonl",
    "passages": "passages.jsonl",
    "verdicts": "verdicts.jsonl",
    "trials": "trials.jsonl",
    "ratings": "ratings.jsonl",
    "prompt_sets": "prompt-sets.jsonl",
    "problems": "problems.jsonl",
    "jobs": "question-sets.jsonl",
    "job_events": "events.jsonl",
}
NOT_EXPORTED = {"keys", "requests", "check_files", "writings", "lessons", "untold_reviews", "job_files"}


def traces(up, *ids):
    """The tables with a row that holds one of the ids, and the files that one of them names."""
    with closing(Database(up.settings["database_url"])) as database, database.engine.connect() as connection:
        tables = {
            name
            for name, table in metadata.tables.items()
            for column in table.c
            if name != "job_files" and isinstance(column.type, sa.Text)
            if connection.scalar(sa.select(column).where(column.in_(ids)).limit(1))
        }
    folders = [*(up.data / "adapters").glob("*"), *(up.data / "adapters").glob(".*/*")]
    return tables | {str(each) for each in folders if each.name.partition(".")[0] in ids}


def ids_of(api):
    kinds = "profiles", "questions", "imports", "documents", "question-sets", "checks", "training-jobs", "evaluations"
    found = [each for kind in (*kinds, "prompt-sets") for each in api.every(f"/v1/{kind}")]
    adapters = [each["version"][stage] for each in found if "version" in each for stage in ("sft", "dpo")]
    adapters += [tuned["adapter"] for each in found for tuned in each.get("tuned_rounds", [])]
    return {each["id"] for each in found + adapters}


def stocked_profile(api, choice_count):
    """Has one of everything, and is trained on edits."""
    imported = checked_bank(api, numbered_bank(choice_count))
    for each in imported:
        api.edit(each, explanation="Its label says so.")
    profile_id = imported[0]["profile_id"]
    api.upload("/v1/documents", "a.txt", "Tides turn.", profile_id=profile_id)
    asked = {"topic": "sums", "count": 1, "profile_id": profile_id}
    created = api.post("/v1/question-sets", json=asked, headers={"Idempotency-Key": profile_id})
    api.ended(f"/v1/question-sets/{created.json()['id']}")
    job = api.succeeded(api.create("/v1/training-jobs", profile_id=profile_id, recipe=SHORT))
    assert job["version"]["pair_count"] == choice_count
    return profile_id


def test_a_document_is_given_only_to_a_profile_of_the_tenants_own(api, trained):
    upload = api.post("/v1/documents", params={"filename": "a.txt", "profile_id": trained[1]}, content="Tides turn.")
    assert_problem(upload, 404, "there is no profile")


def test_a_tenant_exports_all_that_it_has_and_is_then_deleted_with_it(api, up, trained):
    profile_id = stocked_profile(api, 1)
    up.corpus.write_text(jsonl(map(open_math_row, range(2))))
    tuning = api.create("/v1/training-jobs", tuning={"corpus": "squares", "rounds": ["ANSWERING"]})
    api.upload("/v1/prompt-sets", "a.jsonl", gsm8k(3))
    api.succeeded(evaluation := api.create("/v1/evaluations", profile_id=profile_id, trial_count=1))
    sheet = rated(api.get(f"{evaluation}/rating-sheet").content, lambda item, criterion: "3")
    api.put(f"{evaluation}/ratings", params={"rater": "one"}, content=sheet)
    tuning, owner, ids = api.succeeded(tuning), api.read("/v1/tenant"), ids_of(api)
    [version] = api.every(f"/v1/profiles/{profile_id}/adapter-versions")
    shutil.rmtree(up.data / "adapters" / version["sft"]["id"])

    archive = ZipFile(BytesIO(api.get("/v1/tenant/export").content))
    files = {name: archive.read(name) for name in archive.namelist()}
    assert EXPORTED_AS.keys() | NOT_EXPORTED == metadata.tables.keys()
    assert {name.rpartition("/")[2] for name, content in files.items() if content} > set(EXPORTED_AS.values())
    for name in ("questions", "profiles", "training-jobs", "evaluations", "checks"):
        exported = sorted(map(json.loads, files[f"{name}.jsonl"].splitlines()), key=lambda each: each["id"])
        assert exported == list(api.every(f"/v1/{name}"))[::-1]
    for name, adapter in [
        (f"profiles/{profile_id}/adapter-versions/1-dpo.zip", version["dpo"]),
        (f"training-jobs/{tuning['id']}/round-1.zip", tuning["tuned_rounds"][0]["adapter"]),
    ]:
        weights = up.data / "adapters" / adapter["id"] / "adapter_model.safetensors"
        assert ZipFile(BytesIO(files[name])).read(weights.name) == weights.read_bytes()
    assert files["missing.txt"].decode().startswith(f"profiles/{profile_id}/adapter-versions/1-sft.zip: adapter")
    assert not any(trained[1].encode() in content for content in files.values())

    assert_problem(api.delete("/v1/tenant"), 400, "name is required")
    assert_problem(api.delete("/v1/tenant", params={"name": "default"}), 400, "nothing was deleted")
    api.create("/v1/question-sets", topic="sums", count=100)
    assert api.delete("/v1/tenant", params={"name": owner["name"]}).status_code == 204
    assert_problem(api.get("/v1/tenant"), 401, "not known")
    wait_until(lambda: not traces(up, owner["id"], *ids), 30, "the files to go")
    assert trained[0].get(f"/v1/profiles/{trained[1]}/adapter-versions/1/download").is_success


def test_a_profile_goes_with_all_that_it_has_while_its_jobs_run_and_nothing_else_does(api, up, trained):
    api.profile(pair_source="STARTERS")
    api.upload("/v1/documents", "shared.txt", "Rivers run.")
    spared = ids_of(api)
    profile_id = stocked_profile(api, 10)
    training = api.create("/v1/training-jobs", profile_id=profile_id, recipe=LONG)
    # By then it has written its first adapter.
    api.until(training, lambda job: job.get("progress", {}).get("stage") == "dpo")
    api.create("/v1/question-sets", topic="sums", count=100, profile_id=profile_id)
    doomed = ids_of(api) - spared
    assert {"pairs", "revisions", "passages", "requests", "adapter_versions"} < traces(up, *doomed)
    assert any(".unfinished" in each for each in traces(up, *doomed))

    assert api.delete(f"/v1/profiles/{profile_id}").status_code == 204
    job_id = training.rpartition("/")[2]
    [stop] = wait_until(lambda: [e for e in up.logged("job stopped") if e["job_id"] == job_id], 60, "the job to stop")
    wait_until(lambda: not traces(up, *doomed), 30, "the files to go")
    assert (stop["outcome"], ids_of(api)) == ("lost", spared)
    assert_problem(api.get(training), 404, "there is no")
    assert trained[0].get(f"/v1/profiles/{trained[1]}/adapter-versions/1/download").is_success
