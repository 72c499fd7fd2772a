"""The files under a root that belong in its index, each with a stamp that tells when it changes."""

import os
import stat
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from cachetools.func import ttl_cache

from ifly_ls.core.errors import InputError
from ifly_ls.core.files import IRREGULAR, Skipped, read_bytes
from ifly_ls.core.layers import PROJECT_FILE
from ifly_ls.core.settings import IndexSettings
from ifly_ls.core.text import decode
from ifly_ls.index.admission import refusal
from ifly_ls.privacy.exclusions import IGNORE_FILE, Exclusions
from ifly_ls.privacy.files import REASON, is_credential_file, is_suspect
from ifly_ls.workspace import git
from ifly_ls.workspace.ignoring import RULE_FILE, Ignoring

_SHAPING = frozenset({RULE_FILE, IGNORE_FILE, PROJECT_FILE, ".git"})
_UNWATCHED_SECONDS = 5  # how long the rules of a folder that nobody watches are trusted


@dataclass
class Listing:
    stamps: dict[str, str] = field(default_factory=dict)
    refused: dict[str, str] = field(default_factory=dict)  # why a listed file is not to be read
    folders: set[str] = field(default_factory=set)  # each with a last `/`, but the root is ""
    links: dict[str, Path] = field(default_factory=dict)  # and where each leads

    def refuse(self, path: str, reason: str) -> None:
        self.stamps[path] = self.refused[path] = reason


class Tree:
    """Remembers the rules that it has read, so make a new one when they may have changed."""

    def __init__(self, root: Path, settings: IndexSettings, earlier: "Tree | None" = None) -> None:
        """An `earlier` tree's exclusions stand in for those that cannot be read now."""
        self.root, self.settings = root, settings
        self._real = Path(os.path.realpath(root))
        self._identity = _identity(self._real)
        last = earlier.exclusions if earlier else None
        self.exclusions: Exclusions = Exclusions(self._real, settings.exclude, last)
        # A root inside a folder of secrets does not make them ordinary files.
        above = self._real.relative_to(git.work_tree(self._real) or self._real.parent)
        self._above = "".join(f"{part}/" for part in above.parts)
        self._withheld: dict[str, bool] = {}

    @cached_property
    def _ignoring(self) -> Ignoring:
        ignoring = Ignoring(self._real, self.settings)
        for file in self.exclusions.files_above:
            ignoring.rest_on(file)
        return ignoring

    def scan(self, before_reading: Callable[[str], None] = lambda folder: None) -> Listing:
        listing, pending = Listing(), [""]
        while pending:
            folder = pending.pop()
            listing.folders.add(folder)
            before_reading(folder)
            try:
                with os.scandir(f"{self._real}/{folder}") as entries:
                    kinds = [(folder + entry.name, _is_folder(entry)) for entry in entries]
            except OSError as error:
                if not isinstance(error, FileNotFoundError | NotADirectoryError):
                    listing.refuse(folder[:-1] or ".", f"unreadable: {error.strerror}")
                continue
            for path, is_folder in kinds:
                if not self.ignores(path, is_folder):
                    pending.append(f"{path}/") if is_folder else self._examine(listing, path)
        return listing

    def revise(self, listing: Listing, paths: Collection[str]) -> list[str] | None:
        """Bring these paths' entries up to date, and give those that count.

        None if more may have changed than these very files: then it takes a new scan.
        """
        if any(self._reshapes(listing, path) for path in paths):
            return None
        touched = {path for path in paths if path and not self.ignores(path)}
        if listing.links and touched:
            targets = {self._real / path for path in touched}
            touched.update(link for link, target in listing.links.items() if target in targets)
        for path in paths:
            self._withheld.pop(path, None)
        for path in touched:
            listing.stamps.pop(path, None)
            listing.refused.pop(path, None)
            self._examine(listing, path)
        return list(touched)

    def is_outdated(self) -> bool:
        """Whether something has changed that a watch on the root's folders does not show."""
        return _identity(self.root) != self._identity or self._ignoring.is_outdated()

    def ignores(self, path: str, is_folder: bool = False) -> bool:
        return self._ignoring.ignores(path, is_folder) or self.exclusions.excludes(path, is_folder)

    def withholds(self, path: str) -> bool:
        """Whether a path is secret, ignored or excluded, or leads to such a file or outside."""
        if (verdict := self._withheld.get(path)) is None:
            verdict = self.ignores(path) or self.is_secret(path) or bool(self._link_refusal(path))
            self._withheld[path] = verdict
        return verdict

    def is_secret(self, path: str) -> bool:
        """Only a file with a suspect name is read here. Others are judged when they are used."""
        if not is_suspect(self._above + path):
            return False
        data = b""
        with suppress(Skipped):
            data = read_bytes(self._real / path, self.settings.max_file_bytes)
        return is_credential_file(self._above + path, decode(data, self.settings.encoding))

    def _reshapes(self, listing: Listing, path: str) -> bool:
        folder, slash, name = path.rpartition("/")
        if folder + slash not in listing.folders:  # ignored, or new and not reported yet
            return not self.ignores(folder, is_folder=True)
        if name in _SHAPING or f"{path}/" in listing.folders or path in listing.links:
            return True
        try:
            mode = os.lstat(f"{self._real}/{path}").st_mode
        except OSError:
            return False
        is_folder = stat.S_ISDIR(mode)
        if is_folder and path in listing.stamps:
            return True
        return (is_folder or stat.S_ISLNK(mode)) and not self.ignores(path, is_folder)

    def _examine(self, listing: Listing, path: str) -> None:
        file = f"{self._real}/{path}"
        try:
            status = os.lstat(file)
            if stat.S_ISLNK(status.st_mode):
                listing.links[path] = Path(os.path.realpath(file))
                if reason := self._link_refusal(path):
                    return listing.refuse(path, reason)
                status = Path(file).stat()
        except OSError as error:
            is_gone = isinstance(error, FileNotFoundError | NotADirectoryError)
            if path in listing.links or not is_gone:
                listing.refuse(path, f"unreadable: {error.strerror}")
            return None
        if not stat.S_ISREG(status.st_mode):
            # A link to a folder: that is indexed under its own name.
            return None if stat.S_ISDIR(status.st_mode) else listing.refuse(path, IRREGULAR)
        if self.is_secret(path):
            return listing.refuse(path, REASON)
        if reason := refusal(self._above + path, status.st_size, self.settings.max_file_bytes):
            return listing.refuse(path, reason)
        listing.stamps[path] = stamp(status)
        return None

    def _link_refusal(self, path: str) -> str | None:
        """Why what a path leads to may not be read, though the path itself looks harmless."""
        target = Path(os.path.realpath(self._real / path))
        if target == self._real / path:
            return None
        if not target.is_relative_to(self._real):
            return "a link that leads outside the root"
        inside = target.relative_to(self._real).as_posix()
        if self.is_secret(inside):
            return REASON
        return "a link to an ignored file" if self.ignores(inside) else None


