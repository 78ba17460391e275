"""The public API as an outside program sees it: plain HTTP and JSON."""

import json

import httpx

from tests.support.processes import wait_until

ENDED = {"SUCCEEDED", "FAILED", "CANCELLED"}


class Api(httpx.Client):
    patience = 180

    def __init__(self, url, key):
        super().__init__(base_url=url, headers={"Authorization": f"Bearer {key}"}, timeout=30, trust_env=False)
        self.access = {"url": url, "api_key": key}

    def read(self, path, **params):
        return _json(self.get(path, params=params))

    def create(self, collection, **body):
        """Returns the new resource's path."""
        return f"{collection}/{_json(self.post(collection, json=body))['id']}"

    def upload(self, collection, filename, content, **params):
        """Returns the new resource's path."""
        created = _json(self.post(collection, params={"filename": filename, **params}, content=content))
        return f"{collection}/{created['id']}"

    def import_bank(self, profile_id, content, filename="bank.csv", **params):
        path = f"/v1/profiles/{profile_id}/imports"
        return _json(self.post(path, params={"filename": filename, **params}, content=content))

    def edit(self, kept, **fields):
        """Sends a bank's question back with these fields changed."""
        body = kept | {"question": kept["question"] | fields}
        return self.put(f"/v1/questions/{kept['id']}", json=body, headers={"If-Match": kept["etag"]})

    def every(self, path, **params):
        name, token = path.rpartition("/")[2].replace("-", "_"), ""
        while True:
            page = self.read(path, page_token=token, **params)
            yield from page[name]
            if not (token := page["next_page_token"]):
                return

    def until(self, path, condition):
        return wait_until(lambda: condition(found := self.read(path)) and found, self.patience, f"a change in {path}")

    def ended(self, path):
        return self.until(path, lambda job: job["state"] in ENDED)

    def succeeded(self, path):
        job = self.ended(path)
        assert job["state"] == "SUCCEEDED", job["error"]
        return job

    def events(self, path, **headers):
        with self.stream("GET", f"{path}/events", headers=headers) as response:
            response.raise_for_status()
            for line in response.iter_lines():
                if line.startswith("data: "):
                    yield json.loads(line.removeprefix("data: "))

    def profile(self, **fields):
        """Returns a new profile's id. Its pairs are the model's own, since the tiny one cannot read any others."""
        body = {"display_name": "Period 3", "subject": "Retail", "choice_target": 2, "pair_source": "SAMPLED"} | fields
        return self.create("/v1/profiles", **body).rpartition("/")[2]

    def next_pair(self, profile_id):
        """Waits for a pair. None once the diagnostic is complete."""
        path = f"/v1/profiles/{profile_id}/next-pair"
        [response] = wait_until(lambda: (got := self.get(path)).status_code != 202 and [got], self.patience, "a pair")
        return None if response.status_code == 204 else _json(response)

    def choose(self, pair, verdict):
        return _json(self.put(f"/v1/pairs/{pair['id']}/choice", json={"verdict": verdict}))

    def diagnosed_profile(self, **fields):
        profile_id = self.profile(**fields)
        while pair := self.next_pair(profile_id):
            self.choose(pair, "A")
        return profile_id

    def trained_profile(self, recipe=None, **fields):
        profile_id = self.diagnosed_profile(**fields)
        self.succeeded(self.create("/v1/training-jobs", profile_id=profile_id, recipe=recipe))
        return profile_id


def _json(response):
    assert response.is_success, response.text
    return response.json()


def assert_problem(response, status, cause):
    assert response.status_code == status, response.text
    assert response.headers["Content-Type"] == "application/problem+json"
    assert cause in response.json()["detail"]
