"""A user's cloned repositories, and their tokens. A token that works is never given up untried."""

import itertools
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from msgspec.structs import replace

from ifly_ls.catalog import logins, tables
from ifly_ls.catalog.access import Access
from ifly_ls.catalog.clone import default_branch
from ifly_ls.catalog.git import FetchError, Link
from ifly_ls.catalog.records import CLONES, CODE, Collection, Status, label
from ifly_ls.catalog.remotes import (
    Login,
    Remote,
    UnsupportedProtocol,
    absent,
    check_branch,
    parse_remote,
    repo_key,
    web_remote,
)
from ifly_ls.catalog.stores.store import Transaction
from ifly_ls.core.errors import InputError

_KEPT = "The stored token was kept."
_HOSTS_AT_ONCE = 4


class Repositories:
    def __init__(self, access: Access) -> None:
        self._access, self._user, self._store = access, access.user, access.catalog.store

    def with_key(self, key: str) -> Collection | None:
        """Never two, so no two users' files mix: the user's own, and an upload before a clone."""
        found = self._access.where(CODE, "c.key = ?", key)
        return min(found, key=lambda c: (not c.owned, c.kind == "clone"), default=None)

    def status(self, url: str, branch: str = "") -> Collection:
        """Without a branch, any branch will do. The user's own comes before a shared one."""
        with suppress(UnsupportedProtocol):
            found = [c for c in self._clones_of(web_remote(url)) if branch in ("", c.branch)]
            if found:
                return min(found, key=lambda c: not c.owned)
        return absent(url, branch)

    def add(
        self,
        url: str,
        branch: str = "",
        name: str = "",
        login: Login | None = None,
        repo_type: int | None = None,
    ) -> Collection:
        """Queues the clone. Adding one again updates it, or corrects its mistyped branch.

        If the host must be asked first and that fails, nothing changes, and the result says why.
        """
        own, branch = self._own_clones_of(web_remote(url)), check_branch(branch)
        remote = web_remote(url) if own else parse_remote(url)  # no new one by an SSH address
        if guard := self._access.catalog.guard:
            guard.resolve(remote.url)
        login = remote.login_with(login)
        same = next((c for c in own if c.branch == branch), None)
        same = same or next((c for c in own if c.repo_key == repo_key(remote.url, branch)), None)
        try:
            if login and login.token and self._would_lose_a_token(own, login):
                self._try(remote, login)
            if not same and own and not (branch and all(c.branch for c in own)):
                default = self._default_branch(remote, login)
                branch = branch or default
                same = next((c for c in own if (c.branch or default) == branch), None)
        except FetchError as error:
            return _failed(same or absent(remote.url, branch), error)

        key = same.repo_key if same else repo_key(remote.url, branch)
        mistyped = None if same else next(filter(_is_mistyped, own), None)
        free = self._free_name(remote, branch, mistyped.repo_key if mistyped else key, name)
        with self._store.writing() as db:
            if mistyped:
                tables.change(db, mistyped.id, key=key, branch=branch)
            id, _ = tables.claim(db, self._user, "clone", key, free)
            tables.change(
                db,
                id,
                url=remote.url,
                branch=branch or None,
                name=name or None,
                repo_type=repo_type,
            )
            if login:
                logins.save(db, self._user.id, remote.identity, self._named(remote, login))
            tables.enqueue(db, id, fetch=True)
        return self._access.queued(id)

    def set_token(self, ref: str, login: Login) -> Collection:
        """For one repository, in all its branches. Those that lacked a token are tried again."""
        collection = self._access.own(ref, CLONES)
        remote = parse_remote(collection.repo_url)
        clones, login = self._own_clones_of(remote), self._named(remote, login.checked())
        try:
            if not all(map(_lacks_token, clones)):
                self._try(remote, login)
        except FetchError as error:
            return _failed(collection, error)
        with self._store.writing() as db:
            self._give(db, remote.identity, login, clones)
        return self._access.queued(collection.id)

    def set_host_token(self, login: Login, url: str = "") -> None:
        """For all the user's repositories on a host, those added later included."""
        by_host = defaultdict(list)
        for clone in self._access.where(CLONES, "c.owner = ?", self._user.id):
            by_host[parse_remote(clone.repo_url).origin].append(clone)
        if not url and len(by_host) > 1:
            raise InputError("repoUrl: it is needed, since your repositories are on several hosts.")
        for origin in [web_remote(url).origin] if url else list(by_host):
            self._replace_host_token(origin, login.checked(), by_host[origin])

    def forget_unused_tokens(self, db: Transaction, removed_url: str) -> None:
        sql = "SELECT url FROM collections WHERE owner = ? AND kind = 'clone'"
        left = [parse_remote(url) for (url,) in db.run(sql, self._user.id)]
        removed = parse_remote(removed_url)
        used = {scope for remote in left for scope in (remote.identity, remote.origin)}
        for scope in {removed.identity, removed.origin} - used:
            logins.forget(db, self._user.id, scope)

    def _replace_host_token(self, origin: str, login: Login, clones: list[Collection]) -> None:
        """A repository that the new token does not open keeps the one that it has."""

        def fault(remote: Remote) -> FetchError | None:
            try:
                self._try(remote, login)
            except FetchError as error:
                return error
            return None

        remotes = list({parse_remote(clone.repo_url) for clone in clones})
        login = self._named(remotes[0], login) if remotes else login
        faults = {}
        if not all(map(_lacks_token, clones)):
            with ThreadPoolExecutor(_HOSTS_AT_ONCE) as threads:
                tried = zip(remotes, threads.map(fault, remotes), strict=True)
                faults = {remote: error for remote, error in tried if error}
            if len(faults) == len(remotes):
                raise InputError(f"selfGitToken: {faults[remotes[0]]}")
        kept = {remote.identity: self._stored(remote) for remote in faults}
        with self._store.writing() as db:
            served = [c for c in clones if parse_remote(c.repo_url) not in faults]
            self._give(db, origin, login, served)
            for scope, old in kept.items():
                if old.token:
                    logins.save(db, self._user.id, scope, old)
        self._access.catalog.on_queued()

    def _give(self, db: Transaction, scope: str, login: Login, clones: list[Collection]) -> None:
        for clone in sorted(clones, key=lambda c: c.id):
            tables.hold(db, clone.id)
            # Some hosts answer "not found" to a wrong token; a fetch under way has the old one.
            if clone.status not in (Status.READY, Status.BRANCH_GONE):
                tables.enqueue(db, clone.id, fetch=True)
        for clone in clones:
            logins.forget(db, self._user.id, parse_remote(clone.repo_url).identity)
        logins.save(db, self._user.id, scope, login)

    def _stored(self, remote: Remote) -> Login:
        with self._store.reading() as db:
            return logins.find(db, self._user.id, remote)

    def _named(self, remote: Remote, login: Login | None) -> Login:
        """What is not given stays as it is stored. A name alone does not change a token's."""
        stored = self._stored(remote)
        if login and login.token:
            return Login(login.token, login.username or stored.username)
        return stored if stored.token or not login else login

    def _would_lose_a_token(self, clones: list[Collection], login: Login) -> bool:
        if all(map(_lacks_token, clones)):
            return False
        remote = parse_remote(clones[0].repo_url)
        return self._named(remote, login) != self._stored(remote)

    def _try(self, remote: Remote, login: Login) -> None:
        try:
            self._default_branch(remote, login)
        except FetchError as error:
            kept = f" {_KEPT}" if self._stored(remote).token else ""
            raise FetchError(f"{error}{kept}", error.status) from None

    def _default_branch(self, remote: Remote, login: Login | None) -> str:
        return default_branch(Link(remote, self._named(remote, login), self._access.catalog.guard))

    def _free_name(self, remote: Remote, branch: str, key: str, wanted: str) -> str:
        others = [c for c in self._access.collections(CODE) if c.owned and c.repo_key != key]
        taken = {c.name for c in others} | {"", ".", "*"}
        if wanted and label("name", wanted) in taken:
            raise InputError(f"name: {wanted!r} is taken.")
        plain = [remote.name, f"{remote.name}@{branch}" if branch else ""]
        numbered = (f"{remote.name}-{number}" for number in itertools.count(2))
        return next(name for name in itertools.chain(plain, numbered) if name not in taken)

    def _clones_of(self, remote: Remote) -> list[Collection]:
        spellings = (remote.identity, f"{remote.identity}.git")
        return self._access.where(CLONES, "c.url IN (?, ?)", *spellings)

    def _own_clones_of(self, remote: Remote) -> list[Collection]:
        return [clone for clone in self._clones_of(remote) if clone.owned]


def _lacks_token(clone: Collection) -> bool:
    return clone.status is Status.TOKEN_MISSING_OR_REFUSED


def _is_mistyped(clone: Collection) -> bool:
    return clone.status is Status.BRANCH_GONE and not clone.update_time


def _failed(collection: Collection, error: FetchError) -> Collection:
    return replace(collection, status=error.status, state=error.status.label, message=str(error))
