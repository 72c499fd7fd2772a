"""File URIs to paths and back, for any spelling that an editor sends."""

import os
import re
import sys
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from urllib.parse import unquote_to_bytes

from ifly_ls.core.text import printable

_FILE_URI = re.compile(r"file:(?://([^/]*))?(/.*)", re.IGNORECASE | re.DOTALL)
_CELL_URI = re.compile(r"vscode-notebook-cell:(?://[^/]*)?(/[^?#]*)")
_DRIVE = re.compile(r"/[A-Za-z]:")
_WINDOWS_PATH = re.compile(r"([A-Za-z]:|\\\\\w[\w.$@-]*\\[^\\:]+)\\[^:]*")  # on a drive or a share


def path_of(uri: str) -> Path | None:
    """None for `untitled:` and every other scheme that names no file."""
    match = _FILE_URI.fullmatch(uri)
    if not match:
        return None
    try:
        host, path = (os.fsdecode(unquote_to_bytes(printable(part))) for part in match.groups(""))
    except UnicodeDecodeError:  # on Windows, where no file has such a name
        return None
    if "\0" in host + path:
        return None
    if os.name != "nt":
        path = "/" + os.path.normpath(path).lstrip("/")
    if _DRIVE.match(path):
        path = "/" + path[1].upper() + path[2:]
        path = path[1:] if os.name == "nt" else path
    elif host and host.lower() != "localhost":
        if os.name != "nt":  # only Windows reaches another machine's files by a path
            return None
        path = f"//{host}{path}"
    found = Path(os.path.normpath(Path(path).absolute()))
    if os.name == "nt" and not _WINDOWS_PATH.fullmatch(str(found)):
        return None
    return _as_on_disk(found) if sys.platform in ("win32", "darwin") else found


def notebook_of(uri: str) -> Path | None:
    """The file that holds a cell, if this is VS Code's URI of one."""
    match = _CELL_URI.match(uri)
    return path_of(f"file://{match[1]}") if match else None


def canonical(uri: str) -> str:
    """One spelling for all the URIs of one file."""
    path = path_of(uri)
    return path.as_uri() if path else printable(uri)


@lru_cache(maxsize=4096)  # which also keeps an open document's name while the file is renamed
def _as_on_disk(path: Path) -> Path:
    """In the letter case that the disk has, where the disk accepts any."""
    if path == path.parent:
        return path
    found = _as_on_disk(path.parent) / path.name
    with suppress(OSError, ValueError):
        if found.exists() and path.name not in (names := os.listdir(found.parent)):  # noqa: PTH208
            wanted = path.name.casefold()
            return next((found.with_name(n) for n in names if n.casefold() == wanted), found)
    return found
