"""Parsed files to the columns of a segment. Works on a batch at once, so numpy does the loops."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, pairwise
from pathlib import PurePosixPath
from zlib import crc32

import lz4.block
import numpy as np
from msgspec import msgpack

from ifly_ls.embedding.model import EmbeddingModel
from ifly_ls.embedding.vectors import quantized
from ifly_ls.index import trigrams, words
from ifly_ls.index.arrays import (
    Array,
    Postings,
    concat_ranges,
    owners,
    ranks_in_runs,
    run_starts,
    starts_of,
)
from ifly_ls.index.parsed import Parsed
from ifly_ls.index.pictures import without_pictures
from ifly_ls.index.roles import role_of
from ifly_ls.index.segment import IN_LEAD, IN_TITLE, TERM_BITS, TIMES, Segment
from ifly_ls.syntax.catalogue import family
from ifly_ls.syntax.chunks import chunks
from ifly_ls.syntax.outline import Chunk

LINE_WORDS, SYMBOL_WORDS = 8, 5  # how many words of each are kept for comparing
MEMBER, CALLED = 1, 2  # a token's marks: it follows `.`, `->` or `::`; it is followed by `(`
NO_SYMBOL = 255  # the kind of a chunk of plain text
_TITLE_WEIGHT = 3  # a chunk's own name says more about it than a word of its text
_LEAD_NAMES = 18  # and so do its first names, which are its signature or its summary
FOLDER_FILES = ("__init__", "index", "mod")
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # of Fibonacci hashing
_EXTENSION = re.compile(r"\.\w*$")


@dataclass(frozen=True)
class Analysis:
    """A segment that still lacks its vectors, and the weighted words to make them from."""

    segment: Segment
    words: list[str]
    bag_sizes: Array
    bag_words: Array
    bag_weights: Array

    def embedded(self, model: EmbeddingModel | None) -> Segment:
        plain = self.segment
        chunks = np.zeros((len(self.bag_sizes), 0), np.int8)
        files = np.zeros((len(plain.files), 0), np.int8)
        if model:
            chunks = model.embed(self.words, self.bag_sizes, self.bag_words, self.bag_weights)
            weights = np.sqrt(plain.columns["chunk_length"])
            spans = pairwise(plain.starts["chunk"].tolist())
            files = quantized(np.array([weights[a:b] @ chunks[a:b] for a, b in spans]))
        vectors = {"chunk_vector": chunks, "file_vector": files}
        return Segment(plain.files, plain.columns | vectors, plain.terms)


def analyze(batch: Sequence[Parsed]) -> Analysis:
    texts = [parsed.text.encode("utf-8", "replace") for parsed in batch]
    cuts = [chunks(p.outline, p.text.split("\n")) if p.text else [] for p in batch]
    symbols = [symbol for parsed in batch for symbol in parsed.outline.symbols]
    file_line = np.array([text.count(b"\n") + 1 for text in texts], np.uint32)
    file_chunk = np.array([len(cut) for cut in cuts], np.uint32)
    joined = b"\n".join(texts) + b"\n"
    worded = "\n".join(without_pictures(parsed.text) for parsed in batch) + "\n"
    grams = [trigrams.filter_of(text) for text in texts]

    names = _Names()
    tokens, token_line, marks = _tokens(worded.encode("utf-8", "replace"), names)
    titles = names.of_each([_title(p, c) for p, cut in zip(batch, cuts, strict=True) for c in cut])
    places = names.of_each([_place(p, c) for p, cut in zip(batch, cuts, strict=True) for c in cut])
    declared = names.of_each([symbol.name for symbol in symbols])
    owner_names = [_owner(p, c) for p, cut in zip(batch, cuts, strict=True) for c in cut]
    owned = names.of_each(owner_names)
    file_names = names.of_each([_file_name(parsed.file.path) for parsed in batch])
    folders = names.of_each([" ".join(parsed.file.path.split("/")[-2::-1]) for parsed in batch])
    vocabulary = _Vocabulary(names)

    line_count = int(file_line.sum())
    rows = np.array([(c.first, c.last) for cut in cuts for c in cut], np.int64).reshape(-1, 2)
    lengths = rows[:, 1] - rows[:, 0] + 1
    line_chunk = np.full(line_count, -1, np.int32)
    firsts = rows[:, 0] + np.repeat(starts_of(file_line)[:-1], file_chunk)
    line_chunk[concat_ranges(firsts, lengths)] = owners(lengths)
    covered = line_chunk[token_line] >= 0
    body = (tokens[covered], line_chunk[token_line[covered]])
    terms, bags, chunk_length = _weigh(vocabulary, body, titles, places, len(rows))

    # A line of data may hold thousands of names; its first ones are enough to match it.
    kept = ranks_in_runs(token_line) < 255
    tokens, token_line, marks = tokens[kept], token_line[kept], marks[kept]
    line_tokens = np.bincount(token_line, minlength=line_count).astype(np.uint8)
    kinds = [
        parsed.outline.symbols[chunk.symbol].kind if chunk.symbol >= 0 else NO_SYMBOL
        for parsed, cut in zip(batch, cuts, strict=True)
        for chunk in cut
    ]
    shapes = _line_shapes(joined)
    columns = {
        "file_line": file_line,
        "file_token": np.add.reduceat(line_tokens, starts_of(file_line)[:-1], dtype=np.uint32),
        "file_chunk": file_chunk,
        "file_symbol": np.array([len(p.outline.symbols) for p in batch], np.uint32),
        "file_role": np.array([role_of(p.file, p.text) for p in batch], np.uint8),
        "file_family": words.keys(family(p.file.language) for p in batch),
        **_packed("text", texts),
        **_packed("outline", [msgpack.encode(parsed.outline) for parsed in batch]),
        "file_stem": words.keys(words.whole(PurePosixPath(p.file.path).stem) for p in batch),
        "file_name": vocabulary.table(*file_names, len(batch), SYMBOL_WORDS),
        "file_folders": vocabulary.table(*folders, len(batch), SYMBOL_WORDS),
        "file_gram": np.array([len(bits) for bits in grams], np.uint32),
        "gram_bits": np.concatenate(grams),
        **shapes,
        "line_tokens": line_tokens,
        "line_words": vocabulary.table(tokens, token_line, line_count, LINE_WORDS),
        "token_name": vocabulary.name_keys[tokens],
        "token_marks": marks,
        "chunk_rows": rows.astype(np.uint32),
        "chunk_symbol": np.array([chunk.symbol for cut in cuts for chunk in cut], np.int32),
        "chunk_kind": np.array(kinds, np.uint8),
        "chunk_length": chunk_length,
        "chunk_owner": vocabulary.table(*owned, len(rows), SYMBOL_WORDS),
        "chunk_key": _text_keys(shapes["line_key"], firsts, lengths) ^ words.keys(owner_names),
        "symbol_name": words.keys(symbol.name for symbol in symbols),
        "symbol_folded": words.keys(words.whole(symbol.name) for symbol in symbols),
        "symbol_head": np.array([words.head_key(s.name) for s in symbols], np.uint32),
        "symbol_owner": words.keys(symbol.owner for symbol in symbols),
        "symbol_type": words.keys(symbol.type for symbol in symbols),
        "symbol_words": vocabulary.table(*declared, len(symbols), SYMBOL_WORDS),
        "symbol_row": np.array([symbol.row for symbol in symbols], np.uint32),
        "symbol_kind": np.array([symbol.kind for symbol in symbols], np.uint8),
        "symbol_private": np.array([symbol.private for symbol in symbols], bool),
        "symbol_bodied": np.array([symbol.body is not None for symbol in symbols], bool),
    }
    segment = Segment([parsed.file for parsed in batch], columns, terms)
    return Analysis(segment, vocabulary.words, *bags)


class _Names:
    """Numbers the distinct names of a batch."""

    def __init__(self) -> None:
        self.numbers: dict[bytes, int] = defaultdict(count().__next__)

    def of(self, names: list[bytes]) -> Array:
        return np.fromiter(map(self.numbers.__getitem__, names), np.int32, len(names))

    def of_each(self, texts: list[str]) -> tuple[Array, Array]:
        """The names in some texts, and the text that each stands in."""
        split = [t.encode("utf-8", "replace").translate(words.NAMES_ONLY).split() for t in texts]
        counts = np.fromiter(map(len, split), np.int64, len(split))
        return self.of([name for names in split for name in names]), owners(counts)


class _Vocabulary:
    """The words of each distinct name, worked out once."""

    def __init__(self, names: _Names) -> None:
        spelled = [name.decode("utf-8", "replace") for name in names.numbers]
        split = [words.words_of(name) for name in spelled]
        numbers: dict[str, int] = defaultdict(count().__next__)
        self._flat = np.array([numbers[word] for parts in split for word in parts], np.int32)
        self._counts = np.fromiter(map(len, split), np.int64, len(split))
        self._starts = starts_of(self._counts)
        self.words = list(numbers)
        self.word_terms = words.term_keys(self.words)
        self.name_keys = np.fromiter(map(crc32, names.numbers), np.uint32, len(spelled))
        # A name of several words is also a term as a whole.
        self.name_terms = words.keys(
            words.whole(name) if len(parts) > 1 and name.isascii() else ""
            for name, parts in zip(spelled, split, strict=True)
        )

    def expand(self, names: Array, holders: Array) -> tuple[Array, Array]:
        counts = self._counts[names]
        return self._flat[concat_ranges(self._starts[names], counts)], np.repeat(holders, counts)

    def table(self, names: Array, holders: Array, rows: int, width: int) -> Array:
        """Each holder's first words as short keys, padded with 0."""
        found, holders = self.expand(names, holders)
        ranks = ranks_in_runs(holders)
        table, fits = np.zeros((rows, width), np.uint16), ranks < width
        table[holders[fits], ranks[fits]] = words.short_keys(self.word_terms)[found[fits]]
        return table


