"""What the user keeps from ifly-ls: `.iflyignore` and `index.exclude`.

The rules of every folder above a file count, wherever the program was started. Rules that cannot
be read never widen what is shown: the last good ones stay, and without any, all is excluded.
"""

import os
import re
import sys
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from ifly_ls.core import layers
from ifly_ls.core.errors import InputError
from ifly_ls.core.files import Skipped
from ifly_ls.core.folders import config_file
from ifly_ls.core.patterns import Patterns, read_rules
from ifly_ls.core.text import printable

IGNORE_FILE = ".iflyignore"
_FOLD_CASE = sys.platform in ("darwin", "win32")
_ENCODINGS = ["gb18030", "cp950", "cp932", "euc_jp", "cp949", "cp874", "koi8_r", "mac_roman"]
_ENCODINGS += [f"cp{page}" for page in (850, 866, *range(1250, 1259))]
_Layers = tuple[Patterns, ...]  # the strongest first


class Exclusions:
    """Remembers the rules that it has read, so make a new one when they may have changed."""

    def __init__(
        self,
        root: Path,
        patterns: Iterable[str] = (),
        earlier: "Exclusions | None" = None,
        own_rules_only: bool = False,
    ) -> None:
        """`root` has no link in it. `patterns` are the editor's, which add to the files' own.

        `own_rules_only` is for a clone, to which no rule of this machine applies.
        """
        self.notices: list[str] = []
        self.fault = ""  # why all of the root is excluded
        self.unread: list[str] = []  # the notices on rules that exclude all which they cover
        self.files_above: list[Path] = [config_file()]  # no watch on the root sees these
        self._root = _as_folder(root)
        self._last_good: dict[Path, list[str]] = dict(earlier._last_good) if earlier else {}
        users = [] if own_rules_only else self._read(config_file(), _excluded_by_settings, "")
        self._users = [*users, *patterns] if users is not None else []
        self._known: dict[str, tuple[_Layers, _Layers] | None] = {
            "": None if self.fault else ((), ())
        }
        if own_rules_only:
            self._known |= dict.fromkeys(map(_as_folder, root.parents), ((), ()))
        if self._rules_in(self._root) is None and not self.fault:
            self.notices.append(f"{root} is excluded by {IGNORE_FILE} or index.exclude.")

    def excludes(self, path: str, is_folder: bool = False) -> bool:
        """`path` is relative to the root."""
        path = self._root + path
        if is_folder:
            return self._rules_in(f"{path}/") is None
        rules = self._rules_in(path[: path.rfind("/") + 1])
        return rules is None or (any(rules) and _names(rules, path, False))

    def _rules_in(self, folder: str) -> tuple[_Layers, _Layers] | None:
        """The ignore files' rules and the settings', or None for a folder that is excluded."""
        end = 0
        while folder not in self._known:
            start, end = end, folder.index("/", end) + 1
            if folder[:end] not in self._known:
                above = self._known[folder[:start]]
                is_excluded = above is None or _names(above, folder[: end - 1], True)
                self._known[folder[:end]] = (
                    self._enter(above, folder[:end]) if above and not is_excluded else None
                )
        return self._known[folder]

    def _enter(self, above: tuple[_Layers, _Layers], folder: str) -> tuple[_Layers, _Layers] | None:
        ignored = self._read(Path(folder, IGNORE_FILE), _ignore_rules, folder)
        excluded = self._read(Path(folder, layers.PROJECT_FILE), _excluded_by_settings, folder)
        if ignored is None or excluded is None:
            return None
        ignore_files, settings = above
        if ignored:  # as with git, the nearest file decides
            ignore_files = (_compiled(ignored, folder), *ignore_files)
        is_top = folder == self._root or excluded or os.path.lexists(f"{folder}.git")
        # The last pattern decides, and a project's `!` must not undo the user's.
        if patterns := [*excluded, *(self._users if is_top else ())]:
            settings = (*settings, _compiled(patterns, folder))
        return ignore_files, settings

    def _read(self, file: Path, read: Callable[[Path], list[str]], folder: str) -> list[str] | None:
        """None if it is broken and has never been good."""
        is_above = self._root.startswith(folder)
        if is_above and folder != self._root:
            self.files_above.append(file)
        if not os.path.lexists(file):
            self._last_good.pop(file, None)
            return []
        try:
            self._last_good[file] = read(file)
        except InputError as error:
            if file in self._last_good:
                self.notices.append(f"{error} Its last good exclusions still hold.")
            else:
                self.notices.append(f"{error} Until it is fixed, no file that it covers is used.")
                self.unread.append(self.notices[-1])
                self.fault = self.notices[-1] if is_above else self.fault
        return self._last_good.get(file)


