"""Connections to the shared store, its locks, and the facts that it records."""

import hashlib
import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg_pool import ConnectionPool, PoolTimeout

from ifly_ls.catalog.records import Unavailable
from ifly_ls.catalog.stores import schema
from ifly_ls.catalog.stores.store import Row
from ifly_ls.core.errors import InputError

MAX_CONNECTIONS = 32
_WAIT_SECONDS = 5
# A machine that vanishes gives up its locks within a minute. An import makes the planner's
# statistics stale all at once, so it is told to trust the indexes.
_SESSION = """
SET tcp_keepalives_idle = 20; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3;
SET idle_in_transaction_session_timeout = 0; SET jit = off; SET synchronous_commit = on;
SET enable_seqscan = off
"""


class Connection:
    def __init__(self, raw: psycopg.Connection[Row]) -> None:
        self.raw = raw

    def run(self, sql: str, *values: Any) -> list[Row]:
        cursor = self.raw.execute(sql.replace("?", "%s"), values, binary=True)
        return cursor.fetchall() if cursor.description else []

    def run_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        self.raw.cursor().executemany(sql.replace("?", "%s"), rows)


class Database:
    def __init__(self, url: str) -> None:
        self.place = _place_of(url)
        self.name = hashlib.sha256(self.place.encode()).hexdigest()[:16]
        self._is_down = False
        options: dict[str, Any] = {"autocommit": True, "connect_timeout": _WAIT_SECONDS}
        options |= {"client_encoding": "utf8", "application_name": "ifly-ls"}
        with self._faults(), psycopg.connect(url, **options) as first:
            self._migrate(Connection(first))
        logging.getLogger("psycopg").setLevel(logging.ERROR)
        self._pool: ConnectionPool[psycopg.Connection[Row]] = ConnectionPool(
            url,
            kwargs=options,
            min_size=1,
            max_size=MAX_CONNECTIONS,
            reconnect_timeout=2,  # short, or its back-off would outlast a restart
            configure=_configure,
            open=True,
        )

    def query(self, sql: str, *values: Any) -> list[Row]:
        with self._connection() as db:
            return db.run(sql, *values)

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self._connection() as db:
            db.run("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
            yield db

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        with self._connection() as db, db.raw.transaction():
            schema.steps_after(_version(db), self.place)  # refuses a newer format
            yield db

    @contextmanager
    def lock(self, name: str) -> Iterator[bool]:
        with self._connection() as db, db.raw.transaction():
            yield db.run("SELECT pg_try_advisory_xact_lock(?)", _lock_key(name))[0][0]

    def close(self) -> None:
        self._pool.close(timeout=1)

    def _migrate(self, db: Connection) -> None:
        with db.raw.transaction():
            lock_until_commit(db, "schema")
            version = _version(db) if db.run("SELECT to_regclass('facts')::text")[0][0] else 0
            self.notices = schema.run_steps(db, steps := schema.steps_after(version, self.place))
            if steps:
                set_fact(db, "format", str(len(schema.STEPS)))

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        # Once one request has waited in vain, those behind it are told at once.
        patience = 0.1 if self._is_down else _WAIT_SECONDS
        with self._faults(), self._pool.connection(patience) as raw:
            self._is_down = False
            try:
                yield Connection(raw)
            finally:
                if raw.broken:  # after a restart the others are too
                    self._pool.drain()

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except psycopg.Error as error:
            self._is_down |= isinstance(error, PoolTimeout)
            cause = str(error).strip().partition("\n")[0].rpartition("failed: ")[2].rstrip(".")
            raise Unavailable(f"The database {self.place} cannot be used: {cause}.") from error


def lock_until_commit(db: Connection, name: str) -> None:
    db.run("SELECT 1 FROM pg_advisory_xact_lock(?)", _lock_key(name))


def fact(db: Connection, name: str) -> str | None:
    rows = db.run("SELECT value FROM facts WHERE name = ?", name)
    return rows[0][0] if rows else None


def set_fact(db: Connection, name: str, value: str) -> None:
    db.run(
        "INSERT INTO facts VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET value = excluded.value",
        *(name, value),
    )


def _version(db: Connection) -> int:
    return int(fact(db, "format") or 0)


def _configure(raw: psycopg.Connection[Row]) -> None:
    raw.execute(_SESSION)


def _lock_key(name: str) -> int:
    return int.from_bytes(hashlib.sha256(f"ifly-ls {name}".encode()).digest()[:8], signed=True)


def _place_of(url: str) -> str:
    try:
        if not url.startswith(("postgresql://", "postgres://")):
            raise ValueError
        parts = conninfo_to_dict(url)
        place = f"{parts.get('host', '')}:{parts.get('port', 5432)}/{parts.get('dbname', '')}"
        if "@" in place:  # part of a password that was not escaped
            raise ValueError
    except (ValueError, psycopg.Error):
        raise InputError(
            "--database: expected postgresql://USER:PASSWORD@HOST/NAME, with special characters "
            "percent-encoded."
        ) from None
    return place
