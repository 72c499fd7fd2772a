"""The step to format 3. It changes no text, and deletes only a repository's withheld files."""

from collections.abc import Iterator

from ifly_ls.catalog import tables
from ifly_ls.catalog.admitting import as_shown
from ifly_ls.catalog.exclusions import excluded
from ifly_ls.catalog.records import File, Kind, Status, content_hash
from ifly_ls.catalog.stores.store import Transaction
from ifly_ls.catalog.tables import FileRow


def migrate(db: Transaction) -> list[str]:
    """Gives a notice for each withheld file."""
    sql = "SELECT c.id, c.kind, c.name, u.name FROM collections c JOIN users u ON u.id = c.owner"
    notices = [
        f"{path} in {owner}'s {name} {fate}."
        for id, kind, name, owner in db.run(f"{sql} ORDER BY c.created, c.id")
        for path, fate in _migrate_collection(db, id, kind)
    ]
    db.run("DELETE FROM facts WHERE name = 'index'")  # servers that still run stop searching it
    return notices


def _migrate_collection(db: Transaction, id: str, kind: Kind) -> Iterator[tuple[str, str]]:
    def stored(path: str) -> FileRow:
        sql = "SELECT path, hash, title, text FROM files WHERE collection = ? AND path = ?"
        return FileRow(*db.run(sql, id, path)[0])

    paths = sorted(path for (path,) in db.run("SELECT path FROM files WHERE collection = ?", id))
    gone: set[str] = set()
    if kind != "documents":
        gone, fault = excluded(paths, lambda path: (stored(path).text or "").encode())
        if fault:  # what it covers comes back with the next fetch or push
            tables.change(db, id, outcome=int(Status.FAILED), message=fault)
    for row in map(stored, paths):
        text = row.text or ""
        shown = None if row.path in gone else as_shown(File(row.path, text), kind)
        if not shown and kind != "documents":
            gone.add(row.path)
            yield row.path, "is withheld, and was dropped"
            continue
        if not shown:
            yield row.path, "may hold credentials: it is kept, but is not searched or served"
        hash = (
            row.hash if shown and shown.text == text else content_hash(shown.text if shown else "")
        )
        sql = "UPDATE files SET size = ?, hash = ? WHERE collection = ? AND path = ?"
        db.run(sql, row.size, hash, id, row.path)
    tables.write_files(db, id, [], gone)
