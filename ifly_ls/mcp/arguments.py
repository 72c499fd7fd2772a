"""Arguments as agents send them, made what the schema asks for where the meaning is plain."""

import json
from contextlib import suppress
from typing import Any

from ifly_ls.core.errors import InputError
from ifly_ls.core.positions import LINE_END
from ifly_ls.core.records import Record, parse
from ifly_ls.core.settings import Positive

ROW_AND_COLUMN = {
    "row": {"type": "integer", "minimum": 1, "description": "From 1, as answers print it."},
    "column": {"type": "integer", "minimum": 1, "description": "From 1; else the row's end."},
}


class _Place(Record, frozen=True):
    row: Positive
    column: Positive = LINE_END


def with_position(arguments: dict[str, Any]) -> dict[str, Any]:
    """`row` and `column` made a `position`, which counts from 0."""
    given = {key: arguments[key] for key in ROW_AND_COLUMN if arguments.get(key) is not None}
    others = {key: value for key, value in arguments.items() if key not in ROW_AND_COLUMN}
    if not given:
        return others
    if others.get("position") is not None:
        raise InputError("position: give it, or row and column, but not both.")
    place = parse(given, _Place)
    return others | {"position": {"line": place.row - 1, "character": place.column - 1}}


def coerced(value: Any, schema: dict[str, Any]) -> Any:
    """Anything else is left as it is, for the command to refuse by the field's name."""
    schema = next((s for s in schema.get("anyOf", ()) if s.get("type") != "null"), schema)
    wanted = schema.get("type")
    if wanted == "string":
        return str(value) if type(value) is int else value
    if isinstance(value, str) and wanted:
        value = _decoded(value, wanted)
    if wanted == "integer" and isinstance(value, float) and value.is_integer():
        return int(value)
    if wanted == "array" and isinstance(value, list):
        return [coerced(item, schema.get("items", {})) for item in value]
    if wanted == "object" and isinstance(value, dict):
        known = schema.get("properties", {})
        return {key: coerced(item, known.get(key, {})) for key, item in value.items()}
    return value


def _decoded(text: str, wanted: str) -> Any:
    if text.strip() in ("", "null"):
        return None
    with suppress(ValueError, RecursionError):
        value = json.loads(text.lower() if wanted == "boolean" else text)
        if wanted != "array" or isinstance(value, list):
            return value
    return [text] if wanted == "array" else text
