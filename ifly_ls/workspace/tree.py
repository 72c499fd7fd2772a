"""The files under a root that git would not ignore, found with or without git."""

import os
import stat
import time
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from ifly_ls.core.settings import IndexSettings
from ifly_ls.index.admission import SECRET, is_secret, refusal
from ifly_ls.workspace import git
from ifly_ls.workspace.patterns import Patterns

RULE_FILES = (".gitignore", ".iflyignore")
_NEVER = frozenset({".git", ".hg", ".svn", ".jj"})


@dataclass(frozen=True)
class _Rules:
    """What holds for the entries of one folder. Paths are from the top of the work tree."""

    git: tuple[Patterns, ...] = ()  # the strongest last
    ours: tuple[Patterns, ...] = ()
    tracked: frozenset[str] = frozenset()  # with the folders above them
    ignored: bool = False  # git ignores the folder itself
    included: bool = False  # `index.include` names it


@dataclass
class Listing:
    stamps: dict[str, str] = field(default_factory=dict)
    refused: dict[str, str] = field(default_factory=dict)  # why a listed file is not to be read


class Tree:
    """Remembers the rules that it has read, so make a new one when they may have changed."""

    def __init__(self, root: Path, settings: IndexSettings) -> None:
        self.root, self._settings = root, settings
        self._real = Path(os.path.realpath(root))
        self._top = git.work_tree(self._real) or self._real
        self._start_at(self._top)
        # A root that its repository ignores was opened on purpose, and stands alone.
        if self._prefix and (not (rules := self._rules_in(self._prefix)) or rules.ignored):
            self._start_at(self._real)

    def scan(self) -> Listing:
        listing, pending = Listing(), [""]
        while pending:
            folder = pending.pop()
            rules = self._rules_in(self._prefix + folder)
            if rules is None:
                continue
            try:
                with os.scandir(self._real / folder) as entries:
                    kinds = [(e.name, e.is_dir(follow_symlinks=False)) for e in entries]
            except OSError as error:
                if folder and not isinstance(error, FileNotFoundError):
                    _refuse(listing, folder.removesuffix("/"), f"unreadable: {error.strerror}")
                continue
            for name, is_folder in kinds:
                if is_folder:
                    pending.append(f"{folder}{name}/")
                elif self._admits(rules, self._prefix + folder + name):
                    self.examine(listing, folder + name)
        return listing

    def examine(self, listing: Listing, path: str) -> None:
        """Bring one file's entry up to date."""
        listing.stamps.pop(path, None)
        listing.refused.pop(path, None)
        file = f"{self._real}/{path}"
        try:
            status = os.lstat(file)
            if stat.S_ISLNK(status.st_mode):
                if reason := self.link_refusal(path):
                    return _refuse(listing, path, reason)
                status = os.stat(file)  # noqa: PTH116
        except OSError as error:
            if not isinstance(error, FileNotFoundError | NotADirectoryError) or os.path.lexists(
                file
            ):
                _refuse(listing, path, f"unreadable: {error.strerror}")
            return None
        if stat.S_ISDIR(status.st_mode):  # a link to a folder that is indexed under its own name
            return None
        if reason := refusal(path, status.st_size, self._settings.max_file_bytes):
            return _refuse(listing, path, reason)
        listing.stamps[path] = stamp(status)
        return None

    def link_refusal(self, path: str) -> str | None:
        """Why what a path leads to may not be read, though the path itself looks harmless."""
        target = Path(os.path.realpath(self._real / path))
        if target == self._real / path:
            return None
        if not target.is_relative_to(self._real):
            return "a link that leads outside the root"
        inside = target.relative_to(self._real).as_posix()
        if is_secret(inside):
            return SECRET
        return "a link to an ignored file" if self.ignores(inside) else None

    def ignores(self, path: str, is_folder: bool = False) -> bool:
        if is_folder:
            return self._rules_in(f"{self._prefix}{path}/") is None
        rules = self._rules_in(self._prefix + path[: path.rfind("/") + 1])
        return rules is None or not self._admits(rules, self._prefix + path)

    def _start_at(self, top: Path) -> None:
        self._top = top
        self._prefix = "".join(f"{part}/" for part in self._real.relative_to(top).parts)
        self._exclude = Patterns(self._settings.exclude, self._prefix)
        self._include = Patterns(self._settings.include, self._prefix)
        self._known: dict[str, _Rules | None] = {"": self._enter(_Rules(), "")}

    def _rules_in(self, folder: str) -> _Rules | None:
        """None for a folder of which nothing is indexed."""
        end = 0
        while folder not in self._known:
            start, end = end, folder.index("/", end) + 1
            if folder[:end] not in self._known:
                above = self._known[folder[:start]]
                self._known[folder[:end]] = above and self._descend(above, folder[: end - 1])
        return self._known[folder]

    def _descend(self, above: _Rules, path: str) -> _Rules | None:
        if self._excluded(above, path, True):
            return None
        ignored = above.ignored or _named(above.git, path, True)
        included = self._included(above, path, True)
        if ignored and path not in above.tracked and not self._include:
            return None
        return self._enter(replace(above, ignored=ignored, included=included), f"{path}/")

    def _enter(self, rules: _Rules, folder: str) -> _Rules:
        place = self._top / folder
        is_repository = os.path.lexists(place / ".git")
        if (is_repository and not rules.ignored) or not folder:
            excludes = git.exclude_files(place if is_repository else None)
            files = [folder + path for path in git.tracked(place)] if is_repository else []
            rules = replace(
                rules,
                git=tuple(filter(None, (Patterns.read(file, folder) for file in excludes))),
                tracked=_with_folders(files),
            )
        gits, ours = (Patterns.read(place / name, folder) for name in RULE_FILES)
        if gits:
            rules = replace(rules, git=(*rules.git, gits))
        return replace(rules, ours=(*rules.ours, ours)) if ours else rules

    def _admits(self, rules: _Rules, path: str) -> bool:
        if self._excluded(rules, path, False):
            return False
        if path in rules.tracked or self._included(rules, path, False):
            return True
        return not (rules.ignored or _named(rules.git, path, False))

    def _excluded(self, rules: _Rules, path: str, is_folder: bool) -> bool:
        if len(path) < len(self._prefix):
            return False
        if path.rpartition("/")[2] in _NEVER:
            return True
        return _named(rules.ours, path, is_folder) or bool(self._exclude.verdict(path, is_folder))

    def _included(self, rules: _Rules, path: str, is_folder: bool) -> bool:
        verdict = self._include.verdict(path, is_folder)
        return rules.included if verdict is None else verdict


def stamp(status: os.stat_result) -> str:
    # A clock of whole seconds cannot tell a second write from the first until it has moved on.
    unsure = status.st_mtime_ns % 10**9 == 0 and abs(time.time() - status.st_mtime) < 2
    marks = (status.st_size, status.st_mtime_ns, status.st_ctime_ns, time.time_ns() * unsure)
    return "-".join(map(str, marks))


def _refuse(listing: Listing, path: str, reason: str) -> None:
    listing.stamps[path] = listing.refused[path] = reason


def _named(layers: tuple[Patterns, ...], path: str, is_folder: bool) -> bool:
    for patterns in reversed(layers):
        if (verdict := patterns.verdict(path, is_folder)) is not None:
            return verdict
    return False


def _with_folders(files: Iterable[str]) -> frozenset[str]:
    paths: set[str] = set()
    for path in files:
        while path and path not in paths:
            paths.add(path)
            path = path.rpartition("/")[0]
    return frozenset(paths)
