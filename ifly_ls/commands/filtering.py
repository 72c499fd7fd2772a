"""The `languages` and `paths` that the commands for finding code share."""

import os
from collections.abc import Sequence
from os.path import normcase
from typing import Annotated

from msgspec import Meta

from ifly_ls.commands.table import Call
from ifly_ls.core.records import Record
from ifly_ls.core.uris import path_of
from ifly_ls.search.engine import SearchSource
from ifly_ls.search.filters import Filters

Paths = Annotated[
    tuple[str, ...],
    Meta(description="Files, folders or globs, such as src or *.{py,pyi}; a leading ! excludes."),
]


class Filtered(Record, frozen=True, kw_only=True):
    languages: tuple[str, ...] = ()
    paths: Paths = ()


def filters_of(call: Call, languages: Sequence[str], paths: Sequence[str]) -> Filters:
    """An absolute path or a URI inside a workspace folder is read as one from that folder."""
    roots = {
        spell(folder.root).replace(os.sep, "/").rstrip("/")
        for folder in call.snapshot.folders
        for spell in (str, os.path.realpath)
    }

    def from_root(glob: str) -> str:
        sign, path = "!" * glob.startswith("!"), glob.removeprefix("!")
        path = str(path_of(path) or path)
        if not path.startswith("./"):  # there a backslash escapes a sign, on Windows too
            path = path.replace(os.sep, "/")
        inside = (r for r in roots if normcase(f"{path}/").startswith(normcase(f"{r}/")))
        root = max(inside, key=len, default="")
        return f"{sign}.{path[len(root) :]}" if root else sign + path

    return Filters(tuple(languages), tuple(map(from_root, paths)))


def note_if_nothing_passes(call: Call, filters: Filters, sources: Sequence[SearchSource]) -> None:
    """For an empty answer, which would otherwise read as "there is none"."""
    if filters and not any(filters.files(source.index).any() for source in sources):
        given = {"languages": filters.languages, "paths": filters.paths}
        named = " and ".join(f"{key} {', '.join(of)[:200]}" for key, of in given.items() if of)
        call.view.notice(f"No indexed file matches {named}.")
