"""Finding code from a sentence, a name or a selection."""

from collections.abc import Callable

from ifly_ls.commands.filtering import filters_of, note_if_nothing_passes
from ifly_ls.commands.matches import Paging
from ifly_ls.commands.sources import remote_hits, sources
from ifly_ls.commands.table import Call, command
from ifly_ls.core.errors import InputError
from ifly_ls.core.positions import Range, text_in
from ifly_ls.core.settings import Positive
from ifly_ls.search import engine
from ifly_ls.search.engine import Match
from ifly_ls.search.hits import MOST_HITS, PAGE_TYPE, Hit, HitPage
from ifly_ls.search.query import Query, parse_query

_LONGEST_QUERY = 40_000  # characters; of a longer one, the start and the end count
_LONGEST_SENT = 10_000  # to a team server, likewise
_RERANKER_SECONDS = 20


class _Paging(Paging, frozen=True, kw_only=True):
    repo_ids: tuple[str, ...] = ()
    page_size: Positive = 10


class SearchArguments(_Paging, frozen=True):
    query: str


class SimilarArguments(_Paging, frozen=True):
    uri: str
    range: Range


@command("ifly.search", SearchArguments, bare="query")
def search(call: Call, arguments: SearchArguments) -> HitPage:
    """Find code from a sentence in English or Chinese, a name, a path, a piece of code, a
    message, or a whole bug report. Text in quotes is matched as written."""
    if not arguments.query.strip():
        raise InputError("query: it is empty.")
    return _page(call, arguments.query, arguments, lambda match: True)


@command("ifly.similar", SimilarArguments)
def similar(call: Call, arguments: SimilarArguments) -> HitPage:
    """Find code like a selection."""
    document = call.view.document(arguments.uri)
    span = call.encoding.range_from_client(document.lines, arguments.range)
    text = text_in(document.lines, span)
    if not text.strip():
        raise InputError("range: the selection is empty.")
    folder, path = call.snapshot.place(document)
    first, last = span.start.line, span.end.line - (span.end.character == 0)

    def is_elsewhere(match: Match) -> bool:
        is_own = folder and match.repository is folder.repository
        same = match.path == path and (is_own or match.repository.id == document.uri)
        return not (same and match.first <= last and match.last >= first)

    # A selection leaves the machine only when the user has asked for that.
    asked = call.snapshot.settings.team.similar_code or bool(arguments.repo_ids)
    may_send = asked and not call.snapshot.is_withheld(document)
    return _page(call, text, arguments, is_elsewhere, may_send)


def _page(
    call: Call, text: str, paging: _Paging, keep: Callable[[Match], bool], may_send: bool = True
) -> HitPage:
    if len(text) > _LONGEST_QUERY:
        call.view.notice(
            f"Only the query's first and last {_LONGEST_QUERY // 2:,} characters count."
        )
    filters = filters_of(call, paging.languages, paging.paths)
    is_search, end = isinstance(paging, SearchArguments), paging.start + paging.page_size
    searched = sources(call, paging.repo_ids)
    model = call.snapshot.model or call.session.embedder.model
    query = parse_query(_ends(text, _LONGEST_QUERY), model)
    doubts: list[str] = []
    every = engine.search(searched, query, filters, similar=not is_search, notice=doubts.append)
    matches = list(filter(keep, every))
    if call.view.hide_stale((m.index, m.file) for m in matches[:end]):
        return _page(call, text, paging, keep, may_send)
    if call.snapshot.settings.search.deep and not query.name:
        matches = _deepened(call, query, matches)

    remote: list[Hit] = []
    remote_total = 0
    if may_send:
        remote, remote_total = remote_hits(
            call, _ends(text, _LONGEST_SENT), filters, paging.repo_ids, min(end, MOST_HITS)
        )
    found: list[Match | Hit] = [*matches, *remote]
    ranked = sorted(found, key=lambda hit: -hit.score)[: min(end, MOST_HITS)]
    total = min(len(matches) + remote_total, MOST_HITS)
    if is_search and call.snapshot.ready and not remote:
        for doubt in doubts:
            call.view.notice(doubt)
    if not total:
        note_if_nothing_passes(call, filters, searched)
    return HitPage(
        content=[h if isinstance(h, Hit) else h.hit(call.encoding) for h in ranked[paging.start :]],
        current_page=paging.current_page,
        page_size=paging.page_size,
        total=total,
        total_page=-(-total // paging.page_size),
        count=total,
        type=PAGE_TYPE,
        ready=call.snapshot.ready,
        notices=call.view.notices,
    )


def _ends(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most // 2 - 1]}\n{text[-most // 2 :]}"


def _deepened(call: Call, query: Query, matches: list[Match]) -> list[Match]:
    loading = call.session.reranker
    loading.done.wait(None if call.view.batch else _RERANKER_SECONDS)  # a shell's exit ends it
    if loading.value:
        return loading.value.rerank(query, matches)
    cause = loading.fault or "its model is still being downloaded"
    call.view.notice(f"search.deep is not applied: {cause}.")
    return matches
