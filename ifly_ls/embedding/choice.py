"""Which model `embedding.model` means."""

import threading
from contextlib import suppress
from pathlib import Path

from ifly_ls.core.errors import IflyError
from ifly_ls.core.folders import CHOSEN_MODEL, models_folder, write_atomically
from ifly_ls.core.shelf import folder_of
from ifly_ls.embedding.model import EmbeddingModel
from ifly_ls.net import hub

DEFAULT = "minishlab/blink-code-16M-int8"
STAND_IN = "sentence-transformers/all-MiniLM-L6-v2"
_FILES = ("config.json", "tokenizer.json", "model.safetensors")

_chosen: dict[str, EmbeddingModel] = {}
_choosing = threading.Lock()


def model_for(setting: str, refresh: bool = False) -> EmbeddingModel | None:
    """Downloads it if need be. With `refresh`, `auto` chooses anew. Raises IflyError."""
    if setting == "none":
        return None
    with _choosing:
        if refresh:
            hub.forget_silence()
        if refresh or setting not in _chosen:
            _chosen[setting] = _automatic(refresh) if setting == "auto" else _named(setting)
        return _chosen[setting]


def is_stored(setting: str) -> bool:
    """Whether `model_for` is likely to need no download."""
    name = _remembered() or DEFAULT if setting == "auto" else setting
    with suppress(OSError):
        return name == "none" or Path(name).expanduser().is_dir() or folder_of(name).is_dir()
    return False


def _automatic(refresh: bool) -> EmbeddingModel:
    """The choice is remembered, since another model means that every index is built again."""
    remembered = _remembered()
    if remembered and not refresh and is_stored(remembered):
        model = _downloaded(remembered)
    else:
        try:
            model = _downloaded(DEFAULT)
        except hub.Refused:
            model = _downloaded(STAND_IN)
        except IflyError:
            if not (remembered and is_stored(remembered)):
                raise
            model = _downloaded(remembered)
    if model.name != remembered:
        with suppress(OSError):
            write_atomically(models_folder() / CHOSEN_MODEL, [model.name.encode()])
    model.stands_in_for = DEFAULT if model.name == STAND_IN else None
    return model


def _remembered() -> str:
    with suppress(OSError, ValueError):
        return (models_folder() / CHOSEN_MODEL).read_text("utf-8").strip()
    return ""


def _named(setting: str) -> EmbeddingModel:
    if (folder := Path(setting).expanduser()).is_dir():
        return _checked(EmbeddingModel(setting, folder.absolute()))
    if not hub.is_id(setting):
        raise IflyError(f"embedding.model is {setting}, which is no folder and no hub id")
    return _downloaded(setting)


def _downloaded(name: str) -> EmbeddingModel:
    def prepare(folder: Path) -> None:
        from ifly_ls.embedding.conversion import convert

        convert(folder)
        EmbeddingModel(name, folder).load()

    return EmbeddingModel(name, hub.download(name, _FILES, prepare))


def _checked(model: EmbeddingModel) -> EmbeddingModel:
    """A user's folder is tried once after each change, so that a bad one fails here and now."""
    with suppress(OSError):
        changed = max((file.stat().st_ctime_ns for file in model.path.rglob("*")), default=0)
        mark = models_folder() / "checked" / f"{model.identity}-{changed}"
        if not mark.exists():
            model.load()
            write_atomically(mark, [])
    return model
