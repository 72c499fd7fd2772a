"""An environment's packages, and the standard library of its interpreter."""

import base64
import hashlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

from platformdirs import user_cache_path

from ifly_ls.libraries.ecosystems.places import home, named_by, nearest, newest_first, real, text_of
from ifly_ls.syntax.project import Library

_OWN = (".venv", "venv", "env", ".conda", ".pixi/envs/default")
_SETTING = re.compile(r"^([\w-]+) *= *(.*?)\s*$", re.MULTILINE)
_CONDA_NAME = re.compile(r"""^name: *["']?(\w[\w.-]*)""", re.MULTILINE)
_PYENV_NAME = re.compile(r"^\w[\w.-]*", re.MULTILINE)


def installed(folders: tuple[Path, ...], importer: Path) -> list[Library]:
    for environment in _environments(folders):
        for lib in _lib_folders(environment):
            if (lib / "site-packages").is_dir():
                return _of_environment(environment, lib)
    return []


def _environments(folders: tuple[Path, ...]) -> Iterator[Path]:
    """The project's own, the active one, those that the project names, and the usual one."""
    yield from (own for folder in folders for name in _OWN if real(own := folder / name) == own)
    yield from named_by("VIRTUAL_ENV")
    is_base = os.environ.get("CONDA_DEFAULT_ENV") == "base"  # which every shell has
    yield from () if is_base else named_by("CONDA_PREFIX")
    yield from _of_poetry(folders)
    for name in _CONDA_NAME.findall(nearest(folders, "environment.yml"))[:1]:
        known = text_of(Path.home() / ".conda/environments.txt").splitlines()
        yield from (real(Path(line)) for line in known if Path(line).name == name)
    yield from _of_pyenv(os.environ.get("PYENV_VERSION") or nearest(folders, ".python-version"))
    yield from named_by("CONDA_PREFIX")
    yield from _of_pyenv(text_of(home("PYENV_ROOT", ".pyenv") / "version"))


def _of_poetry(folders: tuple[Path, ...]) -> Iterator[Path]:
    """It names each after a hash of the project's path."""
    caches = named_by("POETRY_CACHE_DIR") or [user_cache_path("pypoetry", appauthor=False)]
    for parent in named_by("POETRY_VIRTUALENVS_PATH") or [caches[0] / "virtualenvs"]:
        for folder in folders:
            digest = hashlib.sha256(os.fsencode(os.path.normcase(real(folder)))).digest()
            mark = base64.urlsafe_b64encode(digest).decode()[:8]
            yield from map(real, newest_first(parent.glob(f"*-{mark}-py3*")))


def _of_pyenv(chosen: str) -> Iterator[Path]:
    """`3.12` means the newest 3.12.x."""
    versions = home("PYENV_ROOT", ".pyenv") / "versions"
    for name in _PYENV_NAME.findall(chosen)[:1]:
        yield from map(real, [versions / name, *newest_first(versions.glob(f"{name}.*"))])


def _of_environment(environment: Path, lib: Path) -> list[Library]:
    config = dict(_SETTING.findall(text_of(environment / "pyvenv.cfg").replace("\0", "")))
    found = [Library((lib / "site-packages").as_posix())]
    # `home` holds the interpreter. A conda environment has no such file, and a library of its own.
    base = Path(config.get("home", ""))
    prefixes = [real(base).parent, real(base)] if base.is_absolute() else []
    # Homebrew's is a link into a framework, which has the library.
    prefixes += [real(base / lib.name).parent.parent] if prefixes else []
    candidates = [each for prefix in prefixes for each in _lib_folders(prefix)]
    candidates.sort(key=lambda each: each.name != lib.name)
    # Python itself knows its library by this file.
    for standard in [each for each in (lib, *candidates) if (each / "os.py").is_file()][:1]:
        found.append(Library(standard.as_posix(), "python"))
        if config.get("include-system-site-packages") == "true":
            found.append(Library((standard / "site-packages").as_posix()))
    return found


def _lib_folders(prefix: Path) -> list[Path]:
    return [*newest_first(prefix.glob("lib/python3*")), prefix / "Lib"]
