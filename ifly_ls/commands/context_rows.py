"""Matches among the rows around them, as front ends show a result of `ifly.grep`."""

from collections.abc import Iterable, Iterator
from typing import Any

Match = dict[str, Any]


def with_context(matches: Iterable[Match]) -> Iterator[tuple[int, str, Match | None]]:
    """Each row of one file once, with its text and its match, if any. Row 0 stands for a gap."""
    rows: dict[int, tuple[str, Match | None]] = {}
    for match in matches:
        texts = [*match["before"], match["text"], *match["after"]]
        for row, text in enumerate(texts, match["row"] - len(match["before"])):
            rows.setdefault(row, (text, None))
        rows[match["row"]] = match["text"], match
    for number, (row, shown) in enumerate(rows.items()):
        if number and row - 1 not in rows:
            yield 0, "", None
        yield row, *shown
