"""Typed records with camelCase keys, read strictly from JSON values."""

import difflib
import re
from collections.abc import Iterable
from typing import Any, TypeVar

import msgspec

from ifly_ls.core.errors import InputError
from ifly_ls.core.text import printable

T = TypeVar("T")
_LOCATED = re.compile(r"(.*) - at `\$\.?(.*)`", re.DOTALL)


class Record(msgspec.Struct, frozen=True, rename="camel"):
    """The base of every argument, result and group of settings."""


def parse(value: Any, kind: type[T]) -> T:
    """Raises InputError with the name of the field at fault."""
    try:
        return msgspec.convert(_printable(value), kind)
    except RecursionError:
        raise InputError("The argument is nested too deeply.") from None
    except msgspec.ValidationError as error:
        located = _LOCATED.fullmatch(str(error))
        fault = f"{located[2]}: {located[1]}" if located else str(error)
        fault = fault.replace("Object missing required field", "missing field")
        raise InputError(fault.replace("Expected", "expected").replace("`", "") + ".") from None


def plain(record: Any) -> Any:
    """A record as JSON values."""
    return _printable(msgspec.to_builtins(record))


def nearest(word: str, choices: Iterable[str]) -> str:
    """The valid word that a mistyped one is most like."""
    return difflib.get_close_matches(word[:100], list(choices), n=1, cutoff=0)[0]


def _printable(value: Any) -> Any:
    if isinstance(value, str):
        return printable(value)
    if isinstance(value, dict):
        return {_printable(key): _printable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_printable(item) for item in value]
    return value
