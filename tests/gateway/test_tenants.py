import re

import httpx
import pytest

from quizwright.gateway.routes import ROUTES
from tests.support.api import assert_problem
from tests.support.banks import numbered_bank
from tests.support.problems import gsm8k, rated


def named(route):
    return route.rpc


@pytest.fixture(scope="module")
def owned(trained):
    """By collection, the id of something that belongs to the trained tenant."""
    api, profile_id = trained
    jobs = [api.create("/v1/question-sets", topic="sums", count=1)]
    jobs.append(api.create("/v1/evaluations", profile_id=profile_id, trial_count=1))
    jobs.append(api.upload("/v1/checks", "bank.csv", "question,A,B,answer\nWhich?,red,green,A", rules_only=True))
    prompt_set = api.upload("/v1/prompt-sets", "a.jsonl", gsm8k(3)).rpartition("/")[2]
    lists = {"pairs": f"/v1/profiles/{profile_id}/pairs", "training-jobs": "/v1/training-jobs"}
    imported = api.import_bank(api.profile(pair_source="STARTERS"), numbered_bank(6))
    lists["questions"] = "/v1/questions"
    return (
        {"imports": imported["id"]}
        | {"profiles": profile_id, "documents": api.upload("/v1/documents", "a.txt", "Tides turn.").rpartition("/")[2]}
        | {"prompt-sets": prompt_set}
        | {collection: next(api.every(path))["id"] for collection, path in lists.items()}
        | {path.split("/")[2]: api.succeeded(path)["id"] for path in jobs}
    )


@pytest.mark.parametrize("route", ROUTES, ids=named)
@pytest.mark.parametrize("headers", [{}, {"Authorization": "Bearer qw_guess"}, {"Authorization": "Basic first"}])
def test_every_route_needs_a_key(up, route, headers):
    response = httpx.request(route.verb, up.url + route.path, headers=headers, trust_env=False)
    assert_problem(response, 401, "API key")
    assert response.headers["WWW-Authenticate"] == "Bearer"


@pytest.mark.parametrize("route", [route for route in ROUTES if route.path_fields], ids=named)
def test_another_tenants_id_is_not_found(api, trained, owned, route):
    path = re.sub(r"{\w+}", owned[route.path.split("/")[2]], route.path.replace("{number}", "1"))
    # Its own choices, which importing leaves as they are.
    body = {"content": trained[0].get(path).content} if route.rpc == "ImportChoices" else {"json": {"verdict": "A"}}
    if route.rpc == "SetRatings":
        sheet = trained[0].get(path.replace("ratings", "rating-sheet")).content
        body = {"content": rated(sheet, lambda item, criterion: "3"), "params": {"rater": "one"}}
    if route.rpc == "CreateImport":
        body = {"content": numbered_bank(1), "params": {"filename": "bank.csv"}}
    if route.rpc == "EditQuestion":
        body = {"json": trained[0].read(path), "headers": {"If-Match": "*"}}
    if route.rpc == "DeleteProfile":
        path = f"/v1/profiles/{trained[0].profile(pair_source='STARTERS')}"
    assert_problem(api.request(route.verb, path, **body), 404, "there is no")
    assert trained[0].request(route.verb, path, **body).is_success


@pytest.mark.parametrize("collection", ["/v1/training-jobs", "/v1/question-sets", "/v1/evaluations"])
def test_another_tenants_profile_can_be_neither_used_nor_listed(api, owned, collection):
    body = {"profile_id": owned["profiles"]} | ({"topic": "sums"} if "sets" in collection else {})
    assert_problem(api.post(collection, json=body), 404, "there is no profile")
    assert [*api.every(collection), *api.every(collection, profile_id=owned["profiles"])] == []
    assert list(api.every("/v1/profiles")) == []


def test_a_client_cannot_set_what_only_the_server_may(api, trained):
    adapter = trained[0].read(f"/v1/profiles/{trained[1]}")["active_adapter"]
    path = api.create("/v1/question-sets", topic="sums", count=1, adapter=adapter, state="SUCCEEDED", id="mine")
    [question] = api.succeeded(path)["questions"]
    assert question["origin"]["adapter_id"] == ""
    assert not path.endswith("mine")


def test_the_first_key_belongs_to_the_default_tenant(up):
    with up.api() as api:
        assert api.read("/v1/tenant")["name"] == "default"
