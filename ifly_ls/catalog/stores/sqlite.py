"""The embedded store: one SQLite file, safe beside other processes."""

import hashlib
import os
import sqlite3
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock, Timeout

from ifly_ls.catalog.records import Unavailable
from ifly_ls.catalog.stores import schema
from ifly_ls.catalog.stores.store import Indexes, Row, Store, Transaction
from ifly_ls.core.errors import InputError
from ifly_ls.core.folders import data_folder

if TYPE_CHECKING:
    from ifly_ls.embedding.model import EmbeddingModel

_WAIT_SECONDS = 60
_IDLE_CONNECTIONS = 16


def catalog_file() -> Path:
    return data_folder() / "catalog.sqlite"


class _Connection:
    def __init__(self, path: Path) -> None:
        self.raw = sqlite3.connect(
            path, timeout=_WAIT_SECONDS, isolation_level=None, check_same_thread=False
        )
        for setting in ("foreign_keys", "secure_delete", "fullfsync"):
            self.run(f"PRAGMA {setting} = ON")
        self.run("PRAGMA synchronous = FULL")
        self.run(f"PRAGMA journal_size_limit = {16 << 20}")

    def run(self, sql: str, *values: Any) -> list[Row]:
        return self.raw.execute(sql, values).fetchall()

    def run_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        self.raw.executemany(sql, rows)


class SqliteStore(Store):
    def __init__(self, path: Path) -> None:
        self._path, self.place = path, str(path)
        self.name = hashlib.sha256(os.fsencode(path)).hexdigest()[:16]
        self.notices = []
        self._idle: list[_Connection] = []
        self._writer, self._queue = threading.Lock(), threading.Lock()
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with suppress(FileExistsError):  # opening it again would drop this process's locks
                path.touch(mode=0o600, exist_ok=False)
            self._migrate()
        except BaseException as error:
            self.close()
            if isinstance(error, OSError):
                raise Unavailable(f"The catalog {path} cannot be opened: {error}.") from error
            raise

    def query(self, sql: str, *values: Any) -> list[Row]:
        with self._connection() as db:
            return db.run(sql, *values)

    @contextmanager
    def reading(self) -> Iterator[Transaction]:
        with self._connection() as db:
            db.run("BEGIN")
            yield db

    @contextmanager
    def writing(self) -> Iterator[Transaction]:
        with self._turn_to_write(), self._connection() as db:
            db.run("BEGIN IMMEDIATE")
            self._missing_steps(db)  # a newer release may have moved it on meanwhile
            yield db
            db.run("COMMIT")

    @contextmanager
    def lock(self, name: str) -> Iterator[bool]:
        lock = FileLock(self._lock_file(name))
        with suppress(Timeout):
            lock.acquire(blocking=False)
        try:
            yield lock.is_locked
        finally:
            lock.release()

    def indexes(self, model: "EmbeddingModel | None") -> Indexes:
        from ifly_ls.catalog.stores.sqlite_indexes import SqliteIndexes

        return SqliteIndexes(self, model)

    def forget_model(self) -> None:
        """It records none: each model has its own indexes in the cache folder."""

    def erase(self, collection_id: str) -> None:
        with suppress(OSError):
            self._lock_file(collection_id).unlink()
        self._empty_log()

    def back_up(self, target: Path) -> None:
        try:
            target.touch(mode=0o600, exist_ok=False)
        except FileExistsError:
            raise InputError(f"{target} exists already.") from None
        try:
            self.query("VACUUM INTO ?", str(target))
        except BaseException:
            target.unlink()
            raise

    def close(self) -> None:
        while self._idle:
            self._idle.pop().raw.close()

    def _empty_log(self) -> None:
        """It still holds deleted text."""
        with self._connection() as db:
            db.run("PRAGMA busy_timeout = 500")
            db.run("PRAGMA wal_checkpoint(TRUNCATE)")
            db.run(f"PRAGMA busy_timeout = {_WAIT_SECONDS * 1000}")

    @contextmanager
    def _turn_to_write(self) -> Iterator[None]:
        """SQLite's own writers sleep and try again, so a busy one can keep the others out."""
        with self._queue:  # else a thread that has just written would go first again
            self._writer.acquire()
        try:
            yield
        finally:
            self._writer.release()

    def _lock_file(self, name: str) -> Path:
        return self._path.parent / "locks" / name

    def _missing_steps(self, db: Transaction) -> list[schema.Step]:
        return schema.steps_after(db.run("PRAGMA user_version")[0][0], self.place)

    def _migrate(self) -> None:
        with self._connection() as db:
            missing = self._missing_steps(db)
            deadline = time.monotonic() + _WAIT_SECONDS
            while db.run("PRAGMA journal_mode") == [("delete",)]:
                try:
                    db.run("PRAGMA journal_mode = WAL")
                    break
                except sqlite3.OperationalError as error:  # this statement does not wait by itself
                    if "locked" not in str(error) or time.monotonic() > deadline:
                        raise
                    time.sleep(0.02)
        if missing:
            with ExitStack() as on_failure:
                with self.writing() as change:
                    steps = self._missing_steps(change)  # another process may have run them
                    if steps and (version := len(schema.STEPS) - len(steps)):
                        self._copy_aside(version, on_failure)
                    self.notices += schema.run_steps(change, steps)
                    change.run(f"PRAGMA user_version = {len(schema.STEPS)}")
                on_failure.pop_all()
            self._empty_log()

    def _copy_aside(self, version: int, on_failure: ExitStack) -> None:
        """Under a new name, for its owner's eyes only. The caller keeps other writers out."""
        prefix = f"{self._path.stem}-format-{version}-"
        handle, copy = tempfile.mkstemp(self._path.suffix, prefix, self._path.parent)
        on_failure.callback(os.unlink, copy)
        with os.fdopen(handle, "wb") as file:
            self.query("VACUUM INTO ?", copy)
            os.fsync(file)
        self.notices.append(
            f"The catalog was upgraded. A copy of it as it was is in {copy}; "
            "you may delete that once you miss nothing."
        )

    @contextmanager
    def _connection(self) -> Iterator[_Connection]:
        try:
            try:
                db = self._idle.pop()
            except IndexError:
                db = _Connection(self._path)
            try:
                yield db
            finally:
                db.raw.rollback()
                if len(self._idle) < _IDLE_CONNECTIONS:
                    self._idle.append(db)
                else:
                    db.raw.close()
        except sqlite3.DatabaseError as error:
            raise Unavailable(f"The catalog {self.place} cannot be used: {error}.") from error
