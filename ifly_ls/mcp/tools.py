"""Which commands are tools, and their results as the short text that an agent reads."""

from collections.abc import Callable
from itertools import groupby, starmap
from typing import Any, NamedTuple

from ifly_ls.commands import reference_groups
from ifly_ls.commands.context_rows import with_context
from ifly_ls.knowledge.templates import fenced
from ifly_ls.search.preview import clipped, preview

LONGEST_ANSWER = 20_000  # characters: about 5,000 tokens, which no client cuts or warns of
_LONGEST_NOTES = 2000
_BUDGET = LONGEST_ANSWER - _LONGEST_NOTES - 300  # of the answer itself, less its closing words
_PREVIEW_ROWS = (14, 8, 4, 1)  # per hit; the most with which a page fits
_MOST_DECLARATIONS = 20  # of definitions, and of implementations
_MOST_FILES = 60  # in which further implementations are given by their rows alone
_READ_WIDTH = 2000  # characters of one row
_URI = " `uri` may be a path relative to the root."
_RANGE = " A range's lines and characters count from 0."
_POSITIONS = " Give `row` and `column`, from 1, or else `position`, from 0."

Result = dict[str, Any]


class Tool(NamedTuple):
    show: Callable[[Result], str]
    hint: str = ""  # follows the command's own description
    rest: str = "Ask for less."  # how to get what an answer had no room for
    show_locations: Callable[[Result], str] | None = None  # for `locationsOnly`

    def answer(self, result: Result, locations_only: bool) -> str:
        """At most LONGEST_ANSWER characters."""
        text = ((locations_only and self.show_locations) or self.show)(result)
        notes = "\n".join(f"Note: {clipped(n, width=500)}" for n in result.get("notices", ()))
        if len(text) > LONGEST_ANSWER - _LONGEST_NOTES:
            kept = text[:_BUDGET].rpartition("\n")[0] or text[:_BUDGET]
            text = f"{kept}\n… {len(text) - len(kept):,} more characters are cut. {self.rest}"
        return f"{text}\n{notes[: _LONGEST_NOTES - 1]}".rstrip("\n")