def is_surely_excluded(file: Path, patterns: Iterable[str] = ()) -> bool:
    """By a rule that can be read. One that cannot is no reason to delete what is stored."""
    rules = Exclusions(Path(os.path.realpath(file.parent)), patterns)
    return rules.excludes(file.name) and not rules.unread


def _ignore_rules(file: Path) -> list[str]:
    try:
        lines = read_rules(file)
    except Skipped as reason:
        raise InputError(f"{file} is {reason}.") from None
    return [spelling for line in lines for spelling in _in_any_encoding(line)]


def _excluded_by_settings(file: Path) -> list[str]:
    patterns = layers.exclusions_in(file)
    if not all(map(str.isascii, patterns)):
        patterns = [spelling for pattern in patterns for spelling in _in_any_encoding(pattern)]
        for encoding in _ENCODINGS:
            with suppress(InputError):
                patterns += layers.exclusions_in(file, encoding)
    return list(dict.fromkeys(patterns))


def _in_any_encoding(text: str) -> list[str]:
    """A few words are too few to tell their encoding, and a wrong guess would exclude nothing."""
    if text.isascii():
        return [text]
    data = text.encode("utf-8", "surrogateescape")
    return list(dict.fromkeys([text, *(data.decode(name, "replace") for name in _ENCODINGS)]))


def _spellings_of_name(path: str) -> Iterator[str]:
    is_unicode = printable(path) == path
    return map(_composed, [path] if is_unicode else _in_any_encoding(path))


def _composed(text: str) -> str:
    """macOS keeps the accents of a name apart from their letters."""
    return unicodedata.normalize("NFC", text)


def _names(rules: tuple[_Layers, _Layers], path: str, is_folder: bool) -> bool:
    for stack in rules:
        verdicts = (
            patterns.verdict(patterns.base + spelling, is_folder)
            for patterns in stack
            for spelling in _spellings_of_name(path[len(patterns.base) :])
        )
        if next((verdict for verdict in verdicts if verdict is not None), False):
            return True
    return False


def _compiled(patterns: list[str], folder: str) -> Patterns:
    return Patterns(
        (_composed(p) for pattern in patterns for p in _readings(pattern, folder)),
        folder,
        _FOLD_CASE,
    )


def _readings(pattern: str, folder: str) -> Iterator[str]:
    """As git reads it; and `./a/b`, `a\\b` and an absolute path inside the folder as `/a/b`."""
    yield pattern
    sign, path = ("!", pattern[1:]) if pattern.startswith("!") else ("", pattern)
    path = re.sub(r"(?<=.)\\(?![ \[\]?#!])", "/", path)
    if os.path.isabs(expanded := os.path.expanduser(path)):  # noqa: PTH111, PTH117
        real = Path(os.path.realpath(expanded)).as_posix() + "/" * path.endswith("/")
        if real.startswith(folder):
            yield sign + real[len(folder) - 1 :]
    if (path := path[1:] if path.startswith("./") else path) != pattern[len(sign) :]:
        yield sign + path


def _as_folder(path: Path) -> str:
    return path.as_posix().rstrip("/") + "/"
