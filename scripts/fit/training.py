"""The repositories to fit on. No benchmark uses them."""

import io
import subprocess
import tarfile
from collections.abc import Iterator, Sequence

import history

from scripts.fit import BENCH

LISTING = BENCH / "training.toml"
LARGEST_FILE = 200_000


def repositories(names: Sequence[str] = ()) -> list[history.History]:
    """Those that are named, or else all."""
    return history.load(LISTING, list(names))


def texts(repository: history.History) -> Iterator[str]:
    """Its text files, at the pinned commit."""
    archive = subprocess.check_output(["git", "-C", repository.clone, "archive", repository.head])
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        for member in files:
            if member.isfile() and member.size < LARGEST_FILE:
                data = file.read() if (file := files.extractfile(member)) else b""
                if b"\0" not in data:
                    yield data.decode("utf-8", "replace")
