"""Where in the cache a folder's indexes live, and clearing away those that nobody needs."""

import hashlib
import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

from ifly_ls.core.folders import WORKSPACES, cache_folder, write_atomically

_MARK, _ASKED = "root", "asked"
_UNCLAIMED_SECONDS = 7 * 24 * 3600


def cache_dir_of(root: Path) -> Path:
    return cache_folder() / WORKSPACES / _key(os.fsencode(root))


def claim(cache_dir: Path, root: Path) -> None:
    """Note whose cache this is."""
    if _owner(cache_dir) != root:
        with suppress(OSError):
            write_atomically(cache_dir / _MARK, [os.fsencode(root)])


def note_asked(cache_dir: Path) -> None:
    """Remember that the user wants this folder indexed, though it may be no project."""
    with suppress(OSError):
        write_atomically(cache_dir / _ASKED, [])


def was_asked(cache_dir: Path) -> bool:
    return os.path.lexists(cache_dir / _ASKED)


def clear_abandoned() -> None:
    """Remove the indexes of folders that no longer exist."""
    with suppress(OSError):
        for cache_dir in list((cache_folder() / WORKSPACES).iterdir()):
            with suppress(OSError):
                owner, age = _owner(cache_dir), time.time() - cache_dir.stat().st_mtime
                if not owner.exists() if owner else age > _UNCLAIMED_SECONDS:
                    shutil.rmtree(cache_dir)


def _owner(cache_dir: Path) -> Path | None:
    with suppress(OSError):
        if _key(root := (cache_dir / _MARK).read_bytes()) == cache_dir.name:
            return Path(os.fsdecode(root))
    return None


def _key(root: bytes) -> str:
    return hashlib.sha256(root).hexdigest()[:16]
