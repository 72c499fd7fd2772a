"""What every kind of offer respects: refusals, undoing, privacy, the disk and the settings."""

import pytest

from tests.completion.next_edit.person import CHECKS, SHOP, Person, repeat_twice
from tests.support.git_host import git
from tests.support.lsp import Editor, Refused, eventually, position
from tests.support.workspace import archive, write


def test_a_dismissed_edit_stays_away_when_its_line_moves(project):
    person = project(CHECKS)
    first, second, *_ = repeat_twice(person)
    assert person.dismiss()[0] == second
    assert first not in person.edit("checks.py", "def test", "import os\ndef test")


def test_a_change_that_was_dismissed_twice_is_not_offered_again(project):
    person = project(SHOP)
    person.edit("order.py", "def total", "def amount")
    person.dismiss()
    assert person.dismiss() == []


def test_an_edit_that_was_undone_does_not_come_back(project):
    person = project(SHOP)
    first, *rest = person.edit("order.py", "def total", "def amount")
    before = person.texts["order.py"]
    person.accept()
    assert sorted(person.rewrite("order.py", before)) == sorted(rest)
    assert first not in rest
    assert person.edit("order.py", "def amount", "def total") == []


@pytest.mark.parametrize("keys", ["dtttt", "utttt", "ttudttt", "ttuuuttt"])
def test_a_series_goes_on_at_the_next_line_after_a_dismissal_or_an_undo(project, keys):
    paths = ["/book", "/book/", "/book/hey", "/hey/", "book", "hey", "/", "/say", "say/", "/a/b"]
    checks = "".join(f"  expect(mergePath('{path}', '/')).toBe('{path}')\n" for path in paths)
    person = project(f"-- url.test.ts --\nit('merges', () => {{\n{checks}}})\n")
    person.edit("url.test.ts", "toBe", "toEqual")
    for row, key in enumerate(keys, 2):
        assert [edit["range"]["start"]["line"] for edit in person.edits[:1]] == [row]
        before = person.texts["url.test.ts"]
        person.dismiss() if key == "d" else person.accept()
        if key == "u":
            person.rewrite("url.test.ts", before, row)


def test_ignored_files_and_credentials_neither_teach_nor_get_offers(project):
    person = project("""-- .gitignore --
private.py
-- private.py --
def fetch_all(): ...
fetch_all()
-- public.py --
from private import fetch_all
-- client.py --
def connect(password): ...
connect(password="hunter2-Zq81xkw")
connect(password="hunter2-Zq81xkw")
""")
    assert person.edit("private.py", "fetch_all", "fetch_secretly") == []
    assert person.edit("client.py", "hunter2-Zq81xkw", "swordfish-7Hq2pLw") == []


def test_a_paste_or_a_formatter_teaches_nothing_and_what_was_learnt_stays(project):
    person = project(SHOP)
    offers = person.edit("order.py", "def total", "def amount")
    swept = person.texts["order.py"].replace('print("total")', "print( 'total' )")
    assert person.rewrite("order.py", swept.replace("return 1", "return (1)"), 5) == offers
    pasted = "".join(f"row_{n} = {n}\n" for n in range(10_000))
    assert person.rewrite("order.py", person.texts["order.py"] + pasted, 5) == offers


def test_a_branch_switch_ends_the_offers_and_teaches_none(editor, tmp_path):
    person = Person(editor, tmp_path, SHOP)
    assert person.edit("order.py", "def total", "def amount")
    other_branch = archive(SHOP)["order.py"].replace("def total", "def price")
    write(tmp_path, {"order.py": other_branch})
    assert person.rewrite("order.py", other_branch) == []


def test_a_file_that_changed_on_disk_gets_no_stale_offer(project, tmp_path):
    person = project(SHOP)
    person.edit("order.py", "def total", "def amount")
    write(tmp_path, {"report.py": "rewritten = True\n"})
    assert not any(offer.startswith("report.py") for offer in person.offers())


@pytest.fixture
def restarted():
    """The shared server's history may be full of other tests' edits."""
    with Editor() as editor:
        yield editor


def test_uncommitted_changes_teach_after_a_restart_until_they_are_committed(restarted, tmp_path):
    editor = restarted
    write(tmp_path, archive(SHOP))
    for words in (["init"], ["add", "."], ["commit", "-m", "Begin"]):
        git(tmp_path, *words)
    person = Person(editor, tmp_path, SHOP.replace("def total", "def amount", 1))
    person.cursor = {"uri": (tmp_path / "report.py").as_uri(), "position": position(0, 0)}
    eventually(person.offers)  # they are read in the background
    assert person.offers()[0] == 'report.py: print("💶", order.amount())'
    git(tmp_path, "commit", "-am", "Rename")
    editor.ask("ifly.reindex")
    eventually(lambda: not person.offers())


@pytest.mark.parametrize("setting", [{"nextEdit": False}, {"trigger": "manual"}])
def test_a_setting_and_pausing_turn_it_off(project, editor, setting):
    person = project(CHECKS)
    assert repeat_twice(person)
    editor.ask("ifly.pause")
    paused = person.offers()
    editor.ask("ifly.pause", paused=False)
    assert paused == []
    assert person.offers()
    editor.configure(completion=setting)
    eventually(lambda: not person.offers())


def test_a_bad_edit_is_refused_by_name(editor):
    with pytest.raises(Refused, match="edit"):
        editor.ask("ifly.dismissEdit", edit={"uri": "file:///a.py"})


def test_an_untracked_file_teaches_and_gets_offers(editor, tmp_path):
    write(tmp_path, {"README": "A shop\n"})
    for words in (["init"], ["add", "."], ["commit", "-m", "Begin"]):
        git(tmp_path, *words)
    person = Person(editor, tmp_path, CHECKS + SHOP)
    assert repeat_twice(person)[0] == "checks.py: assert len(order.lines) == max(1, 2)"
    assert "order.py: return order.amount()" in person.edit("order.py", "def total", "def amount")
