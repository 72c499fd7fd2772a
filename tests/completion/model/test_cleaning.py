import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ifly_ls.completion.model.cleaning import clean
from ifly_ls.completion.request import CursorText
from ifly_ls.core.positions import Position
from tests.support.fuzzing import ROUNDS

FUNCTION = "def total(items):\n    $0\n\n\ndef other():\n    pass\n"
STATEMENT = "def total(items):\n    count = 0\n    $0\n"
BRACES = "function total(items) {\n  $0\n}\n"


def spot_in(source, language="python"):
    before, after = source.split("$0")
    rows = before.split("\n")
    return CursorText(
        language, (before + after).split("\n"), Position(len(rows) - 1, len(rows[-1]))
    )


def streamed(answer, cursor, chat=False):
    """What is left when reading stops as soon as the suggestion is whole."""
    for end in (at + 1 for at, character in enumerate(answer) if character == "\n"):
        cleaned = clean(answer[:end], cursor, finished=False, chat=chat)
        if cleaned.whole:
            return cleaned.text
    return clean(answer, cursor, chat=chat).text


RAW = {
    "leading space is kept": ("x =$0", " 1 + 2", " 1 + 2"),
    "a typed space is not doubled": ("x = $0", " 1 + 2", "1 + 2"),
    "one line in mid-line": ("x = $0\n", "1\ny = 2\n", "1"),
    "a complete line gets nothing": ("x = 1$0\n", "\ny = 2\n", ""),
    "one line between statements": (STATEMENT, "count += 1\n    return count\n", "count += 1"),
    "echo of the line": ("total = sum($0", "total = sum(items)", "items)"),
    "echo of the lines above": (
        "import os\n\ndef f(a):\n    return $0",
        "import os\n\ndef f(a):\n    return a + 1\n",
        "a + 1",
    ),
    "echo of a word": ("n = order.get_$0", "get_total()", "total()"),
    "echo of the line above": (STATEMENT, "count = 0\n    return count\n", "return count"),
    "echo of the indentation": (STATEMENT, "    return count", "return count"),
    "a line may occur twice": ("a()\nb()\n$0", "a()\nc()\n", "a()"),
    "the same call inside itself": ("x = 1 + max($0", "max(a), b)", "max(a), b)"),
    "closing bracket": ("print($0)", "total)", "total"),
    "its own bracket stays": ("print($0)", "len(items)", "len(items)"),
    "its own bracket and ours": ("print($0)", "len(items))", "len(items)"),
    "brackets still to close": ("f(g($0)", "x), y)", "x), y"),
    "one of two brackets": ("f(g($0)", "x)", "x)"),
    "bracket in a string": ("print($0)", '":)")', '":)"'),
    "closing quote": ('print("$0")', 'hello")', "hello"),
    "bracket on the next line": ("f(\n    a,\n    $0\n)\n", "b)", "b"),
    "rest of the line": ("x = $0 + offset", "width + offset", "width"),
    "rest of the line, and more": ("if $0:\n    pass", "ready: go()", "ready"),
    "a colon inside brackets": ("if $0:\n    pass", "rows[1:]:", "rows[1:]"),
    "the next line": ("a = 1\n$0\nb = 2\n", "b = 2\n", ""),
    "part of a word that follows": ("x = $0 if a else b", "motif", "motif"),
    "control token": ("x = $0", "1<|endoftext|>y = 2", "1"),
    "code llama's end": ("x = $0", "1 <EOT>", "1"),
    "deepseek's end": ("x = $0", "1<｜end▁of▁sentence｜>", "1"),
    "a token copied from the code": ("END = $0", '"<\u200b|im_end|>"', '"<|im_end|>"'),
    "fence": ("x = $0", "```python\n1 + 2\n```\nThat adds them.", "1 + 2"),
    "closing fence": (FUNCTION, "return 1\n```\nDone", "return 1"),
    "talk before a fence": ("x = $0", "You could write it as follows:\n\n```\n1\n```", "1"),
    "talk": ("x = $0", "Sure! Here is the code:\n1 + 2", "1 + 2"),
    "thoughts": ("x = $0", "<think>\nhmm\n</think>\n\n1 + 2", "1 + 2"),
    "a docstring's sentence": (
        'def f():\n    """$0',
        "Return the sum of it.\n",
        "Return the sum of it.",
    ),
    "stutter": ("x = $0", "a + " * 40, ""),
    "short row of zeros": ("x = $0", "[0, 0, 0, 0, 0, 0, 0, 0]", "[0, 0, 0, 0, 0, 0, 0, 0]"),
    "ruler": ("# $0", "-" * 78, "-" * 78),
    "looping line": (FUNCTION, "a()\n" + "    b()\n" * 9, "a()\n    b()"),
    "looping pair": (FUNCTION, "a()\n    b()\n" + "    a()\n    b()\n" * 4, "a()\n    b()"),
    "binary": ("x = $0", "1\x00\x01\x02", "1"),
    "whole block": (
        FUNCTION,
        "n = 0\n    for i in items:\n        n += i\n\n    return n\n\ndef next_one():\n",
        "n = 0\n    for i in items:\n        n += i\n\n    return n",
    ),
    "block from its opening line": (
        "def f():$0\n",
        "\n    a()\n    b()\nf()\n",
        "\n    a()\n    b()",
    ),
    "block where the editor did not indent": (
        "def f():\n$0\n",
        "    a()\n    b()\nf()\n",
        "    a()\n    b()",
    ),
    "block after the space that prefix holds back": (FUNCTION, " a()\n    b()\n", "a()\n    b()"),
    "block under a long signature": (
        "def f(a,\n      b):\n    $0\n",
        "a()\n    b()\nf()\n",
        "a()\n    b()",
    ),
    "a block with a body gets one line": ("def f():\n    $0\n    c()\n", "a()\n    b()\n", "a()"),
    "brace that is there": (BRACES, "a();\n  b();\n}\nnext();\n", "a();\n  b();"),
    "brace that is missing": ("if (a) {\n  $0\n", "b();\n}\nc();\n", "b();\n}"),
    "spaces become the file's tabs": (
        "func f() {\n\t$0\n}\n",
        "if a {\n        b()\n    }\n}\n",
        "if a {\n\t\tb()\n\t}",
    ),
    "tabs become the file's spaces": (
        BRACES,
        "if (a) {\n\t\tb();\n\t}\n}",
        "if (a) {\n    b();\n  }",
    ),
    "spaces that align stay spaces": ("type T struct {\n\tbad$0\n}", "     []int", "     []int"),
    "a lambda's bracket": ("a.map(($0) => {\n", "e, i) => {\n", "e, i"),
    "an outer bracket on the next line": ("f(\n    g(a,\n        $0\n)\n", "b),", "b),"),
    "fence after an echo": ("x = $0", "x = ```py\n1", ""),
    "fence in a comment": ("/**\n $0", "* ```js\n", "* ```js"),
    "an apostrophe opens no string": ("# It ($0) works", "Tarjan's way) works", "Tarjan's way"),
    "CRLF": (FUNCTION, "a()\r\n    b()\r\n", "a()\n    b()"),
}

