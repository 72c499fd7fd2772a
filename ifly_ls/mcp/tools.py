"""Which commands are tools, and their results as the short text that an agent reads."""

from collections.abc import Callable
from typing import Any, NamedTuple

from ifly_ls.knowledge.templates import fenced

_LINES_OF_A_HIT = 30
_URI = " `uri` may be a path relative to the root."
_POSITIONS = " Lines and characters count from 0."


class Tool(NamedTuple):
    show: Callable[[Any], str]
    hint: str = ""  # follows the command's own description


def _hits(page: dict[str, Any]) -> str:
    if not page["content"]:
        return "No hits."
    paging = f"Page {page['currentPage']} of {page['totalPage']}."
    return "\n\n".join([*map(_hit, page["content"]), paging])


def _hit(hit: dict[str, Any]) -> str:
    place = hit["filePath"] if hit["uri"].startswith("file:") else f"{hit['repoName']} {hit['uri']}"
    lines = hit["code"].split("\n")
    if (more := len(lines) - _LINES_OF_A_HIT) > 3:
        lines[_LINES_OF_A_HIT:] = [f"… {more} more lines"]
    header = f"{place}:{hit['startRow']}-{hit['endRow']} {hit['symbol']}".rstrip()
    return fenced(header, hit["language"], "\n".join(lines))


def _outline(outline: dict[str, Any]) -> str:
    def rows(symbol: dict[str, Any]) -> str:
        span = symbol["range"]
        return f"{symbol['name']} {span['start']['line'] + 1}-{span['end']['line'] + 1}"

    imports = [entry["filePath"] or entry["module"] for entry in outline["imports"]]
    lists = {"Imports": imports, "Rows": list(map(rows, outline["classes"] + outline["methods"]))}
    shown = [f"{title}: {', '.join(entries)}" for title, entries in lists.items() if entries]
    return "\n".join([fenced(outline["path"], outline["lang"], outline["structure"]), *shown])


def _collections(lists: dict[str, Any]) -> str:
    kinds = {"codeKnowledge": lists["codeKnowledge"], "docKnowledge": lists["documentKnowledge"]}
    lines = [
        f"{kind}:{one['name']} ({one['files']} files, {one['state']})"
        for kind, collections in kinds.items()
        for one in collections
    ]
    return "\n".join(lines) or "No repositories or documents have been added."


TOOLS = {
    "search": Tool(_hits, ' `paths` are globs. `repoIds: ["*"]` reaches added repositories too.'),
    "similar": Tool(_hits, _URI + _POSITIONS),
    "outline": Tool(_outline, _URI),
    "context": Tool(lambda context: str(context["prompt"]), _URI + _POSITIONS),
    "knowledge": Tool(lambda knowledge: str(knowledge["prompt"]), _URI + _POSITIONS),
    "knowledgeList": Tool(_collections),
    "read": Tool(lambda file: fenced(file["filePath"], file["language"], file["text"])),
}
