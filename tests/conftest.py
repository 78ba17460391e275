import secrets
from contextlib import closing

import pytest
from hypothesis import settings

from quizwright.gateway import store as keys
from quizwright.runtime import schema
from quizwright.runtime.database import Database
from tests.stack.servers import Postgres
from tests.support import models
from tests.support.api import Api
from tests.support.jobs import Bench
from tests.support.product import Up

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=200)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--postgres", action="store_true", help="run only the tests that use a database, on PostgreSQL")


def pytest_collection_modifyitems(config, items):
    if config.getoption("--postgres"):
        items[:] = [item for item in items if "new_database" in item.fixturenames]


@pytest.fixture(scope="session")
def new_database(request, tmp_path_factory):
    """Makes an empty database, and returns its URL."""
    if request.config.getoption("--postgres"):
        with Postgres(tmp_path_factory.mktemp("postgres")) as postgres:
            yield postgres.create_database
    else:
        yield lambda: f"sqlite:///{tmp_path_factory.mktemp('sqlite') / 'test.db'}"


@pytest.fixture
async def database(new_database):
    with closing(Database(new_database())) as database:
        await database.write(schema.migrate)
        yield database


@pytest.fixture
def bench(database):
    return Bench(database)


@pytest.fixture(scope="session")
def tiny_model():
    return models.tiny_model()


@pytest.fixture(scope="session")
def up(tmp_path_factory, tiny_model, new_database):
    """One `quizwright up` for all the tests. Each keeps apart from the others by being a tenant of its own.

    Its promotion gate is off, since two arbitrary choices make no better adapter.
    """
    settings = {"api_key": "first", "database_url": new_database(), "promotion_questions": 0}
    corpus = (folder := tmp_path_factory.mktemp("up")) / "squares.jsonl"
    with Up(folder, tiny_model, corpora__squares=corpus, **settings) as up:
        up.corpus = corpus
        yield up


@pytest.fixture(scope="session")
def new_tenant(up):
    def new_tenant():
        key = keys.new_key()
        with closing(Database(up.settings["database_url"])) as database, database.engine.begin() as connection:
            keys.add_key(connection, secrets.token_hex(4), key)
        return Api(up.url, key)

    return new_tenant


@pytest.fixture
def api(new_tenant):
    with new_tenant() as api:
        name = api.read("/v1/tenant")["name"]
        yield api
        # Jobs that a test leaves running would slow all the rest.
        api.delete("/v1/tenant", params={"name": name})


@pytest.fixture(scope="session")
def trained(new_tenant):
    """A tenant's API, and the id of its profile that has been trained once."""
    with new_tenant() as api:
        yield api, api.trained_profile(topics=["sums", "more sums"])


@pytest.fixture(scope="module")
def fp32():
    """For tests that compare numbers more finely than bf16 holds them."""
    import torch

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("quizwright.engines.local.model.pick_dtype", lambda device: torch.float32)
        yield
