import asyncio
import threading
from contextlib import closing, suppress

import pytest
import sqlalchemy as sa
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

import quizwright.cli.wiring  # noqa: F401  Defines every table.
from quizwright.bank import search
from quizwright.bank.documents.store import all_passages
from quizwright.errors import FailedPrecondition, NotFound
from quizwright.gateway.store import delete_tenant, tenants
from quizwright.preference import store as profiles
from quizwright.runtime import schema
from quizwright.runtime.database import Database
from quizwright.runtime.tables import metadata
from quizwright.training.store import due_for_sweeping
from quizwright.v1.bank_pb2 import QuestionSet
from quizwright.v1.document_pb2 import Document
from quizwright.v1.job_pb2 import Job
from quizwright.v1.model_pb2 import Adapter
from quizwright.v1.preference_pb2 import ActivateAdapterRequest, Profile
from quizwright.v1.question_pb2 import Citation, Question
from quizwright.v1.review_pb2 import BankQuestion, ListQuestionsRequest
from tests.support.jobs import Bench


def filled(connection):
    return {name for name, table in metadata.tables.items() if connection.execute(sa.select(table)).first()}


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


async def test_what_the_fourth_schema_stored_opens_whole_and_goes_with_its_profile(new_database):
    question = Question(id="qst_1", type=Question.NUMERIC, stem="How many départements?", answer="101")
    passage = Citation(passage_number=1, text="France has many.")
    job = {"tenant_id": "ten_1", "profile_id": "prof_1", "request_id": "", "state": Job.SUCCEEDED, "create_time": 5}
    job |= {"resource": QuestionSet(topic="Paris").SerializeToString(), "claimable_time": 0}
    written = {"tenant_id": "ten_1", "job_id": "set_1", "question": question}
    rows = {
        "tenants": [{"id": "ten_1", "name": "school"}],
        "profiles": [{"id": "prof_1", "tenant_id": "ten_1", "profile": Profile(id="prof_1")}],
        "jobs": [job | {"id": "set_1", "kind": "question-set"}, job | {"id": "train_1", "kind": "training-job"}],
        "questions": [written | {"id": f"qst_{n:04}", "position": n} for n in range(1, 502)],
        "documents": [{"id": "doc_1", "tenant_id": "ten_1", "document": Document(id="doc_1")}],
        "passages": [{"document_id": "doc_1", "number": 1, "passage": passage}],
        "requests": [{"tenant_id": "ten_1", "key": "once", "fingerprint": "", "resource_id": "set_1"}],
    }

    def fourth_schema(connection):
        command.upgrade(schema._config(connection), "0004")
        for name, its_rows in rows.items():
            connection.execute(metadata.tables[name].insert(), its_rows)

    with closing(Database(new_database())) as database:
        await database.write(fourth_schema)
        await database.write(schema.migrate)
        asked = ListQuestionsRequest(profile_id="prof_1", search="departements paris", type=Question.NUMERIC)
        found = await database.read(search.find, "ten_1", asked)
        last = found.questions[0]
        assert (found.total_count, last.question, last.position, last.brief.topic) == (501, question, 501, "Paris")
        assert (last.review, last.etag, last.edited) == (BankQuestion.UNREVIEWED, '"1"', False)
        assert await database.read(all_passages, "ten_1", "doc_1") == [passage]

        await database.write(profiles.delete_profile, "ten_1", "prof_1")
        assert await database.read(filled) == {"tenants", "documents", "passages", "job_files"}
        assert await database.read(due_for_sweeping, 0) == ["train_1"]
        await database.write(delete_tenant, "ten_1", "school")
        assert await database.read(filled) == {"job_files"}


async def test_a_row_whose_owner_has_just_been_deleted_is_not_found(database):
    with pytest.raises(NotFound, match="just been deleted"):
        await database.write(profiles.add_profile, "ten_gone", Profile(id="prof_1"))


async def test_two_transactions_that_take_rows_in_opposite_orders_both_succeed(database):
    # SQLite runs them in turn, so there they never meet.
    halfway = threading.Barrier(2, timeout=0.3)

    def rename(connection, *tenant_ids):
        for tenant_id in tenant_ids:
            connection.execute(tenants.update().filter_by(id=tenant_id).values(name=tenants.c.name + "+"))
            with suppress(threading.BrokenBarrierError):
                halfway.wait()

    await database.write(lambda connection: connection.execute(tenants.insert(), [{"id": n, "name": n} for n in "ab"]))
    await asyncio.gather(database.write(rename, "a", "b"), database.write(rename, "b", "a"))
    assert await database.read(lambda connection: set(connection.scalars(sa.select(tenants.c.name)))) == {"a++", "b++"}


async def test_a_database_that_was_never_migrated_is_refused(new_database):
    with closing(Database(new_database())) as empty, pytest.raises(FailedPrecondition, match="quizwright migrate"):
        await empty.read(schema.require_migrated)


async def test_deleting_a_tenant_leaves_none_of_its_rows(database):
    await Bench(database).submit()
    assert await database.read(filled) == {"tenants", "keys", "jobs", "job_events"}
    await database.write(lambda connection: connection.execute(tenants.delete()))
    assert await database.read(filled) == set()
