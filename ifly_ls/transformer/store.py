"""Which converted model `completion.model` means. Each function raises IflyError."""

import shutil
import zlib
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import msgspec

from ifly_ls.core import shelf
from ifly_ls.core.errors import IflyError
from ifly_ls.core.progress import Progress, Report
from ifly_ls.core.workers import Worker, WorkerFailed
from ifly_ls.net import hub
from ifly_ls.transformer.config import CONFIG, CONVERTED, TOKENIZER, read_config

DEFAULT = "HuggingFaceTB/SmolLM2-135M"
_WHOLE, _SHARDS = "model.safetensors", "model.safetensors.index.json"
_CONVERSION_SECONDS = 1800


class _Shards(msgspec.Struct):
    weight_map: dict[str, str]


def folder_for(setting: str, report: Report) -> Path:
    """Downloads and converts it if need be."""
    name = setting or DEFAULT
    if source := _own_folder(name):
        return _converted(source, report)
    return hub.build(name, CONVERTED, partial(_download, report), report)


def without_download(setting: str, report: Report) -> Path | None:
    name = setting or DEFAULT
    if source := _own_folder(name):
        return _converted(source, report)
    return shelf.folder_of(name) if shelf.is_sound(name, CONVERTED) else None


def seems_stored(setting: str) -> bool:
    """Whether `without_download` is likely to find it. This reads no weights."""
    name = setting or DEFAULT
    with suppress(OSError):
        return bool(_own_folder(name)) or shelf.folder_of(name).is_dir()
    return False


def _own_folder(name: str) -> Path | None:
    """None for a hub id. Raises IflyError for what could not be run, before it is fetched."""
    if not find_spec("onnxruntime"):
        raise IflyError("onnxruntime is not installed; an Intel Mac has it up to Python 3.13")
    with suppress(OSError, RuntimeError):  # a name that is too long; an unknown ~user
        if (folder := Path(name).expanduser()).is_dir():
            read_config(folder)
            return folder.resolve()
    if not hub.is_id(name):
        raise IflyError(f"completion.model is {name}, which is no folder and no hub id")
    return None


def _converted(source: Path, report: Report) -> Path:
    """Again after each change of the person's folder."""
    try:
        files = sorted([source / CONFIG, source / TOKENIZER, *source.glob("*.safetensors")])
        origin = [(file.name, file.stat().st_size, file.stat().st_ctime_ns) for file in files]
    except OSError as error:
        raise IflyError(f"its files are incomplete ({error})") from None
    name = f"{source.name}-{zlib.crc32(bytes(source)):08x}"
    return shelf.keep(name, CONVERTED, partial(_convert, report, source), ascii(origin).encode())


def _download(report: Report, fetch: hub.Fetch, target: Path) -> None:
    source = target / "download"
    fetch(CONFIG, source)
    read_config(source)  # before the weights of a model that cannot be run
    fetch(TOKENIZER, source)
    try:
        fetch(_WHOLE, source)
    except hub.Refused:
        fetch(_SHARDS, source)
        for shard in _shards(source / _SHARDS):
            fetch(shard, source)
    _convert(report, source, target)
    shutil.rmtree(source)


def _shards(index: Path) -> list[str]:
    try:
        names = msgspec.json.decode(index.read_bytes(), type=_Shards).weight_map.values()
    except msgspec.MsgspecError as error:
        raise IflyError(f"its {_SHARDS} cannot be read ({error})") from None
    return sorted({Path(name).name for name in names})  # none may lead out of the folder


def _convert(report: Report, source: Path, target: Path) -> None:
    """In a worker, which takes its memory and its imports with it."""
    worker, title = Worker("conversion"), "Converting the language model"
    try:
        report(Progress(title, 0, 0))
        job = "ifly_ls.transformer.conversion:convert"
        worker.run(job, source, target, seconds=_CONVERSION_SECONDS)
    except WorkerFailed as failure:
        raise IflyError(str(failure)) from None
    finally:
        worker.stop()
        report(Progress(title, 1, 1))
