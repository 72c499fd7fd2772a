"""Searching indexes that are in memory."""

import hashlib
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ifly_ls.core.positions import Encoding, Position, Range
from ifly_ls.index import words
from ifly_ls.index.arrays import Array, owners, top_k
from ifly_ls.index.reader import IndexReader
from ifly_ls.index.roles import Role
from ifly_ls.search import ranking
from ifly_ls.search.candidates import Candidates, Cosines, candidates_for
from ifly_ls.search.exact import add_messages, name_gains
from ifly_ls.search.filters import Filters
from ifly_ls.search.hits import MOST_HITS, Hit, Repository
from ifly_ls.search.keywords import Keywords, idf
from ifly_ls.search.query import SHORT, ConceptKind, Query
from ifly_ls.syntax.notebooks import cell_at

_READ_FOR_SENTENCES, _READ_FOR_REPORTS = 4, 100  # chunks whose strings are compared with the query
_ALIKE = 0.15  # the feature `cosine` from which a chunk without any of the words is a hit
_LITTLE = 0.15  # of a query; a hit with less of it is weak
_WEAK_HITS = 10  # are shown when all are weak
_MOST_STEMS, _MOST_ROWS = 24, 5  # to choose the rows that show why a chunk was found


@dataclass(frozen=True)
class SearchSource:
    repository: Repository
    index: IndexReader


@dataclass(slots=True)  # a frozen one takes four times as long to make
class Match:
    """A ranked chunk. Its text is read only when it is asked for."""

    repository: Repository
    index: IndexReader
    chunk: int
    file: int
    first: int  # rows from 0, inclusive
    last: int
    score: float
    cosine: float | None
    defined: int | None  # the symbol that the query names, if this chunk holds it
    exact_rows: Sequence[int]  # those that match to the letter
    stems: Sequence[tuple[str, float]]  # the query's, with their weights

    @property
    def path(self) -> str:
        return self.index.file(self.file).path

    @property
    def lines(self) -> list[str]:
        return self.index.lines(self.file)[self.first : self.last + 1]

    @property
    def symbol(self) -> str:
        number = (
            self.index.column("chunk_symbol")[self.chunk] if self.defined is None else self.defined
        )
        return self.index.outline(self.file).symbols[number].qualified_name if number >= 0 else ""

    def hit(self, encoding: Encoding = Encoding.UTF32) -> Hit:
        file, lines, own = self.index.file(self.file), self.index.lines(self.file), self.lines
        earlier = self.index.column("chunk_rows")[
            self.index.starts("chunk")[self.file] : self.chunk
        ]
        twins = earlier[earlier[:, 1] - earlier[:, 0] == self.last - self.first].tolist()
        twin = sum(lines[first : last + 1] == own for first, last in twins)  # of equal chunks
        repository, code, matched = self.repository, "\n".join(own), self._matched_rows(own)
        identity = f"{repository.id}\0{file.path}\0{twin}\0{code}".encode("utf-8", "replace")
        first, last, cosine = self.first, self.first + len(own) - 1, self.cosine
        return Hit(
            id=hashlib.blake2b(identity, digest_size=10).hexdigest(),
            repo_url=repository.url,
            repo_name=repository.name,
            repo_type=repository.type,
            branch=repository.branch,
            file_path=file.path,
            file_name=file.path.rpartition("/")[2],
            language=file.language,
            is_open=repository.is_open,
            is_public=repository.is_public,
            start_row=first + 1,
            end_row=last + 1,
            score=round(self.score, 4),
            code=code,
            code_length=len(code),
            code_vector=None if cosine is None else round(max(-1.0, min(cosine, 1.0)), 4),
            create_time=file.modified,
            uri=repository.uri_of(file.path),
            range=Range(Position(first, 0), Position(last, encoding.width(own[-1]))),
            symbol=self.symbol,
            repo_id=repository.id,
            match_row=(matched[0] if matched else first) + 1,
            match_rows=tuple(row + 1 for row in matched),
            cell=cell_at(file.path, lines, first),
        )

    def _matched_rows(self, lines: list[str]) -> list[int]:
        """Those that best show why it was found; second, the row that says what it is."""
        text, weights = words.normalized("\n".join(lines)).lower(), Counter[int]()
        rows = text.split("\n")
        for stem, weight in self.stems:
            for row in [n for n, line in enumerate(rows) if stem in line] if stem in text else ():
                weights[self.first + row] += weight  # type: ignore[assignment]
        best = [*self.exact_rows, *(row for row, _ in weights.most_common(_MOST_ROWS))]
        number = self.index.column("chunk_symbol")[self.chunk]
        if number >= 0:
            best.insert(1, self.index.outline(self.file).symbols[number].row)
        return [row for row in dict.fromkeys(best) if self.first <= row <= self.last]


