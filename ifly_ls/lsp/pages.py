"""Results as temporary files, for editors that cannot show a command's answer."""

import re
import shutil
import tempfile
from bisect import bisect_right
from pathlib import Path
from typing import Any, NamedTuple

from ifly_ls.core.uris import canonical

Hit = dict[str, Any]


class _HitPage(NamedTuple):
    origin: dict[str, Any] | None  # the uri and range where a hit would be inserted
    rows: list[int]
    hits: list[Hit]


class Pages:
    def __init__(self) -> None:
        self._folder: Path | None = None
        self._hit_pages: dict[str, _HitPage] = {}

    def write(self, name: str, text: str) -> str:
        """Each page gets a new address, since an editor does not reread a file that it has open."""
        self._folder = self._folder or Path(tempfile.mkdtemp(prefix="ifly-ls-"))
        page = Path(tempfile.mkdtemp(dir=self._folder), Path(name).name)
        page.write_text(text, "utf-8")
        return canonical(page.as_uri())

    def write_hits(self, hits: list[Hit], origin: dict[str, Any], notices: list[str]) -> str:
        head = ["# Similar code", "The code actions on a hit go to it, insert it, and more."]
        text, rows = "\n\n".join([*head, *notices]) + "\n", []
        for hit in hits:
            rows.append(text.count("\n") + 1)
            fence = "`" + max(["``", *re.findall("`+", hit["code"])], key=len)
            text += f"\n## {hit['filePath']}:{hit['startRow']} {hit['symbol']}\n\n"
            text += f"{fence}{hit['language']}\n{hit['code']}\n{fence}\n"
        uri = self.write("similar.md", text)
        self._hit_pages[uri] = _HitPage(origin, rows, hits)
        return uri

    def write_matches(self, name: str, groups: dict[str, list[Hit]], notices: list[str]) -> str:
        """`name` must be of a language for which the editor asks us for code actions."""
        lines = ["The code action on a row goes to it.", *notices]
        rows, hits = list[int](), list[Hit]()
        for heading, matches in groups.items():
            lines += ["", f"# {heading}"]
            rows += range(len(lines) - 1, len(lines) + len(matches))
            hits += [matches[0], *matches]  # a heading leads to its first row
            lines += [f"{m['filePath']}:{m['row']}: {m['text'].strip()}" for m in matches]
        uri = self.write(name, "".join(f"{' '.join(line.splitlines())}\n" for line in lines))
        self._hit_pages[uri] = _HitPage(None, rows, hits)
        return uri

    def hit_at(self, uri: str, line: int) -> dict[str, Any] | None:
        """The `hit` on this line of a page, and the `origin` of its search."""
        if page := self._hit_pages.get(canonical(uri)):
            return {
                "hit": page.hits[max(0, bisect_right(page.rows, line) - 1)],
                "origin": page.origin,
            }
        return None

    def close(self) -> None:
        if self._folder:
            shutil.rmtree(self._folder, ignore_errors=True)
