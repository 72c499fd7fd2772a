"""The module cache at the versions in go.mod, and the standard library."""

import os
import re
import shutil
from pathlib import Path

from platformdirs import user_config_path

from ifly_ls.libraries.ecosystems.places import named_by, nearest, real, text_of
from ifly_ls.syntax.project import Library

_REQUIRED = re.compile(
    r'^\s*(?:require\s+)?"?([\w./~-]+)"?[ \t]+(v[\w.+-]+)\s*(?://|$)', re.MULTILINE
)
_REPLACED = re.compile(r"([\w./~-]+)(?: v\S+)? +=> +([\w./~-]+)(?: +(v[\w.+-]+))?")
_EXCLUDED = re.compile(r"^(?:exclude|retract) *(?:\([^)]*\)|.*)", re.MULTILINE)


def installed(folders: tuple[Path, ...], importer: Path) -> list[Library]:
    manifest = _EXCLUDED.sub("", nearest(folders, "go.mod"))
    modules = {name: f"{name}@{version}" for name, version in _REQUIRED.findall(manifest)}
    modules |= {old: f"{new}@{version}" for old, new, version in _REPLACED.findall(manifest)}
    usual = real([*_setting("GOPATH"), Path.home() / "go"][0] / "pkg/mod")
    cache = [*_setting("GOMODCACHE"), usual][0].as_posix()
    # Of two modules that an import starts with, the longer holds it.
    names = sorted(modules, key=len, reverse=True)
    found = [Library(f"{cache}/{_escaped(modules[name])}", name) for name in names]
    return found + [Library(real(root / "src").as_posix()) for root in _roots()[:1]]


def _escaped(name: str) -> str:
    """The cache works on disks that ignore case, so it writes `A` as `!a`."""
    return re.sub("[A-Z]", lambda letter: f"!{letter[0].lower()}", name)


def _setting(name: str) -> list[Path]:
    """From the environment, or else as `go env -w` has stored it."""
    file = os.environ.get("GOENV") or user_config_path("go", False, roaming=True) / "env"
    stored = dict(line.partition("=")[::2] for line in text_of(Path(file)).splitlines())
    return named_by(name) or named_by(name, stored)


def _roots() -> list[Path]:
    program = shutil.which("go")
    return _setting("GOROOT") or ([real(Path(program)).parent.parent] if program else [])
