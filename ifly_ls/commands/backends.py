"""The two places where a repository can be kept, behind the same calls."""

import threading
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from ifly_ls.catalog.records import CODE, Collection, File, Kinds, NotFound
from ifly_ls.catalog.remotes import Login
from ifly_ls.commands.table import Call
from ifly_ls.core.errors import Cancelled, IflyError, InputError
from ifly_ls.core.progress import Progress
from ifly_ls.team.client import API, OWN, REST, TeamClient, TeamError

_POLL_SECONDS = 0.3
_TOKEN_SECONDS = 90  # the server asks the git host first, which may be silent for 30 s


class LocalBackend:
    """The embedded catalog. Only `add` creates it."""

    def __init__(self, call: Call) -> None:
        self._call, self._local = call, call.session.catalog

    def collections(self, kinds: Kinds) -> list[Collection]:
        library = self._local.existing()
        return library.collections(kinds) if library else []

    def find(self, ref: str, kinds: Kinds = CODE) -> Collection | None:
        with suppress(NotFound):
            return library.find(ref, kinds) if (library := self._local.existing()) else None
        return None

    def find_clone(self, url: str, branch: str) -> Collection | None:
        library = self._local.existing()
        found = library.repositories.status(url, branch) if library else None
        return found if found and found.id else None

    def add(self, url: str, branch: str, name: str, login: Login | None) -> Collection:
        return self._local.created().repositories.add(url, branch, name, login)

    def reindex(self, id: str) -> Collection:
        return self._local.created().reindex(id)

    def set_token(self, id: str, login: Login) -> Collection:
        return self._local.created().repositories.set_token(id, login)

    def share(self, id: str, is_public: int) -> Collection:
        raise InputError("repo: it is kept on this machine; only a team server can share one.")

    def remove(self, id: str) -> Collection:
        return self._local.created().remove(id)

    def read(self, id: str, path: str) -> File:
        return self._local.created().read(id, path, whole=self._call.view.is_own)

    def follow(self, collection: Collection, wait: bool) -> Collection:
        """No server runs the job here, so this process does."""
        library, call = self._local.created(), self._call
        if not collection.status.busy:
            return collection
        if wait:
            library.jobs.finish(collection.id, call.report, call.cancelled)
            return library.find(collection.id)

        def finish() -> None:
            with suppress(IflyError):  # the job stays pending, and the status says so
                library.jobs.finish(collection.id, cancelled=self._local.closing)

        threading.Thread(target=finish, name="ifly-repository", daemon=True).start()
        return collection


class TeamBackend:
    def __init__(self, call: Call, team: TeamClient) -> None:
        self._call, self._team = call, team

    def collections(self, kinds: Kinds) -> list[Collection]:
        route = f"{API}/code/getUserRepos" if kinds == CODE else f"{REST}/doc/knowledgeList"
        listed = self._team.checked(self._team.pages(route), list[Collection])
        return [replace(collection, team=True) for collection in listed]

    def named(self, name: str) -> list[Collection]:
        listed = self._team.pages(f"{API}/code/getUserRepos", {"repoName": name})
        found = self._team.checked(listed, list[Collection])
        return [replace(c, team=True) for c in found if c.name == name]

    def find(self, ref: str, kinds: Kinds = CODE) -> Collection | None:
        try:
            return self._ask(
                f"{OWN}/collections/get", id=ref, kind="code" if kinds == CODE else None
            )
        except TeamError as error:
            if error.status != 404:
                raise
            return None

    def find_clone(self, url: str, branch: str) -> Collection | None:
        found = self._ask(f"{REST}/rag/codeK/personal/init/status", repoUrl=url, branch=branch)
        return found if found.id else None

    def add(self, url: str, branch: str, name: str, login: Login | None) -> Collection:
        token = {"accessToken": login.token, "username": login.username} if login else {}
        route = f"{REST}/rag/codeK/personal/auth"
        return self._ask(route, _TOKEN_SECONDS, repoUrl=url, branch=branch, repoName=name, **token)

    def reindex(self, id: str) -> Collection:
        return self._ask(f"{REST}/codeknowledge/reVectorized", id=id)

    def set_token(self, id: str, login: Login) -> Collection:
        return self._ask(f"{OWN}/repositories/token", _TOKEN_SECONDS, id=id, **login._asdict())

    def share(self, id: str, is_public: int) -> Collection:
        return self._ask(f"{OWN}/collections/share", id=id, isPublic=is_public)

    def remove(self, id: str) -> Collection:
        return self._ask(f"{OWN}/collections/remove", id=id)

    def read(self, id: str, path: str) -> File:
        return self._team.get(File, f"{OWN}/collections/read", {"id": id, "path": path})

    def follow(self, collection: Collection, wait: bool) -> Collection:
        while wait and collection.status.busy:
            self._call.report(Progress("Indexing on the server", collection.done, collection.total))
            if self._call.cancelled.wait(_POLL_SECONDS):
                raise Cancelled
            collection = self._ask(f"{OWN}/collections/get", id=collection.id)
        return collection

    def _ask(self, route: str, seconds: float = 30, **body: Any) -> Collection:
        return replace(self._team.get(Collection, route, body, timeout=seconds), team=True)


Backend = LocalBackend | TeamBackend


def backends(call: Call) -> list[Backend]:
    """This machine first."""
    team = TeamClient.of(call.snapshot.settings)
    return [LocalBackend(call), TeamBackend(call, team)] if team else [LocalBackend(call)]
