"""Getting a model's folder: from the disk if it is there, else from huggingface.co."""

import shutil
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import numpy as np

from ifly_ls.core.errors import IflyError
from ifly_ls.core.folders import models_folder, write_atomically

PREFERRED = "minishlab/potion-code-16M"
FALLBACK = "sentence-transformers/all-MiniLM-L6-v2"
_FILES = ("config.json", "tokenizer.json", "model.safetensors")
_ANSWER_SECONDS = 10

Loaded = TypeVar("Loaded")


def fetch(setting: str, refresh: bool, load: Callable[[str, Path], Loaded]) -> Loaded:
    if setting != "auto":
        if (folder := Path(setting).expanduser()).is_dir():
            return load(setting, folder.absolute())
        if folder.is_absolute() or setting.startswith(".") or setting.count("/") != 1:
            raise IflyError(f"embedding.model is {setting}, which is no folder and no hub id")
        return _named(setting, load)

    # Remembered, so that a passing fault at the hub does not change every index.
    choice, remembered = models_folder() / "auto", ""
    with suppress(OSError, ValueError):
        remembered = choice.read_text("utf-8")
    first = remembered == FALLBACK and not refresh
    names = (FALLBACK, PREFERRED) if first else (PREFERRED, FALLBACK)
    for name in names:
        try:
            model = _named(name, load)
        except IflyError:
            if name == names[-1]:
                raise
            continue
        if name != remembered:
            with suppress(OSError):
                write_atomically(choice, [name.encode()])
        break
    return model


def download(name: str, files: Sequence[str]) -> list[Path]:
    """Files of a hub repository. Those in the hub's own cache need no request."""
    import huggingface_hub as hub
    from huggingface_hub.utils import disable_progress_bars  # type: ignore[attr-defined]

    disable_progress_bars()
    hub.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    paths = []
    try:
        for file in files:
            path = hub.try_to_load_from_cache(name, file)
            if not isinstance(path, str):
                # Asked once and briefly; the download itself would retry a dead network at length.
                hub.get_hf_file_metadata(hub.hf_hub_url(name, file), timeout=_ANSWER_SECONDS)
                path = hub.hf_hub_download(name, file)
            paths.append(Path(path))
    except Exception as error:  # the hub's client has no common base for its failures
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise IflyError(f"{name} could not be downloaded ({cause})") from error
    return paths


def _named(name: str, load: Callable[[str, Path], Loaded]) -> Loaded:
    folder = models_folder() / name.replace("/", "--")
    if folder.is_dir():
        with suppress(IflyError):
            return load(name, folder)
        shutil.rmtree(folder, ignore_errors=True)  # damaged, so fetch it anew
    files = download(name, _FILES)
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            _convert(files, Path(scratch, "model"))
            with suppress(OSError):  # another process may have been quicker
                Path(scratch, "model").rename(folder)
    except OSError as error:
        raise IflyError(f"{name} cannot be stored in {folder.parent} ({error})") from error
    return load(name, folder)


def _convert(files: list[Path], target: Path) -> None:
    """Copy a model2vec model; from a transformer, make one out of its table of word embeddings."""
    from model2vec import StaticModel
    from safetensors import SafetensorError, safe_open
    from tokenizers import Tokenizer

    _, tokenizer_file, weights_file = files
    try:
        with safe_open(weights_file, "numpy") as weights:  # type: ignore[no-untyped-call]
            tables = [key for key in weights.keys() if key.endswith("word_embeddings.weight")]  # noqa: SIM118
            table = weights.get_tensor(tables[0]).astype(np.float32) if tables else None
    except SafetensorError as error:
        raise IflyError(f"{weights_file} is damaged ({error})") from error
    if table is None:
        target.mkdir()
        for file in files:
            shutil.copyfile(file, target / file.name)
        return

    tokenizer = Tokenizer.from_file(str(tokenizer_file))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    table = table[: tokenizer.get_vocab_size()]
    table -= table.mean(0)
    _, axes = np.linalg.eigh((table.T @ table).astype(np.float64))
    reduced = table @ axes[:, ::-1][:, :256].astype(np.float32)
    # SIF weights. A vocabulary is ordered by frequency, so Zipf's law stands in for counts.
    frequency = 1 / np.arange(2, len(table) + 2)
    reduced *= (1e-4 / (1e-4 + frequency / frequency.sum()))[:, None].astype(np.float32)
    StaticModel(reduced, tokenizer, normalize=True).save_pretrained(target)
