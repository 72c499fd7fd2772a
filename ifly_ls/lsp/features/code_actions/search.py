"""Searching from the cursor or the selection."""

import re
from typing import Any

from lsprotocol import types

from ifly_ls.commands.reference_groups import Match, all_groups
from ifly_ls.commands.table import Call, execute
from ifly_ls.commands.web_url import Rows
from ifly_ls.core.errors import IflyError
from ifly_ls.core.positions import text_in
from ifly_ls.core.records import plain
from ifly_ls.lsp.features.code_actions.action import Editor, Place, action
from ifly_ls.lsp.features.code_actions.hits import open_web_page

_MOST_MATCHES = 1000  # more rows than anyone reads on one page


def offers_for_selection(place: Place) -> list[types.CodeAction]:
    similar = find_similar.titled("Find similar code", place, "refactor.ifly")
    return [similar] if place.is_selection else []


def offers(call: Call, place: Place) -> list[types.CodeAction]:
    start, end = place.range.start, place.range.end
    found = []
    if _text_at(call, place):
        found.append(find_references.titled("ifly: Find references", place))
        found.append(find_text.titled("ifly: Find this text everywhere", place))
    folder, path = call.snapshot.place(call.view.document(place.uri))
    if folder and (repository := folder.repository).url:
        last = max(start.line, end.line - (end.character == 0))
        rows = Rows(repository.url, repository.branch, path, start.line + 1, last + 1, place.uri)
        found.append(open_web_page.titled("ifly: Open the web page", rows))
    return found


@action("similar", Place)
def find_similar(editor: Editor, call: Call, place: Place) -> None:
    result = execute(call, "ifly.similar", plain(place))
    hits, notices = result["content"], result["notices"]
    if not hits:
        raise IflyError(" ".join(["No similar code was found.", *notices]))
    editor.show(editor.pages.write_hits(hits, plain(place), notices))


@action("references", Place)
def find_references(editor: Editor, call: Call, place: Place) -> None:
    result = execute(call, "ifly.references", place.cursor | {"pageSize": _MOST_MATCHES})
    _show_matches(editor, "references.md", result, all_groups(result))


@action("grep", Place)
def find_text(editor: Editor, call: Call, place: Place) -> None:
    argument = {"pattern": _text_at(call, place), "word": not place.is_selection}
    result = execute(call, "ifly.grep", argument | {"pageSize": _MOST_MATCHES})
    _show_matches(editor, "matches.md", result, {"Matches": result["matches"]})


def _show_matches(
    editor: Editor, name: str, result: dict[str, Any], groups: dict[str, list[Match]]
) -> None:
    matches, notices = result["matches"], result["notices"]
    if not any(groups.values()):
        raise IflyError(" ".join(["Nothing was found.", *notices]))
    if len(matches) < result["total"]:
        part = f"These are the first {len(matches):,} of {result['total']:,}"
        notices = [*notices, f"{part}; `ifly-ls grep` and `ifly-ls references` print all."]
    editor.show(editor.pages.write_matches(name, groups, notices))


def _text_at(call: Call, place: Place) -> str:
    """A selection within one line, or the word at the cursor."""
    lines = call.view.document(place.uri).lines
    span = call.encoding.range_from_client(lines, place.range)
    if place.is_selection:
        text = text_in(lines, span).strip()
        return "" if "\n" in text else text
    words = re.finditer(r"\w+", lines[span.start.line])
    return next((w[0] for w in words if w.start() <= span.start.character < w.end()), "")
