"""Other repositories: adding them, keeping them fresh, and reading their files."""

import os
import re
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from ifly_ls.catalog.records import CODE, DOCUMENTS, UPLOADS, Collection, Kinds, NotFound, Status
from ifly_ls.catalog.remotes import (
    Login,
    UnsupportedProtocol,
    absent,
    check_branch,
    is_ssh,
    repo_key,
    web_remote,
)
from ifly_ls.commands.backends import Backend, TeamBackend, backends
from ifly_ls.commands.table import Call, NoArguments, command
from ifly_ls.core.errors import InputError
from ifly_ls.core.records import Record
from ifly_ls.team.client import TeamError
from ifly_ls.workspace import git

_ADDRESS = re.compile(r"://|::|@.*:|^[\w.-]+:\S*/|^[/~]|^\.\.?/|^[A-Za-z]:[\\/]")


class _Here(Record, frozen=True, kw_only=True):
    root: str = ""  # whose remote and branch are the defaults, if not the workspace's


class _Credentials(_Here, frozen=True, kw_only=True):
    token: str = ""
    token_env: str = ""
    username: str = ""
    wait: bool = True

    @property
    def login(self) -> Login:
        token = self.token or os.environ.get(self.token_env, "")
        if self.token_env and not token.strip():
            # Not repeated: people give the token itself here by mistake.
            raise InputError("tokenEnv: no variable of that name holds a token.")
        return Login(token, self.username)


class AddArguments(_Credentials, frozen=True, kw_only=True):
    url: str = ""
    branch: str = ""
    name: str = ""
    local: bool = False


class RepoArguments(_Here, frozen=True, kw_only=True):
    repo: str = ""  # an id, a name or a URL; by default the workspace's own remote
    branch: str = ""


class ReindexArguments(RepoArguments, frozen=True, kw_only=True):
    wait: bool = True


class TokenArguments(_Credentials, frozen=True, kw_only=True):
    repo: str = ""


class RemoveArguments(_Here, frozen=True, kw_only=True):
    repo: str
    branch: str = ""


class ShareArguments(RemoveArguments, frozen=True, kw_only=True):
    is_public: Literal[0, 1]


class RepositoryList(Record, frozen=True):
    repositories: list[Collection]
    notices: list[str]


class KnowledgeList(Record, frozen=True):
    code_knowledge: list[Collection]
    document_knowledge: list[Collection]
    notices: list[str]


@command("ifly.repo.add", AddArguments, bare="url")
def add(call: Call, arguments: AddArguments) -> Collection:
    """Clone and index a branch: on the team server if there is one, else on this machine."""
    url, branch = (arguments.url, "") if arguments.url else _own_remote(call, arguments.root, "url")
    remote, branch = web_remote(url), check_branch(arguments.branch or branch)
    backend = backends(call)[0 if arguments.local else -1]
    if is_ssh(url) and not backend.find_clone(remote.url, ""):
        raise UnsupportedProtocol  # such an address can name a repository, but cannot be cloned
    added = backend.add(remote.url, branch, arguments.name, remote.login_with(arguments.login))
    return backend.follow(added, arguments.wait)


@command("ifly.repo.list")
def list_repositories(call: Call, _: NoArguments) -> RepositoryList:
    """The added repositories, then the team's."""
    notices: list[str] = []
    return RepositoryList(_listed(call, CODE, notices), notices)


@command("ifly.knowledgeList")
def list_knowledge(call: Call, _: NoArguments) -> KnowledgeList:
    """The repositories and document collections that a question can draw on."""
    notices: list[str] = []
    return KnowledgeList(_listed(call, CODE, notices), _listed(call, DOCUMENTS, notices), notices)


@command("ifly.repo.status", RepoArguments, bare="repo")
def status(call: Call, arguments: RepoArguments) -> Collection:
    """Where a repository stands; one that was not added has status -4."""
    try:
        return locate(call, arguments.repo, arguments.branch, root=arguments.root)[1]
    except _Absent as missing:
        return missing.collection


@command("ifly.repo.reindex", ReindexArguments, bare="repo")
def reindex(call: Call, arguments: ReindexArguments) -> Collection:
    """Fetch and update what changed. The old index serves until the new one is whole."""
    backend, found = locate(call, arguments.repo, arguments.branch, root=arguments.root)
    return backend.follow(backend.reindex(found.id), arguments.wait)


