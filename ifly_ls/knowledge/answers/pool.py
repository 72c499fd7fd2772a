"""The passages that may answer a question, found in rounds.

The question is searched for in its own words, and in the project's. Words choose what the reranker
has time to read. What it likes best gives the words for the next search, and leads to the
definitions that it names.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import compress, islice

import numpy as np

from ifly_ls.index.arrays import Array
from ifly_ls.index.roles import Role
from ifly_ls.knowledge.answers import features
from ifly_ls.knowledge.answers.features import WITH_MEANING, WITH_WORDS, Evidence
from ifly_ls.knowledge.answers.leads import leads_of
from ifly_ls.knowledge.answers.passages import Passage, around, beside, of_chunk
from ifly_ls.knowledge.answers.related import related_words
from ifly_ls.knowledge.request import KnowledgeRequest
from ifly_ls.ranking.network import Network
from ifly_ls.search import engine
from ifly_ls.search.engine import SearchSource
from ifly_ls.search.filters import Filters
from ifly_ls.search.query import Query, parse_query

Counts = dict[Role, int]  # of chunks; each role by itself, or code would crowd out manuals
_FIRST_ROUND: Counts = {Role.SOURCE: 110, Role.DOCUMENT: 60, Role.BORROWED: 10, Role.TEST: 5}
_RELATED_ROUND: Counts = {Role.SOURCE: 50, Role.DOCUMENT: 25, Role.BORROWED: 8}
_FURTHER_ROUND: Counts = {Role.SOURCE: 25, Role.DOCUMENT: 10}
_FURTHER_ROUNDS = 2
_READ_FIRST, _READ_FURTHER = 80, 30  # passages; each takes the reranker 4 ms of a core
_BEST = 5  # passages, which a further round starts from
_OF_MANIFEST = 6  # chunks
_MANIFEST = re.compile(
    r"(?i)(readme|licen[cs]e)(\.\w+)?|pyproject\.toml|setup\.(py|cfg)|(package|composer)\.json"
    r"|go\.mod|cargo\.toml|pom\.xml|build\.gradle(\.kts)?|cmakelists\.txt|directory\.build\.props"
)


class Pool:
    def __init__(
        self, request: KnowledgeRequest, sources: Sequence[SearchSource], filters: Filters | None
    ) -> None:
        self._request, self._sources, self._filters = request, sources, filters
        self._reranker = request.reranker
        self._found: dict[Passage, Evidence] = {}
        self._vectors: dict[Passage, Array] = {}
        self._followed: set[Passage] = set()

        for rank, evidence in self._search(request.query, _FIRST_ROUND):
            evidence.rank = rank
        if not self._found:
            return
        related = related_words(request, self._found)
        self._related = parse_query(" ".join(related), request.model)
        if related:
            self._search_again(self._related, _RELATED_ROUND)
        for evidence in self._add(self._manifests()):
            evidence.is_manifest = True
        self._judge(_READ_FIRST)
        for _ in range(_FURTHER_ROUNDS):
            self._follow([passage for passage, _ in self.ranked()])
            self._judge(_READ_FURTHER)

    def ranked(self) -> list[tuple[Passage, float]]:
        """Each with its share of the chance to be the answer, the best first."""
        if not self._found:
            return []
        network = WITH_MEANING if self._reranker else WITH_WORDS
        passages, table = self.table(network)
        shares = np.exp((scores := network.scores(table)) - scores.max())
        found = zip(passages, (shares / shares.sum()).tolist(), strict=True)
        return sorted(found, key=lambda each: -each[1])

    def closeness(self) -> float | None:
        """The reranker's best cosine, if it has read anything."""
        return max((float(v @ self._asked) for v in self._vectors.values()), default=None)

    def is_named(self, passage: Passage) -> bool:
        """By one of the best."""
        return self._found[passage].led > 0

    def table(self, network: Network) -> tuple[list[Passage], Array]:
        """The passages that a network can judge, and a row of features for each."""
        if not self._reranker or network is WITH_WORDS:
            return list(self._found), network.table(self._by_words)
        is_read = np.array([passage in self._vectors for passage in self._found])
        passages = list(compress(self._found, is_read))
        vectors = np.array([self._vectors[passage] for passage in passages])
        known = {name: values[is_read] for name, values in self._by_words.items()}
        return passages, network.table(known | features.by_meaning(passages, vectors, self._asked))

    @cached_property
    def _asked(self) -> Array:
        assert self._reranker
        return self._reranker.vectors([self._request.sentence])[0]

    def _judge(self, most: int) -> None:
        """All by their words; and the best that the reranker has not read, by that."""
        self._by_words = features.by_words(self._request, self._related, self._found)
        if self._reranker:
            passages, table = self.table(WITH_WORDS)
            best = (passages[at] for at in np.argsort(-WITH_WORDS.scores(table), kind="stable"))
            unread = list(islice((p for p in best if p not in self._vectors), most))
            vectors = self._reranker.vectors([passage.text for passage in unread])
            self._vectors.update(zip(unread, vectors, strict=True))

    def _follow(self, ranked: list[Passage]) -> None:
        """Search with the names of the best passages, and look up what they name."""
        titles = (f"{p.title} {p.symbol.name if p.symbol else p.lines[0][:80]}" for p in ranked)
        text = " ".join([self._request.sentence, *islice(titles, _BEST)])
        self._search_again(parse_query(text, self._request.model), _FURTHER_ROUND)
        code = islice((each for each in ranked if each.role == Role.SOURCE), _BEST)
        for rank, passage in enumerate(dict.fromkeys([*ranked[:_BEST], *code])):
            if passage not in self._followed:
                self._followed.add(passage)
                leads = [] if self._filters else leads_of(passage)
                for evidence in self._add(leads):
                    evidence.led += 1 / (1 + rank / _BEST) / len(leads) ** 0.25
                self._add(beside(passage))

    def _search_again(self, query: Query, counts: Counts) -> None:
        for rank, evidence in self._search(query, counts):
            evidence.second_rank = min(evidence.second_rank, rank)

    def _search(self, query: Query, counts: Counts) -> Iterator[tuple[int, Evidence]]:
        for role, most in counts.items():
            found = engine.search(self._sources, query, self._filters, most, role=role)
            for rank, match in enumerate(found):
                source = next(s for s in self._sources if s.repository is match.repository)
                if (file := source.index.find(match.path)) is not None:
                    passages = around(source, file, match.first)
                    yield from ((rank, evidence) for evidence in self._add(passages))

    def _manifests(self) -> list[Passage]:
        found: list[Passage] = []
        for source in () if self._filters else self._sources:
            for path in filter(_MANIFEST.fullmatch, source.index.codebase.project.in_folder("")):
                if (file := source.index.find(path)) is not None:
                    chunks = range(*source.index.starts("chunk")[file : file + 2])[:_OF_MANIFEST]
                    found += [p for chunk in chunks for p in of_chunk(source, chunk)]
        return found

    def _add(self, passages: Iterable[Passage]) -> list[Evidence]:
        return [self._found.setdefault(passage, Evidence()) for passage in passages]
