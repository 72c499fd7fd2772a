"""Where in the cache a folder's indexes live, and clearing away those that nobody needs."""

import hashlib
import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

from ifly_ls.core.folders import cache_folder, write_atomically

_MARK = "root"
_UNCLAIMED_SECONDS = 7 * 24 * 3600


def home_of(root: Path) -> Path:
    return cache_folder() / "workspaces" / _key(os.fsencode(root))


def claim(home: Path, root: Path) -> None:
    """Note whose home this is."""
    if _owner(home) != root:
        with suppress(OSError):
            write_atomically(home / _MARK, [os.fsencode(root)])


def clear_abandoned() -> None:
    """Remove the indexes of folders that no longer exist."""
    with suppress(OSError):
        for home in list((cache_folder() / "workspaces").iterdir()):
            with suppress(OSError):
                owner, age = _owner(home), time.time() - home.stat().st_mtime
                if not owner.exists() if owner else age > _UNCLAIMED_SECONDS:
                    shutil.rmtree(home)


def _owner(home: Path) -> Path | None:
    with suppress(OSError):
        if _key(root := (home / _MARK).read_bytes()) == home.name:
            return Path(os.fsdecode(root))
    return None


def _key(root: bytes) -> str:
    return hashlib.sha256(root).hexdigest()[:16]
