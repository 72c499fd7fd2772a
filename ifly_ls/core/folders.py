"""Where ifly-ls keeps things, and the one safe way to write there."""

import os
import tempfile
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from platformdirs import PlatformDirs

# What `ifly-ls clean` deletes: the cache's folders, and the notes beside the models.
CACHES = WORKSPACES, LIBRARIES, CATALOGS = "workspaces", "libraries", "catalogs"
NOTES = CHOSEN_MODEL, SILENT_HUB = "auto", "silent-hub"
_READER_SECONDS = 5
_PLATFORM = PlatformDirs("ifly-ls", appauthor=False)


def cache_folder() -> Path:
    return _chosen("IFLY_LS_CACHE", _PLATFORM.user_cache_path / "indexes")


def models_folder() -> Path:
    return _chosen("IFLY_LS_MODELS", _PLATFORM.user_cache_path / "models")


def data_folder() -> Path:
    return _chosen("IFLY_LS_DATA", _PLATFORM.user_data_path)


def config_file() -> Path:
    return _chosen("IFLY_LS_CONFIG", _PLATFORM.user_config_path / "config.toml")


def write_atomically(path: Path, parts: Iterable[bytes | memoryview]) -> None:
    """Readers see the old file or the whole new one. Only its owner can read it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    handle, scratch = tempfile.mkstemp(dir=path.parent, suffix=".tmp")
    try:
        with os.fdopen(handle, "wb") as file:
            file.writelines(parts)
        _replace(Path(scratch), path)
    finally:
        Path(scratch).unlink(missing_ok=True)


def _replace(source: Path, target: Path) -> None:
    """Windows refuses while another process is reading the target, which takes a moment."""
    deadline = time.monotonic() + _READER_SECONDS * (os.name == "nt")
    while time.monotonic() < deadline:
        with suppress(PermissionError):
            return os.replace(source, target)  # noqa: PTH105
        time.sleep(0.02)
    return os.replace(source, target)  # noqa: PTH105


def _chosen(variable: str, default: Path) -> Path:
    value = os.environ.get(variable)
    return Path(value).expanduser().absolute() if value else default
