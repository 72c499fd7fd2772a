"""Cloned and uploaded repositories: adding them, their status, their tokens."""

from typing import Annotated, Literal

from msgspec import UNSET, Meta, UnsetType

from ifly_ls.catalog.records import CLONES, CODE, UPLOADS, Collection, Status
from ifly_ls.catalog.remotes import Login, UnsupportedProtocol, absent
from ifly_ls.catalog.uploads import Upload
from ifly_ls.core.records import Record
from ifly_ls.server.bodies import Name, Page, Paging, Text, page_of
from ifly_ls.server.table import API, OWN, REST, Caller, route

Token = Annotated[str, Meta(max_length=8192)]
Batch = Annotated[list[Upload], Meta(max_length=50)]


class RepositoryFilter(Paging, frozen=True, kw_only=True):
    repo_name: Text = ""


class Accepted(Record, frozen=True):
    accepted: int
    notices: list[str] | UnsetType = UNSET  # the files withheld, and the rows with a hidden value


class KeyRequest(Record, frozen=True):
    repo_key: Name
    force: bool = False


class StatusRequest(Record, frozen=True):
    repo_url: Name
    branch: Text = ""


class CloneRequest(StatusRequest, frozen=True):
    access_token: Token = ""
    username: Text = ""
    repo_name: Text = ""
    repo_type: Annotated[int, Meta(ge=0, le=1000)] | None = None


class ReindexRequest(Record, frozen=True):
    id: Name
    is_open: Literal[0, 1, 2] | None = None
    is_public: Literal[0, 1] | None = None


class HostTokenRequest(Record, frozen=True):
    self_git_token: Annotated[str, Meta(max_length=8192, pattern=r"\S")]
    username: Text = ""
    repo_url: Text = ""


class TokenRequest(Record, frozen=True):
    id: Name
    token: Token
    username: Text = ""


@route(f"{API}/code/getUserRepos")
def list_repositories(caller: Caller, request: RepositoryFilter) -> Page[Collection]:
    """The repositories that the user may see. `repoName` is a part of the name."""
    part = request.repo_name.casefold()
    found = [c for c in caller.library.collections(CODE) if part in c.name.casefold()]
    return page_of(found, request)


@route(f"{REST}/rag/codeK/codeKnowledgeList")
def list_clones(caller: Caller, request: Paging) -> Page[Collection]:
    """The cloned repositories that the user may see."""
    return page_of(caller.library.collections(CLONES), request)


@route(f"{API}/rag/incbatchload", lane="bulk")
def upload_files(caller: Caller, request: Batch) -> Accepted:
    """Store or delete up to 50 files, all or nothing. A new `repoKey` makes a repository.

    Secrets and binary, minified or oversized files are accepted and not kept.
    """
    return Accepted(len(request), caller.library.upload(request) or UNSET)


@route(f"{REST}/rag/repoKeyDialogEnable")
def is_searchable(caller: Caller, request: KeyRequest) -> bool:
    """Whether all that was accepted from this user under the key can be searched."""
    found = caller.library.repositories.with_key(request.repo_key)
    return bool(found and found.owned and found.status is Status.READY)


@route(f"{REST}/rag/repoKeyEnable")
def needs_full_upload(caller: Caller, request: KeyRequest) -> bool:
    """Whether every file must be uploaded."""
    found = caller.library.repositories.with_key(request.repo_key)
    return request.force or not (found and found.owned and found.kind in UPLOADS)


@route(f"{REST}/rag/codeK/personal/auth", lane="slow")
def add_clone(caller: Caller, request: CloneRequest) -> Collection:
    """Clone and index a branch, as a job. Without `branch`, the remote's default one."""
    login = Login(request.access_token, request.username)
    try:
        return caller.library.repositories.add(
            request.repo_url, request.branch, request.repo_name, login, request.repo_type
        )
    except UnsupportedProtocol:
        return absent(request.repo_url, request.branch)


@route(f"{REST}/rag/codeK/personal/init/status")
def clone_status(caller: Caller, request: StatusRequest) -> Collection:
    """Where a clone stands."""
    return caller.library.repositories.status(request.repo_url, request.branch)


@route(f"{REST}/codeknowledge/reVectorized", lane="slow")
def reindex(caller: Caller, request: ReindexRequest) -> Collection:
    """Fetch and index again, as a job, and change who may see it."""
    collection = caller.library.share(request.id, request.is_public, request.is_open)
    return caller.library.reindex(collection.id)


@route(f"{REST}/rag/codeK/updateGitToken", lane="slow")
def set_host_token(caller: Caller, request: HostTokenRequest) -> bool:
    """Replace the user's token for a git host. Clones that lacked one are tried again."""
    login = Login(request.self_git_token, request.username)
    caller.library.repositories.set_host_token(login, request.repo_url)
    return True


@route(f"{OWN}/repositories/token", lane="slow")
def set_token(caller: Caller, request: TokenRequest) -> Collection:
    """Replace the token of one repository."""
    return caller.library.repositories.set_token(request.id, Login(request.token, request.username))
