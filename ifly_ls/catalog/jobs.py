"""The work that makes a collection searchable: a fetch if one is asked for, then its index.

A job is a row, and whoever holds the store's lock of that name runs a turn of it: the fetch or the
indexing. The lock ends with its process, so another one takes the job over. Turns can repeat.
"""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from ifly_ls.catalog import tables
from ifly_ls.catalog.catalog import Catalog
from ifly_ls.catalog.records import LOCAL_USER, Removed, Status, Unavailable, now
from ifly_ls.core.errors import Cancelled, IflyError
from ifly_ls.core.progress import Progress, Report, unreported

MAX_ATTEMPTS = 5
_PROGRESS_SECONDS = 0.5

Outcome = tuple[Status, str]
_READY: Outcome = Status.READY, ""


class Job(NamedTuple):
    collection_id: str
    owner: str
    fetches: bool  # whether its next turn waits on the network


class Jobs:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog, self._store = catalog, catalog.store

    def waiting(self) -> list[Job]:
        """The longest waiting first.

        The local user's fetches are left to their own process, which no guard restricts.
        """
        rows = self._store.query(
            "SELECT id, owner, fetches FROM jobs JOIN collections ON id = collection "
            "WHERE fetches = 0 OR owner <> ? ORDER BY queued",
            LOCAL_USER.id,
        )
        return [Job(id, owner, bool(fetches)) for id, owner, fetches in rows]

    def finish(
        self,
        id: str,
        report: Report = unreported,
        cancelled: threading.Event | None = None,
        may_fetch: bool = True,
    ) -> None:
        """Return when the collection has no job left, whichever process does the work."""
        cancelled = cancelled or threading.Event()
        sql = "SELECT done, total FROM jobs WHERE collection = ?"
        while job := self._store.query(sql if may_fetch else f"{sql} AND fetches = 0", id):
            if not self.try_run(id, report, cancelled, may_fetch):
                report(Progress("Indexing", *job[0]))
                if cancelled.wait(0.1):
                    raise Cancelled

    def try_run(
        self, id: str, report: Report, cancelled: threading.Event, may_fetch: bool = True
    ) -> bool:
        """One turn of a job. False if it is done, or in other hands."""
        with self._store.lock(id) as held:
            if not held:
                return False
            try:
                return self._turn(id, self._recording(id, report), cancelled, may_fetch)
            except Removed:
                self._catalog.erase(id)  # removed meanwhile; the turn may have left files
                return True
            except (Cancelled, Unavailable, KeyboardInterrupt):  # none is the job's own fault
                with suppress(Unavailable):
                    self._update(id, "running = 0, attempts = 0")
                raise

    def notice_stopped(self) -> None:
        """Show as pending again the jobs whose process has died."""
        for (id,) in self._store.query("SELECT collection FROM jobs WHERE running = 1"):
            with self._store.lock(id) as held:
                if held:
                    self._update(id, "running = 0, done = 0, total = 0")

    def queue_outdated(self) -> int:
        """Queue the collections whose index is lost, or from another model or release."""
        indexed = tables.select(self._store, None, "c.indexed > 0")
        outdated = self._catalog.indexes().outdated(indexed)
        for collection in outdated:
            with suppress(Removed), tables.holding(self._store, collection.id) as db:
                tables.enqueue(db, collection.id)
        self._catalog.on_queued()
        return len(outdated)

    def _turn(self, id: str, report: Report, cancelled: threading.Event, may_fetch: bool) -> bool:
        with self._store.writing() as db:
            job = db.run(
                "UPDATE jobs SET running = 1, attempts = attempts + 1, done = 0, total = 0 "
                "WHERE collection = ? RETURNING requests, fetches, attempts",
                id,
            )
        found = tables.select(self._store, None, "c.id = ?", id)
        if not job or not found:
            return False
        (requests, fetches, attempts), collection = job[0], found[0]
        if attempts > MAX_ATTEMPTS:
            message = f"The work was cut off {MAX_ATTEMPTS} times; reindex it."
            self._close_turn(id, (Status.FAILED, message), fetches, requests)
        elif fetches and may_fetch:
            from ifly_ls.catalog.fetching import fetch

            failure = _attempt(lambda: fetch(self._catalog, collection, report, cancelled))
            # An earlier turn may have stored a commit and died, so a failed fetch is indexed too.
            is_over = failure and not collection.commit
            self._close_turn(id, failure or _READY, fetches, requests if is_over else None)
        elif collection.kind == "clone" and not collection.commit:
            self._close_turn(id, None, 0, requests)
        else:
            indexes = self._catalog.indexes
            failure = _attempt(lambda: indexes().update(collection, report, cancelled))
            indexed = None if failure else max(now(), collection.update_time + 1)
            success = None if collection.commit else _READY  # a clone keeps its fetch's outcome
            self._close_turn(id, failure or success, 0, requests, indexed)
        return True

    def _close_turn(
        self,
        id: str,
        outcome: Outcome | None,
        fetches: int,
        requests: int | None,
        indexed: int | None = None,
    ) -> None:
        """`fetches` and `requests` are the counts that the turn has served. Later ones remain."""
        with tables.holding(self._store, id) as db:
            tables.change(db, id, indexed=indexed)
            if outcome:
                tables.change(db, id, outcome=int(outcome[0]), message=outcome[1])
            db.run(
                "UPDATE jobs SET running = 0, attempts = 0, queued = ?, "
                "fetches = CASE WHEN fetches = ? THEN 0 ELSE fetches END WHERE collection = ?",
                *(now(), fetches, id),
            )
            if requests is not None:
                sql = "DELETE FROM jobs WHERE collection = ? AND requests = ? AND fetches = 0"
                db.run(sql, id, requests)

    def _recording(self, id: str, report: Report) -> Report:
        """Progress also goes into the job's row, for those who ask elsewhere."""
        recorded = time.monotonic()

        def record(progress: Progress) -> None:
            nonlocal recorded
            report(progress)
            if time.monotonic() - recorded > _PROGRESS_SECONDS:
                recorded = time.monotonic()
                if not self._update(id, "done = ?, total = ?", progress.done, progress.total):
                    raise Removed

        return record

    def _update(self, id: str, assignments: str, *values: int) -> bool:
        sql = f"UPDATE jobs SET {assignments} WHERE collection = ? RETURNING 1"
        with self._store.writing() as db:
            return bool(db.run(sql, *values, id))


def _attempt(step: Callable[[], None]) -> Outcome | None:
    """The failure that a step ends in. Faults that are not the collection's keep the job."""
    try:
        step()
    except (Cancelled, Removed, Unavailable):
        raise
    except IflyError as error:
        return getattr(error, "status", Status.FAILED), str(error)
    except OSError as error:
        return Status.FAILED, f"The cache folder cannot be used: {error.strerror}."
    return None
