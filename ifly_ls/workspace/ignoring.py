"""Which paths under a root git would ignore, with or without git, less those of `index.include`."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from ifly_ls.core import folders
from ifly_ls.core.files import state_of
from ifly_ls.core.patterns import Patterns
from ifly_ls.core.settings import IndexSettings
from ifly_ls.workspace import git

RULE_FILE = ".gitignore"
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")
_NEVER = frozenset({".git", ".hg", ".svn", ".jj"})


@dataclass(frozen=True)
class _Rules:
    """What holds for the entries of one folder. Paths are from the top of the work tree."""

    git: tuple[Patterns, ...] = ()  # the strongest last
    tracked: frozenset[str] = frozenset()  # with the folders above them
    repository: Path | None = None  # what its work trees share
    fold_case: bool = False
    ignored: bool = False  # git ignores the folder itself
    included: bool = False  # `index.include` names it


class Ignoring:
    """Remembers the rules that it has read, so make a new one when they may have changed."""

    def __init__(self, root: Path, settings: IndexSettings) -> None:
        """`root` has no link in it."""
        self._root, self._settings = root, settings
        self._sources: dict[Path, object] = {}  # of rules, where no watch on the root sees them
        self._indexes: dict[Path, tuple[Path, int]] = {}  # git's: its top, a hash of its paths
        self._start_at(git.work_tree(root) or root)
        # A root that its repository ignores was opened on purpose, and stands alone.
        if self._prefix and (not (rules := self._rules_in(self._prefix)) or rules.ignored):
            self._start_at(root)

    def ignores(self, path: str, is_folder: bool = False) -> bool:
        path = self._prefix + path
        if is_folder:
            return self._rules_in(f"{path}/") is None
        rules = self._rules_in(path[: path.rfind("/") + 1])
        if rules is None or self._is_never_read(path):
            return True
        if path in rules.tracked or self._included(rules, path, False):
            return False
        return rules.ignored or _named(rules.git, path, False)

    def is_outdated(self) -> bool:
        """Whether git's state, or rules from outside the root, have changed."""
        for file, known in list(self._sources.items()):
            if (now := state_of(file)) != known:
                # Every `git status` may write the index, mostly with the same paths.
                top, paths = self._indexes.get(file, (None, 0))
                if top is None or hash(tuple(git.tracked(top))) != paths:
                    return True
                self._sources[file] = now
        return False

    def rest_on(self, file: Path) -> None:
        self._sources[file] = state_of(file)

    def _start_at(self, top: Path) -> None:
        self._top = top
        self._prefix = "".join(f"{part}/" for part in self._root.relative_to(top).parts)
        self._include = Patterns(self._settings.include, self._prefix)
        # Indexing what indexing writes would never end.
        own = (folders.cache_folder(), folders.models_folder(), folders.data_folder())
        real = (Path(os.path.realpath(folder)) for folder in own)
        self._own = {f.relative_to(top).as_posix() for f in real if f.is_relative_to(top)}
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
        if self._is_never_read(path):
            return None
        ignored = above.ignored or _named(above.git, path, True)
        if self._is_foreign(above, path):
            ignored, above = True, replace(above, tracked=frozenset())
        included = self._included(above, path, True)
        is_wanted = included or path in above.tracked
        if ignored and not (is_wanted or self._include.may_name_below(path)):
            return None
        if (ignored, included) != (above.ignored, above.included):
            above = replace(above, ignored=ignored, included=included)
        return self._enter(above, f"{path}/")

    def _is_foreign(self, above: _Rules, path: str) -> bool:
        """Installed packages, or a second copy of the code: either would bury the project's own."""
        place = f"{self._top}/{path}"
        if path.rpartition("/")[2] == "node_modules":
            return True
        if any(os.path.lexists(f"{place}/{mark}") for mark in _ENVIRONMENT_MARKS):
            return True
        is_linked = os.path.isfile(f"{place}/.git")  # noqa: PTH113
        return is_linked and git.common_folder(Path(place)) == above.repository

    def _enter(self, rules: _Rules, folder: str) -> _Rules:
        place = f"{self._top}/{folder}"
        may_stand_alone = not rules.ignored or folder[:-1] in rules.tracked
        if not folder or (may_stand_alone and git.is_repository(place)):
            rules = self._of_repository(rules, folder)
        gits = self._read(folder, rules.fold_case)
        return replace(rules, git=(*rules.git, gits)) if gits else rules

    def _read(self, folder: str, fold_case: bool) -> Patterns | None:
        file = f"{self._top}/{folder}{RULE_FILE}"
        if len(folder) < len(self._prefix):
            self.rest_on(Path(file))
        if not os.path.lexists(file) or Path(file).is_symlink():  # git follows no link to rules
            return None
        return Patterns.read(file, folder, fold_case)

    def _of_repository(self, rules: _Rules, folder: str) -> _Rules:
        """A submodule or a nested repository has rules of its own."""
        top, files = self._top / folder, []
        setup = git.setup(top)
        for file in (*setup.excludes, *setup.others):
            self.rest_on(file)
        if setup.index_file:
            self.rest_on(setup.index_file)
            files = git.tracked(top)
            self._indexes[setup.index_file] = top, hash(tuple(files))
        excludes = (Patterns.read(file, folder, setup.fold_case) for file in setup.excludes)
        return replace(
            rules,
            git=tuple(filter(None, excludes)),
            tracked=_with_folders(folder + file for file in files),
            repository=git.common_folder(top),
            fold_case=setup.fold_case,
            ignored=False,
        )

    def _is_never_read(self, path: str) -> bool:
        is_inside = len(path) >= len(self._prefix)
        return is_inside and (path.rpartition("/")[2] in _NEVER or path in self._own)

    def _included(self, rules: _Rules, path: str, is_folder: bool) -> bool:
        verdict = None if len(path) < len(self._prefix) else self._include.verdict(path, is_folder)
        return rules.included if verdict is None else verdict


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
