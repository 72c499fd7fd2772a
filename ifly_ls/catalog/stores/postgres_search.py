"""The local search engine, run over segments whose terms, vectors and texts are in PostgreSQL."""

import json
from collections.abc import Sequence

import lz4.block
import numpy as np
from msgspec import msgpack

from ifly_ls.catalog.searching import Found, Search, one_branch_per_file
from ifly_ls.catalog.stores.postgres_database import Connection
from ifly_ls.catalog.stores.postgres_segments import BLOCK
from ifly_ls.catalog.stores.store import Row
from ifly_ls.index.arrays import Array, concat_ranges, distinct, owners, top_k
from ifly_ls.index.reader import IndexReader
from ifly_ls.index.segment import TERM_BITS
from ifly_ls.search import engine
from ifly_ls.search.filters import Filters
from ifly_ls.search.query import Query
from ifly_ls.syntax.outline import Outline

# Exact cosines are fetched for the best chunks by keywords, and for those of the nearest blocks.
_BY_KEYWORDS, _NEAREST_BLOCKS = 1000, 40


def run(
    db: Connection,
    sources: Sequence[engine.SearchSource],
    ids: list[int],
    query: Query,
    search: Search,
) -> Found:
    """`ids` are those of the sources' segments, in order."""
    index, filters = StoredShards(db, sources, ids), search.filters
    index.fetch_postings(sorted({term.key for term in query.terms}))

    def cosines_of(vector: Array, by_words: Array) -> Array:
        return index.cosines(vector, top_k(by_words, _BY_KEYWORDS), filters)

    matches = one_branch_per_file(
        engine.search(sources, query, filters, joined=index, cosines_of=cosines_of)
    )
    page = search.page(matches)
    index.prefetch([match.file for match in page])
    return Found([match.hit() for match in page], len(matches))


class StoredShards(IndexReader):
    """Lives for one search, inside one transaction."""

    def __init__(
        self, db: Connection, sources: Sequence[engine.SearchSource], ids: list[int]
    ) -> None:
        super().__init__(reader for source in sources for reader in source.index.parts)
        self._db, self._ids = db, ids
        self._part_of = {id: part for part, id in enumerate(ids)}
        self._postings: dict[int, tuple[Array, Array]] = {}
        self._files: dict[int, tuple[list[str], bytes]] = {}

    def fetch_postings(self, terms: Sequence[int]) -> None:
        rows = self._db.run(
            "SELECT term, segment, items FROM index_terms "
            "WHERE segment = ANY(?::bigint[]) AND term = ANY(?::bigint[])",
            *(self._ids, list(terms)),
        )
        runs = sorted((term, self._part_of[id], items) for term, id, items in rows)
        facts = [(term, part, len(items) // 4) for term, part, items in runs]
        run_terms, parts, counts = np.array(facts, np.int64).reshape(-1, 3).T
        items = np.frombuffer(b"".join(items for _, _, items in runs), "<u4")
        chunks = (items >> TERM_BITS) + np.repeat(self.offsets["chunk"][parts], counts)
        live = self.live_chunks[chunks]
        chunks, bits = chunks[live], items[live].astype(np.uint8)
        keys = run_terms.repeat(counts)[live]
        ends = zip(keys.searchsorted(terms), keys.searchsorted(terms, "right"), strict=True)
        for term, (first, end) in zip(terms, ends, strict=True):
            self._postings[term] = chunks[first:end], bits[first:end]

    def frequencies(self, terms: Array) -> Array:
        return np.array([len(self._postings[term][0]) for term in terms.tolist()], np.intp)

    def postings_of(self, terms: Array) -> tuple[Array, Array, Array]:
        nothing = np.zeros(0, np.intp), np.zeros(0, np.uint8)
        runs = [nothing, *(self._postings[term] for term in terms.tolist())]
        chunks, bits = map(np.concatenate, zip(*runs, strict=True))
        return chunks, bits, owners(self.frequencies(terms))

    def cosines(self, vector: Array, chunks: Array, filters: Filters) -> Array:
        """For these chunks and the nearest ones; 0 for the rest, which cannot rank."""
        unit = vector / max(float(np.linalg.norm(vector.astype(np.float32))), 1e-9)
        asked = str(unit.round(5).tolist())
        wanted = np.concatenate([chunks, self._near(asked, filters)])
        cosines = np.zeros(self.size("chunk"), np.float32)
        rows = self._rows("chunk", wanted, "-(vector <#> ?::halfvec)", asked)
        cosines[list(rows)] = [cosine for (cosine,) in rows.values()]
        return cosines

    def prefetch(self, files: Sequence[int]) -> None:
        if missing := sorted(set(files) - self._files.keys()):
            for file, (text, outline) in self._rows(
                "file", np.array(missing), "text, outline"
            ).items():
                self._files[file] = lz4.block.decompress(text).decode().split("\n"), outline

    def data(self, file: int) -> bytes:
        return "\n".join(self.lines(file)).encode()

    def lines(self, file: int) -> list[str]:
        return self._stored(file)[0]

    def outline(self, file: int) -> Outline:
        return msgpack.decode(lz4.block.decompress(self._stored(file)[1]), type=Outline)

    def _near(self, asked: str, filters: Filters) -> Array:
        rows = self._db.run(
            "SELECT segment, chunk FROM index_blocks WHERE segment = ANY(?::bigint[]) "
            "ORDER BY vector <#> ?::halfvec, segment, chunk LIMIT ?",
            *(self._ids, asked, _NEAREST_BLOCKS * (20 if filters else 2)),
        )
        offsets = self.offsets["chunk"]
        firsts = np.array([offsets[self._part_of[id]] + chunk for id, chunk in rows], np.int64)
        firsts = firsts[self.live_chunks[firsts]]
        if filters:
            files = map(self.file, self.chunk_file[firsts].tolist())
            firsts = firsts[np.array([filters.admit(f.path, f.language) for f in files], bool)]
        firsts = firsts[:_NEAREST_BLOCKS]
        ends = self.starts("chunk")[self.chunk_file[firsts] + 1]
        return concat_ranges(firsts, np.minimum(ends - firsts, BLOCK))

    def _stored(self, file: int) -> tuple[list[str], bytes]:
        self.prefetch([file])
        return self._files[file]

    def _rows(self, level: str, items: Array, columns: str, *values: str) -> dict[int, Row]:
        """Some columns of these files or chunks, by one index scan for each segment."""
        offsets = self.offsets[level]
        parts = offsets.searchsorted(items, "right") - 1
        wanted = [
            {
                "id": self._ids[part],
                "first": int(offsets[part]),
                "numbers": (items[parts == part] - offsets[part]).tolist(),
            }
            for part in distinct(parts).tolist()
        ]
        rows = self._db.run(
            f"SELECT first + {level}, {columns} "
            "FROM json_to_recordset(?::json) AS w(id bigint, first integer, numbers integer[]), "
            f"LATERAL (SELECT * FROM index_{level}s WHERE segment = id AND {level} = ANY(numbers) "
            "OFFSET 0) found",
            *values,
            json.dumps(wanted),
        )
        return {row[0]: row[1:] for row in rows}
