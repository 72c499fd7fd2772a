"""The local search engine, run over segments whose terms, vectors and texts are in PostgreSQL."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import lz4.block
import numpy as np
from msgspec import msgpack

from ifly_ls.catalog.searching import Found, Search
from ifly_ls.catalog.stores.postgres import Connection
from ifly_ls.catalog.stores.postgres_segments import BLOCK
from ifly_ls.index import words
from ifly_ls.index.arrays import Array, distinct, spread
from ifly_ls.index.segment import TERM_BITS
from ifly_ls.index.shards import Shards
from ifly_ls.search import engine
from ifly_ls.search.query import Query
from ifly_ls.syntax.outline import Outline

# Exact cosines are fetched for the best chunks by keywords, and for those of the nearest blocks.
_BY_KEYWORDS, _NEAREST_BLOCKS = 600, 40


def run(
    db: Connection, sources: Sequence[engine.Source], ids: list[int], query: Query, search: Search
) -> Found:
    """`ids` are those of the sources' segments, in order."""
    shards, filters = StoredShards(db, sources, ids), search.filters
    shards.fetch_postings(query.terms)
    cosines = None
    if query.vector is not None:
        by_keywords = engine.search(
            sources, replace(query, vector=None), filters, _BY_KEYWORDS, joined=shards
        )
        cosines = shards.cosines(query.vector, [match.chunk for match in by_keywords], search)
    matches = engine.search(sources, query, filters, joined=shards, cosines=cosines)
    return Found([match.hit() for match in search.page(matches)], len(matches))


class StoredShards(Shards):
    """Lives for one search, inside one transaction."""

    def __init__(self, db: Connection, sources: Sequence[engine.Source], ids: list[int]) -> None:
        super().__init__(shard for source in sources for shard in source.shards.parts)
        self._db, self._ids = db, ids
        self._part_of = {id: part for part, id in enumerate(ids)}
        self._postings: dict[int, tuple[Array, Array]] = {}
        self._files: dict[int, tuple[list[str], bytes]] = {}

    def fetch_postings(self, terms: Sequence[int]) -> None:
        terms = [*terms, *words.title_keys(np.array(terms, np.uint32)).tolist()]
        found = defaultdict(list)
        for id, term, items in self._db.run(
            "SELECT segment, term, items FROM index_terms "
            "WHERE segment = ANY(?::bigint[]) AND term = ANY(?::bigint[])",
            *(self._ids, terms),
        ):
            found[term].append((self._part_of[id], np.frombuffer(items, "<u4")))
        for term in terms:
            runs = [
                items + (self.offsets["chunk"][part] << TERM_BITS)
                for part, items in sorted(found[term], key=lambda run: run[0])
            ]
            items = np.concatenate([np.zeros(0, np.int64), *runs])
            items = items[self.live_chunks[items >> TERM_BITS]]
            times = items & (1 << TERM_BITS) - 1
            self._postings[term] = items >> TERM_BITS, times.astype(np.float32)

    def postings(self, term: int) -> tuple[Array, Array]:
        if term not in self._postings:
            self.fetch_postings([term])
        return self._postings[term]

    def cosines(self, vector: Array, chunks: list[int], search: Search) -> Array:
        """For these chunks and the nearest ones; 0 for the rest, which cannot rank."""
        unit = vector / max(float(np.linalg.norm(vector.astype(np.float32))), 1e-9)
        asked = str(unit.round(5).tolist())
        wanted = distinct(np.concatenate([np.array(chunks, np.int64), self._near(asked, search)]))
        ids, numbers = self._locations("chunk", wanted)
        rows = self._db.run(
            "SELECT (SELECT -(vector <#> ?::halfvec) FROM index_chunks c "
            "        WHERE c.segment = w.segment AND c.chunk = w.chunk) "
            "FROM unnest(?::bigint[], ?::integer[]) WITH ORDINALITY w(segment, chunk, place) "
            "ORDER BY place",
            *(asked, ids, numbers),
        )
        cosines = np.zeros(self.size("chunk"), np.float32)
        cosines[wanted] = [cosine for (cosine,) in rows]
        return cosines

    def lines(self, file: int) -> list[str]:
        return self._stored(file)[0]

    def outline(self, file: int) -> Outline:
        return msgpack.decode(lz4.block.decompress(self._stored(file)[1]), type=Outline)

    def _near(self, asked: str, search: Search) -> Array:
        filters = search.filters
        rows = self._db.run(
            "SELECT segment, chunk FROM index_blocks WHERE segment = ANY(?::bigint[]) "
            "ORDER BY vector <#> ?::halfvec, segment, chunk LIMIT ?",
            *(self._ids, asked, _NEAREST_BLOCKS * (20 if filters else 2)),
        )
        offsets = self.offsets["chunk"]
        firsts = np.array([offsets[self._part_of[id]] + chunk for id, chunk in rows], np.int64)
        firsts = firsts[self.live_chunks[firsts]]
        files = map(self.file, self.chunk_file[firsts].tolist())
        admitted = np.array([filters.admit(file.path, file.language) for file in files], bool)
        firsts = firsts[admitted][:_NEAREST_BLOCKS]
        ends = self.starts("chunk")[self.chunk_file[firsts] + 1]
        return spread(firsts, np.minimum(ends - firsts, BLOCK))

    def _stored(self, file: int) -> tuple[list[str], bytes]:
        if file not in self._files:
            (id,), (number,) = self._locations("file", np.array([file]))
            sql = "SELECT text, outline FROM index_files WHERE segment = ? AND file = ?"
            text, outline = self._db.run(sql, id, number)[0]
            self._files[file] = lz4.block.decompress(text).decode().split("\n"), outline
        return self._files[file]

    def _locations(self, level: str, items: Array) -> tuple[list[int], list[int]]:
        """Each item's segment, and its number there."""
        parts = self.offsets[level].searchsorted(items, "right") - 1
        return np.array(self._ids)[parts].tolist(), (items - self.offsets[level][parts]).tolist()
