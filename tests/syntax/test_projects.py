"""Small projects, each in one file. `$0` marks a cursor, followed by the member that is wanted."""

import re
from pathlib import Path

import pytest

from ifly_ls.syntax.imports import included, resolve
from ifly_ls.syntax.types import Types
from tests.syntax import golden
from tests.syntax.memory import MemoryProject, unpack

ARCHIVES = sorted(Path(__file__).with_name("projects").glob("*.txt"))


def load(archive):
    marked = unpack(archive.read_text("utf-8"))
    return marked, MemoryProject({path: text.replace("$0", "") for path, text in marked.items()})


def types_in(project, path):
    outline = project.outline(path)
    return Types(path, outline, project)


def names_of(project, definitions):
    return [project.outline(path).symbols[index].name for path, index in definitions]


def dependencies(project, path):
    outline = project.outline(path)
    for each in resolve(path, outline, project):
        binds = f" as {', '.join(each.names)}" if each.names else ""
        yield f"{'sees' if each.implicit else 'imports'} {each.module}{binds} -> {list(each.paths)}"
    if further := included(path, outline, project):
        yield f"includes {further}"


def receivers(project, path, marked):
    types, lines = types_in(project, path), project.text(path).split("\n")
    for row, line in enumerate(marked.split("\n")):
        if cursor := re.search(r"\$0(\w+)", line):
            found = types.receiver(lines, row, cursor.start())
            if found is None:
                yield f"{line.strip()} -> nothing"
                continue
            offered = names_of(project, [m for each in found.types for m in types.members(each)])
            offered += [s.name for file in found.files for s in project.outline(file).symbols]
            assert cursor[1] in offered, line
            guessed = " (guessed)" * found.guessed
            yield f"{line.strip()} -> {names_of(project, found.types) + found.files}{guessed}"


@pytest.mark.parametrize("archive", ARCHIVES, ids=lambda path: path.stem)
def test_imports_and_receivers(archive):
    marked, project = load(archive)
    report = ""
    for path, text in marked.items():
        if found := [*dependencies(project, path), *receivers(project, path, text)]:
            report += "\n  ".join([path, *found]) + "\n"
    golden.check(report, archive.with_suffix(".expected"))


FAMILY = {
    "a.py": "class A:\n    def old(self): ...\n",
    "b.py": "from a import A\nclass B(A): ...\nclass Tool:\n    def use(self): ...\n",
    "c.py": "import b\n\nclass C(b.B):\n    def run(self):\n        pass\n\nclass Alone: ...\n",
}


def test_parents_come_nearest_first_across_files():
    project = MemoryProject(FAMILY)
    types = types_in(project, "c.py")
    assert names_of(project, types.parents(4)) == ["B", "A"]
    assert names_of(project, types.parents(1)) == ["B", "A"]
    assert types.parents(6) == []


def test_lines_typed_since_the_parse_count():
    project = MemoryProject(FAMILY)
    types = types_in(project, "c.py")
    typed = ["        tool = b.Tool()", "        older = b.A()", "        tool.use(older, self."]
    lines = FAMILY["c.py"].split("\n")[:5] + typed
    lines.insert(5, "")
    lines.insert(5, "")
    assert names_of(project, types.receiver(lines, 9, len(lines[9])).types) == ["C", "B", "A"]
    assert names_of(project, types.variables(lines, 4, 10)) == ["A", "Tool"]


def test_definitions_that_go_in_circles_end():
    project = MemoryProject(
        {
            "a.py": "from b import B, lost\nclass A(B): ...\nx = y\ny = x\nx.a\nlost.a\nA().a",
            "b.py": "from a import A, lost\nclass B(A): ...\n",
        }
    )
    types, lines = types_in(project, "a.py"), project.text("a.py").split("\n")
    assert types.receiver(lines, 4, 2) is None
    assert types.receiver(lines, 5, 5) is None
    assert names_of(project, types.receiver(lines, 6, 4).types) == ["A", "B"]


@pytest.mark.parametrize(
    "config",
    [
        "",
        "[]",
        "{",
        '{"extends": "./tsconfig"}',
        '{"compilerOptions": {"paths": {"*": 1}}}',
        "[" * 9999,
    ],
    ids=lambda config: config[:30],
)
def test_a_broken_configuration_costs_only_its_aliases(config):
    source = "import a from './a'; import b from 'b'"
    project = MemoryProject({"tsconfig.json": config, "a.ts": "", "main.ts": source})
    found = resolve("main.ts", project.outline("main.ts"), project)
    assert [each.paths for each in found] == [("a.ts",), ()]
