"""Delete the indexes, which are built again when needed. The catalog is never touched."""

import os
import re
import shutil
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

from ifly_ls.cli.shell import print_json
from ifly_ls.core.folders import CACHES, NOTES, cache_folder, data_folder, models_folder

# The folders may be ones that the user chose and keeps other things in, so only our names count.
_HASH = re.compile("([0-9a-f]{16}){1,2}")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--models", action="store_true", help="the downloaded models too")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def run(options: Namespace) -> None:
    indexes = (e for c in CACHES for e in (cache_folder() / c).glob("*") if _HASH.fullmatch(e.name))
    found, catalog = [*indexes, *(_models() if options.models else ())], data_folder().resolve()
    freed = sum(_delete(path) for path in found if not catalog.is_relative_to(path.resolve()))
    if options.json:
        print_json({"freedBytes": freed})
    else:
        print(f"Freed {freed / 1e6:,.1f} MB.")


def _models() -> Iterator[Path]:
    folder = models_folder()
    yield from (folder / note for note in NOTES if (folder / note).is_file())
    for checksum in folder.glob("*/checksum"):
        if re.fullmatch(rb"[0-9a-f]{8}", checksum.read_bytes()):
            yield checksum.parent
    yield from (each for each in folder.glob("*--*.incoming") if each.is_dir())


def _delete(path: Path) -> int:
    """Gives the bytes freed. A link is removed, and not what it leads to."""
    if path.is_symlink() or not path.is_dir():
        size = path.lstat().st_size
        path.unlink()
        return size
    files = [Path(folder, name) for folder, _, names in os.walk(path) for name in names]
    size = sum(file.lstat().st_size for file in files)
    shutil.rmtree(path)
    return size
