"""Addresses and branch names of git repositories, checked before git sees them."""

import hashlib
import re
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit

from ifly_ls.catalog.records import Collection, Status
from ifly_ls.core.errors import InputError

_PORTS = {"http": 80, "https": 443}
_SCP = re.compile(r"[\w.-]+@([^/:@]+):(?!:)/?(.+)")
_HOST = re.compile(r"\w[\w.-]*|[0-9a-f:.]+", re.ASCII)
# The rules of git-check-ref-format, and no leading dash.
_BAD_BRANCH = re.compile(r"^[-/.]|[/.]$|\.\.|//|/\.|\.lock(/|$)|@\{|^@$|[\x00-\x20\x7f~^:?*\[\\]")


class UnsupportedProtocol(InputError):
    def __init__(self) -> None:
        super().__init__(
            "Unsupported protocol: only HTTP and HTTPS repositories can be cloned. "
            "Give the https:// address, or git@host:path."
        )


class Login(NamedTuple):
    token: str
    username: str = ""

    def __repr__(self) -> str:
        return "Login(…)"


class Remote(NamedTuple):
    origin: str  # scheme, host and port
    path: str
    login: Login | None = None  # what was written into the address

    @property
    def url(self) -> str:
        return self.origin + self.path

    @property
    def identity(self) -> str:
        """The same for every spelling of one repository."""
        return self.url.removesuffix(".git")

    @property
    def name(self) -> str:
        return self.identity.rpartition("/")[2][:200]

    def may_have_token_of(self, other: "Remote") -> bool:
        return self.origin in (other.origin, other.origin.replace("http://", "https://", 1))


def parse_remote(url: str) -> Remote:
    """Errors never repeat the address, since it may hold a password."""
    url = url.strip()
    if short := _SCP.fullmatch(url):
        url = f"https://{short[1]}/{short[2].rstrip('/').removesuffix('.git')}.git"
    if not url:
        raise InputError("repoUrl: it is empty.")
    if not url.lower().startswith(("http://", "https://")):
        raise UnsupportedProtocol
    try:
        parts = urlsplit(url)
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
        path = quote(parts.path.rstrip("/"), safe="/%~+,=:")
        # A password with a bare slash would otherwise pass for a host and a path.
        stray = parts.query or parts.fragment or "@" in parts.path
        if stray or not url.isprintable() or not _HOST.fullmatch(host) or len(host + path) > 1000:
            raise ValueError
    except ValueError:
        raise InputError("repoUrl: expected an address like https://host/team/name.git.") from None
    origin = f"{parts.scheme}://{f'[{host}]' if ':' in host else host}"
    origin += "" if port in (None, _PORTS[parts.scheme]) else f":{port}"
    username, password = unquote(parts.username or ""), unquote(parts.password or "")
    login = Login(password, username) if password else Login(username) if username else None
    return Remote(origin, path, login)


def absent(url: str, branch: str = "") -> Collection:
    """What there is to say about a repository that was not added."""
    try:
        remote = parse_remote(url)
    except UnsupportedProtocol as error:
        status, message, name, url = Status.UNSUPPORTED_PROTOCOL, str(error), "", ""
    else:
        status, name, url = Status.NOT_ADDED, remote.name, remote.url
        message = f"{url} has not been added."
    return Collection(
        "", "clone", name, status, status.label, message, "", name, url, branch, owned=False
    )


def check_branch(branch: str) -> str:
    """The empty name stands for the remote's default branch."""
    if _BAD_BRANCH.search(branch) or len(branch.encode()) > 255:
        raise InputError(f"branch: {branch[:80]!r} is not a name that a git branch can have.")
    return branch


def repo_key(url_or_root: str, branch: str) -> str:
    try:
        place = parse_remote(url_or_root).identity
    except InputError:
        place = url_or_root
    return hashlib.sha256(f"{place}\n{branch}".encode(errors="replace")).hexdigest()[:32]