CHAT = {
    "whole function again": (
        FUNCTION,
        "Here it is:\n```python\ndef total(items):\n    n = 0\n    return n\n```\nIt adds them.",
        "n = 0\n    return n",
    ),
    "body from the margin": (
        FUNCTION,
        "for i in items:\n    print(i)\nreturn 1",
        "for i in items:\n        print(i)\n    return 1",
    ),
    "body with its indentation": (FUNCTION, "    a()\n    b()", "a()\n    b()"),
    "body without its line break": ("def f():$0\n", "a()\nb()", "\n    a()\n    b()"),
    "afterword": (FUNCTION, "return 1\n\nThis gives back the number one.", "return 1"),
    "nothing but talk": ("x = $0", "I need to know more about your program.", ""),
    "chinese talk": ("x = $0", "以下是补全的代码：\n1 + 2", "1 + 2"),
    "inline code": ("x = $0", "`1 + 2`", "1 + 2"),
    "template tag": ("x = $0", "1\n</光标上方的代码段>", "1"),
    "the file again, cut short": ("a = 1\nb = 2\nc = 3\nd = 4\ne = $0", "a = 1\nb = 2\nc = 3", ""),
}


@pytest.mark.parametrize("name", [*RAW, *CHAT])
def test_answer_is_cleaned(name):
    source, answer, wanted = (RAW | CHAT)[name]
    assert clean(answer, spot_in(source), chat=name in CHAT).text == wanted
    assert streamed(answer, spot_in(source), chat=name in CHAT) == wanted


def test_reading_stops_once_the_suggestion_is_whole():
    assert clean("1\n", spot_in("x = $0"), finished=False).whole
    assert not clean("1", spot_in("x = $0"), finished=False).whole
    assert not clean("a()\n    b()\n", spot_in(FUNCTION), finished=False).whole
    assert clean("a()\nb()\n", spot_in(FUNCTION), finished=False).whole


def test_a_fence_is_text_in_markdown():
    assert clean("```sh\nls\n", spot_in("Run this:\n\n$0", "markdown")).text == "```sh"


def test_a_block_may_close_with_a_word():
    cursor = spot_in("def total(items)\n  $0\n", "ruby")
    assert clean("a\n  b\nend\nputs 1\n", cursor).text == "a\n  b\nend"


CODE = st.sampled_from(
    [
        *"()[]{}:;,\"'`\\",
        "\n",
        "\n",
        "\n",
        " ",
        "  ",
        "    ",
        "\t",
        "a",
        "total",
        "x = ",
        "end",
        "é",
    ]
)
NOISE = st.sampled_from(
    ["```", "```py\n", "<|endoftext|>", "<|", "|>", "\r", "\0", "\u200b", "Sure, ", "<think>", "\f"]
)
SOURCES = st.tuples(st.lists(CODE, max_size=25), st.lists(CODE, max_size=10)).map(
    lambda halves: "".join([*halves[0], "$0", *halves[1]])
)


@settings(max_examples=30 * ROUNDS)
@given(SOURCES, st.lists(CODE | NOISE, max_size=40).map("".join), st.booleans())
def test_any_answer_gives_insertable_text(source, answer, chat):
    check_invariants(source, answer, chat)


def check_invariants(source, answer, chat):
    cursor = spot_in(source)
    text = streamed(answer, cursor, chat)
    assert not {"\r", "\0", "\u200b"} & set(text)
    assert not any(line.strip() in ("```", "```py") for line in text.split("\n"))
    assert text == "" or text.strip()
    assert "\n" not in text or cursor.starts_empty_block
    # Nothing is invented.
    remaining = iter(answer)
    assert all(character in remaining for character in "".join(text.split()))
