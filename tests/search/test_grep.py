import re
from contextlib import suppress

import numpy as np
import pytest
import re2
from hypothesis import given
from hypothesis import strategies as st

from ifly_ls.commands.table import Call, execute
from ifly_ls.core.errors import InputError
from ifly_ls.index import trigrams
from ifly_ls.search import grep
from ifly_ls.search.patterns import Pattern
from tests.support.workspace import cli, cli_json, indexed, write

FILES = {
    "src/pool.py": "class Pool:\n    def close(self):\n        closed = self.CLOSE  # close\n",
    "src/utils/text.js": "a ??= 'Größe 😀 close';\r\n\r\nlet 关闭close;\r\n",
    "app/[id]/page.md": "close",
    ".env": "close=1\n",
}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("project")
    write(root, {path: text.encode() for path, text in FILES.items()})
    return root


@pytest.fixture(scope="module")
def ask(root):
    with indexed(root, embedding={"model": "none"}) as ask:
        yield ask


def places(page):
    return " ".join(f"{m['filePath'].rpartition('/')[2]}:{m['row']}" for m in page["matches"])


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"pattern": "close"}, "page.md:1 pool.py:2 pool.py:3 text.js:1 text.js:3"),
        ({"pattern": "close", "word": True, "languages": ["js"]}, "text.js:1"),
        ({"pattern": "GRÖ", "ignoreCase": True}, "text.js:1"),
        ({"pattern": "??="}, "text.js:1"),
        ({"pattern": ";$", "regex": True}, "text.js:1 text.js:3"),
        ({"pattern": "^$", "regex": True}, "text.js:2"),
        ({"pattern": r"\Alet|Pool:\z", "regex": True}, "pool.py:1 text.js:3"),
        ({"pattern": r":\s+def", "regex": True}, ""),
        ({"pattern": "close", "paths": ["app/[id]"]}, "page.md:1"),
        ({"pattern": "close", "paths": ["*.{md,js}", "!src"]}, "page.md:1 text.js:1 text.js:3"),
        ({"pattern": "close", "pageSize": 2, "currentPage": 2}, "pool.py:3 text.js:1"),
        ({"pattern": "close", "pageSize": 2**62, "currentPage": 2**62}, ""),
    ],
)
def test_rows(ask, arguments, expected):
    assert places(ask("ifly.grep", **arguments)) == expected


@pytest.mark.parametrize("other_row", ["", "é"])
def test_a_vertical_tab_is_a_space_in_any_file(other_row):
    text = f"a\vb\n{other_row}\n".encode()
    assert list(Pattern(r"a\sb", regex=True).rows(text)) == [0]
    assert list(Pattern(r"a[\S]b", regex=True).rows(text)) == []


def test_a_match_says_where_it_is(ask, root):
    page = ask("ifly.grep", pattern="close", word=True, pageSize=1, currentPage=3)
    assert (page["total"], page["files"]) == (4, 3)
    assert page["matches"] == [
        {
            "filePath": "src/pool.py",
            "uri": (root / "src/pool.py").as_uri(),
            "row": 3,
            "range": {"start": {"line": 2, "character": 31}, "end": {"line": 2, "character": 36}},
            "text": "        closed = self.CLOSE  # close",
            "symbol": "Pool.close",
            "cell": None,
        }
    ]


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [("", "empty"), ("a(?=b)", "look-ahead"), (r"(a)\1", "backreferences"), ("a)(b", "RE2"),
     ("a\nb", "line end"), ("a" * 2001, "2,000"), ("(a{999}){999}", "RE2"),
     (r"a\nb", "line end"), ("[a-z&&[^b]]", "combines classes"), ("a{,3}", "least count"),
     ("a{,}", "least count"), (r"a\x0a", "line end"), (r"a[\n]", "line end"), ("**", "RE2"),
     (r"(a)\12", "backreferences"), (r"\b{strat}a", "no escape")],
)  # fmt: skip
def test_refusals(ask, pattern, cause):
    with pytest.raises(InputError, match=f"pattern: .*{cause}"):
        ask("ifly.grep", pattern=pattern, regex=True)


@pytest.mark.parametrize(
    ("pattern", "row", "found"),
    [
        (r"def \w+\(", "def größe(x):", "def größe("),
        (r"\b订单\b", "旧订单 订单，", "订单"),
        (r"\b订单\b", "旧订单", None),
        (r"\bclose\b", "关闭close", None),
        (r"\Bclose", "关闭close", "close"),
        (r"\<foo\>", "<food> foo", "foo"),
        (r"-\<", "a- -", None),
        (r"[\u4e00-\u9fa5]+", "x = '订单'", "订单"),
        (r"[^\W\d]+\s\d", "1 é\u3000٣", "é\u3000٣"),
        (r"\A\S+\z", "größe", "größe"),
        ("aw{1}*", "awww", "awww"),
        ("xyzw+*!", "xyz!", "xyz!"),
        ("a*+a", "aa", "aa"),
        ("(a|(b)){2}{2}", "aba abba", "abba"),
        (r"\bö{2}+?", "öööö", "öö"),
        ("a+?{2}", "aaa", "aa"),
        ("a{01, 2}", "aaa", "aa"),
        ("a{ 10 }", "a" * 11, "a" * 10),
        (r"\p{Script=Han}[\p{greek}]\pl", "a订αb", "订αb"),
    ],
)
def test_an_expression_means_what_it_does_to_ripgrep(pattern, row, found):
    pattern = Pattern(pattern, regex=True)
    assert list(pattern.rows(f"\n{row}\n".encode())) == [1] * bool(found)
    assert not found or any(all(s in row.encode() for s in each) for each in pattern.literals)
    assert not found or row[slice(*pattern.span(row))] == found


