"""Copying a whole catalog into another store."""

from ifly_ls.catalog import tables
from ifly_ls.catalog.stores.schema import TABLES
from ifly_ls.catalog.stores.store import Store, Transaction
from ifly_ls.core.errors import InputError
from ifly_ls.core.progress import Progress, Report, unreported

_ROWS = 200  # at a time, since a row can hold a whole file


def copy_catalog(source: Store, target: Store, report: Report = unreported) -> dict[str, int]:
    """From SQLite into an empty store, in one transaction. Gives the rows of each table.

    Indexes are not copied: every collection gets a job that builds its own.
    """
    with source.reading() as old, target.writing() as new:
        if new.run("SELECT 1 FROM collections UNION SELECT 1 FROM users WHERE id <> 'local'"):
            raise InputError(f"{target.place} already holds users or collections.")
        new.run("DELETE FROM users")
        counts = {table: old.run(f"SELECT count(*) FROM {table}")[0][0] for table in TABLES}
        done = 0
        for table in TABLES:
            last = 0
            while last := _copy_rows(old, new, table, after=last):
                done = min(done + _ROWS, sum(counts.values()))
                report(Progress("Copying", done, sum(counts.values())))
        new.run("UPDATE collections SET indexed = 0")
        new.run("UPDATE jobs SET running = 0")
        for (id,) in new.run("SELECT id FROM collections"):
            tables.enqueue(new, id)
    return counts | {"users": counts["users"] - 1}


def _copy_rows(old: Transaction, new: Transaction, table: str, after: int) -> int:
    rows = old.run(f"SELECT rowid, * FROM {table} WHERE rowid > ? ORDER BY 1 LIMIT {_ROWS}", after)
    if not rows:
        return 0
    slots = ", ".join("?" * len(rows[0][1:]))
    new.run_many(f"INSERT INTO {table} VALUES ({slots})", (row[1:] for row in rows))
    return int(rows[-1][0])