def _tokens(text: bytes, names: _Names) -> tuple[Array, Array, Array]:
    """Every name in the text: its number, its line and its marks."""
    blanked = text.translate(words.NAMES_ONLY)
    raw = np.frombuffer(text, np.uint8)
    edges = np.flatnonzero(np.diff(np.frombuffer(blanked, np.uint8) != 32, prepend=False))
    starts, ends = edges[0::2], edges[1::2]
    before, earlier = raw[starts - 1], raw.take(starts - 2, mode="wrap")
    member = (before == ord(".")) | (before == ord(">")) & (earlier == ord("-"))
    member |= (before == ord(":")) & (earlier == ord(":"))
    marks = member * np.uint8(MEMBER) | (raw[ends] == ord("(")) * np.uint8(CALLED)
    per_line = np.diff(starts.searchsorted(np.flatnonzero(raw == 10)), prepend=0)
    return names.of(blanked.split()), owners(per_line), marks


def _line_shapes(text: bytes) -> dict[str, Array]:
    stripped = list(map(bytes.strip, text.split(b"\n")[:-1]))
    widths = np.fromiter(map(len, stripped), np.int64, len(stripped))
    raw, starts = np.frombuffer(b"\n".join(stripped) + b"\n", np.uint8), starts_of(widths + 1)
    lengths = np.diff(np.flatnonzero(np.frombuffer(text, np.uint8) == 10), prepend=-1) - 1
    return {
        "line_indent": np.minimum(lengths - widths, 255).astype(np.uint8),
        "line_key": np.fromiter(map(crc32, stripped), np.uint32, len(stripped)),
        "line_width": np.minimum(widths, 255).astype(np.uint8),
        "line_ends": np.stack([raw[starts[:-1]], raw[starts[1:] - 2] * (widths > 0)], axis=1),
    }


