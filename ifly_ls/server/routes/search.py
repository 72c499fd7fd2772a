"""Searching code and documents."""

from typing import Annotated, Literal

from msgspec import UNSET, Meta, UnsetType
from msgspec.structs import replace

from ifly_ls.catalog.records import CODE, UPLOADS, DocumentHit, NotFound
from ifly_ls.catalog.remotes import repo_key
from ifly_ls.catalog.searching import Search
from ifly_ls.catalog.web_address import web_address
from ifly_ls.core.errors import InputError
from ifly_ls.core.records import Record
from ifly_ls.search.hits import MOST_HITS, PAGE_TYPE, Hit
from ifly_ls.server.bodies import Name, Names, Page, Paging, Query, References, Text, refs_in
from ifly_ls.server.highlighting import Runs, highlighted
from ifly_ls.server.table import API, REST, Caller, route
from ifly_ls.syntax.catalogue import outlined

Limit = Annotated[int, Meta(ge=1, le=MOST_HITS)]


class CodeQuery(Paging, frozen=True, kw_only=True):
    content: Query
    repo_ids: Names = ()
    except_repo_keys: Names = ()
    except_own_uploads_of: Names = ()  # remotes
    languages: Names = ()
    paths: Annotated[tuple[Name, ...], Meta(max_length=20)] = ()
    highlight: bool = False


class CodePage(Page[Hit], frozen=True, kw_only=True):
    count: int
    type: str
    highlights: list[Runs] | UnsetType = UNSET
    web_urls: list[str] | UnsetType = UNSET


class KnowledgeQuery(Record, frozen=True):
    search_content: Query
    knowledge_list: References = ()
    limit: Limit = 10


class RepositoryQuery(KnowledgeQuery, frozen=True):
    search_type: Literal[0, 1] | None = None
    repo_key: Text = ""


class Languages(Record, frozen=True):
    list: list[str]


@route(f"{API}/code/search", type=PAGE_TYPE)
def search_code(caller: Caller, request: CodeQuery) -> CodePage:
    """Search the repositories that the user may see, or those in `repoIds` (ids or names)."""
    search = Search(
        request.content, request.languages, request.paths, request.offset, request.page_size
    )
    named = caller.library.find_all(request.repo_ids, CODE)
    remotes = {repo_key(url, "") for url in request.except_own_uploads_of}
    searched = [
        c
        for c in named
        if c.repo_key not in request.except_repo_keys
        and not (c.owned and c.kind in UPLOADS and repo_key(c.repo_url, "") in remotes)
    ]
    hits, total = caller.library.search(search, searched)
    page = CodePage(content=hits, count=total, type=PAGE_TYPE, **request.frame(total))
    if not request.highlight:
        return page
    return replace(
        page,
        highlights=highlighted([(hit.code, hit.language, hit.file_name) for hit in hits]),
        web_urls=[
            web_address(h.repo_url, h.branch, h.file_path, h.start_row, h.end_row) for h in hits
        ],
    )


@route(f"{REST}/code/searchInRepo")
def search_in_repository(caller: Caller, request: RepositoryQuery) -> list[Hit]:
    """With `searchType` 0, search the repository of `repoKey`; with 1, those in `knowledgeList`."""
    refs = refs_in(request.knowledge_list)
    if request.search_type == 0 or (request.search_type is None and request.repo_key):
        if not request.repo_key:
            raise InputError("repoKey: it is needed when searchType is 0.")
        if not (repository := caller.library.repositories.with_key(request.repo_key)):
            raise NotFound("There is no repository with this repoKey.")
        refs = [repository.id]
    return caller.library.search_code(request.search_content, refs, request.limit)


@route(f"{REST}/doc/search")
def search_documents(caller: Caller, request: KnowledgeQuery) -> list[DocumentHit]:
    """Search the document collections in `knowledgeList`; an empty list means all."""
    refs = refs_in(request.knowledge_list)
    return caller.library.search_documents(request.search_content, refs, request.limit)


@route(f"{API}/code/getLanguages", type="CODE_SEARCH_GET_CODESEARCH_LANGUAGE_LIST")
def list_languages(caller: Caller) -> Languages:
    """The languages with outlines. Filters take these names, and the ids that hits carry."""
    return Languages([language.title for language in outlined()])


@route(f"{REST}/rag/repoLangExtEnable")
def list_extensions(caller: Caller) -> list[str]:
    """The extensions of the languages with outlines. Other text is indexed by its lines."""
    return sorted({ending for language in outlined() for ending in language.extensions})
