"""The one database.

A transaction is a plain function of a connection, run whole on another thread. So a cancelled request cannot
abandon one halfway, and no lock is held across an await. One that PostgreSQL rolls back to end a deadlock is run again.
"""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Concatenate

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from quizwright.errors import InvalidArgument, NotFound, Unavailable

CONNECTIONS = 8
POLL_SECONDS = 1.0
SETTLE_SECONDS = 0.05
DEADLOCK_TRIES = 5

_DEADLOCK = "40P01"
_NO_OWNER = ("SQLITE_CONSTRAINT_FOREIGNKEY", "23503")


class Database:
    def __init__(self, url: str) -> None:
        self.engine = _connect(url)
        self._threads = ThreadPoolExecutor(CONNECTIONS, thread_name_prefix="database")
        self._written = asyncio.Event()

    async def read[**P, T](self, work: Callable[Concatenate[sa.Connection, P], T], *args: P.args, **kw: P.kwargs) -> T:
        return await self._transact(lambda connection: work(connection, *args, **kw), writes=False)

    async def write[**P, T](self, work: Callable[Concatenate[sa.Connection, P], T], *args: P.args, **kw: P.kwargs) -> T:
        result = await self._transact(lambda connection: work(connection, *args, **kw), writes=True)
        self._written.set()
        self._written = asyncio.Event()
        return result

    async def changes(self) -> AsyncIterator[None]:
        """Yields at once, soon after each write by this process, and every second for those of others."""
        while True:
            written = self._written
            yield
            await asyncio.sleep(SETTLE_SECONDS)
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(POLL_SECONDS):
                    await written.wait()

    def close(self) -> None:
        self._threads.shutdown()
        self.engine.dispose()

    async def _transact[T](self, work: Callable[[sa.Connection], T], *, writes: bool) -> T:
        def run(tries: int = DEADLOCK_TRIES) -> T:
            try:
                with self.engine.connect().execution_options(writes=writes) as connection, connection.begin():
                    return work(connection)
            except sa.exc.OperationalError as error:
                # A deletion cascades through rows in an order that no other transaction can know.
                if tries > 1 and _code(error) == _DEADLOCK:
                    return run(tries - 1)
                raise

        try:
            return await asyncio.wrap_future(self._threads.submit(run))
        except sa.exc.DBAPIError as error:
            # SQLite reports a damaged file as the bare DatabaseError.
            if type(error) in (sa.exc.OperationalError, sa.exc.DatabaseError) or error.connection_invalidated:
                raise Unavailable("the database is unavailable", retry_after=1) from error.orig
            if _code(error) in _NO_OWNER:
                raise NotFound("what this belongs to has just been deleted") from error.orig
            raise


def insert_if_absent(connection: sa.Connection, table: sa.Table, **values: Any) -> None:
    insert = sqlite.insert(table) if connection.dialect.name == "sqlite" else postgresql.insert(table)
    connection.execute(insert.values(**values).on_conflict_do_nothing())


def _code(error: sa.exc.DBAPIError) -> str | None:
    """SQLite's name for the error, or PostgreSQL's SQLSTATE."""
    return getattr(error.orig, "sqlite_errorname", None) or getattr(error.orig, "sqlstate", None)


def _connect(url: str) -> sa.Engine:
    if url.startswith("sqlite:///"):
        engine = sa.create_engine(url, pool_size=CONNECTIONS, hide_parameters=True, connect_args={"timeout": 30})
        sa.event.listen(engine, "connect", _prepare_sqlite)
        sa.event.listen(engine, "begin", _begin_sqlite)
        return engine
    try:
        if not url.startswith("postgresql://"):
            raise ValueError
        address = sa.make_url(url).set(drivername="postgresql+psycopg")
    except ValueError, sa.exc.ArgumentError:
        message = "QUIZWRIGHT_DATABASE_URL must be like postgresql://user:password@host:5432/name or sqlite:///path"
        raise InvalidArgument(message) from None
    return sa.create_engine(
        address,
        pool_size=CONNECTIONS,
        pool_pre_ping=True,
        hide_parameters=True,
        # A process that freezes in mid-transaction must not keep its job's row locked.
        connect_args={"connect_timeout": 5, "options": "-c idle_in_transaction_session_timeout=10s"},
    )


def _prepare_sqlite(connection: Any, _: object) -> None:
    connection.isolation_level = None
    connection.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA foreign_keys=ON")


def _begin_sqlite(connection: sa.Connection) -> None:
    # A reader that later writes would fail at once if another writer had come between.
    writes = connection.get_execution_options().get("writes", True)
    connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")
