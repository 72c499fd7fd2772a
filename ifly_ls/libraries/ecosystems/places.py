"""What the ecosystems share: reading a manifest, and finding a cache."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from ifly_ls.core.files import Skipped, read_bytes

_MAX_BYTES = 4 << 20  # more than the lock file of a very large project


def text_of(file: Path) -> str:
    """Empty if it cannot be read."""
    try:
        return read_bytes(file, _MAX_BYTES).decode("utf-8-sig", "replace")
    except Skipped:
        return ""


def nearest(folders: Iterable[Path], name: str) -> str:
    """The text of the first file of this name."""
    return next(filter(None, (text_of(folder / name) for folder in folders)), "")


def named_by(variable: str, variables: Mapping[str, str] = os.environ) -> list[Path]:
    """The real folders in an environment variable."""
    values = variables.get(variable, "").split(os.pathsep)
    return [real(Path(value)) for value in values if Path(value).is_absolute()]


def home(variable: str, default: str) -> Path:
    """The folder in a variable, or else its default below the home folder."""
    return next(iter(named_by(variable)), real(Path.home() / default))


def real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def newest_first(paths: Iterable[Path]) -> list[Path]:
    """By the version numbers in their names."""
    return sorted(paths, key=lambda p: [int(n) for n in re.findall(r"\d+", p.name)], reverse=True)
