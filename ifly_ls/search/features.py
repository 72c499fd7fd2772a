"""The features of a chunk as an answer to a query, by name. Most run from 0 to 1.

No feature depends on a model's range of cosines, and all come from what every store has at hand:
postings, and the columns of files, chunks and symbols.
"""

import numpy as np

from ifly_ls.index import words
from ifly_ls.index.analysis import FOLDER_FILES
from ifly_ls.index.arrays import Array
from ifly_ls.index.reader import IndexReader
from ifly_ls.index.segment import IN_LEAD, IN_TITLE, TIMES
from ifly_ls.search.keywords import Keywords
from ifly_ls.search.query import ConceptKind, Relation
from ifly_ls.syntax.outline import Kind

Features = dict[str, Array]

_RELATED_IN_NAME = 0.5  # a related word in a name, beside the query's own
_FEW = 20  # among so few chunks, a cosine's distance from the mean says half as much


def features_of(
    keywords: Keywords, chunks: Array, cosines: Array | None, file_cosines: Array | None
) -> Features:
    """`cosines` has a value for every chunk of the index, and `file_cosines` for every file."""
    index, files = keywords.index, keywords.index.chunk_file[chunks]
    absent = np.zeros(len(chunks))
    return {
        **_words(keywords, chunks),
        **_names(keywords, chunks, files),
        **_mentions(keywords, chunks, files),
        **{name: _of_best(values)[files] for name, values in keywords.by_file.items()},
        "cosine": absent if cosines is None else _standardized(cosines[chunks]),
        "file_cosine": absent if file_cosines is None else _standardized(file_cosines[files]),
        **_shape(index, chunks, files),
    }


def chunks_of(index: IndexReader, files: Array, rows: Array) -> Array:
    """The chunk that holds each row, or else the one before it. The files must have chunks."""
    starts, firsts = index.starts("chunk"), index.column("chunk_rows")[:, 0]
    places = zip(starts[files].tolist(), starts[files + 1].tolist(), rows.tolist(), strict=True)
    found = [a + max(int(firsts[a:b].searchsorted(row, "right")) - 1, 0) for a, b, row in places]
    return np.array(found, np.intp)


def _words(keywords: Keywords, chunks: Array) -> Features:
    """The share of the query that a chunk's text has. A concept counts once, by its best term."""
    index, query = keywords.index, keywords.query
    place, bits, term = keywords.postings_in(chunks)
    cells = place * len(query.concepts) + keywords.concept[term]
    value, relation = keywords.value[term], keywords.relation[term]

    def best(values: Array) -> Array:
        table = np.zeros(len(chunks) * len(query.concepts))
        np.maximum.at(table, cells, values)
        return table.reshape(len(chunks), -1)

    own, times = value * (relation == Relation.SAME), bits & TIMES
    damping = 0.5 + 1.5 * index.column("chunk_length")[chunks] / max(index.mean_length, 1)
    in_lead, in_name = bits & IN_LEAD > 0, bits & IN_TITLE > 0
    present, shares = best(own), keywords.shares(ConceptKind.WORD)
    # Each relation gets only what the surer ones have left.
    with_synonyms = best(value * (relation <= Relation.SYNONYM))
    with_neighbours = best(value * (relation <= Relation.NEIGHBOUR))
    with_all, named, leading = best(value), best(own * in_name), best(own * in_lead)
    is_word = query.kinds == ConceptKind.WORD
    return {
        "words": present @ shares,
        "word_count": present @ is_word / max(query.word_count, 1),
        "words_repeated": best(own * times / (times + damping[place])) @ shares,
        "words_in_headline": present @ (shares * query.in_headline),
        "words_in_lead": leading @ shares,
        "words_in_name": named @ shares,
        "synonyms": (with_synonyms - present) @ shares,
        "neighbours": (with_neighbours - with_synonyms) @ shares,
        "abbreviations": (with_all - with_neighbours) @ shares,
        "related_repeated": best((value - own) * times / (times + damping[place])) @ shares,
        "related_in_lead": (best(value * in_lead) - leading) @ shares,
        "related_in_name": (best(value * in_name) - named) @ shares,
        "compounds": present @ keywords.shares(ConceptKind.COMPOUND),
        "chinese": present @ keywords.shares(ConceptKind.PIECE),
    }


