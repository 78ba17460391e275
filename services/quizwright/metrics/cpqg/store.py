"""Prompt sets, their problems, and the prompts made for those."""

import sqlalchemy as sa

from quizwright.errors import NotFound
from quizwright.runtime.database import insert_if_absent
from quizwright.runtime.paging import PageRequest, page
from quizwright.runtime.tables import Serialised, metadata, owned_by
from quizwright.v1.problem_pb2 import TaggedPrompt, WorkedProblem
from quizwright.v1.prompt_set_pb2 import PromptSet

prompt_sets = sa.Table(
    "prompt_sets",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    owned_by("tenant"),
    sa.Column("digest", sa.Text, nullable=False),
    sa.Column("prompt_set", Serialised(PromptSet), nullable=False),
    sa.UniqueConstraint("tenant_id", "digest"),
)

problems = sa.Table(
    "problems",
    metadata,
    owned_by("prompt_set", primary_key=True),
    sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("problem", Serialised(WorkedProblem), nullable=False),
    sa.Column("prompt", Serialised(TaggedPrompt)),
)


def add_set(
    connection: sa.Connection, tenant_id: str, digest: str, new: PromptSet, ordered: list[WorkedProblem]
) -> PromptSet:
    """Returns the one with this digest, which may have been there before."""
    insert_if_absent(connection, prompt_sets, id=new.id, tenant_id=tenant_id, digest=digest, prompt_set=new)
    query = sa.select(prompt_sets.c.prompt_set).filter_by(tenant_id=tenant_id, digest=digest)
    stored: PromptSet = connection.execute(query).scalar_one()
    if stored.id == new.id:
        rows = [{"prompt_set_id": new.id, "number": number, "problem": each} for number, each in enumerate(ordered)]
        connection.execute(problems.insert(), rows)
    return stored


def get_set(connection: sa.Connection, tenant_id: str, set_id: str) -> PromptSet:
    query = sa.select(prompt_sets.c.prompt_set).filter_by(id=set_id, tenant_id=tenant_id)
    found: PromptSet | None = connection.scalar(query)
    if found is None:
        raise NotFound(f"there is no prompt set with the id {set_id!r}")
    return found


def list_sets(connection: sa.Connection, tenant_id: str, request: PageRequest) -> tuple[list[PromptSet], str]:
    rows, token = page(connection, sa.select(prompt_sets).filter_by(tenant_id=tenant_id), prompt_sets.c.id, request)
    return [row.prompt_set for row in rows], token


def delete_set(connection: sa.Connection, tenant_id: str, set_id: str) -> None:
    get_set(connection, tenant_id, set_id)
    connection.execute(prompt_sets.delete().filter_by(id=set_id))


def all_problems(connection: sa.Connection, tenant_id: str, set_id: str) -> list[WorkedProblem]:
    rows = connection.execute(sa.select(problems).filter_by(prompt_set_id=set_id).order_by(problems.c.number)).all()
    # Asked last, so that a deletion between the two cannot pass for a set with no problems.
    get_set(connection, tenant_id, set_id)
    return [_with_prompt(row.problem, row.prompt) for row in rows]


def list_problems(
    connection: sa.Connection, tenant_id: str, set_id: str, request: PageRequest
) -> tuple[list[WorkedProblem], str]:
    get_set(connection, tenant_id, set_id)
    query = sa.select(problems).filter_by(prompt_set_id=set_id)
    rows, token = page(connection, query, problems.c.number, request, ascending=True)
    return [_with_prompt(row.problem, row.prompt) for row in rows], token


def keep_prompt(connection: sa.Connection, set_id: str, number: int, prompt: TaggedPrompt) -> TaggedPrompt:
    """Returns the one that stays, which another evaluation may have made first."""
    which = {"prompt_set_id": set_id, "number": number}
    row = connection.execute(sa.select(problems.c.prompt).filter_by(**which).with_for_update()).first()
    if row is None:
        raise NotFound(f"the prompt set {set_id} has been deleted")
    kept: TaggedPrompt = row.prompt if row.prompt and row.prompt.text else prompt
    connection.execute(problems.update().filter_by(**which).values(prompt=kept))
    return kept


def _with_prompt(problem: WorkedProblem, prompt: TaggedPrompt | None) -> WorkedProblem:
    problem.MergeFrom(WorkedProblem(prompt=prompt))
    return problem
