import re
from pathlib import Path

import pytest

from ifly_ls.core.errors import InputError
from tests.support.workspace import archive, cli, indexed, write

FILES = archive(Path(__file__).with_name("references.txt").read_text("utf-8"))
MARKED = sorted(
    (mark[1], path, row, mark[2])
    for path, text in FILES.items()
    for row, line in enumerate(text.split("\n"), 1)
    if (mark := re.search(r"(?:#|//) = (\S+) (\w+)$", line))
)


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("project")
    write(root, FILES)
    return root


@pytest.fixture(scope="module")
def ask(root):
    with indexed(root, embedding={"model": "none"}) as ask:
        yield ask


def uses(page):
    return [
        (match["filePath"], match["row"], match["kind"] if match["sure"] else "possible")
        for match in page["matches"]
    ]


def at(root, path, row, text):
    column = FILES[path].split("\n")[row - 1].index(text)
    return {"uri": (root / path).as_uri(), "position": {"line": row - 1, "character": column + 1}}


@pytest.mark.parametrize("symbol", sorted({mark[0] for mark in MARKED}))
def test_the_marked_rows_are_the_uses(ask, root, symbol):
    page = ask("ifly.references", symbol=symbol)
    marked = [mark[1:] for mark in MARKED if mark[0] == symbol]
    assert uses(page) == sorted(marked, key=lambda use: use[2] == "possible")
    first = page["definitions"][0]
    from_there = ask("ifly.references", uri=first["uri"], position=first["range"]["start"])
    assert uses(from_there) == uses(page)


def test_a_use_leads_to_its_definition(ask, root):
    page = ask("ifly.references", **at(root, "shop/app.py", 11, "save"))
    assert [(d["symbol"], d["row"]) for d in page["definitions"]] == [("Photo.save", 10)]
    assert [use[1] for use in uses(page)] == [11, 11, 13]


def test_a_parameter_has_uses_only_in_its_function(ask, root):
    page = ask("ifly.references", **at(root, "web/cart.ts", 5, "total"))
    assert [each["row"] for each in page["definitions"]] == [4]
    assert uses(page) == [("web/cart.ts", 5, "other")]


def test_implementations_are_listed_apart(ask):
    for symbol, expected in ("Base", ["Store"]), ("Closer.Close", ["File.Close", "Pipe.Close"]):
        page = ask("ifly.references", symbol=symbol)
        assert [each["symbol"] for each in page["implementations"]] == expected


def test_an_anonymous_class_implements_a_method_too(tmp_path):
    rules = """\
        class Rules {
          Rule field = new Rule() {
            public boolean skips(String name) { return true; }
            public boolean skips(int number) { return true; }
          };
          void add() {
            use(new Rule() {
              public boolean skips(final String other) { return false; }
            });
            use(new Object() {
              public boolean skips(String name) { return false; }
            });
          }
        }
    """
    write(tmp_path, {"Rule.java": "interface Rule {\n  boolean skips(String name);\n}\n"})
    write(tmp_path, {"Rules.java": rules})
    with indexed(tmp_path, embedding={"model": "none"}) as ask:
        page = ask("ifly.references", symbol="Rule.skips")
    assert [each["row"] for each in page["implementations"]] == [3, 8]


def test_a_bare_name_means_all_of_the_projects_namesakes(ask):
    page = ask("ifly.references", symbol="save", pageSize=2)
    assert (len(page["definitions"]), page["total"], len(page["matches"])) == (3, 7, 2)


def test_what_is_no_name_or_is_not_defined(ask):
    assert "No definition of print" in ask("ifly.references", symbol="print")["notices"][-1]
    for arguments in ({}, {"symbol": "a + b"}):
        with pytest.raises(InputError, match="symbol"):
            ask("ifly.references", **arguments)


def test_from_a_shell(root):
    by_name = cli("references", "gauge_read", "--root", root).stdout
    assert [row.split(":")[0] for row in by_name.splitlines()] == [
        "c/gauge.c",
        "c/gauge.h",
        "c/main.c",
    ]
    assert "c/main.c:3:" in cli("references", "c/main.c:3:14", "--root", root).stdout
    assert cli("map", "--path", "web", "--root", root).stdout.startswith("web/price.ts\n  ")


def test_the_map_has_the_most_used_first_and_fits_any_budget(ask):
    text = ask("ifly.map", paths=["shop"])["text"]
    assert text.startswith("shop/store.py\n  class Base") and "web/" not in text
    for budget in (1, 15, 40, 100, 400):
        assert len(ask("ifly.map", budget=budget)["text"]) <= budget
