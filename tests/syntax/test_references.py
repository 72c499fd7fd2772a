"""The uses of a definition, in every language with an outline."""

import re
from pathlib import Path

import pytest

from ifly_ls.syntax import references
from ifly_ls.syntax.codebase import Codebase
from tests.syntax.memory import MemoryProject, unpack

_, *PARTS = re.split(
    r"(?m)^== (.+)\n", Path(__file__).with_name("references.txt").read_text("utf-8")
)
CASES = dict(zip(PARTS[::2], PARTS[1::2], strict=True))
MARK = re.compile(r"\$0|[«»‹›⟦⟧]")


def marked(files, mark):
    return sorted(
        (path, row, len(MARK.sub("", line[: found.start()])))
        for path, text in files.items()
        for row, line in enumerate(text.split("\n"))
        for found in re.finditer(re.escape(mark), line)
    )


@pytest.mark.parametrize("case", CASES)
def test_the_marked_places_are_the_uses(case):
    files = unpack(CASES[case])
    texts = {path: MARK.sub("", text) for path, text in files.items()}
    codebase = Codebase(MemoryProject(texts))

    def files_with(word):
        return [path for path, text in texts.items() if word in text]

    def target_at(path, row, column):
        return references.target_at(codebase, path, codebase.code(path).offset(row, column))

    target = target_at(*marked(files, "$0")[0])
    uses = references.uses(codebase, target, files_with)
    assert [use[:3] for use in uses if use.sure] == marked(files, "«")
    assert [use[:3] for use in uses if not use.sure] == marked(files, "‹")
    heirs = references.implementations(codebase, target, files_with)
    assert [use[:3] for use in heirs] == marked(files, "⟦")