def _weigh(
    vocabulary: _Vocabulary,
    body: tuple[Array, Array],
    titles: tuple[Array, Array],
    places: tuple[Array, Array],
    chunk_count: int,
) -> tuple[Postings, tuple[Array, Array, Array], Array]:
    """Each chunk's terms, its bag of words, and its length."""
    parts = [body, places, *[titles] * _TITLE_WEIGHT]
    names, holders = (np.concatenate(column) for column in zip(*parts, strict=True))
    found, chunk = vocabulary.expand(names, holders)
    wholes = vocabulary.name_terms[names]
    pairs, times = _count(
        np.concatenate([vocabulary.word_terms[found], wholes[wholes > 0]]),
        np.concatenate([chunk, holders[wholes > 0]]),
    )
    marks = np.minimum(times, TIMES)
    leading = ranks_in_runs(body[1]) < _LEAD_NAMES
    for mark, part in ((IN_LEAD, (body[0][leading], body[1][leading])), (IN_TITLE, titles)):
        marked, holder = vocabulary.expand(*part)
        marks[pairs.searchsorted(_count(vocabulary.word_terms[marked], holder)[0])] |= mark
    terms = Postings.of(pairs >> 32, pairs.astype(np.uint32) << TERM_BITS | marks)

    pairs, times = _count(chunk, found)
    sizes = np.bincount((pairs >> 32).astype(np.intp), minlength=chunk_count)
    bags = sizes, pairs.astype(np.int32), np.sqrt(times, dtype=np.float32)
    return terms, bags, np.bincount(chunk, minlength=chunk_count).astype(np.float32)


