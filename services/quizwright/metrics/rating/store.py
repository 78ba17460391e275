"""Each rater's scores for an evaluation."""

import sqlalchemy as sa

from quizwright.errors import FailedPrecondition
from quizwright.metrics.store import EVALUATION
from quizwright.runtime.jobs import store as jobs
from quizwright.runtime.tables import Serialised, metadata, owned_by
from quizwright.v1.rating_pb2 import Ratings

MAX_RATERS = 30

ratings = sa.Table(
    "ratings",
    metadata,
    owned_by("job", primary_key=True),
    sa.Column("rater", sa.Text, primary_key=True),
    sa.Column("ratings", Serialised(Ratings), nullable=False),
)


def set_ratings(connection: sa.Connection, tenant_id: str, evaluation_id: str, given: Ratings) -> None:
    jobs.get(connection, tenant_id, EVALUATION, evaluation_id, lock=True)
    connection.execute(ratings.delete().filter_by(job_id=evaluation_id, rater=given.rater))
    if len(all_ratings(connection, evaluation_id)) >= MAX_RATERS:
        raise FailedPrecondition(f"this evaluation has {MAX_RATERS} raters, which is the limit")
    connection.execute(ratings.insert().values(job_id=evaluation_id, rater=given.rater, ratings=given))


def all_ratings(connection: sa.Connection, evaluation_id: str) -> list[Ratings]:
    query = sa.select(ratings.c.ratings).filter_by(job_id=evaluation_id).order_by(ratings.c.rater)
    return list(connection.scalars(query))