WORD_PIECES = ["a", "ö", "订", r"\w", r"\W", r"\b", r"\B", *"+*|.^$"]


@given(
    st.lists(st.sampled_from(WORD_PIECES), min_size=1, max_size=4), st.text("aö订 .", min_size=1)
)
def test_words_and_boundaries_agree_with_pythons(pieces, row):
    with suppress(InputError, re.error):
        source = "".join(pieces)
        expected = re.search(re.sub(r"[*+]{2,}", _as_one, source), row)
        assert list(Pattern(source, True).rows(row.encode())) == [0] * bool(expected)


def _as_one(repetitions):
    """To Python, `a*+` is possessive."""
    return "*" if "*" in repetitions[0] else "+"


def test_rows_around_a_match(ask, root):
    first, second = ask("ifly.grep", pattern="close", paths=["*.py"], context=1)["matches"]
    rows = FILES["src/pool.py"].splitlines()
    assert (first["before"], first["after"], second["after"]) == (rows[:1], rows[2:], [])
    printed = cli("grep", "def", "-C", 1, "--root", root, cwd=root / "src").stdout
    assert printed == f"pool.py-1-{rows[0]}\npool.py:2:{rows[1]}\npool.py-3-{rows[2]}\n"


def test_a_search_that_takes_too_long_is_refused(ask, monkeypatch):
    monkeypatch.setattr(grep, "MOST_SECONDS", -1)
    with pytest.raises(InputError, match="narrow it"):
        ask("ifly.grep", pattern="close")


def test_a_filter_that_admits_no_file_is_named(ask):
    assert "paths lib/**" in ask("ifly.grep", pattern="close", paths=["lib/**"])["notices"][-1]
    assert "No indexed" not in str(ask("ifly.grep", pattern="open", paths=["src"])["notices"])


PIECES = r"abc K bca s é | ? * + ( ) (?i) [a|(] . ^ $ {2} {0,1} \. \s \x61 \Qa|\E".split()  # noqa: SIM905
TEXTS = ["abc", "a", "BCA", "bc", "\u212a", "k", "ſ", "s", "É", "é", " ", "|", ".", "\n"]


@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=5), st.data(), st.booleans())
def test_the_filter_and_the_scan_agree_with_row_by_row_matching(pieces, data, ignore_case):
    try:
        pattern = Pattern(source := "".join(pieces), regex=True, ignore_case=ignore_case)
        plain = re2.compile("(?i)" * ignore_case + source)
    except (InputError, re2.error):  # RE2 alone refuses a repetition of a repetition
        return
    for _ in range(10):
        text = "".join(data.draw(st.lists(st.sampled_from(TEXTS + pieces), min_size=1)))
        rows = [n for n, row in enumerate(text.removesuffix("\n").split("\n")) if plain.search(row)]
        assert list(pattern.rows(text.encode())) == rows
        bits = trigrams.filter_of(text.encode())
        starts = np.array([0, len(bits)])
        passes = (all(trigrams.may_hold(bits, starts, s)[0] for s in a) for a in pattern.literals)
        assert not rows or any(passes)


def test_from_a_shell_in_a_subfolder(root):
    def run(*words):
        return cli("grep", *words, "--root", root, cwd=root / "src").stdout

    assert run("-wi", "CLOSE", "--path", "utils/**") == "utils/text.js:1:a ??= 'Größe 😀 close';\n"
    assert run("-l", "close") == "../app/[id]/page.md\npool.py\nutils/text.js\n"
    assert re.match(r"utils/text.js:1:21:a \?", run("-E", "clo.e'", "--vimgrep", "--path", "."))
    assert cli_json("grep", "close", "--root", root)["total"] == 5
    refused = cli("grep", "-E", "a(", "--root", root)
    assert refused.returncode == 2 and "RE2" in refused.stderr


def test_a_definition_is_read_from_the_file_or_folder_that_is_named(ask, root):
    for place in (root, root / "src", root / "src/pool.py"):
        assert ask("ifly.read", symbol="Pool.close", uri=place.as_uri())["startRow"] == 2
    with pytest.raises(InputError, match="in that file or folder"):
        ask("ifly.read", symbol="Pool.close", uri=(root / "src/pool").as_uri())


def test_a_definition_that_changed_on_disk_is_not_read_as_it_was(tmp_path):
    write(tmp_path, {"a.py": "def price():\n    return 1\n"})
    with indexed(tmp_path, embedding={"model": "none"}) as ask:
        call = Call(ask.session, ask.session.view(is_own=True))
        write(tmp_path, {"a.py": "def price():\n    return 200\n"})
        with pytest.raises(InputError, match="just changed on disk"):
            execute(call, "ifly.read", {"symbol": "price"})
        ask("ifly.reindex")
        read = ask("ifly.read", symbol="price")
        assert read["text"].endswith("200") and not read["notices"]


def test_rows_of_a_file_are_read(ask, root):
    uri = (root / "src/pool.py").as_uri()
    assert ask("ifly.read", uri=uri)["text"] == FILES["src/pool.py"]
    assert ask("ifly.read", uri=uri, endRow=1)["text"] == "class Pool:"
    part = ask("ifly.read", uri=uri, startRow=3, endRow=99)
    assert (part["filePath"], part["endRow"], part["text"][:14]) == (
        "src/pool.py",
        3,
        " " * 8 + "closed",
    )
    for cause, arguments in [
        ("startRow", {"uri": uri, "startRow": 4}),
        ("endRow", {"uri": uri, "startRow": 2, "endRow": 1}),
        ("never sent", {"uri": (root / ".env").as_uri()}),
    ]:
        with pytest.raises(InputError, match=cause):
            ask("ifly.read", **arguments)
