"""What a query says to the letter: a name, a path, or text as it is written.

These are rules, not fitted weights: commit messages hold too few of them, and a person who types a
name has a right to its definition. Their gains are in the ranking's unit, where the features of a
very good chunk add up to about 15.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice, takewhile
from pathlib import PurePosixPath

import numpy as np

from ifly_ls.index import words
from ifly_ls.index.arrays import Array
from ifly_ls.index.pictures import LONG_LINE
from ifly_ls.index.reader import IndexReader
from ifly_ls.search.features import Features, chunks_of
from ifly_ls.search.generated import origins
from ifly_ls.search.keywords import Keywords
from ifly_ls.search.patterns import LONGEST_PATTERN, Pattern
from ifly_ls.search.query import SHORT, Query
from ifly_ls.syntax.outline import Kind

_FILE, _DEFINITION, _AS_WRITTEN = 200.0, 40.0, 20.0  # when the query is just that
_STEM = 1.55 * _DEFINITION  # a module of that name: above a variable, below a function or a type
_MENTION, _INNERMOST, _FRAME, _MESSAGE = 2.0, 1.0, 1.5, 2.5  # within a longer text
_USE = 10.0
_MOST_PHRASES, _MOST_PATHS, _MOST_DEFINITIONS = 8, 200, 2000
_MOST_READ, _MOST_HOLDERS = 500, 60  # files, for one phrase
_MOST_READ_IN_PASSING = 8  # for one that is only a small part of the query
_QUOTED = re.compile(
    r'"([^"\n]+)"|“([^”\n]+)”|「([^」\n]+)」|`([^`\n]+)`|(?<!\w)\'([^\'\n]+)\'(?!\w)'
)
_PATH = re.compile(
    r"(?<![\w./\\@+-])([\w./\\@+-]{1,300}\.[A-Za-z]\w{0,9})(?![\w/])"
    r'(?:(?:", line |:|#L|\(|:line )(\d{1,7}))?'
)
_PLAIN_WORDS = re.compile(r"[A-Za-z\s,.?'-]+")
_PYTHON_FRAME = re.compile(r'", line \d')  # its quotes hold a path
_STRING = re.compile(
    r'"((?:\\.|[^"\\\n]){8,400})"|\'((?:\\.|[^\'\\\n]){8,400})\'|`([^`\n]{8,400})`'
)
_PLACEHOLDER = re.compile(r"[$#]?\{[^{}]*\}|%(?:\(\w+\))?[-+#.\d]*l{0,2}[a-zA-Z]|\$\w+|\\.")
_SHORTEST_MESSAGE = 3  # words


@dataclass
class Exact:
    """Chunks with their gains and the rows that earned them, and what occurs nowhere."""

    gains: dict[int, float] = field(default_factory=lambda: defaultdict(float))
    rows: dict[int, list[int]] = field(default_factory=lambda: defaultdict(list))
    file_gains: dict[int, float] = field(default_factory=lambda: defaultdict(float))
    symbols: dict[int, int] = field(default_factory=dict)  # the definition that a chunk is hit for
    absent: list[str] = field(default_factory=list)

    def add(self, chunk: int, gain: float, row: int) -> None:
        self.gains[chunk] += gain
        self.rows[chunk].append(row)

    def of(self, chunks: Array, files: Array) -> Array:
        """The gains of these chunks, with those of their files."""
        total = np.zeros(len(chunks))
        for gains, items in ((self.gains, chunks), (self.file_gains, files)):
            if gains:
                total += [gains.get(item, 0.0) for item in items.tolist()]
        return total


def exact_matches(keywords: Keywords, allowed: Array, prescore: Array) -> Exact:
    """`allowed` has a value per file, and `prescore` a first score per chunk."""
    index, query, found = keywords.index, keywords.query, Exact()
    allowed = allowed & (index.column("file_chunk") > 0)
    if query.name and not _add_definitions(found, index, query):
        _add_origins(found, index, query)
    _add_files(found, index, query, allowed)
    if found.gains and query.name:
        return found
    # A name that is no term may still be part of a longer one, or of a person's own credential.
    gain = _AS_WRITTEN if query.name else _MENTION
    names = [(name, gain, True) for name in keywords.unknown_names()[:_MOST_PHRASES]]
    for phrase, gain, is_expected in [*_phrases(query), *names]:
        is_sentence = not is_expected and _PLAIN_WORDS.fullmatch(phrase)
        files = allowed & keywords.with_all_words if is_sentence else allowed
        if not _add_phrase(found, index, phrase, gain, files, prescore) and is_expected:
            found.absent.append(phrase)
    return found


def name_gains(query: Query, features: Features) -> Array:
    """For a query that is a name: its uses come before chunks that only have its words."""
    gains: Array = _USE * bool(query.name) * features["compounds"]
    return gains


def add_messages(found: Exact, index: IndexReader, query: Query, chunks: Array) -> None:
    """For those of these chunks with a string that the query holds, its values filled in."""
    asked = " ".join(query.text.lower().split())
    files = index.chunk_file[chunks].tolist()
    index.prefetch(files)
    for chunk, file in zip(chunks.tolist(), files, strict=True):
        first, last = index.column("chunk_rows")[chunk].tolist()
        lines = index.lines(file)[first : last + 1]
        lengths = [_fixed_length(line, asked) for line in lines]
        if (longest := max(lengths)) and chunk not in found.gains:
            # The more of the query it is, the more surely it is meant.
            gain = _MESSAGE + _AS_WRITTEN * min(longest / len(asked), 1) ** 2
            found.add(chunk, gain, first + lengths.index(longest))


def _fixed_length(line: str, asked: str) -> int:
    """The length of the fixed text of a row's strings, if the query has all of it."""
    if '"' not in line and "'" not in line and "`" not in line:
        return 0
    strings = ("".join(groups).lower() for groups in _STRING.findall(line[:LONG_LINE]))
    fixed = ([part.strip(" .:'\"") for part in _PLACEHOLDER.split(text)] for text in strings)
    held = " ".join(p for parts in fixed if all(p in asked for p in parts) for p in parts if p)
    return len(held) if len(held.split()) >= _SHORTEST_MESSAGE or _is_chinese(held) else 0