def _paged(
    page: Result, entries: list[Result], show: Callable[[list[Result]], str], what: str
) -> str:
    """As many entries as fit, and the arguments that give the next ones."""
    size, start = page["pageSize"], (page["currentPage"] - 1) * page["pageSize"]
    if not entries:
        return f"No {what}" + (f" on this page, of {page['total']}." if page["total"] else ".")
    while len(text := show(entries[:size])) > _BUDGET and size > 1:
        size = max(min(size, len(entries)) * _BUDGET // len(text), 1)
        size = next(n for n in range(size, 0, -1) if start % n == 0)  # pages of it start here too
    end = start + len(entries[:size])
    files = f" in {page['files']} files" if page.get("files", 0) > 1 else ""
    summary = f"{what.capitalize()} {start + 1}-{end} of {page['total']}{files}."
    if end < page["total"]:
        summary += f" For more: currentPage {end // size + 1}, pageSize {size}."
    return f"{text}\n\n{summary}"


def _hits(page: Result) -> str:
    def show(hits: list[Result]) -> str:
        texts = ("\n\n".join(_hit(hit, rows) for hit in hits) for rows in _PREVIEW_ROWS)
        return next(filter(_fits, texts), None) or "\n\n".join(_hit(hit, 1) for hit in hits)

    return _paged(page, page["content"], show, "hits")


def _fits(text: str) -> bool:
    return len(text) <= _BUDGET


def _hit_locations(page: Result) -> str:
    return _paged(page, page["content"], lambda hits: "\n".join(map(_place, hits)), "hits")


def _place(hit: Result) -> str:
    file = hit["filePath"] if hit["uri"].startswith("file:") else f"{hit['repoName']} {hit['uri']}"
    cell = f" (cell {hit['cell']})" if hit.get("cell") is not None else ""
    return f"{file}:{hit['startRow']}-{hit['endRow']}{cell} {clipped(hit['symbol'])}".rstrip()


def _hit(hit: Result, most: int) -> str:
    rows = preview(hit["code"], hit["startRow"], hit["matchRows"], most)
    return fenced(_place(hit), hit["language"], "\n".join(f"{n}: {line}" for n, line in rows))


def _rows(matches: list[Result]) -> str:
    """Under each file's path, and under the name of what encloses them."""
    lines = []
    for path, in_file in groupby(matches, lambda match: match["filePath"]):
        lines.append(path)
        for symbol, inside in groupby(in_file, lambda match: match["symbol"]):
            lines += [f" in {clipped(symbol)}"] if symbol else []
            for match in inside:
                text = match.get("signature") or _around_match(match).strip()
                kind = f" ({match['kind']})" if match.get("kind", "other") != "other" else ""
                lines.append(f"{'  ' if symbol else ' '}{match['row']}{kind}: {text}")
    return "\n".join(lines)


def _around_match(match: Result) -> str:
    return clipped(match["text"], match["range"]["start"]["character"] - match.get("textStart", 0))


def _rows_in_context(matches: list[Result]) -> str:
    """With their indentation, which the rows around give a meaning."""
    if "before" not in matches[0]:
        return _rows(matches)
    lines = []
    for path, in_file in groupby(matches, lambda match: match["filePath"]):
        lines.append(path)
        for row, text, match in with_context(in_file):
            shown = f": {_around_match(match)}" if match else f"- {clipped(text)}"
            lines.append(f" {row}{shown}" if row else " --")
    return "\n".join(lines)


def _row_locations(matches: list[Result]) -> str:
    return "\n".join(f"{m['filePath']}:{m['row']} {clipped(m['symbol'])}".rstrip() for m in matches)


def _rows_by_file(matches: list[Result]) -> str:
    lines = [
        f"{path}:{','.join(str(match['row']) for match in in_file)}\n"
        for path, in_file in groupby(matches, lambda match: match["filePath"])
    ]
    more = f"… and in {len(lines) - _MOST_FILES} more files; `grep` finds them.\n"
    return "".join(lines[:_MOST_FILES]) + more * (len(lines) > _MOST_FILES)


def _matches(show: Callable[[list[Result]], str]) -> Callable[[Result], str]:
    return lambda page: _paged(page, page["matches"], show, "rows")


def _references(show: Callable[[list[Result]], str]) -> Callable[[Result], str]:
    def declared(heading: str, matches: list[Result]) -> str:
        text = f"{heading}:\n{show(matches[:_MOST_DECLARATIONS])}\n"
        if (rest := matches[_MOST_DECLARATIONS:]) and heading == "Implementations":
            text += _rows_by_file(rest)
        elif rest:
            text += f"… of {len(matches)}; ask for Type.name to pick one.\n"
        return f"{text}\n"

    def used(matches: list[Result]) -> str:
        groups = reference_groups.uses(matches).items()
        return "\n\n".join(f"{heading}:\n{show(group)}" for heading, group in groups)

    def in_groups(page: Result) -> str:
        groups = reference_groups.declarations(page) if page["currentPage"] == 1 else {}
        head = "".join(starmap(declared, groups.items()))
        if not page["matches"]:
            return head + _paged(page, [], show, "uses")
        return _paged(page, page["matches"], lambda matches: head + used(matches), "uses")

    return in_groups


def _file(file: Result) -> str:
    lines: list[str] = []
    size, count = len(file["filePath"]), file["endRow"] - file["startRow"] + 1
    for row, line in enumerate(file["text"].split("\n")[:count], file["startRow"]):
        numbered = f"{row}: {clipped(line, width=_READ_WIDTH)}"
        if (size := size + len(numbered) + 1) > _BUDGET - _READ_WIDTH:
            break
        lines.append(numbered)
    last = file["startRow"] + len(lines) - 1
    header = f"{file['filePath']}:{file['startRow']}-{last} of {file['totalRows']} rows"
    more = f"\nFor more: startRow {last + 1}." if last < file["endRow"] else ""
    return fenced(header, file["language"], "\n".join(lines)) + more


def _outline(outline: Result) -> str:
    def rows(symbol: Result) -> str:
        span = symbol["range"]
        return f"{symbol['name']} {span['start']['line'] + 1}-{span['end']['line'] + 1}"

    imports = [entry["filePath"] or entry["module"] for entry in outline["imports"]]
    lists = {"Imports": imports, "Rows": list(map(rows, outline["classes"] + outline["methods"]))}
    shown = [f"{title}: {', '.join(entries)}" for title, entries in lists.items() if entries]
    whole = "\n".join([fenced(outline["path"], outline["lang"], outline["structure"]), *shown])
    if _fits(whole):
        return whole
    return "\n".join([f"{outline['path']} is too long for signatures. Rows:", *lists["Rows"]])


def _collections(lists: Result) -> str:
    kinds = {"codeKnowledge": lists["codeKnowledge"], "docKnowledge": lists["documentKnowledge"]}
    lines = [
        f"{kind}:{one['name']} ({one['files']} files, {one['state']})"
        for kind, collections in kinds.items()
        for one in collections
    ]
    return "\n".join(lines) or "No repositories or documents have been added."


def _prompt(result: Result) -> str:
    return str(result["prompt"])


TOOLS = {
    "search": Tool(
        _hits,
        ' A bug report or stack trace will do. `repoIds: ["*"]` reaches added repositories too.',
        show_locations=_hit_locations,
    ),
    "grep": Tool(_matches(_rows_in_context), show_locations=_matches(_row_locations)),
    "references": Tool(
        _references(_rows), _URI + _POSITIONS, show_locations=_references(_row_locations)
    ),
    "map": Tool(
        lambda found: str(found["text"]) or "No files.", rest="Map one folder, with `paths`."
    ),
    "read": Tool(_file, _URI),
    "outline": Tool(_outline, _URI, "Use `grep` with this file as `paths`, or `read`."),
    "similar": Tool(_hits, _URI + _RANGE, show_locations=_hit_locations),
    "context": Tool(_prompt, _URI + _POSITIONS, "Give a smaller `budget`."),
    "knowledge": Tool(_prompt, _URI + _RANGE, "Name fewer `sources`, or `read` the files."),
    "knowledgeList": Tool(_collections, rest="`search` with `repoIds` reaches them all."),
}
