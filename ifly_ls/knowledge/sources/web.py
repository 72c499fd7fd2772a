"""Web search, and single pages."""

from ifly_ls.core.errors import IflyError
from ifly_ls.knowledge.pieces import Origin, Piece, parts
from ifly_ls.knowledge.records import Item
from ifly_ls.knowledge.relevance import best_parts, ranked
from ifly_ls.knowledge.request import KnowledgeRequest
from ifly_ls.net.urls import redacted
from ifly_ls.privacy.credentials import hide
from ifly_ls.readers.article import PAGE_MARK, split_line
from ifly_ls.readers.searxng import search_web
from ifly_ls.readers.web import UnreadPage, read_page

_MOST_RESULTS = 10
_LONGEST_LINE = 3000


def web_search(request: KnowledgeRequest, _: str) -> list[Piece]:
    """Only the question goes out to the web: never a name from the selection."""
    results = search_web(request.snapshot.settings.web.search_url, request.question)
    if not results:
        raise IflyError("it found no page.")
    pieces = []
    for result in results[:_MOST_RESULTS]:
        url = redacted(result.url)
        item = Item("webSearch", url, url, title=result.title[:200])
        origin = Origin(url, "plain", f"{item.title} ({url})")
        pieces.append(Piece(item, origin, 1, _lines(result.content.strip() or result.title)))
    return ranked(request, pieces)


def web_doc(request: KnowledgeRequest, url: str) -> list[Piece]:
    try:
        page = read_page(url)
    except UnreadPage as error:
        raise IflyError(error.reason) from None
    url = redacted(url)
    item = Item("webDoc", url, url, title=page.title)
    origin = Origin(f"page {url}", "web", page.title)
    text = hide(page.text, "page.md").replace(PAGE_MARK, "")
    lines = _lines(text.removeprefix(f"# {page.title}\n").strip("\n"))
    return best_parts(request, [Piece(item, origin, *part) for part in parts(lines)])


def _lines(text: str) -> list[str]:
    return [
        part
        for line in text.split("\n")
        for part in (split_line(line) if len(line) > _LONGEST_LINE else [line])
    ]
