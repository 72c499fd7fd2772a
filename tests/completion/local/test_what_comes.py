"""What grey text must offer, in a new project and in one of a real size."""

import re
from pathlib import Path

import pytest

from tests.completion.local.padding import padding_for
from tests.support.typist import typing_in
from tests.support.workspace import archive

# Each case is a line `== title => how the suggestion begins`, and then its files.
_, *PARTS = re.split(
    r"^== (.+?) => (.+)\n", Path(__file__).with_name("cases.txt").read_text("utf-8"), flags=re.M
)
CASES = [pytest.param(*PARTS[at + 1 : at + 3], id=PARTS[at]) for at in range(0, len(PARTS), 3)]


@pytest.fixture(params=["small", "large"])
def project(request, tmp_path):
    """Gives a typist among the files of an `archive`."""

    def start(text):
        files = archive(text)
        if request.param == "large":
            files = padding_for([*files][-1]) | files
        return typing_in(tmp_path, files, embedding={"model": "none"})

    return start


@pytest.mark.parametrize(("expected", "files"), CASES)
def test_it_suggests(project, expected, files):
    with project(files) as typist:
        assert typist.grey_text()[: len(expected)] == expected


@pytest.mark.parametrize(
    ("path", "defined", "other", "typed", "rest"),
    [
        ("a.py", "def reconcile_ledger(day):\n    pass\n", "b.py", "done = recon", "cile_ledger"),
        ("a.ts", "export const MAX_UPLOAD_BYTES = 9;\n", "b.ts", "if (n > MAX_", "UPLOAD_BYTES"),
        ("a.rs", "struct TideTable;\n", "a.rs", "fn read() -> Tid", "eTable"),
        ("a.go", "func pruneSnapshots() {}\n", "notes.md", "Then call `pru", "neSnapshots"),
        ("a.py", "größte_breite = 3\n", "a.py", "print(grö", "ßte_breite"),
    ],
    ids=["Python", "TypeScript", "Rust", "Markdown", "not ASCII"],
)
def test_a_name_that_was_just_defined(project, path, defined, other, typed, rest):
    with project(f"-- {path} --\n\n-- {other} --\n\n") as typist:
        typist.open(path).type(defined)
        if other != path:
            typist.open(other)
        assert typist.type(typed).grey_text().startswith(rest)


@pytest.mark.parametrize(
    ("path", "other", "line", "typed"),
    [
        ("a.py", "b.py", 'audit.record("refund", order.id, reason=reason)', 9),
        ("a.js", "b.js", "const session = await store.load(request.cookies.sid);", 12),
        ("a.sql", "b.sql", "CREATE EXTENSION IF NOT EXISTS pg_trgm;", 9),
        ("a.lua", "a.lua", "vim.cmd.redrawstatus({ bang = true })", 10),
    ],
    ids=["Python", "JavaScript", "SQL", "Lua"],
)
def test_a_line_that_was_just_typed(project, path, other, line, typed):
    with project(f"-- {path} --\n\n-- {other} --\n\n") as typist:
        typist.open(path).type(f"{line}\nfirst()\nsecond()\n\n")
        if other != path:
            typist.open(other)
        assert typist.type(line[:typed]).grey_text().split("\n")[0] == line[typed:]


def test_several_lines_when_they_repeat(project):
    check = "\tif err != nil {\n\t\treturn nil, wrap(err)\n\t}\n"
    steps = "".join(f"\t{name}, err := read{name.title()}()\n{check}" for name in "abcdef")
    text = f"-- a.go --\npackage a\n\nfunc f() {{\n{steps}\tg, err := readG()\n\tif e$0\n}}\n"
    with project(text) as typist:
        assert typist.grey_text() == "rr != nil {\n\t\treturn nil, wrap(err)\n\t}"


@pytest.mark.parametrize("typed", ["zq", "    total = ", "def ", 'print("'])
def test_it_is_silent_without_evidence(project, typed):
    text = (
        f"-- a.py --\nimport os\n\nwidth = 3\n\n\ndef area(side):\n    return side\n\n\n{typed}$0\n"
    )
    with project(text) as typist:
        assert typist.grey_text() == ""


def test_it_is_silent_on_an_empty_line_of_a_new_project(tmp_path):
    files = {"a.py": "import os\n\nwidth = 3\n\n\ndef area(side):\n    return side\n\n\n$0\n"}
    with typing_in(tmp_path, files, embedding={"model": "none"}) as typist:
        assert typist.grey_text() == ""
