"""What the catalog hands out. Commands and routes answer with these records as they are."""

import hashlib
import re
import time
from enum import IntEnum
from typing import Literal
from urllib.parse import quote, unquote

from ifly_ls.core.errors import IflyError, InputError
from ifly_ls.core.records import Record
from ifly_ls.core.text import with_lf

Kind = Literal["clone", "upload", "documents"]
Kinds = tuple[Kind, ...]
CLONES: Kinds = ("clone",)
UPLOADS: Kinds = ("upload",)
DOCUMENTS: Kinds = ("documents",)
CODE: Kinds = (*CLONES, *UPLOADS)
ALL: Kinds = (*CODE, *DOCUMENTS)

_CONTROL = re.compile(r"[\x00-\x1f\x7f]")


class NotFound(InputError):
    """It does not exist, or this user may not know that it does."""


class Removed(NotFound):
    def __init__(self) -> None:
        super().__init__("The collection has just been removed.")


class Forbidden(InputError):
    """The user can see it but does not own it."""


class OverQuota(InputError):
    def __init__(self, quota: int) -> None:
        super().__init__(
            f"That would pass your storage quota of {quota >> 20:,} MiB, so it was not stored. "
            "Remove what you no longer need, or ask the administrator for more (--quota-mib)."
        )


class Unavailable(IflyError):
    """The store cannot be used just now. The request is safe to repeat."""


class Status(IntEnum):
    NOT_ADDED = -4
    TOKEN_MISSING_OR_REFUSED = -3
    UNSUPPORTED_PROTOCOL = -2
    FAILED = -1
    PENDING = 0
    INDEXING = 1
    READY = 2
    BRANCH_GONE = 6

    @property
    def label(self) -> str:
        return self.name.lower().replace("_", " ")

    @property
    def busy(self) -> bool:
        return self in (Status.PENDING, Status.INDEXING)


class User(Record, frozen=True):
    id: str
    name: str
    enterprise: str


# Owns what is added without a server. It has no token and no colleagues.
LOCAL_USER = User("local", "local", "")


class Collection(Record, frozen=True):
    """A repository or a set of documents: files with text, under one owner."""

    id: str
    kind: Kind
    name: str
    status: Status
    state: str  # the status in words
    message: str = ""
    repo_key: str = ""
    repo_name: str = ""
    repo_url: str = ""
    branch: str = ""
    commit: str = ""
    files: int = 0
    done: int = 0  # of `total`, while indexing
    total: int = 0
    is_open: int = 2
    is_public: int = 0
    repo_type: int = 3
    owner: str = ""
    owned: bool = True
    team: bool = False
    create_time: int = 0
    update_time: int = 0  # grows whenever the index has changed; 0 until there is one


class File(Record, frozen=True):
    path: str
    text: str
    title: str = ""
    origin: str = ""  # tells the repositories of documents apart, where their paths do not


class Failure(Record, frozen=True):
    path: str
    reason: str


def withheld(path: str) -> Failure:
    return Failure(path, "it may hold credentials.")


def withheld_notice(path: str) -> str:
    return f"{path} was withheld: {withheld(path).reason}"


def hidden_notices(path: str, rows: list[int]) -> list[str]:
    where = f"row{'s' * (len(rows) > 1)} {', '.join(map(str, rows))}"
    return [f"{path}: a value was hidden in {where}."] if rows else []


class Added(Record, frozen=True):
    """What became of some documents."""

    collection: Collection | None  # None if nothing could be read
    added: list[str]
    replaced: list[str] = []  # those of `added` that held another text before  # noqa: RUF012
    failed: list[Failure] = []  # noqa: RUF012
    notices: list[str] = []  # noqa: RUF012


class DocumentHit(Record, frozen=True):
    collection: str
    path: str
    title: str
    heading: str
    page: int | None
    content: str
    score: float
    start_row: int
    end_row: int
    collection_id: str = ""


def file_uri(collection_id: str, path: str) -> str:
    return f"ifly://{collection_id}/{quote(path)}"


def split_file_uri(uri: str) -> tuple[str, str]:
    if not (parts := re.fullmatch(r"ifly://([^/]+)/(.+)", uri)):
        raise InputError("uri: expected that of a hit in an added repository, ifly://ID/PATH.")
    return parts[1], unquote(parts[2])


def content_hash(text: str) -> str:
    return hashlib.sha256(with_lf(text).encode()).hexdigest()


def now() -> int:
    return time.time_ns() // 1_000_000


def is_label(value: str, longest: int = 1024) -> bool:
    return bool(value.strip()) and len(value.encode()) <= longest and not _CONTROL.search(value)


def label(field: str, value: str, longest: int = 255) -> str:
    """A name that every store can keep and every terminal can show."""
    if not is_label(value, longest):
        raise InputError(f"{field}: expected 1 to {longest} bytes with no control character.")
    return value
