"""A repeated replacement. Some cases get an offer and some none, so a constant ranker fails."""

import pytest

from tests.completion.next_edit.person import CHECKS, repeat_twice
from tests.support.workspace import archive


def test_a_replacement_carries_over_to_other_operands(project):
    person = project(CHECKS)
    assert repeat_twice(person)[0] == "checks.py: assert len(order.lines) == max(1, 2)"
    assert person.accept()[0] == "checks.py: assert order.owner == None"


def test_no_offer_undoes_an_edit(project):
    person = project(
        "-- a.py --\n" + "".join(f"v{n} = {'new' if n else 'old'}_call()\n" for n in range(4))
    )
    person.edit("a.py", "v0 = old", "v0 = new")
    for n in (1, 2):
        offers = person.edit("a.py", f"v{n} = new", f"v{n} = old")
    assert offers == ["a.py: v3 = old_call()"]


def test_several_cursors_and_an_input_method_teach_only_their_result(project):
    person = project("-- a.py --\n" + "".join(f"v{n} = fetch_rows({n})\n" for n in range(4)))
    before = person.texts["a.py"]
    for composed in ("", "d", "du", "du qu", "读取"):
        offers = person.rewrite("a.py", before.replace("fetch_rows", composed, 3), 2)
    assert offers == ["a.py: v3 = 读取(3)"]


def module(count=60):
    """Several hundred lines, in which most tokens recur."""
    return "".join(
        f"def handle_{n}(request, store):\n"
        f"    limit = request.get('limit_{n}', 10)\n"
        f"    rows = store.fetch_rows(request.table_{n}, limit)\n"
        "    if not rows:\n"
        "        return None\n"
        f"    return render(rows, 'page_{n}')\n\n\n"
        for n in range(count)
    )


def test_in_a_long_file_the_change_that_is_repeated_comes_first(project):
    person = project(f"-- views.py --\n{module()}")
    for n in range(3):
        offers = person.edit("views.py", f"table_{n}, limit)", f"table_{n}, limit, cached=True)")
    assert offers[0] == "views.py: rows = store.fetch_rows(request.table_3, limit, cached=True)"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("'limit_30', 10", "'limit_30', 25"),
        ("None\n    return render(rows, 'page_30')", "[]\n    return render(rows, 'page_30')"),
        ("table_30, limit", "table_30, limit + 1"),
        ("render(rows, 'page_30')", "render(sorted(rows), 'page_30')"),
    ],
)
def test_one_change_among_many_like_lines_is_not_repeated(project, old, new):
    assert project(f"-- views.py --\n{module()}").edit("views.py", old, new) == []


def test_one_example_is_enough_for_a_rare_name_on_the_next_line(project):
    calls = "".join(f"client.fetch_all_orders(page_{n}, timeout)\n" for n in range(3))
    person = project(f"-- views.py --\n{module()}{calls}")
    offers = person.edit("views.py", "fetch_all_orders", "fetch_open_orders")
    assert offers[0] == "views.py: client.fetch_open_orders(page_1, timeout)"


def test_a_person_who_works_upwards_gets_the_line_above(project):
    person = project(f"-- views.py --\n{module(6)}")
    for n in (5, 4, 3):
        offers = person.edit("views.py", f"fetch_rows(request.table_{n}", f"load(request.table_{n}")
    assert offers[0] == "views.py: rows = store.load(request.table_2, limit)"


def test_a_replacement_carries_over_to_another_letter_case(project):
    person = project("""-- api.js --
form.userName = read(form);
send(form.userName);
log(form.userName);
form.setUserName(name);
""")
    for _ in range(3):
        offers = person.edit("api.js", "userName", "loginName")
    assert offers == ["api.js: form.setLoginName(name);"]


def test_a_replacement_goes_on_in_the_next_file(project):
    calls = [f"rows_{n} = legacy_db.fetch_all_rows(table_{n})\n" for n in range(5)]
    person = project(f"-- a.py --\n{''.join(calls[:4])}-- b.py --\n{calls[4]}")
    for _ in range(4):
        offers = person.edit("a.py", "fetch_all_rows", "load_all_rows")
    assert offers == ["b.py: rows_4 = legacy_db.load_all_rows(table_4)"]


def test_code_that_was_just_typed_gets_offers(project):
    person = project("-- checks.py --\n")
    lines = archive(CHECKS)["checks.py"].splitlines(keepends=True)
    for count in range(len(lines)):
        person.rewrite("checks.py", "".join(lines[: count + 1]), count)
    assert repeat_twice(person)[0] == "checks.py: assert len(order.lines) == max(1, 2)"


@pytest.mark.parametrize(
    ("path", "typed"), [("a.py", " + "), ("a.py", "("), ("a.js", "."), ("a.txt", " + ")]
)
def test_half_typed_text_is_not_repeated(project, path, typed):
    person = project(f"-- {path} --\n" + "".join(f"v{n} = price(item)\n" for n in range(6)))
    assert person.rewrite(path, person.texts[path].replace("(item)", f"(item){typed}", 3), 2) == []


def test_a_variable_of_another_function_is_a_namesake(project):
    body = "    print(count)\n" * 3
    person = project(f"-- a.py --\ndef one(count, size):\n{body}\ndef two(count):\n{body}")
    for _ in range(3):
        offers = person.edit("a.py", "print(count)", "print(size)")
    assert offers == []


def test_a_file_of_ten_thousand_keys_gets_its_offer(project):
    keys = "".join(f"key_{n}: staging.example.org\n" for n in range(10_000))
    person = project(f"-- hosts.yaml --\n{keys}")
    for _ in range(3):
        offers = person.edit("hosts.yaml", "staging", "live")
    assert offers[0] == "hosts.yaml: key_3: live.example.org"