@command("ifly.repo.token", TokenArguments)
def token(call: Call, arguments: TokenArguments) -> Collection:
    """Replace a repository's token, and try again if it lacked one."""
    if not (login := arguments.login).token:
        raise InputError("token: give it, or tokenEnv.")
    backend, found = locate(call, arguments.repo, root=arguments.root)
    return backend.follow(backend.set_token(found.id, login), arguments.wait)


@command("ifly.repo.share", ShareArguments)
def share(call: Call, arguments: ShareArguments) -> Collection:
    """Show a repository on the team server to your enterprise, or stop that."""
    backend, found = locate(call, _named(arguments.repo), arguments.branch, root=arguments.root)
    return backend.share(found.id, arguments.is_public)


@command("ifly.repo.remove", RemoveArguments, bare="repo")
def remove(call: Call, arguments: RemoveArguments) -> Collection:
    """Delete all that was stored for a repository."""
    backend, found = locate(call, _named(arguments.repo), arguments.branch, root=arguments.root)
    return backend.remove(found.id)


class _Absent(NotFound):
    def __init__(self, collection: Collection) -> None:
        super().__init__(collection.message)
        self.collection = collection


def locate(
    call: Call, repo: str, branch: str = "", kinds: Kinds = CODE, root: str = ""
) -> tuple[Backend, Collection]:
    if not repo:
        repo, own_branch = _own_remote(call, root, "repo")
        branch = branch or own_branch
    if not _ADDRESS.search(repo):
        for backend in backends(call):
            pushed = _pushed_branch(backend, repo, branch, _remotes(call, root))
            if found := pushed or backend.find(repo, kinds):
                return backend, found
        raise _Absent(_not_added(repo))
    try:
        url = web_remote(repo).url
    except UnsupportedProtocol:
        raise _Absent(absent(repo, branch)) from None
    for backend in backends(call):
        if found := backend.find_clone(url, branch):
            return backend, found
    raise _Absent(absent(repo, branch))


def _pushed_branch(
    backend: Backend, name: str, branch: str, here: list[tuple[str, str]]
) -> Collection | None:
    """Each pushed branch has its repository's name. That means the current one, or `branch`."""
    if not isinstance(backend, TeamBackend) or not (branch or here):
        return None
    pushed = [c for c in backend.named(name) if c.owned and c.kind in UPLOADS]
    remotes = {repo_key(c.repo_url, "") for c in pushed}
    branch = branch or next((own for url, own in here if repo_key(url, "") in remotes), "")
    meant = [c for c in pushed if c.branch == branch]
    if pushed and branch and not meant:
        others = ", ".join(sorted(c.branch for c in pushed)[:10])
        message = f"The branch {branch} of {name} has not been pushed; --branch takes {others}."
        raise _Absent(replace(_not_added(name), message=message))
    return meant[0] if branch and len(meant) == 1 else None


def _not_added(name: str) -> Collection:
    state, message = Status.NOT_ADDED, f"There is no repository {name!r}."
    return Collection("", "clone", name, state, state.label, message, owned=False)


def _own_remote(call: Call, root: str, field: str) -> tuple[str, str]:
    for url, branch in _remotes(call, root):
        return web_remote(url).url if is_ssh(url) else url, branch
    place = root or "the workspace"
    raise InputError(f"{field}: give the repository's address, since {place} has no git remote.")


def _remotes(call: Call, root: str) -> list[tuple[str, str]]:
    """Each with its current branch."""
    folders = [
        (folder.repository.url, folder.repository.branch) for folder in call.snapshot.folders
    ]
    return [(url, branch) for url, branch in ([git.origin(Path(root))] if root else folders) if url]


def _named(repo: str) -> str:
    if not repo.strip():
        raise InputError("repo: it is empty.")
    return repo


def _listed(call: Call, kinds: Kinds, notices: list[str]) -> list[Collection]:
    """After one fault the team server is not waited for again."""
    found = []
    for backend in backends(call)[: 1 if notices else None]:
        try:
            found += backend.collections(kinds)
        except TeamError as error:
            notices.append(str(error))
    return found
