"""Queries with known answers, from the repositories of training.toml. No benchmark uses those.

Each repository is unpacked as it was some hundred commits before its head, so that no query has
seen the code that it is asked about.

| Kind | Query | Answer |
|---|---|---|
| commit | A later commit's subject | The code that it changed |
| report | Its whole message, and the test that it added, much as in a bug report | The same |
| doc | The first sentence of a doc comment, which is cut out of the code | Its function or type |
| topic, sentence, chinese | search_queries.txt, model-labelled | A file, or a function |
"""

from __future__ import annotations

import random
import re
import subprocess
import tomllib
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import clones

from ifly_ls.index.parsed import File
from ifly_ls.index.reader import IndexReader
from ifly_ls.index.roles import Role, role_of
from ifly_ls.syntax.catalogue import language_of, table
from ifly_ls.syntax.outline import Kind
from scripts.fit import training

HERE = Path(__file__).parent
FOR_SEARCH_ONLY = {
    "bat": {"repository": "sharkdp/bat", "head": "2ba8db9c14e5794572f5ea338c2b90404c9769cb"},
    "guzzle": {"repository": "guzzle/guzzle", "head": "2779e868a00289e1b1fd854af030c43a06f4bcb4"},
}
COMMITS, MOST_PER_KIND = 700, 160
MOST_FILES = 2  # that a commit may change, tests and documents aside
CHORE = re.compile(
    r"(?i)bump|release|typo|lint|format|revert|merge|version|clippy|mypy|ruff|spelling|comment|"
    r"warning|style|clean|refactor|chore|javadoc|\bdocs?\b|\btests?\b|upgrade|\bci\b|changelog"
)
NOISE = re.compile(r"(?im)^(\w+-by|refs?|closes|fixes)\b.*|\(?#\d+\)?|<!--[\s\S]*?-->|^\[.*?\] ")
COMMENT = re.compile(r"\s*(///?|/\*+|\*+/?|#(?![\[!a-z]))")


class Example(NamedTuple):
    kind: str
    query: str
    answers: dict[str, list[int]]  # files, each with some rows from 0; none if any row will do


class Repository(NamedTuple):
    name: str
    clone: Path
    base: str
    head: str

    def unpack(self, root: Path) -> None:
        root.mkdir(parents=True)
        clones.unpack(self.clone, self.base, ".", root)