def search(
    sources: Sequence[SearchSource],
    query: Query,
    filters: Filters | None = None,
    most: int = MOST_HITS,
    *,
    similar: bool = False,
    role: Role | None = None,
    notice: Callable[[str], None] = lambda _: None,
    joined: IndexReader | None = None,
    cosines_of: Cosines | None = None,
) -> list[Match]:
    """The best chunks first; equal scores in the order of repository, path and row.

    With `similar`, the query is code whose likes are wanted, copies too.
    With a `role`, only such files are searched, for candidates: weak hits are given too.
    A store that keeps terms, text or vectors elsewhere passes its own `joined` and `cosines_of`.
    """
    parts = [part for source in sources for part in source.index.parts]
    index = joined or (sources[0].index if len(sources) == 1 else IndexReader(parts))
    allowed = filters.files(index) if filters else index.live
    if role is not None:
        allowed = allowed & (index.column("file_role") == role)
    if not (index.chunk_count and allowed.any()):
        return []
    owner = owners(np.array([source.index.size("file") for source in sources]))
    found = candidates_for(index, query, allowed, None if similar else owner, cosines_of)
    for text in dict.fromkeys(found.exact.absent):
        notice(f'"{text[:200]}" occurs nowhere{" in these files" * bool(filters)}.')
    if not len(found.chunks):
        return []

    files, exact = index.chunk_file[found.chunks], found.exact
    scores = _scores(found, ranking.FOR_SIMILAR if similar else ranking.fitted())
    best = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores)]
    if len(best) and role is None and _is_weak(found, best[:_WEAK_HITS]):
        notice("Even the best hits have little to do with the query.")
        most = min(most, _WEAK_HITS)
    best = best[scores[best] >= scores[best[:most]].min(initial=np.inf)]
    stems = _telling_stems(found.keywords)
    matches = [
        Match(
            sources[s].repository,
            *(index, chunk, file, first, last, score, cosine),
            *(exact.symbols.get(chunk), exact.rows.get(chunk, ()), stems),
        )
        for s, chunk, file, (first, last), score, cosine in zip(
            owner[files[best]].tolist(),
            found.chunks[best].tolist(),
            files[best].tolist(),
            index.column("chunk_rows")[found.chunks[best]].tolist(),
            scores[best].tolist(),
            [None] * len(best) if found.cosines is None else found.cosines[best].tolist(),
            strict=True,
        )
    ]
    paths = {file: index.file(file).path for file in set(files[best].tolist())}
    matches.sort(key=lambda m: (-m.score, m.repository.name, paths[m.file], m.first))
    return matches[:most]


def _scores(found: Candidates, weights: dict[str, ranking.Weights]) -> Array:
    """Above 0, but for the candidates that are no match at all."""
    index, query = found.keywords.index, found.keywords.query
    features, exact, files = found.features, found.exact, index.chunk_file[found.chunks]
    length = ranking.length_of(query)
    odds, file_odds = (ranking.log_odds(length, features, weights[k]) for k in ("chunk", "file"))
    if len(query.text.split()) > 2 or not query.text.isascii():
        is_long = query.word_count > SHORT
        by_words = np.where(features["word_count"] > 0, features["word_count"] + odds / 100, 0)
        likely = top_k(by_words, _READ_FOR_REPORTS if is_long else _READ_FOR_SENTENCES)
        add_messages(exact, index, query, found.chunks[likely])
    by_rules = exact.of(found.chunks, files) + name_gains(query, features)
    by_rules += ranking.role_gains(index, query)[files]
    is_match = np.isin(found.chunks, list(exact.gains)) | (features["cosine"] > _ALIKE)
    for name in ("words", "compounds", "chinese", "synonyms", "neighbours", "abbreviations"):
        is_match |= features[name] > 0
    odds = ranking.mixed(odds + by_rules, file_odds + by_rules, files)
    # Like the odds in tens where they are high, and still in order where they are not.
    scores: Array = (odds + np.sqrt(odds**2 + 100)).round(3) / 20 * is_match
    return scores


def _is_weak(found: Candidates, best: Array) -> bool:
    """Whether each of these has only a small part of what the query says."""
    keywords, features = found.keywords, found.features
    if found.exact.gains or keywords.query.word_count > SHORT:
        return False
    is_word = keywords.query.kinds == ConceptKind.WORD
    # A word that no file has is the rarest of all, though it has no part in the features.
    unknown = np.count_nonzero(is_word & ~keywords.is_known) * idf(0, keywords.index.chunk_count)
    known = keywords.idf @ (is_word & keywords.is_known)
    share = features["words"] + features["synonyms"] / 2 + features["chinese"]
    return bool(share[best].max() * known < _LITTLE * (known + unknown))


def _telling_stems(keywords: Keywords) -> list[tuple[str, float]]:
    """What to look for in a hit's rows, with its weight."""
    weights = keywords.idf[keywords.concept] * keywords.value * (keywords.frequency > 0)
    weights *= keywords.query.emphasis[keywords.concept] * np.where(keywords.relation, 0.3, 1)
    best = np.argsort(-weights, kind="stable")[:_MOST_STEMS]
    terms = [(keywords.query.terms[at].stem, float(weights[at])) for at in best if weights[at]]
    return [(stem.removesuffix("i") if stem[3:] else stem, weight) for stem, weight in terms]
