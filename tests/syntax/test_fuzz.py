"""Random damage must never raise."""

import random
import re

import pytest

from ifly_ls.syntax.imports import included, resolve
from ifly_ls.syntax.parser import parse
from ifly_ls.syntax.render import render
from tests.support.fuzzing import ROUNDS
from tests.syntax.memory import MemoryProject
from tests.syntax.samples import SAMPLES, outline_of
from tests.syntax.test_chunks import checked
from tests.syntax.test_projects import ARCHIVES, load, names_of, types_in

TOKEN = re.compile(r"\w+|\s+|.")
ODDITIES = [
    *"()[]{}<>.,:;=*'\"`\\/#§$@\n\t\0\f\x01\x02书\u2028",
    "..",
    "../",
    "::",
    "->",
    "/*",
    '"""',
]
TAGS = ["<script>", "</script>", "<script setup lang='ts'>", "<!--", "-->", "<script src='a' />"]


def damaged(text, chance, extras=ODDITIES):
    tokens = TOKEN.findall(text) or [""]
    for _ in range(chance.randint(1, 6)):
        at = chance.randrange(len(tokens))
        tokens[at : at + chance.choice([0, 1, 1, 4])] = [
            chance.choice(chance.choice([tokens, extras]))
        ]
    return "".join(tokens)


@pytest.mark.parametrize("name", SAMPLES)
def test_symbols_of_damaged_source_stand_where_they_say(name):
    chance, language = random.Random(name), outline_of(name).language
    for _ in range(ROUNDS):
        text = damaged(SAMPLES[name], chance, ODDITIES + TAGS * 6 * (language == "vue"))
        outline, lines = parse(text, language, name), text.split("\n")
        checked(outline, lines)
        assert render(outline).count("\n") < max(len(outline.symbols), 1)
        for index, symbol in enumerate(outline.symbols):
            assert symbol.parent < index
            assert symbol.top <= symbol.span[0] <= symbol.row <= symbol.span[2] < len(lines), text
            assert symbol.name, text


@pytest.mark.parametrize("archive", ARCHIVES, ids=lambda path: path.stem)
def test_damaged_projects_yield_only_real_files_and_symbols(archive):
    chance, sound = random.Random(archive.stem), load(archive)[1].files
    for _ in range(ROUNDS):
        files = {p: damaged(t, chance) if chance.random() < 0.5 else t for p, t in sound.items()}
        project = MemoryProject(files)
        for path, outline in project.outlines.items():
            found = [other for each in resolve(path, outline, project) for other in each.paths]
            assert {*found, *included(path, outline, project)} <= files.keys() - {path}
            types = types_in(project, path)
            lines = damaged(files[path], chance).split("\n")  # the outline is behind the text
            for row, line in enumerate(lines):
                definitions = types.parents(row) + types.variables(lines, 0, row)
                for access in re.finditer(r"\.|->|::", line):
                    if receiver := types.receiver(lines, row, access.end()):
                        assert set(receiver.files) <= files.keys()
                        definitions += receiver.types
                assert all(names_of(project, definitions))
