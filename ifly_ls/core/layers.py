"""Settings from their layers: the user's file, the project's, the editor, flags."""

import os
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

from msgspec.structs import fields

from ifly_ls.core.errors import InputError
from ifly_ls.core.folders import config_file
from ifly_ls.core.records import nearest, parse
from ifly_ls.core.settings import Settings
from ifly_ls.core.text import codec_named, decode

PROJECT_FILE = ".ifly-ls.toml"
_LARGEST_FILE = 32 << 10  # tomllib is quadratic in the length of a dotted key
_MOST_FAULTS = 20
_TYPES = {
    f"{group.encode_name}.{field.encode_name}": field.type
    for group in fields(Settings)
    for field in fields(group.type)
}
_GROUPS = {key.partition(".")[0] for key in _TYPES}
# A cloned repository is not trusted with anything that runs, sends or uncovers.
_PROJECT_KEYS = {k for k in _TYPES if k.startswith(("context.", "index.", "search."))} - {
    "index.include"
}


def load(root: Path | None = None, *overrides: Any) -> tuple[Settings, list[str]]:
    """The settings for a folder, and a sentence for each value that was not taken."""
    faults: list[str] = []
    files = {str(config_file()): config_file()}
    if root:
        files[PROJECT_FILE] = _project_file(root)
    layers: list[tuple[str, Any]] = []
    for origin, file in files.items():
        try:
            layers.append((origin, _read(file)[1]))
        except InputError as error:
            faults.append(str(error))
    layers += [("settings", layer) for layer in overrides if layer]

    merged: dict[str, dict[str, Any]] = {}
    for origin, layer in layers:
        if not isinstance(layer, dict):
            faults.append(f"{origin}: expected an object of settings.")
            continue
        for key, value in _flatten(layer):
            trusted = origin != PROJECT_FILE
            if key not in _TYPES and len(faults) >= _MOST_FAULTS:
                continue
            if fault := _check(key, value, trusted):
                faults.append(f"{origin}: {fault}")
                continue
            group, name = key.split(".")
            values = merged.setdefault(group, {})
            if key != "index.exclude":
                values[name] = value
            elif origin not in files:  # a file's own count from its folder: see `exclusions_in`
                values[name] = [*values.get(name, []), *value]
    return parse(merged, Settings), list(dict.fromkeys(faults))


def exclusions_in(file: Path, encoding: str = "auto") -> list[str]:
    """A file's `index.exclude`. Raises InputError for any slip that may have lost an exclusion."""
    text, layer = _read(file, encoding)
    for key, value in _flatten({name: values or {"": ""} for name, values in layer.items()}):
        group = key.partition(".")[0]
        is_risky = group not in _GROUPS or (group == "index" and key != "index.")
        if is_risky and (fault := _check(key, value, trusted=True)):
            name = key.rpartition(".")[2] if group == "index" else group
            found = re.search(rf"^[^#\n]*{re.escape(name)}(?!\w)", text, re.MULTILINE)
            line = text.count("\n", 0, found.start() if found else 0) + 1
            raise InputError(f"{file}, line {line}: {fault}")
    return list((layer.get("index") or {}).get("exclude", []))


def _project_file(root: Path) -> Path:
    """The nearest one in the repository, since the program may start in any of its folders."""
    for folder in (root, *root.parents):
        if os.path.lexists(folder / PROJECT_FILE) or os.path.lexists(folder / ".git"):
            return folder / PROJECT_FILE
    return root / PROJECT_FILE


def _read(path: Path, encoding: str = "auto") -> tuple[str, dict[str, Any]]:
    """A file's text and its values."""
    text, is_users = "", path == config_file()
    try:
        if not os.path.lexists(path):
            return text, {}
        if not is_users and not Path(os.path.realpath(path)).is_relative_to(path.parent.resolve()):
            raise ValueError("it is a link that leads outside the root")
        if not path.is_file():
            if is_users and not path.is_dir():  # as in IFLY_LS_CONFIG=/dev/null
                return text, {}
            raise ValueError("it is not a regular file")
        if path.stat().st_size > _LARGEST_FILE:
            raise ValueError("it is larger than 32 KiB")
        text = decode(path.read_bytes(), encoding)
        return text, tomllib.loads(text)
    except (OSError, ValueError, RecursionError) as error:
        last_line = text.rstrip().count("\n") + 1
        cause = str(error).replace("at end of document", f"at the end, line {last_line}")
        raise InputError(f"{path} was not read: {cause}.") from None


def _flatten(layer: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for group, values in layer.items():
        if isinstance(values, dict):
            yield from ((f"{group}.{k}", v) for k, v in values.items() if v is not None)
        elif values not in (None, []):  # Lua writes an empty table as a list
            yield group, values


def _check(key: str, value: Any, trusted: bool) -> str | None:
    if key not in _TYPES:
        return f"unknown setting {key[:100]}; did you mean {nearest(key, _TYPES)}?"
    if not trusted and key not in _PROJECT_KEYS:
        return f"a project may not set {key}; put it in {config_file()}."
    try:
        parse(value, _TYPES[key])
    except InputError as error:
        choices = [choice for choice in get_args(_TYPES[key]) if isinstance(choice, str)]
        if choices:
            return f"{key} cannot be {value!r:.100}; did you mean {nearest(str(value), choices)!r}?"
        return f"{key}: {error}"
    if key == "index.encoding" and value != "auto" and not codec_named(value):
        return f"{key} cannot be {value!r:.100}; it takes a name such as 'gbk' or 'windows-1251'."
    return None
