from contextlib import closing

import pytest
import sqlalchemy as sa
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

import quizwright.cli.wiring  # noqa: F401  Defines every table.
from quizwright.errors import FailedPrecondition
from quizwright.gateway.store import tenants
from quizwright.preference import store as profiles
from quizwright.runtime import schema
from quizwright.runtime.database import Database
from quizwright.runtime.tables import metadata
from quizwright.v1.model_pb2 import Adapter
from quizwright.v1.preference_pb2 import ActivateAdapterRequest, Profile
from tests.support.jobs import Bench


async def test_the_migrations_build_the_tables_that_the_code_declares(database):
    await database.write(schema.migrate)
    assert (
        await database.read(lambda connection: compare_metadata(MigrationContext.configure(connection), metadata)) == []
    )


async def test_a_profile_of_the_first_schema_keeps_its_adapter(new_database):
    def first_schema(connection):
        command.upgrade(schema._config(connection), "0001")
        connection.execute(tenants.insert().values(id="ten_1", name="school"))
        row = {"profile": Profile(id="prof_1"), "active_adapter": Adapter(id="second"), "active_version": 2}
        connection.execute(profiles.profiles.insert().values(id="prof_1", tenant_id="ten_1", **row))

    with closing(Database(new_database())) as database:
        await database.write(first_schema)
        await database.write(schema.migrate)
        late = ActivateAdapterRequest(profile_id="prof_1", adapter=Adapter(id="first"), version=1)
        assert (await database.write(profiles.activate, "ten_1", late)).active_adapter.id == "second"


async def test_a_database_that_was_never_migrated_is_refused(new_database):
    with closing(Database(new_database())) as empty, pytest.raises(FailedPrecondition, match="quizwright migrate"):
        await empty.read(schema.require_migrated)


async def test_deleting_a_tenant_leaves_none_of_its_rows(database):
    def filled(connection):
        return {name for name, table in metadata.tables.items() if connection.execute(sa.select(table)).first()}

    await Bench(database).submit()
    assert await database.read(filled) == {"tenants", "keys", "jobs", "job_events"}
    await database.write(lambda connection: connection.execute(tenants.delete()))
    assert await database.read(filled) == set()
