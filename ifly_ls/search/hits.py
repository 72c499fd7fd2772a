"""What a search gives back: iFlyCode's CodeSearchDto, in pages."""

from collections.abc import Callable
from dataclasses import dataclass

from ifly_ls.core.positions import Range
from ifly_ls.core.records import Record

MOST_HITS = 200  # how far paging reaches
PAGE_TYPE = "CODE_SEARCH_GET_CODESEARCH_CODE_LIST"


@dataclass(frozen=True)
class Repository:
    id: str
    name: str
    uri_of: Callable[[str], str]  # from a file's relative path
    url: str = ""  # never with credentials
    branch: str = ""
    type: str = "local"
    is_open: int = 2
    is_public: int = 0


class Hit(Record, frozen=True):
    id: str
    repo_url: str
    repo_name: str
    repo_type: str
    branch: str
    file_path: str
    file_name: str
    language: str
    is_open: int
    is_public: int
    start_row: int
    end_row: int
    score: float
    code: str
    code_length: int
    code_vector: float | None
    create_time: int
    uri: str
    range: Range
    symbol: str
    repo_id: str = ""
    match_row: int = 0  # the row that best shows why it was found
    match_rows: tuple[int, ...] = ()  # that one first, then others that are worth showing
    cell: int | None = None  # in a notebook, from 1


class HitPage(Record, frozen=True):
    content: list[Hit]
    current_page: int
    page_size: int
    total: int
    total_page: int
    count: int
    type: str
    ready: bool
    notices: list[str]
