import msgspec
import pytest

from ifly_ls.syntax import catalogue
from ifly_ls.syntax.chunks import chunks
from ifly_ls.syntax.outline import Outline
from ifly_ls.syntax.render import line, render
from tests.syntax import golden
from tests.syntax.samples import FOLDER, SAMPLES, outline_of


def described(outline, text):
    rows = [f"{outline.language} namespace={outline.namespace} default={outline.default}"]
    for each in outline.imports:
        names = [there if there == here else f"{there}>{here}" for there, here in each.names]
        facts = [*names, each.alias and f"as {each.alias}", "exported" * each.exported]
        rows.append(" ".join(filter(None, [f"{each.row + 1:3} import {each.module}", *facts])))
    for index, symbol in enumerate(outline.symbols):
        facts = [
            symbol.kind.name.lower(),
            ".".join(filter(None, [symbol.owner, symbol.name])),
            symbol.type and f": {symbol.type}",
            symbol.bases and f"< {', '.join(symbol.bases)}",
            "private" * symbol.private,
        ]
        span = f"{symbol.top + 1}-{symbol.span[2] + 1}"
        rows.append(f"{span:>7} {line(outline, index)}  | {' '.join(filter(None, facts))}")
    found = chunks(outline, text.split("\n"))
    rows.append("chunks " + " ".join(f"{chunk.first + 1}-{chunk.last + 1}" for chunk in found))
    return "\n".join(rows) + "\n"


@pytest.mark.parametrize("name", SAMPLES)
def test_outline(name):
    golden.check(described(outline_of(name), SAMPLES[name]), FOLDER / f"{name}.expected")


def test_every_language_has_a_sample():
    sampled = {outline_of(name).language for name in SAMPLES}
    assert sampled == {language.id for language in catalogue.outlined()}


@pytest.mark.parametrize("name", SAMPLES)
def test_outlines_survive_storage(name):
    outline = outline_of(name)
    assert msgspec.msgpack.decode(msgspec.msgpack.encode(outline), type=Outline) == outline


def test_columns_count_characters():
    method = next(each for each in outline_of("shelf.py").symbols if each.name == "größe")
    row, first, _, last = method.body
    assert SAMPLES["shelf.py"].split("\n")[row][first:last] == 'return "书" * 2'


def test_a_script_block_keeps_its_columns():
    assert outline_of("Counter.vue").symbols[0].span == (0, 18, 0, 39)


def test_kept_symbols_come_under_their_ancestors():
    outline = outline_of("Shelf.java")
    names = [each.name for each in outline.symbols]
    text = render(outline, [names.index(name) for name in ("label", "height", "width")])
    assert text.split("\n")[1:] == [
        "  private int width, height",
        "  enum Binding",
        "    String label()",
    ]
    assert text.startswith("public class Shelf")


def test_the_frame_names_the_namespace_so_the_outline_does_not():
    assert render(outline_of("Room.h")).startswith("enum class Light : int\n  Dim\n")


def test_other_languages_have_an_empty_outline():
    assert outline_of("notes.md", "# Title") == Outline("markdown")


@pytest.mark.parametrize(
    ("path", "text", "language"),
    [
        ("A/MAIN.PY", "", "python"),
        ("types.d.ts", "", "typescript"),
        ("a.h", "/* a class of errors */\nstruct a { int b; };", "c"),
        ("a.h", "class A : public B {};", "cpp"),
        ("a.h", "#include <vector>\n", "cpp"),
        ("tools\\Makefile", "", "make"),
        ("CMakeLists.txt", "", "cmake"),
        ("bin/run", "#!/usr/bin/env python3\n", "python"),
        ("bin/run", "#!/bin/sh\n", "shell"),
        ("archive.d/LICENSE", "", "text"),
    ],
)
def test_language_of(path, text, language):
    assert catalogue.language_of(path, text) == language


def test_names_of_languages():
    names = ["c_sharp", "C#", "C++", "typescriptreact", "javascriptreact", "Fortran"]
    expected = ["csharp", "csharp", "cpp", "tsx", "javascript", "fortran"]
    assert list(map(catalogue.canonical, names)) == expected
    assert list(map(catalogue.line_comment, ["python", "lua", "vue"])) == ["#", "--", "//"]