def repositories(names: Sequence[str]) -> Iterator[Repository]:
    listed = tomllib.loads(training.LISTING.read_text("utf-8")) | FOR_SEARCH_ONLY
    for name in names or listed:
        entry = listed[name]
        clone = clones.find(entry["repository"], entry["head"])
        past = clones.git(clone, "rev-list", "--first-parent", entry["head"]).split()
        yield Repository(name, clone, past[min(COMMITS, len(past) // 2)], entry["head"])


def from_commits(repository: Repository, index: IndexReader) -> list[Example]:
    span = f"{repository.base}..{repository.head}"
    command = ["git", "-C", str(repository.clone), "log", "--no-merges", "--no-renames", span]
    wanted: list[str] = []
    listing = subprocess.check_output([*command, "--name-only", "--format=%x00%H %s"])
    for entry in listing.decode(errors="replace").split("\0")[1:]:
        title, *paths = filter(None, entry.split("\n"))
        if (
            len(paths) < 8
            and not CHORE.search(title)
            and 0 < sum(map(_is_source, paths)) <= MOST_FILES
        ):
            wanted.append(title[:40])
    found = []
    for commit in wanted[::-1][: 2 * MOST_PER_KIND]:
        shown = clones.git(repository.clone, "show", "-U1", "--format=%B%x00", commit)
        message, _, diff = shown.partition("\0")
        message = NOISE.sub("", message).strip()
        answers, tests = {}, []
        for patch in diff.split("\ndiff --git a/")[1:]:
            path, rows = patch.split(" ")[0], patch.split("\n")[4:]
            if _is_source(path):
                answers[path] = _rows_of(index, path, [r[1:] for r in rows if r[:1] in "- "])
            elif table(language_of(path)).grammar:
                tests += [row[1:] for row in rows if row[:1] == "+"]
        subject = message.partition("\n")[0]
        if all(answers.values()) and answers and len(subject.split()) > 3:
            found.append(Example("commit", subject, answers))
            if len(report := "\n".join([message[:3000], *tests[:40]])) > 300:
                found.append(Example("report", report, answers))
    return _capped(found)


def cut_out_docs(root: Path, index: IndexReader) -> list[Example]:
    """Blanks some doc comments under root, and gives them as queries."""
    found = []
    for number, file in sorted(index.files(), key=lambda entry: entry[1].path):
        if not _is_source(file.path) or not file.digest:
            continue
        lines = index.lines(number)
        for symbol in index.outline(number).symbols:
            if symbol.kind not in (Kind.FUNCTION, Kind.CLASS) or symbol.span[2] - symbol.row < 4:
                continue
            rows = [row for row in range(symbol.top, symbol.row) if COMMENT.match(lines[row])]
            if file.language == "python" and symbol.body:
                body = "\n".join(lines[symbol.body[0] : symbol.span[2] + 1])
                if doc := re.match(r'(?:.*:\n)?\s*"""[\s\S]*?"""', body):
                    first = symbol.body[0] + ('"""' not in lines[symbol.body[0]])
                    rows = list(range(first, symbol.body[0] + doc[0].count("\n") + 1))
            text = " ".join(COMMENT.sub("", lines[row], 1) for row in rows)
            text = re.sub(rf'<[^>]*>|"""|\{{@\w+|[{{}}`]|\b{re.escape(symbol.name)}\b', " ", text)
            sentence = " ".join(re.split(r"\.\s|@|:param", text)[0].split())
            if 4 < len(sentence.split()) < 25:
                found.append((Example("doc", sentence, {file.path: [symbol.row]}), rows))
    repeats = Counter(example.query for example, _ in found)
    found = [entry for entry in found if repeats[entry[0].query] == 1]
    found = random.Random(1).sample(found, min(len(found), MOST_PER_KIND))
    for example, rows in found:
        (path,) = example.answers
        lines = (root / path).read_text("utf-8", "replace").split("\n")
        marks = [(re.findall(r'^\s+|/\*+|\*/|"""', line), line) for line in lines]
        kept = ["".join(m) if row in rows else line for row, (m, line) in enumerate(marks)]
        (root / path).write_text("\n".join(kept), "utf-8")
    return [example for example, _ in found]


def labelled(name: str, index: IndexReader) -> list[Example]:
    """A line is `file | topic`, or `file:symbol | sentence | the same in Chinese`."""
    text = (HERE / "search_queries.txt").read_text("utf-8")
    found = []
    for line in filter(None, text.partition(f"[{name}]\n")[2].partition("\n[")[0].split("\n")):
        place, *queries = line.split(" | ")
        ending, _, symbol = place.partition(":")
        files = [(f.path, n) for n, f in index.files() if f"/{f.path}".endswith(f"/{ending}")]
        answers = {
            path: [s.row for s in index.outline(number).symbols if s.name == symbol]
            for path, number in files
            if _is_source(path)
        }
        answers = {path: rows for path, rows in answers.items() if rows or not symbol}
        assert answers, f"{name}: there is no {place}"
        kinds = ("sentence", "chinese") if symbol else ("topic",)
        found += [Example(kind, q, answers) for kind, q in zip(kinds, queries, strict=True)]
    return found


def _is_source(path: str) -> bool:
    is_code = table(language_of(path)).grammar and language_of(path) != "shell"
    return bool(is_code) and role_of(File(path), "") == Role.SOURCE


def _rows_of(index: IndexReader, path: str, changed: list[str]) -> list[int]:
    """Where lines of a later commit's parent stand in the unpacked file, if they stand once."""
    if (number := index.find(path)) is None:
        return []
    lines = [line.strip() for line in index.lines(number)]
    counts = Counter(lines)
    once = {line.strip() for line in changed if counts[line.strip()] == 1 and len(line) > 12}
    return [row for row, line in enumerate(lines) if line in once and "import " not in line]


def _capped(examples: list[Example]) -> list[Example]:
    kinds = sorted({example.kind for example in examples})
    return [e for kind in kinds for e in [e for e in examples if e.kind == kind][:MOST_PER_KIND]]
