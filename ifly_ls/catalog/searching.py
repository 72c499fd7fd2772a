"""A search over collections: what is asked, and how ranked chunks become hits."""

from collections.abc import Sequence
from typing import NamedTuple

from ifly_ls.catalog.records import Collection, file_uri
from ifly_ls.index.reader import IndexReader
from ifly_ls.search.engine import Match, SearchSource
from ifly_ls.search.filters import Filters
from ifly_ls.search.hits import Hit, Repository


class Search(NamedTuple):
    text: str
    languages: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    offset: int = 0
    limit: int = 10

    @property
    def filters(self) -> Filters:
        return Filters(self.languages, self.paths)

    def page(self, matches: Sequence[Match]) -> Sequence[Match]:
        return matches[self.offset : self.offset + self.limit]


def one_branch_per_file(matches: Sequence[Match]) -> list[Match]:
    """The branches of one remote would repeat each other. A file comes from its best match's."""
    chosen: dict[tuple[str, str], str] = {}

    def is_chosen(match: Match) -> bool:
        remote, id = match.repository.url.removesuffix(".git"), match.repository.id
        return not remote or chosen.setdefault((remote, match.path), id) == id

    return list(filter(is_chosen, matches))


class Found(NamedTuple):
    hits: list[Hit]
    total: int


def source_of(collection: Collection, index: IndexReader) -> SearchSource:
    repository = Repository(
        id=collection.id,
        name=collection.name,
        uri_of=lambda path: file_uri(collection.id, path),
        url=collection.repo_url,
        branch=collection.branch,
        type=str(collection.repo_type),
        is_open=collection.is_open,
        is_public=collection.is_public,
    )
    return SearchSource(repository, index)
