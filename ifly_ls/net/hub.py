"""Models from huggingface.co, or from the mirror that HF_ENDPOINT names."""

import re
import shutil
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from ifly_ls.core import shelf
from ifly_ls.core.errors import IflyError
from ifly_ls.core.folders import SILENT_HUB, models_folder, write_atomically
from ifly_ls.core.progress import Progress, Report, unreported

Fetch = Callable[[str, Path], None]  # a file of the model, into a folder
_ANSWER_SECONDS = 10  # for config.json, which is small and comes first
_DOWNLOAD_SECONDS = 3600
_STALL_SECONDS = 120  # a mirror may have to fetch a large file first
_SILENT_SECONDS = 300  # a hub that did not answer is not waited for again so soon
_LARGEST_FILE = 16 << 30
_MEGABYTE = 1_000_000


class Refused(IflyError):
    """The hub will not give this model, now or later."""


class Silent(IflyError):
    """The hub did not answer in time."""


def is_id(name: str) -> bool:
    return bool(re.fullmatch(r"\w[\w.-]*/[\w.-]+", name))


def download(
    name: str, files: Sequence[str], prepare: Callable[[Path], None] = lambda folder: None
) -> Path:
    """The folder with these files of a model for search. A sound one needs no request.

    `prepare` may rewrite a new folder, and raises IflyError if it holds no model.
    """

    def make(fetch: Fetch, folder: Path) -> None:
        for file in files:
            fetch(file, folder)
        prepare(folder)

    return shelf.keep(name, files, partial(_fill, name, make, partial(_get_unless_silent, name)))


def build(
    name: str, files: Sequence[str], make: Callable[[Fetch, Path], None], report: Report
) -> Path:
    """The same, where `make` chooses what to fetch and turns that into the files."""
    return shelf.keep(name, files, partial(_fill, name, make, partial(_get, name, report=report)))


def forget_silence() -> None:
    with suppress(OSError):
        _silence().unlink()


def _fill(name: str, make: Callable[[Fetch, Path], None], get: Fetch, incoming: Path) -> None:
    """From the cache of the hub's own client if that has the files, unless they are damaged."""
    from huggingface_hub import try_to_load_from_cache

    reused = []

    def fetch(may_reuse: bool, file: str, folder: Path) -> None:
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        with suppress(ValueError):  # for a name that is no hub id
            if may_reuse and isinstance(cached := try_to_load_from_cache(name, file), str):
                reused.append(shutil.copyfile(cached, folder / file))
                return
        get(file, folder)

    try:
        make(partial(fetch, True), incoming)
    except IflyError as error:
        if not reused or isinstance(error, Silent):
            raise
        shutil.rmtree(incoming)
        make(partial(fetch, False), incoming)


def _get_unless_silent(name: str, file: str, folder: Path) -> None:
    from huggingface_hub import constants

    endpoint = constants.ENDPOINT.encode()
    with suppress(OSError):
        is_recent = abs(time.time() - _silence().stat().st_mtime) < _SILENT_SECONDS
        if is_recent and _silence().read_bytes() == endpoint:
            cause = "the hub timed out a moment ago; `ifly-ls index --force` tries again"
            raise Silent(f"{name} could not be downloaded: {cause}")
    try:
        _get(name, file, folder)
    except Silent:
        write_atomically(_silence(), [endpoint])
        raise


def _get(name: str, file: str, folder: Path, report: Report = unreported) -> None:
    """Not by the hub's client, which has its own ideas of proxies and retries a dead network."""
    from huggingface_hub import constants, get_token, hf_hub_url

    from ifly_ls.net import http

    failure, shown = f"{name} could not be downloaded", Progress("", 0, 0)
    if constants.HF_HUB_OFFLINE:
        raise IflyError(f"{failure}: HF_HUB_OFFLINE is set")

    def save(block: bytes, size: int) -> None:
        nonlocal shown
        target.write(block)
        done, total = target.tell() // _MEGABYTE, size // _MEGABYTE
        if done > shown.done:
            shown = Progress(f"Downloading {name} ({total or 'in'} MB)", done, total)
            report(shown)

    try:
        with (folder / file).open("wb") as target:
            response = http.follow(
                hf_hub_url(name, file),
                _ANSWER_SECONDS if file == "config.json" else _DOWNLOAD_SECONDS,
                headers={"Authorization": f"Bearer {token}"} if (token := get_token()) else {},
                silence=_STALL_SECONDS,
                limit=_LARGEST_FILE,
                save=save,
            )
    except (IflyError, ValueError) as error:  # the latter for a name that is no hub id
        is_silent = isinstance(error, http.TimedOut) or "timed out" in str(error)
        raise (Silent if is_silent else IflyError)(f"{failure}: {str(error).rstrip('.')}") from None
    finally:
        if shown.done:
            report(Progress(shown.title, 1, 1))
    if not response.is_success:
        (folder / file).unlink()
        kind = Refused if response.status_code in (401, 403, 404) else IflyError
        raise kind(f"{failure}: the hub answered {response.status_code}")


def _silence() -> Path:
    return models_folder() / SILENT_HUB
