"""Folders of models: each is made once, by one process, and is either whole or not used."""

import os
import shutil
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from ifly_ls.core.errors import IflyError
from ifly_ls.core.folders import models_folder

_LOCK_SECONDS = 3600  # another window may be downloading


def folder_of(name: str) -> Path:
    return models_folder() / name.replace("/", "--")


def is_sound(name: str, files: Sequence[str], origin: bytes = b"") -> bool:
    """Overwritten weights would still load, and give nonsense."""
    folder = folder_of(name)
    with suppress(OSError):
        return (folder / "checksum").read_bytes() == _checksum(folder, files, origin)
    return False


def keep(
    name: str, files: Sequence[str], fill: Callable[[Path], None], origin: bytes = b""
) -> Path:
    """The folder with these files. It is filled anew if it is damaged or has another `origin`."""
    folder = folder_of(name)
    if is_sound(name, files, origin):
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock", timeout=_LOCK_SECONDS):
            if not is_sound(name, files, origin):  # else another process was quicker
                _replace(folder, files, fill, origin)
    except OSError as error:
        raise IflyError(f"{name} cannot be stored in {folder.parent} ({error})") from error
    return folder


def _replace(
    folder: Path, files: Sequence[str], fill: Callable[[Path], None], origin: bytes
) -> None:
    scratch = Path(f"{folder}.incoming")
    incoming = scratch / str(os.getpid())  # a killed program's worker may still write to its own
    shutil.rmtree(scratch, ignore_errors=True)
    try:
        incoming.mkdir(parents=True)
        fill(incoming)
        (incoming / "checksum").write_bytes(_checksum(incoming, files, origin))
        shutil.rmtree(folder, ignore_errors=True)
        incoming.rename(folder)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _checksum(folder: Path, files: Sequence[str], origin: bytes) -> bytes:
    checksum = zlib.crc32(origin)
    for name in files:
        with (folder / name).open("rb") as file:
            while block := file.read(1 << 20):
                checksum = zlib.crc32(block, checksum)
    return b"%08x" % checksum