def _count(major: Array, minor: Array) -> tuple[Array, Array]:
    """The distinct pairs in order, each as one number, and how often each occurs."""
    pairs = np.sort(major.astype(np.uint64) << 32 | minor.astype(np.uint64))
    starts = run_starts(pairs)
    return pairs[starts], np.diff(starts, append=len(pairs))


def _title(parsed: Parsed, chunk: Chunk) -> str:
    return parsed.outline.symbols[chunk.symbol].name if chunk.symbol >= 0 else ""


def _place(parsed: Parsed, chunk: Chunk) -> str:
    steps = _EXTENSION.sub("", parsed.file.path).split("/")[-3:]
    return " ".join([*steps, _owner(parsed, chunk), parsed.file.language])


def _owner(parsed: Parsed, chunk: Chunk) -> str:
    return parsed.outline.symbols[chunk.symbol].owner if chunk.symbol >= 0 else ""


def _file_name(path: str) -> str:
    """Without its extension. A file that stands for its folder has that one's name."""
    *folders, name = _EXTENSION.sub("", path).split("/")
    return folders[-1] if folders and name in FOLDER_FILES else name


def _text_keys(line_keys: Array, firsts: Array, lengths: Array) -> Array:
    """A hash of each run of lines, the same for runs that differ only in their indentation."""
    places = concat_ranges(np.zeros_like(lengths), lengths).astype(np.uint64)
    mixed = (line_keys[concat_ranges(firsts, lengths)] + (places << 32)) * _MULTIPLIER
    mixed = (mixed ^ mixed >> 32) * _MULTIPLIER
    keys: Array = np.add.reduceat(mixed, starts_of(lengths)[:-1]) >> 32
    return keys.astype(np.uint32)


def _packed(level: str, blobs: list[bytes]) -> dict[str, Array]:
    packed = [lz4.block.compress(blob) for blob in blobs]
    return {
        f"file_{level}": np.array([len(blob) for blob in packed], np.uint32),
        f"{level}_bytes": np.frombuffer(b"".join(packed), np.uint8),
    }
