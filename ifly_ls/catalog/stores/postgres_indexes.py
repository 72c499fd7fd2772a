"""The shared store's indexes: keeping each collection's segments in step with its files."""

import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence

from cachetools import LRUCache

from ifly_ls.catalog import tables
from ifly_ls.catalog.contents import NO_LIMIT, Contents
from ifly_ls.catalog.records import Collection, Removed, Unavailable
from ifly_ls.catalog.searching import Found, Search, source_of
from ifly_ls.catalog.stores import postgres_search
from ifly_ls.catalog.stores.postgres_database import (
    Connection,
    Database,
    fact,
    lock_until_commit,
    set_fact,
)
from ifly_ls.catalog.stores.postgres_segments import (
    LAYOUT,
    create_tables,
    decode_frame,
    write_segment,
)
from ifly_ls.core import memory
from ifly_ls.core.errors import IflyError
from ifly_ls.core.progress import Progress, Report
from ifly_ls.embedding.model import EmbeddingModel
from ifly_ls.index.batches import analyze_in_workers
from ifly_ls.index.index import index_format
from ifly_ls.index.parsed import Task
from ifly_ls.index.reader import IndexReader, SegmentReader
from ifly_ls.index.segment import Segment, merge
from ifly_ls.search.query import parse_query

_SEGMENT_LINES = 250_000
_CACHED_CHUNKS = 3_000_000

Stored = dict[int, SegmentReader]  # by the segment's id


