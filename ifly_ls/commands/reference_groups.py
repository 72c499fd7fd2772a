"""The groups in which front ends show a result of `ifly.references`."""

from typing import Any

Match = dict[str, Any]


def declarations(page: dict[str, Any]) -> dict[str, list[Match]]:
    """By their headings. These are the same on every page."""
    return _filled({"Definitions": page["definitions"], "Implementations": page["implementations"]})


def uses(matches: list[Match]) -> dict[str, list[Match]]:
    """By their headings."""
    sure, possible = [m for m in matches if m["sure"]], [m for m in matches if not m["sure"]]
    return _filled({"Uses": sure, "Possible uses": possible})


def all_groups(page: dict[str, Any]) -> dict[str, list[Match]]:
    return declarations(page) | uses(page["matches"])


def _filled(groups: dict[str, list[Match]]) -> dict[str, list[Match]]:
    return {heading: matches for heading, matches in groups.items() if matches}
