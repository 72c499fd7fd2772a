"""What a project is, how it is organised, and how it is built and tested."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, groupby

from ifly_ls.core.errors import IflyError
from ifly_ls.core.uris import canonical
from ifly_ls.knowledge.pieces import Origin, Piece, parts
from ifly_ls.knowledge.question_kinds import kinds_of
from ifly_ls.knowledge.records import Item
from ifly_ls.knowledge.relevance import coverage
from ifly_ls.knowledge.request import KnowledgeRequest
from ifly_ls.readers.article import passages
from ifly_ls.search.repository_map import repository_map
from ifly_ls.workspace.folder import FolderState

_PROSE = r"(\.(md|markdown|mdx|rst|txt|adoc|org))?"
_README = re.compile(rf"(?i)(\.github/|docs?/)?readme{_PROSE}")
_GUIDE = re.compile(
    r"(?i)((\.github|docs?|documentation)/((source|dev|contrib|internal|community)[^/]*/){0,2})?"
    r"(contribut|develop|hacking|build|install|test|architecture|design|agents|claude|releas)"
    rf"[a-z_-]*{_PROSE}|tests?/readme{_PROSE}"
)
_SCRIPT = re.compile(
    r"(?i)package\.json|(gnu)?makefile(\.am)?|justfile|taskfile\.ya?ml|tox\.ini|noxfile\.py"
    r"|pyproject\.toml|setup\.cfg|pytest\.ini|cmakelists\.txt|meson\.build|cargo\.toml|go\.mod"
    r"|pom\.xml|build\.(gradle(\.kts)?|sbt|cake|zig)|rakefile|composer\.json|mix\.exs|deno\.json"
    r"|((scripts?|bin|\.ci)/)?(build|test|run[-_]?tests?|check|lint|setup|run)(\.(sh|ps1|py))?"
)
_CI = re.compile(
    r"(?i)\.github/workflows/[^/]+\.ya?ml|\.(gitlab-ci|travis)\.yml|\.circleci/config\.yml"
    r"|azure-pipelines\.yml|jenkinsfile"
)
# Each task's words in a question, and in the headings and scripts that answer it.
_TASKS = {
    r"\btest|\bspecs\b|测试|单测|用例|測試": r"test|make check",
    r"\bdoc(s|umentation)\b|文档": r"\bdocs?\b|documentation|sphinx",
    r"\bcoverage|覆盖率": r"\bcov",
    r"\b(buil[dt]|compil)|构建|编译|打包": r"build|compil",
    r"\b(install|set (\w+ ){0,2}up|setup|environment|started|running\W*$)|安装|环境|起来|启动": (
        r"install|set(ting)? ?up|environment|getting started|quick ?start|develop|build"
    ),
    r"\b(lint|format|style|type ?check)|格式|风格|规范|(代码|类型)检查": (
        r"lint|format|style|pre-commit|typing|mypy|tsc"
    ),
    r"\b(contribut|pull request|pr\b|patch)|贡献": r"contribut|pull request|patch|submit",
    r"\b(releas|publish)|发布": r"releas|publish",
    r"\bbenchmark|基准": r"bench",
    r"\bci\b|持续集成": r"\bci\b|continuous|workflows",
}
_BUILD_AND_TEST = r"test|build"
_NEEDS = r"prerequisite|installing dep|(dev\w*|local) (setup|environment)"  # of any task
_FOR_CONTRIBUTORS = (
    r"^[^/]*$|contrib|dev|build|architect|readme"  # other guides may be for the project's users
)
_STRUCTURE = r"architect|structure|layout|organi[sz]|overview|design|components|modules"
_COMMAND = re.compile(
    r"(?m)(^|[`$:>\"]) *(\./\w+|(npm|pnpm|yarn|bun|deno|make|cmake|ctest|meson|ninja|tox|nox|pytest"
    r"|python3?|pip|uv|poetry|just|go|cargo|mvn|gradle|dotnet|bundle|rake|composer|docker)\b(?![./-]))"
)
_RUNS_SOMETHING = r"\b(run|commands|script)\"? ?[:=]"
_MAIN_CI = r"/(ci|main|build|tests?)\.ya?ml"
_DECORATION = re.compile(
    r"!\[[^\]]*\](\([^)]*\)|\[[^\]]*\])|\]\([^)]*\)|\]\[[^\]]*\]|<[^>]*>|&\w+;|\|[\w -]+\|(?= \||$)"
    r"|^\[[^\]]+\]: .*|^\.\. .*|^ +:\w+: .*",
    re.MULTILINE,
)
_LONGEST_FILE = 2000  # rows that are looked through
_MOST_FILES = 30  # of each kind
_MOST_FOLDERS = 40
# Characters for the README's opening, the map, guides, scripts and CI.
_FOR_WHAT_IT_IS = (3500, 4000, 2000, 1200, 600)
_FOR_A_TASK = (700, 800, 5000, 4000, 2200)
_FOR_BOTH = (2500, 3000, 3500, 2500, 1200)
_WEAKEST = 0.55  # of the best passage's score
_SHORT = 80  # characters: leaving out less than this saves nothing
_VALUE = 3.0  # more than any search hit


def overview(request: KnowledgeRequest, _: str) -> list[Piece]:
    return request.from_folders("overview", lambda folder: _Overview(request, folder).pieces())


class _Overview:
    def __init__(self, request: KnowledgeRequest, folder: FolderState) -> None:
        self._request, self._folder = request, folder
        self._index = request.view.source(folder).index
        files = {file.path: number for number, file in self._index.files() if file.digest}
        self._files = dict(sorted(files.items(), key=lambda f: (f[0].count("/"), len(f[0]), f[0])))
        if not folder.ready:
            request.notices.append("The index is still being built, so the overview has gaps.")
        if not files:
            raise IflyError("no file is indexed.")

    def pieces(self) -> list[Piece]:
        question = self._request.plain_question.lower()
        task = "|".join(
            found for asked, found in _TASKS.items() if re.search(asked, question, re.A)
        )
        is_general = not task or "about" in kinds_of(question, has_selection=False)
        sizes = _FOR_WHAT_IT_IS if not task else _FOR_BOTH if is_general else _FOR_A_TASK
        headings = "|".join(
            filter(None, [task or _BUILD_AND_TEST, _NEEDS, _STRUCTURE * is_general])
        )

        readme, scripts = self._named(_README)[:1], self._named(_SCRIPT)
        guides = readme + [path for path in self._named(_GUIDE) if path not in scripts]
        if not readme:
            self._request.notices.append("The project has no README.")
        about = [
            _within((piece for path in readme for piece in self._opening(path)), sizes[0]),
            self._map(sizes[1]),
        ]
        found = [
            self._sections(guides, headings),
            self._steps(scripts, task or _BUILD_AND_TEST),
            self._steps(self._named(_CI), task or _BUILD_AND_TEST),
        ]
        how, spare = [], 0
        for pieces, size in zip(found, sizes[2:], strict=True):
            how.append(_within(pieces, size + spare))
            spare += (size - sum(len(piece.text) for piece in how[-1])) // 2
        if task and not any(how):
            self._request.notices.append("No guide, script or CI file says how this is done.")
        groups = about + how if is_general else how + about
        ordered = [piece for group in groups for piece in group]
        return [replace(p, value=_VALUE + 1 / (1 + rank)) for rank, p in enumerate(ordered)]

    def _named(self, name: re.Pattern[str]) -> list[str]:
        return list(filter(name.fullmatch, self._files))[:_MOST_FILES]

    def _opening(self, path: str) -> Iterator[Piece]:
        """Its paragraphs, without badges and logos."""
        lines, has_begun = self._lines(path), False
        for is_filled, group in groupby(range(len(lines)), lambda row: bool(lines[row].strip())):
            rows = list(group)
            text = "\n".join(lines[rows[0] : rows[-1] + 1])
            has_words = bool(re.search(r"\w", _DECORATION.sub("", text)))
            has_begun |= has_words
            if has_words or (is_filled and has_begun and len(text) < _SHORT):
                kept = (r for r in rows if "[![" not in lines[r][:3])
                yield from (self._piece(path, row, row + 1) for row in kept)

    def _map(self, size: int) -> list[Piece]:
        counts = Counter(
            "/".join(steps[:depth])
            for steps in (path.split("/") for path in self._files)
            for depth in (1, 2)
            if depth < len(steps) and not steps[0].startswith(".")
        )
        largest = sorted(counts, key=lambda folder: (folder.count("/"), -counts[folder]))
        most = min(_MOST_FOLDERS, size // 100)
        folders = [f"{folder}/ ({counts[folder]})" for folder in sorted(largest[:most])]
        texts = {
            "Folders, with their numbers of files": "\n".join(folders),
            "The most used files, with their main signatures": repository_map(self._index, size),
        }
        item, root = Item("overview", ".", title="The project's map"), self._folder.root
        return [
            Piece(item, Origin(f"{root}\0{title}", "file", title, "text"), 1, text.split("\n"))
            for title, text in texts.items()
            if text
        ]

    def _sections(self, paths: Sequence[str], wanted: str) -> list[Piece]:
        """Passages under a heading that has the task's words; first those that give commands."""
        scored = []
        for path in paths:
            is_own_guide = _has(_FOR_CONTRIBUTORS, path)
            for passage in passages("\n".join(self._lines(path))):
                in_own = _has(wanted, passage.heading.rpartition(" > ")[2])
                in_above = _has(wanted, f"{path} {passage.heading}")
                is_command, runs = bool(_COMMAND.search(passage.text)), _runs(wanted, passage.text)
                if runs or (is_own_guide and (in_own or (is_command and in_above))):
                    score = in_own + 0.5 * in_above + is_command + runs + is_own_guide
                    piece = self._piece(path, passage.start_row - 1, passage.end_row)
                    scored.append((score, piece))
        return self._best_first(scored)

    def _steps(self, paths: Sequence[str], wanted: str) -> list[Piece]:
        """Parts of scripts that have the task's words; first those that define or run it."""
        defines = rf"(?m)^\W{{0,6}}([\w.]+[.:])?({wanted})(env|s)?\W{{0,2}}[:=\]]"
        scored = []
        for path in paths:
            for number, (first, lines) in enumerate(parts(self._lines(path))):
                text = "\n".join(lines)
                if _has(wanted, f"{path} {text}"):
                    score: float = _has(defines, text) + _runs(wanted, text) + _has(wanted, path)
                    score += 0.5 * _has(_RUNS_SOMETHING, text) + 0.5 * _has(_MAIN_CI, path)
                    piece = self._piece(path, first - 1, first - 1 + len(lines))
                    scored.append((score + 1 / (1 + number), piece))
        return self._best_first(scored)

    def _best_first(self, scored: list[tuple[float, Piece]]) -> list[Piece]:
        matches = coverage(self._request.topic_query, [piece.text for _, piece in scored])
        totals = [score + match for (score, _), match in zip(scored, matches, strict=True)]
        order = sorted(range(len(scored)), key=lambda number: -totals[number])
        return [scored[n][1] for n in order if totals[n] >= _WEAKEST * totals[order[0]]]

    def _lines(self, path: str) -> list[str]:
        return self._index.lines(self._files[path])[:_LONGEST_FILE]

    def _piece(self, path: str, start: int, stop: int) -> Piece:
        """With the blank lines below it, so that neighbours join up."""
        lines, uri = self._lines(path), (self._folder.root / path).as_uri()
        while stop < len(lines) and not lines[stop].strip():
            stop += 1
        origin = Origin(canonical(uri), "file", path, self._index.file(self._files[path]).language)
        return Piece(Item("overview", path, uri, start_row=1), origin, start + 1, lines[start:stop])


def _has(pattern: str, text: str) -> bool:
    return bool(re.search(pattern, text, re.IGNORECASE))


def _runs(wanted: str, text: str) -> bool:
    """Whether one line has both a command and the task's word."""
    return any(_COMMAND.search(line) and _has(wanted, line) for line in text.split("\n"))


def _within(pieces: Iterable[Piece], room: int) -> list[Piece]:
    """The first pieces that fit, the last of them cut at a line's end."""
    taken = []
    for piece in pieces:
        sizes = accumulate(len(line) + 1 for line in piece.lines)
        lines = [line for line, size in zip(piece.lines, sizes, strict=True) if size <= room]
        taken += [replace(piece, lines=lines)] if lines else []
        if (room := room - len(piece.text) - 1) <= 0:
            break
    return taken
