"""The chunks that are worth ranking for a query, with all that is known of them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ifly_ls.index.arrays import Array, distinct, ranks_in_runs, top_k
from ifly_ls.index.reader import IndexReader
from ifly_ls.search import ranking
from ifly_ls.search.exact import Exact, exact_matches
from ifly_ls.search.features import Features, features_of
from ifly_ls.search.keywords import Keywords
from ifly_ls.search.query import Query

_CANDIDATES, _CONSIDERED = 300, 1500  # after and before copies and crowded files are thinned out
_ROWS_OF_COPY = 4
_MANY_IN_FILE = 50  # further chunks of a file only fill the room that other files leave
_CROWDING = 0.1  # of the prescore, times the logarithm of a chunk's rank in its file

# Every chunk's cosine with a vector. It also gets their scores by words, so that a store with its
# vectors elsewhere can leave 0 for those that cannot rank.
Cosines = Callable[[Array, Array], Array]


@dataclass(frozen=True)
class Candidates:
    keywords: Keywords
    chunks: Array  # in order
    features: Features
    cosines: Array | None
    exact: Exact


def candidates_for(
    index: IndexReader,
    query: Query,
    allowed: Array,
    scopes: Array | None,
    cosines_of: Cosines | None = None,
) -> Candidates:
    """`allowed` and `scopes` have a value per file. Within a scope, only one copy is kept."""
    keywords = Keywords(index, query)
    by_words, cosines, file_cosines = keywords.prescores(), None, None
    admitted = allowed.repeat(index.column("file_chunk"))
    if (vector := ranking.query_vector(keywords)) is not None:
        file_cosines = ranking.cosines_of(index, "file", vector)
        if cosines_of:
            cosines = cosines_of(vector, by_words * admitted)
        else:
            cosines = ranking.cosines_of(index, "chunk", vector)
    prescore = ranking.prescores(keywords, by_words, cosines, file_cosines)
    exact = exact_matches(keywords, allowed, prescore)
    prescore += 2  # above 0, whatever the cosine
    if cosines is None:
        prescore *= by_words > 0
    prescore[list(exact.gains)] += 2 + np.array(list(exact.gains.values()))
    prescore *= admitted

    chunks = top_k(prescore, _CONSIDERED)
    if scopes is not None:
        # Not by `prescore`, in which any word of a path moves the cosine a little.
        files = index.chunk_file[chunks]
        fits = by_words[chunks] + ranking.role_gains(index, query)[files] + exact.of(chunks, files)
        chunks = _without_copies(index, chunks, fits, scopes)
    if not len(chunks):
        return Candidates(keywords, chunks, {}, None, exact)
    files = index.chunk_file[chunks]
    order = np.lexsort((-prescore[chunks], files))
    ranks = ranks_in_runs(files[order])
    crowded = prescore[chunks[order]] - _CROWDING * np.log1p(ranks) - (ranks > _MANY_IN_FILE)
    chunks = distinct(chunks[order][top_k(crowded, _CANDIDATES)])
    features = features_of(keywords, chunks, cosines, file_cosines)
    return Candidates(
        keywords, chunks, features, None if cosines is None else cosines[chunks], exact
    )


def _without_copies(index: IndexReader, chunks: Array, fits: Array, scopes: Array) -> Array:
    """Of equal chunks in several files, those of the file that fits best, or has the first path."""
    files = index.chunk_file[chunks]
    keys = scopes[files].astype(np.uint64) << 32 | _copy_keys(index, chunks, files)
    order = np.lexsort((-fits, keys))
    chunks, files, fits = chunks[order], files[order], fits[order]
    ranks = ranks_in_runs(keys[order])
    firsts = np.arange(len(chunks)) - ranks
    kept = files.copy()  # at the first of each group, the file that stays
    for at in np.flatnonzero((ranks > 0) & (fits == fits[firsts])).tolist():
        rivals = [(index.file(file).path, file) for file in (int(files[at]), int(kept[firsts[at]]))]
        kept[firsts[at]] = min(rivals, key=lambda rival: (rival[0].count("/"), rival[0]))[1]
    unique: Array = chunks[files == kept[firsts]]
    return unique


def _copy_keys(index: IndexReader, chunks: Array, files: Array) -> Array:
    """A few rows may be equal by chance, so they are a copy only if all their file is."""
    keys, starts = index.column("chunk_key"), index.starts("chunk")
    sums = np.append(np.uint32(0), keys.cumsum(dtype=np.uint32))
    first, last = index.column("chunk_rows")[chunks].T
    of_file = sums[starts[files + 1]] - sums[starts[files]]
    copy_keys: Array = keys[chunks] + of_file * (last - first + 1 < _ROWS_OF_COPY)
    return copy_keys
