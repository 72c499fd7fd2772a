"""One file's worth of gitignore patterns."""

import re
import warnings
from collections.abc import Iterable
from pathlib import Path

from pathspec.patterns.gitignore.basic import GitIgnoreBasicPattern

from ifly_ls.core.text import decode
from ifly_ls.index.admission import Skipped, read_bytes

_CLASSES = {
    "alpha": "a-zA-Z",
    "digit": "0-9",
    "alnum": "a-zA-Z0-9",
    "upper": "A-Z",
    "lower": "a-z",
    "xdigit": "0-9a-fA-F",
    "space": " \t",
    "blank": " \t",
}
_CLASS = re.compile(rf"\[:({'|'.join(_CLASSES)}):\]")
_LAST_STARS = re.compile(r"(^!?|/)(\*+)$")


class Patterns:
    """Judges an entry itself, as git does. Whoever walks a tree leaves out what is below it."""

    def __init__(self, lines: Iterable[str], base: str = "") -> None:
        self._base = len(base)
        self._rules = [rule for line in lines if (rule := _compile(line))][::-1]

    @classmethod
    def read(cls, file: Path, base: str = "") -> "Patterns":
        try:
            return cls(decode(read_bytes(file, 1 << 20)).split("\n"), base)
        except Skipped:
            return cls([])

    def __bool__(self) -> bool:
        return bool(self._rules)

    def verdict(self, path: str, is_folder: bool) -> bool | None:
        """True: it is named. False: it is named after `!`. None: no pattern speaks of it."""
        relative = path[self._base :]
        for pattern, folders_only, named in self._rules:
            if (is_folder or not folders_only) and pattern.fullmatch(relative):
                return named
        return None


def _compile(line: str) -> tuple[re.Pattern[str], bool, bool] | None:
    line = line if line.endswith("\\ ") else line.rstrip(" ")
    folders_only = line.endswith("/")
    glob = _CLASS.sub(lambda found: _CLASSES[found[1]], line.removesuffix("/"))
    # pathspec's forms for a last `*` or `**` also match what is below; this one does not.
    glob = _LAST_STARS.sub(lambda found: found[1] + ("**/?*" if found[2][1:] else "?*"), glob)
    try:
        with warnings.catch_warnings(action="ignore"):
            pattern = GitIgnoreBasicPattern(glob)
    except (ValueError, re.error):  # git too passes over what it cannot read
        return None
    if pattern.include is None or pattern.regex is None:
        return None
    return re.compile(pattern.regex.pattern, re.DOTALL), folders_only, pattern.include