def _add_definitions(found: Exact, index: IndexReader, query: Query) -> bool:
    """Of the name that the query is, in any case or spelling; `Type.name` picks among them.

    False if there is none, or none in that type.
    """
    spellings = list(dict.fromkeys([query.name, query.text]))  # a module's name may have dots
    symbols, _ = index.holding("symbol_folded", words.keys(map(words.whole, spellings)))
    if not len(symbols):
        return False
    name, owner, kind, bodied, row = (
        index.take(f"symbol_{c}", symbols) for c in ("name", "owner", "kind", "bodied", "row")
    )
    files = index.file_of("symbol", symbols)
    is_module = (index.column("file_stem")[files] == words.key(words.whole(query.owner))) & (
        owner == 0
    )
    is_meant = ((owner == words.key(query.owner)) | is_module) & bool(query.owner)
    is_meant |= (name == words.key(query.text)) & bool(query.owner)
    stature = (
        0.3 * (kind == Kind.CLASS) + 0.15 * (kind == Kind.FUNCTION) + 0.1 * (kind == Kind.ALIAS)
    )
    is_exact = np.isin(name, words.keys(spellings))
    is_home = index.column("file_stem")[files] == words.key(words.whole(query.name))
    gains = _DEFINITION * (0.5 + is_exact + 2 * is_meant + stature + 0.2 * bodied + 0.6 * is_home)
    best = np.argsort(-gains, kind="stable")[:_MOST_DEFINITIONS]
    for at, chunk in zip(best, chunks_of(index, files[best], row[best]).tolist(), strict=True):
        if chunk not in found.symbols:
            found.symbols[chunk] = int(symbols[at] - index.starts("symbol")[files[at]])
            found.add(chunk, float(gains[at]), int(row[at]))
    return bool(is_meant.any() or not query.owner)


def _add_origins(found: Exact, index: IndexReader, query: Query) -> None:
    for path, number in origins(index, query.name, query.owner):
        if (file := index.find(path)) is None:
            continue
        row = index.outline(file).symbols[number].row
        (chunk,) = chunks_of(index, np.array([file]), np.array([row])).tolist()
        if chunk not in found.symbols:
            found.symbols[chunk] = number
            found.add(chunk, _DEFINITION * (1 + 2 * bool(query.owner)), row)


def _add_files(found: Exact, index: IndexReader, query: Query, allowed: Array) -> None:
    """The file that the query names, or those that its stack trace or its prose mention."""
    mentions = _PATH.findall(query.text)[-_MOST_PATHS:]
    alone = re.fullmatch(r"[\"'`]?([^\n]{1,300}?)(?::(\d{1,7})(?::\d+)?)?[\"'`]?", query.text)
    if alone and (files := _files_named(index, alone[1], allowed, loosely=False)):
        has_more_than_stem = "/" in alone[1] or not query.name or query.owner
        for file, is_whole in files.items():
            is_certain = is_whole or (has_more_than_stem and not query.name)
            row = int(alone[2] or 1) - 1
            (chunk,) = chunks_of(index, np.array([file]), np.array([row])).tolist()
            is_path = index.file(file).path == alone[1].removeprefix("./")
            found.add(chunk, (_FILE if is_certain else _STEM) * (1 + is_path / 2), row)
        return
    # Python lists the innermost frame last, and other languages first.
    ordered = mentions[::-1] if "most recent call last" in query.text else mentions
    places = [(_files_named(index, path, allowed, loosely=True), row) for path, row in ordered]
    for depth, (files, row) in enumerate(place for place in places if place[0]):
        for file in files:
            gain = (_MENTION + _INNERMOST / (1 + depth)) / len(files) ** 0.5
            found.file_gains[file] = max(found.file_gains[file], gain)
            (chunk,) = chunks_of(index, np.array([file]), np.array([int(row or 1) - 1])).tolist()
            if chunk not in found.gains:
                found.add(chunk, _FRAME / len(files) * bool(row), int(row or 1) - 1)