def tree_around(file: Path, settings: IndexSettings) -> tuple[Tree, str]:
    """For a file in no workspace folder: its repository's tree or its folder's, and its path."""
    real = Path(os.path.realpath(file))
    top = git.work_tree(real.parent) or real.parent
    return _recent_tree(top, settings), real.relative_to(top).as_posix()


def check_named(file: Path, settings: IndexSettings) -> None:
    """Refuse a secret or excluded file. A person may name one that git merely ignores."""
    for place in (Path(os.path.realpath(file.parent), file.name), Path(os.path.realpath(file))):
        tree = Tree(place.parent, settings)
        if tree.is_secret(place.name):
            raise InputError("it may hold credentials.")
        if tree.exclusions.excludes(place.name, place.is_dir()):
            raise InputError(
                tree.exclusions.fault or f"{IGNORE_FILE} or index.exclude excludes it."
            )


@ttl_cache(maxsize=16, ttl=_UNWATCHED_SECONDS)
def _recent_tree(root: Path, settings: IndexSettings) -> Tree:
    return Tree(root, settings)


def stamp(status: os.stat_result) -> str:
    # A clock of whole seconds cannot tell a second write from the first until it has moved on.
    unsure = status.st_mtime_ns % 10**9 == 0 and abs(time.time() - status.st_mtime) < 2
    times = f"{status.st_mtime_ns:x}-{status.st_ctime_ns:x}-{time.time_ns() if unsure else 0}"
    return f"{status.st_ino:x}-{status.st_size:x}-{times}"


def _is_folder(entry: os.DirEntry[str]) -> bool:
    """A real one: not a link, and not one of Windows' junctions, which can loop too."""
    if not entry.is_dir(follow_symlinks=False):
        return False
    return os.name != "nt" or os.path.realpath(entry.path) == os.path.normpath(entry.path)


def _identity(folder: Path) -> int | None:
    try:
        return folder.stat().st_ino
    except OSError:
        return None
