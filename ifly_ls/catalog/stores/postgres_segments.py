"""The index's segments as rows. They are derived, so a release may change these tables freely.

A segment never changes once written. Its terms, vectors and texts are rows that a search picks
from; its *frame*, the few numbers per file, chunk and symbol, is one value that servers cache.
"""

import secrets
from collections.abc import Iterable, Sequence
from dataclasses import astuple
from itertools import pairwise
from typing import Any

import numpy as np
from msgspec import msgpack

from ifly_ls.catalog.stores.postgres_database import Connection
from ifly_ls.index.arrays import Array, Postings
from ifly_ls.index.parsed import File
from ifly_ls.index.segment import Segment

LAYOUT = 1
BLOCK = 16  # chunks of one file that share a summary vector
TABLES = {
    "index_segments": """
        id BIGINT PRIMARY KEY,
        collection TEXT NOT NULL REFERENCES collections ON DELETE CASCADE,
        published BOOLEAN NOT NULL DEFAULT false,
        dead INTEGER[] NOT NULL DEFAULT '{}', -- its files that were replaced or deleted since
        frame BYTEA NOT NULL,
        UNIQUE (collection, id)""",
    "index_terms": "segment BIGINT, term BIGINT, items BYTEA, PRIMARY KEY (segment, term)",
    "index_chunks": "segment BIGINT, chunk INTEGER, vector HALFVEC, PRIMARY KEY (segment, chunk)",
    "index_blocks": "segment BIGINT, chunk INTEGER, vector HALFVEC, PRIMARY KEY (segment, chunk)",
    "index_files": """
        segment BIGINT, file INTEGER, text BYTEA, outline BYTEA, PRIMARY KEY (segment, file)""",
}
_PARTS = [table for table in TABLES if table != "index_segments"]


def create_tables(db: Connection) -> None:
    db.run("CREATE EXTENSION IF NOT EXISTS vector")
    db.run(f"DROP TABLE IF EXISTS {', '.join(TABLES)}")
    for table, columns in TABLES.items():
        db.run(f"CREATE TABLE {table} ({columns})")
    for column in ("text", "outline"):  # they are compressed already
        db.run(f"ALTER TABLE index_files ALTER {column} SET STORAGE EXTERNAL")
    # A foreign key would check each of a segment's many rows as it is written.
    deletions = " ".join(f"DELETE FROM {table} WHERE segment = OLD.id;" for table in _PARTS)
    db.run(
        "CREATE OR REPLACE FUNCTION index_drop_parts() RETURNS trigger LANGUAGE plpgsql "
        f"AS $$ BEGIN {deletions} RETURN NULL; END $$"
    )
    db.run(
        "CREATE TRIGGER drop_parts AFTER DELETE ON index_segments "
        "FOR EACH ROW EXECUTE FUNCTION index_drop_parts()"
    )


def write_segment(db: Connection, collection_id: str, segment: Segment) -> int:
    """Its id. No search sees it until it is published."""
    id, terms = secrets.randbits(63), segment.terms
    db.run(
        "INSERT INTO index_segments (id, collection, frame) VALUES (?, ?, ?)",
        *(id, collection_id, _encode_frame(segment)),
    )
    items = _slices(terms.items.astype("<u4").tobytes(), 4 * terms.starts)
    _copy(db, "index_terms", id, ["int8", "bytea"], terms.keys.tolist(), items)
    texts, outlines = (
        _slices(segment.columns[f"{level}_bytes"].tobytes(), segment.starts[level])
        for level in ("text", "outline")
    )
    _copy(db, "index_files", id, ["int4", "bytea", "bytea"], range(len(texts)), texts, outlines)
    vectors = segment.columns["chunk_vector"]
    if vectors.size:
        chunks = np.arange(len(vectors))
        firsts = chunks[(chunks - segment.starts["chunk"][segment.chunk_file]) % BLOCK == 0]
        blocks = np.add.reduceat(vectors, firsts, dtype=np.float32)
        for table, at, values in (
            ("index_chunks", chunks, vectors),
            ("index_blocks", firsts, blocks),
        ):
            _copy(db, table, id, ["int4", "bytea"], at.tolist(), _halfvecs(values))
    return id


def decode_frame(data: bytes) -> Segment:
    files, arrays = msgpack.decode(data)
    columns = {name: np.frombuffer(raw, kind).reshape(shape) for name, kind, shape, raw in arrays}
    nothing = np.zeros(0, np.uint32)
    return Segment([File(*fields) for fields in files], columns, Postings.of(nothing, nothing))


def _encode_frame(segment: Segment) -> bytes:
    arrays = [
        (name, array.dtype.str, array.shape, array.tobytes())
        for name, array in segment.columns.items()
        if name.startswith(("file_", "chunk_", "symbol_", "gram_")) and name != "chunk_vector"
    ]
    return msgpack.encode(([astuple(file) for file in segment.files], arrays))


def _halfvecs(vectors: Array) -> list[bytes]:
    """Of length 1, in pgvector's binary form: the dimensions, 0, then big-endian halves."""
    vectors = vectors.astype(np.float32)
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    head = vectors.shape[1].to_bytes(2) + bytes(2)
    return [head + row.tobytes() for row in vectors.astype(">f2")]


def _slices(data: bytes, starts: Array) -> list[bytes]:
    return [data[first:end] for first, end in pairwise(starts.tolist())]


def _copy(
    db: Connection, table: str, id: int, types: Sequence[str], *columns: Iterable[Any]
) -> None:
    with db.raw.cursor().copy(f"COPY {table} FROM STDIN (FORMAT binary)") as copy:
        copy.set_types(["int8", *types])
        for row in zip(*columns, strict=True):
            copy.write_row((id, *row))