class PostgresIndexes:
    def __init__(self, store: Database, model: EmbeddingModel | None) -> None:
        """Another release's indexes are dropped. This release's must have the same model."""
        self._store, self._model = store, model
        self._frames: LRUCache[int, Segment] = LRUCache(_CACHED_CHUNKS, _weight)
        self._lock = threading.Lock()
        name, identity = (model.name, model.identity) if model else ("none", "none")
        release = f"{LAYOUT} {index_format()} "
        self._flavour = release + identity
        with store.writing() as db:
            lock_until_commit(db, "schema")
            recorded_identity, _, recorded = (fact(db, "model") or identity).partition(" ")
            if recorded_identity != identity and (fact(db, "index") or "").startswith(release):
                raise IflyError(
                    f"The catalog in {store.place} was indexed with the model {recorded}, and this "
                    f"server has another ({name}). Set embedding.model to the same one, or switch "
                    "with `ifly-ls catalog rebuild`."
                )
            if fact(db, "index") != self._flavour:
                create_tables(db)
                set_fact(db, "model", f"{identity} {name}")
                set_fact(db, "index", self._flavour)

    def update(self, collection: Collection, report: Report, cancelled: threading.Event) -> None:
        with self._store.writing() as db:  # what an earlier turn left when it died
            sql = "DELETE FROM index_segments WHERE collection = ? AND NOT published"
            db.run(sql, collection.id)
        with self._store.reading() as db:
            before = self._published(db, [collection])[collection.id]
            indexed = {file.path: file.stamp for _, file in IndexReader(before.values()).files()}
            contents = Contents(db, collection, indexed)
            stale = {path for path, stamp in indexed.items() if contents.stamps.get(path) != stamp}
            due = sum(indexed.get(path) != stamp for path, stamp in contents.stamps.items())
            kept = _worth_keeping({id: part.without(stale) for id, part in before.items()}, due)
            held = {file.path for _, file in IndexReader(kept.values()).files()}
            fresh = []
            for segment in self._segments(contents, held, report, cancelled):
                with self._store.writing() as change:
                    sql = "SELECT 1 FROM collections WHERE id = ? FOR KEY SHARE"
                    if not change.run(sql, collection.id):
                        raise Removed
                    fresh.append(write_segment(change, collection.id, segment))
        self._publish(collection, before, kept, fresh)
        if len(fresh) > 1:
            memory.release()

    def outdated(self, collections: Sequence[Collection]) -> list[Collection]:
        rows = self._store.query("SELECT DISTINCT collection FROM index_segments WHERE published")
        indexed = {id for (id,) in rows}
        return [c for c in collections if c.files and c.id not in indexed]

    def search(self, collections: Sequence[Collection], search: Search) -> Found:
        query = parse_query(search.text, self._model)
        with self._store.reading() as db:
            stored = self._published(db, collections)
            sources = [source_of(c, IndexReader(stored[c.id].values())) for c in collections]
            ids = [id for collection in collections for id in stored[collection.id]]
            return postgres_search.run(db, sources, ids, query, search) if ids else Found([], 0)

    def forget(self, collection_id: str) -> None:
        """Frames are cached by segment, and leave as others come."""

    def _published(self, db: Connection, collections: Sequence[Collection]) -> dict[str, Stored]:
        self._check_flavour(db)
        stored: dict[str, Stored] = defaultdict(dict)
        for collection, id, dead in db.run(
            "SELECT collection, id, dead FROM index_segments "
            "WHERE collection = ANY(?) AND published ORDER BY id",
            [collection.id for collection in collections],
        ):
            stored[collection][id] = part = SegmentReader.of(self._frame(db, id))
            part.live[dead] = False
        return stored

    def _frame(self, db: Connection, id: int) -> Segment:
        with self._lock:
            frame = self._frames.get(id)
        if frame is None:
            frame = decode_frame(db.run("SELECT frame FROM index_segments WHERE id = ?", id)[0][0])
            with self._lock:
                self._frames[id] = frame
        return frame

    def _segments(
        self, contents: Contents, held: set[str], report: Report, cancelled: threading.Event
    ) -> Iterator[Segment]:
        due = sorted(contents.stamps.keys() - held)
        tasks = (Task(path, contents.stamps[path], contents.read(path)) for path in due)
        parts: list[SegmentReader] = []
        done = 0
        for analysis in analyze_in_workers(tasks, NO_LIMIT, cancelled):
            parts.append(SegmentReader.of(analysis.embedded(self._model)))
            done += len(parts[-1].live)
            report(Progress("Indexing", done, len(due)))
            if done == len(due) or IndexReader(parts).size("line") > _SEGMENT_LINES:
                yield merge([(part.segment, part.live) for part in parts])
                parts = []

    def _publish(
        self, collection: Collection, before: Stored, kept: Stored, fresh: list[int]
    ) -> None:
        with self._store.writing() as db:
            tables.hold(db, collection.id)
            self._check_flavour(db)
            # After a restart of the database, two servers may both believe that the job is theirs.
            sql = (
                "SELECT id FROM index_segments WHERE collection = ? AND (published OR id = ANY(?))"
            )
            if {id for (id,) in db.run(sql, collection.id, fresh)} != {*before, *fresh}:
                raise Unavailable("Another server has changed the index meanwhile.")
            db.run("DELETE FROM index_segments WHERE id = ANY(?)", list(before.keys() - kept))
            db.run("UPDATE index_segments SET published = true WHERE id = ANY(?)", fresh)
            for id, part in kept.items():
                if part is not before[id]:
                    dead = (~part.live).nonzero()[0].tolist()
                    db.run("UPDATE index_segments SET dead = ? WHERE id = ?", dead, id)

    def _check_flavour(self, db: Connection) -> None:
        if fact(db, "index") != self._flavour:
            raise Unavailable(
                "The indexes now belong to another release or model; restart this server."
            )


def _worth_keeping(stored: Stored, due: int) -> Stored:
    """Segments that are mostly dead, or no larger than what is written anyway, are made anew."""
    kept = {}
    for id, part in sorted(stored.items(), key=lambda item: int(item[1].live.sum())):
        files, lines = int(part.live.sum()), part.segment.columns["file_line"][part.live].sum()
        small = files <= due and lines < _SEGMENT_LINES // 2
        if small or 2 * lines < part.segment.size("line"):
            due += files
        else:
            kept[id] = part
    return kept


def _weight(frame: Segment) -> int:
    return min(frame.size("chunk") + 100, _CACHED_CHUNKS)
