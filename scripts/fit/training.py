"""The repositories to fit on. No benchmark uses them."""

import io
import subprocess
import sys
import tarfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

BENCH = Path(__file__).parents[1] / "bench"
sys.path.append(str(BENCH))  # the benchmarks are scripts, which import each other by name

import history  # noqa: E402

LARGEST_FILE = 200_000


def repositories() -> list[Any]:
    return list(history.load(BENCH / "training.toml"))


def texts(repository: Any) -> Iterator[str]:
    """Its text files, at the pinned commit."""
    archive = subprocess.check_output(["git", "-C", repository.clone, "archive", repository.head])
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        for member in files:
            if member.isfile() and member.size < LARGEST_FILE:
                data = file.read() if (file := files.extractfile(member)) else b""
                if b"\0" not in data:
                    yield data.decode("utf-8", "replace")
