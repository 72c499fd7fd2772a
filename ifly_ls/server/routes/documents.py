"""Document collections: uploading to them, listing and searching them."""

from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from ifly_ls.catalog.records import DOCUMENTS, Added, Collection, DocumentHit, Failure, File, label
from ifly_ls.core.errors import Cancelled, IflyError, InputError
from ifly_ls.core.records import Record
from ifly_ls.net.urls import redacted
from ifly_ls.readers.article import Article
from ifly_ls.readers.documents import check_text, read_document
from ifly_ls.readers.web import read_page
from ifly_ls.server.bodies import (
    Name,
    Page,
    PageSize,
    Paging,
    Query,
    References,
    Text,
    page_of,
    refs_in,
)
from ifly_ls.server.table import OWN, REST, Caller, route


class LongPaging(Paging, frozen=True, kw_only=True):
    page_size: PageSize = 100


class DocumentQuery(Paging, frozen=True, kw_only=True):
    search_content: Query
    knowledge_list: References = ()


class NewDocument(Record, frozen=True):
    """Given as `text`, as the `data` of a file that the server reads, or as the `url` of a page."""

    path: Text = ""
    title: Text = ""
    text: str | None = None
    data: bytes | None = None
    url: Text = ""
    origin: Annotated[str, Meta(max_length=64)] = ""


class DocumentsRequest(Record, frozen=True):
    name: Name
    documents: Annotated[list[NewDocument], Meta(min_length=1, max_length=50)]


@route(f"{REST}/doc/knowledgeList")
def list_document_collections(caller: Caller, request: LongPaging) -> Page[Collection]:
    """The document collections that the user may see."""
    return page_of(caller.library.collections(DOCUMENTS), request)


@route(f"{OWN}/documents/search")
def page_through_documents(caller: Caller, request: DocumentQuery) -> Page[DocumentHit]:
    """A page of the passages in the collections of `knowledgeList`; an empty list means all."""
    passages, total = caller.library.passages(
        request.search_content, refs_in(request.knowledge_list), request.offset, request.page_size
    )
    return Page(content=passages, **request.frame(total))


@route(f"{OWN}/documents/upload", lane="bulk")
def upload_documents(caller: Caller, request: DocumentsRequest) -> Added:
    """Add or update documents. Each that cannot be read is named, and the others are added."""
    label("name", request.name)
    files, failed, notices = [], [], list[str]()
    for document in request.documents:
        path = document.path or redacted(document.url)
        try:
            article = _read(caller, label("path", path, 1024), document)
        except IflyError as error:
            failed.append(Failure(path, str(error)))
        else:
            title = document.title or article.title or path.rpartition("/")[2]
            files.append(File(path, article.text, title, document.origin))
            notices += [f"{path}: {part}" for part in article.unread]
        if caller.left.is_set():  # the user has cancelled the upload
            raise Cancelled
    added = caller.library.add_documents(request.name, files)
    return replace(added, failed=failed + added.failed, notices=notices + added.notices)


def _read(caller: Caller, path: str, document: NewDocument) -> Article:
    if document.text is not None:
        return Article("", check_text(document.text))
    if document.data is not None:
        return read_document(path, document.data)
    if document.url:
        return read_page(document.url, caller.library.catalog.guard)
    raise InputError("it has no text, data or url.")
