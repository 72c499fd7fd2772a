import os
import re
import tomllib
from pathlib import Path

import pytest

from tests.editors.helix import helix, languages_file
from tests.editors.shop import CARRIERS, HIT_PAGE, SENTENCE, SUGGESTED, TYPED
from tests.editors.terminal import eventually
from tests.support.git_host import git
from tests.support.tools import need
from tests.support.workspace import write


@pytest.fixture
def editor(desk):
    with helix(desk, "shop/refund.py") as editor:
        editor.choose_action("ifly: Reindex")
        editor.sees("7 files indexed")
        yield editor


def test_suggestion_is_accepted_and_search_lands_on_the_hit(editor, desk):
    editor.type(f"geo{TYPED}")
    editor.suggests(f"Look{SUGGESTED}")
    editor.press("C-n", "Enter")
    editor.command("write")
    editor.sees("written")  # while Helix saves, the file is moved aside
    assert TYPED + SUGGESTED in (desk.project / "shop/refund.py").read_text()

    editor.type(f" S{SENTENCE}")
    editor.sees("def with_backoff")
    editor.press("Enter")
    editor.sees("NOR   shop/network.py")
    editor.choose_action("ifly: Open the web page")
    assert eventually(desk.opened_in_browser, editor.screen) == HIT_PAGE


def test_similar_code_and_the_actions_on_its_hits(editor):
    editor.type("4Gxxx")
    editor.choose_action("Find similar code")
    editor.sees("# Similar code")
    editor.choose_action("Insert this hit")
    editor.sees("NOR   shop/refund.py [+]")
    editor.sees("raise LookupError")

    editor.type("ga")
    editor.choose_action("Go to this hit")
    eventually(
        lambda: re.search(r"NOR   shop/(ship|cancel|invoice)", editor.screen()), editor.screen
    )
    editor.choose_action("ifly: Show the prompt")
    editor.sees("<文件依赖结构信息>")


def test_references_come_in_groups(editor, desk):
    write(desk.project, CARRIERS)
    editor.command("open shop/carriers.py")
    editor.type("2Gfpl")
    editor.choose_action("ifly: Find references")
    for row in ("6  # Implementations", "9  # Uses", "12  # Possible uses"):
        editor.sees(row)
    editor.sees("13  shop/carriers.py:11: unknown.dispatch()")
    editor.type("7G")
    editor.choose_action("Go to this hit")
    editor.sees("NOR   shop/carriers.py")
    editor.sees("sel  6:")


def test_references_text_the_map_and_a_question(editor, desk):
    editor.type("5Gf_l")
    editor.choose_action("ifly: Find references")
    editor.sees("shop/ledger.py:6: def find_order")
    editor.type("4G")
    editor.choose_action("Go to this hit")
    editor.sees("NOR   shop/ledger.py")
    editor.choose_action("ifly: Find this text everywhere")
    editor.sees("shop/ship.py:5: order = ledger.find_order(order_id)")

    editor.command("open shop/network.py")
    editor.choose_action("ifly: Show the project's map")
    editor.sees("def record(self, order, event)")
    git(desk.project, "add", "--all")
    git(desk.project, "commit", "-m", "Back off, since the carrier limits our rate")
    editor.command("open shop/network.py")
    editor.type("8Gxx")
    editor.choose_action("ifly: Why is this written so")
    editor.sees("# Why is this written so?")
    editor.type("/carrier")
    editor.press("Enter")
    editor.sees("the carrier limits our rate")
    (desk.project / "web/retry.js").write_text("const unheardOf = 1;\n")
    for question, found in (("Review my", "+const unheardOf"), ("What is this", "def find_order")):
        editor.command("open shop/network.py")
        editor.choose_action(f"ifly: {question}")
        editor.sees(f"# {question}")
        editor.type(f"/{re.escape(found)}")
        editor.press("Enter")
        editor.sees(found)


def test_a_lone_file_is_served_alone_until_its_folder_is_asked_for(downloads):
    with helix(downloads, "one.py") as editor:
        editor.choose_action("ifly: Show status")
        editor.sees("Ready: 0 files")
        print(editor.screen())
        editor.command("buffer-close")
        editor.type("oprint(quarterly_t")
        editor.suggests("quarterly_turnover")
        editor.choose_action("ifly: Reindex")
        editor.sees("2 files indexed")
        editor.type(" Svalue added tax")
        editor.sees("def value_added_tax")


def test_a_slow_models_answer_reaches_the_menu_and_pausing_stops_it(model, desk):
    model.answer = "ber_of_items = 0"
    model.go.clear()
    with helix(desk, "web/retry.js") as editor:
        editor.choose_action("ifly: Reindex")
        editor.sees("7 files indexed: 7 added")
        editor.choose_action("ifly: Show status")
        editor.sees("Ready: 7 files")
        editor.command("buffer-close")
        editor.type("geonum")
        eventually(lambda: model.requests, editor.screen)
        model.go.set()
        editor.suggests("number_of_items = 0")

        editor.press("Escape")
        editor.choose_action("ifly: Pause")
        editor.sees("Suggestions are paused")
        model.answer, asked = "on_demand()", len(model.requests)
        editor.type("owait_")
        editor.sees("wait_")
        editor.choose_action("ifly: Insert a suggestion")
        editor.sees("wait_on_demand()")
        assert len(model.requests) == asked + 1


def test_configuration_keeps_each_languages_own_servers(desk):
    def servers():
        languages = tomllib.loads(desk.ifly("editor-config", "helix"))["language"]
        return {language["name"]: language["language-servers"] for language in languages}

    folder, desk.env["PATH"] = Path(need("hx")).parent, ""
    without_helix = servers()
    desk.env["PATH"] = os.pathsep.join([str(folder), os.defpath])
    assert servers() == without_helix
    assert without_helix["go"] == ["gopls", "golangci-lint-lsp", "ifly-ls"]

    languages_file(desk).write_text('[[language]]\nname = "python"\nlanguage-servers = ["pyright"]')
    assert servers()["python"] == ["pyright", "ifly-ls"]


def test_writing_the_configuration_keeps_the_users_own(desk):
    own = '[[language]]\nname = "python"\nlanguage-servers = ["pyright"]'
    languages_file(desk).write_text(own)
    assert "language-servers of python" in desk.ifly("editor-config", "helix", "--write")
    assert "already" in desk.ifly("editor-config", "helix", "--write")
    text = languages_file(desk).read_text()
    names = [language["name"] for language in tomllib.loads(text)["language"]]
    assert text.startswith(own)
    assert (names.count("python"), names.count("go")) == (1, 1)
