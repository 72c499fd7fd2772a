import ast

import pytest

from ifly_ls.core.positions import Encoding
from ifly_ls.lsp.insertion import insertion

METHOD = "    def total(self):\n        if self.rows:\n\n            return 1"


def inserted(text, code):
    """`$0` marks the cursor's line."""
    lines = text.replace("$0", "").split("\n")
    edit = insertion(lines, text.partition("$0")[0].count("\n"), code, Encoding.UTF32)
    start, end = edit.range.start, edit.range.end
    line = lines[start.line]
    lines[start.line] = line[: start.character] + edit.new_text + line[end.character :]
    return "\n".join(lines)


@pytest.mark.parametrize(
    ("text", "margin", "step"),
    [
        ("$0", "", "    "),
        ("x = 1$0\ny = 2", "", "    "),
        ("class A:\n    def f(self):\n        $0\n        pass", " " * 8, "    "),
        ("class A:$0\n    x = 1", "    ", "    "),
        ("class A:\n    x = 1\n$0\n    y = 2", "    ", "    "),
        ("def tail():$0", "    ", "    "),
        ("class A:\n\tdef tail():\n$0\nx = 1", "\t\t", "\t"),
        ("class A:\n\tx = '税'$0", "\t", "\t"),
    ],
)
def test_a_method_is_indented_for_its_new_place(text, margin, step):
    result = inserted(text, METHOD)
    ast.parse(result)
    wanted = ["def total(self):", f"{step}if self.rows:", "", f"{step * 2}return 1"]
    assert "\n".join(line and margin + line for line in wanted) + "\n" in result + "\n"
    assert f"\n{margin}def" in "\n" + result


def test_tabs_become_the_files_spaces_and_a_strings_lines_stay():
    code = "\tdef f():\n\t\treturn '''\ntext'''"
    assert inserted("if a:\n  b$0", code) == "if a:\n  b\n  def f():\n    return '''\ntext'''"