def _names(keywords: Keywords, chunks: Array, files: Array) -> Features:
    """For each name around a chunk: how much of the query it has, and how much of it is asked."""
    index = keywords.index
    numbers = index.column("chunk_symbol")[chunks]
    owner = index.column("chunk_owner")[chunks]
    own = np.zeros_like(owner)
    has = numbers >= 0
    own[has] = index.take("symbol_words", index.starts("symbol")[files[has]] + numbers[has])
    tables = {
        "name": own,
        "owner": owner,
        "file_name": index.column("file_name")[files],
        "folder": index.column("file_folders")[files],
    }
    # Per short key, the best term with it; the last one, of value 0, for any other.
    is_own = keywords.relation == Relation.SAME
    values = np.append(keywords.value * np.where(is_own, 1, _RELATED_IN_NAME), 0)
    shares = np.append(keywords.shares(ConceptKind.WORD)[keywords.concept], 0)
    in_headline = np.append(keywords.query.in_headline[keywords.concept], 0)
    terms = np.full(1 << 16, -1, np.int32)
    order = np.argsort(values[:-1] * shares[:-1], kind="stable")
    terms[words.short_keys(keywords.keys)[order]] = order
    found = {}
    for name, table in tables.items():
        term, sizes = terms.take(table), np.maximum(np.count_nonzero(table, axis=1), 1)
        found[f"{name}_words"] = (values[term] * shares[term]).sum(1)
        found[f"{name}_asked"] = values[term].sum(1) / sizes
        found[f"{name}_in_headline"] = ((values[term] * in_headline[term]).sum(1) / sizes) ** 2
    return found


def _mentions(keywords: Keywords, chunks: Array, files: Array) -> Features:
    """Whether a chunk or its file defines names that the query writes as code, or is so named."""
    index, names = keywords.index, keywords.query.names
    in_chunk: Array = np.zeros(len(chunks))
    in_file = np.zeros(index.size("file"))
    if names:
        symbols, which = index.holding("symbol_name", words.keys(names))
        kinds = index.take("symbol_kind", symbols)
        weights = np.where((kinds == Kind.CLASS) | (kinds == Kind.FUNCTION), 1, 0.3)
        # A name with many definitions says little about each.
        weights /= np.bincount(which, weights, len(names))[which].clip(1)
        weights /= max(weights.sum(), 1) ** 0.5
        homes = index.file_of("symbol", symbols)
        np.add.at(in_file, homes, weights)
        near = np.isin(homes, files)
        holders = chunks_of(index, homes[near], index.take("symbol_row", symbols[near]))
        in_chunk = np.bincount(holders, weights[near], index.size("chunk"))[chunks]
    stems = index.column("file_stem")[files]
    return {
        "name_as_code": in_chunk**0.5,
        "file_symbol_as_code": in_file[files] ** 0.5,
        "file_name_as_code": np.isin(stems, words.keys(map(words.whole, names))),
    }


def _shape(index: IndexReader, chunks: Array, files: Array) -> Features:
    kinds = index.column("chunk_kind")[chunks]
    numbers = index.column("chunk_symbol")[chunks]
    has = numbers >= 0
    symbols = (index.starts("symbol")[files] + numbers)[has]
    has_body = has.copy()  # else it is a run of prototypes
    has_body[has] = index.take("symbol_bodied", symbols)
    stems = index.column("file_stem")[files]
    return {
        "is_first": chunks == index.starts("chunk")[files],
        "is_folder_file": np.isin(stems, words.keys(map(words.whole, FOLDER_FILES))),
        "file_name_length": np.count_nonzero(index.column("file_name")[files], axis=1) / 5,
        "length": np.log1p(index.column("chunk_length")[chunks].clip(max=1000)) / 5,
        "is_function": (kinds == Kind.FUNCTION) & has_body,
        "is_class": kinds == Kind.CLASS,
        "file_length": np.log1p(index.column("file_token")[files].clip(max=20_000)) / 5,
        "file_chunks": np.log(index.column("file_chunk")[files].clip(max=200)) / 5,
    }


def _of_best(values: Array) -> Array:
    """Halfway between the share of the query and that of the best file, as long ones match less."""
    scaled: Array = values / max(values.max(), 1e-9) ** 0.5
    return scaled


def _standardized(cosines: Array) -> Array:
    """In fours of standard deviations from the mean of the candidates."""
    cosines = cosines.astype(np.float64)
    trust = len(cosines) / (len(cosines) + _FEW)
    scaled: Array = trust * (cosines - cosines.mean()) / max(4 * cosines.std(), 1e-6)
    return scaled