def _files_named(index: IndexReader, path: str, allowed: Array, loosely: bool) -> dict[int, bool]:
    """The files whose paths end most like this one, each with whether the extension was given.

    `loosely`: the path may be another machine's, so that only its last steps agree.
    """
    steps = [step for step in path.lower().replace("\\", "/").split("/") if step not in ("", ".")]
    if not steps:
        return {}
    stems = words.keys(words.whole(name) for name in (steps[-1], PurePosixPath(steps[-1]).stem))
    column = index.column("file_stem")
    agreement: dict[int, tuple[int, bool]] = {}
    for file in np.flatnonzero(((column == stems[0]) | (column == stems[1])) & allowed).tolist():
        own = index.file(file).path.lower().split("/")
        is_whole = own[-1] == steps[-1]
        pairs = zip(own[-2::-1], steps[-2::-1], strict=False)
        shared = 1 + sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
        is_suffix = shared == min(len(own), len(steps))
        if is_whole and (is_suffix or (loosely and shared > 1)):
            agreement[file] = shared, True
        elif not loosely and column[file] == stems[0] and shared == len(steps):
            agreement[file] = shared, False
    most = max(agreement.values(), default=None)
    return {file: rank[1] for file, rank in agreement.items() if rank == most}


def _phrases(query: Query) -> Iterator[tuple[str, float, bool]]:
    """Text that may stand in a file as it is, with its gain, and whether it was quoted."""
    text = unicodedata.normalize("NFC", query.text)
    quoted = list(dict.fromkeys("".join(groups) for groups in _QUOTED.findall(text)))
    if query.word_count <= SHORT and not _PYTHON_FRAME.search(text):
        yield from ((phrase, _AS_WRITTEN, True) for phrase in quoted[:_MOST_PHRASES])
    if "\n" in text or "\r" in text or (quoted and text[1:-1] == quoted[0]):
        return
    has_signs = bool(re.search(r"[^\w\s.,?'-]|[?.]{2}|^\W+$|\?\.", text))
    count = len(text.split())
    if has_signs or count > _SHORTEST_MESSAGE or _is_chinese(text):
        yield text.rstrip("。？") or text, _AS_WRITTEN, not query.concepts
    elif count == _SHORTEST_MESSAGE:
        yield text, _MESSAGE, False


def _is_chinese(text: str) -> bool:
    """Whether it has enough Chinese to be no coincidence."""
    return not text.isascii() and len(re.findall(f"[{words.HAN}]", text)) >= 6


def _add_phrase(
    found: Exact, index: IndexReader, phrase: str, gain: float, allowed: Array, prescore: Array
) -> bool:
    """False if no allowed file holds it."""
    if len(phrase) > LONGEST_PATTERN or "\r" in phrase:
        return True
    if not allowed.any():
        return False
    most = _MOST_READ if gain == _AS_WRITTEN else _MOST_READ_IN_PASSING
    pattern = Pattern(phrase, ignore_case=True)
    possible = np.flatnonzero(index.may_hold(pattern.literals[0]) & allowed)
    best = np.maximum.reduceat(np.append(prescore, np.float32(0)), index.starts("chunk")[:-1])
    ranked = sorted(possible.tolist(), key=lambda f: (-best[f], index.file(f).path))
    holders = 0
    for at, file in enumerate(ranked[:most]):
        if at % _MOST_HOLDERS == 0:
            index.prefetch(ranked[at : min(at + _MOST_HOLDERS, most)])
        rows = np.array(list(islice(pattern.rows(index.data(file)), _MOST_HOLDERS)), np.intp)
        chunks = chunks_of(index, np.full(len(rows), file), rows).tolist()
        for chunk, row in dict(zip(chunks[::-1], rows.tolist()[::-1], strict=True)).items():
            is_same_case = phrase in index.lines(file)[row]
            found.add(chunk, gain * (1 if is_same_case else 0.8), row)
        if (holders := holders + bool(chunks)) == _MOST_HOLDERS:
            break
    return holders > 0 or len(ranked) > most
