import pytest

from tests.editors.neovim import Neovim, neovim
from tests.editors.shop import BILLING, CARRIERS, HIT_PAGE, SENTENCE, SUGGESTED, TYPED
from tests.editors.terminal import eventually
from tests.support.git_host import GitHost, git
from tests.support.team_server import TeamServer
from tests.support.workspace import write


@pytest.fixture
def editor(desk):
    with neovim(desk, "shop/refund.py") as editor:
        editor.command("Ifly reindex")
        editor.sees("7 files indexed")
        yield editor


def test_suggestion_is_accepted_and_search_lands_on_the_hit(editor):
    editor.type(f"Go{TYPED}")
    editor.sees(TYPED + SUGGESTED)
    assert editor.evaluate("getline('.')").strip() == TYPED
    editor.press("M-Right")
    editor.comes_to("trim(getline('.'))", "raise LookupError")
    editor.sees(TYPED + SUGGESTED)
    editor.press("Tab")
    editor.comes_to("trim(getline('.'))", TYPED + SUGGESTED)

    editor.command("write")
    editor.command(f"Ifly search {SENTENCE}")
    editor.sees("shop/network.py|7|")
    editor.press("Enter")
    editor.comes_to("[expand('%:t'), line('.')]", ["network.py", 7])

    editor.command("Ifly pick lang:javascript retry a failed request")
    editor.sees("1: web/retry.js:1")
    editor.press("1", "Enter")
    editor.comes_to("expand('%:t')", "retry.js")


def test_a_models_block_by_line_with_pause_and_busy_sign(model, desk):
    (desk.project / "sum.py").write_bytes(b"def add(a, b):\r\n")
    model.answer = "total = a + b\n    print(total)\n    return total\nadd(1, 2)\n"
    model.go.clear()
    with neovim(desk, "sum.py") as editor:
        editor.type("o")
        editor.sees("ifly …")
        model.go.set()
        editor.sees("    return total")
        editor.loses("ifly …")
        editor.press("M-Down")
        editor.comes_to("getline(2, '$')", ["    total = a + b"])
        editor.press("M-Down")
        editor.comes_to("getline(3, '$')", ["    print(total)"])
        assert len(model.requests) == 1

        # Another key withdraws the rest at once, and Tab is a Tab again.
        model.go.clear()
        editor.type("#")
        editor.loses("return total")
        editor.press("Tab")
        editor.comes_to("getline(3, '$')", ["    print(total)#   "])

        editor.command("Ifly pause")
        editor.sees("paused")
        model.answer, asked = "only when asked", len(model.requests)
        model.go.set()
        editor.type("A x ")
        editor.sees("#    x")
        editor.press("M-\\")
        editor.sees("x only when asked")
        assert len(model.requests) == asked + 1


def test_actions_on_a_hit_and_similar_code(editor, desk):
    editor.command(f"Ifly search {SENTENCE}")
    editor.sees("shop/network.py|7|")
    editor.press("y")
    editor.comes_to("getreg('\"')[:15]", "def with_backoff")
    editor.type("gx")
    assert eventually(desk.opened_in_browser, editor.screen) == HIT_PAGE
    editor.press("Enter")  # a look at the hit must not make its own file the place to insert
    editor.comes_to("expand('%:t')", "network.py")
    editor.command("copen")
    editor.press("p")
    editor.comes_to("[expand('%:t'), getline(2)[:15]]", ["refund.py", "def with_backoff"])
    assert not editor.evaluate("getbufvar('network.py', '&modified')")
    editor.command("undo | copen")
    editor.press("o")
    editor.comes_to("[bufname(), &filetype, line('$')]", ["", "python", 8])

    editor.command("bwipeout! | cclose | edit! shop/ship.py")
    editor.comes_to("[expand('%:t'), v:lua.require'ifly'.statusline()]", ["ship.py", "ifly"])
    editor.type("4GVGgra")
    editor.sees("1: Find similar code")
    editor.press("1", "Enter")
    editor.sees("shop/cancel.py|")
    assert "shop/ship.py|4|" not in editor.screen()


def test_only_unsaved_text_outlives_its_file(editor, desk):
    editor.type("Go# quarterly turnover")
    editor.command("split shop/network.py")
    editor.comes_to("[expand('%:t'), v:lua.require'ifly'.statusline()]", ["network.py", "ifly"])
    (desk.project / "shop/network.py").rename(desk.project / "shop/carrier.py")
    (desk.project / "shop/refund.py").unlink()
    editor.command("Ifly reindex")
    editor.sees("6 files indexed")
    files = "uniq(map(getqflist(), 'v:val.module'))"
    editor.command("Ifly grep def with_backoff")
    editor.comes_to(files, ["shop/carrier.py"])
    editor.command("Ifly grep quarterly turnover")
    editor.comes_to(files, ["shop/refund.py"])


def test_further_pages_of_matches_and_a_row_that_is_cut(desk):
    (desk.project / "yarn.lock").write_text("pelican\n" * 1000 + "é" * 2000 + " pelican\n", "utf-8")
    with neovim(desk) as editor:
        editor.command("Ifly reindex")
        editor.sees("files indexed")
        editor.command("Ifly grep pelican")
        editor.sees("1-1000 of 1001; put page:2 first for more")
        editor.command("Ifly grep page:2 pelican")
        editor.sees("yarn.lock|1001 col 4002|")


def test_exact_text_references_and_the_map(editor):
    editor.command("Ifly grep -i lang:python SLEEP(2**attempt)")
    editor.sees("shop/network.py|12 col 18|")
    editor.press("Enter")
    editor.comes_to("[expand('%:t'), line('.'), col('.')]", ["network.py", 12, 18])
    editor.command("Ifly grep import  time")
    editor.sees("nothing found")

    editor.type("3G0")
    editor.command("Ifly references")
    editor.sees("definition: ATTEMPTS = 5")
    editor.sees("shop/network.py|8 col 26|")
    editor.command("Ifly references Ledger.find_order")
    editor.sees("call: order = ledger.find_order(order_id)")
    editor.command("Ifly map shop/ledger.py")
    editor.sees("def record(self, order, event)")
    assert editor.evaluate("search('with_backoff')") == 0


def test_references_say_what_each_row_is(editor, desk):
    write(desk.project, CARRIERS)
    editor.command("edit shop/carriers.py")
    editor.command("Ifly references Carrier.dispatch")
    editor.comes_to(
        "map(getqflist(), 'v:val.text')",
        [
            "definition: def dispatch(self): ...",
            'implementation: def dispatch(self): return "by sea"',
            "call: carrier.dispatch()",
            "possible call: unknown.dispatch()",
        ],
    )


def test_without_a_chat_model_a_question_gives_its_prompt(editor, desk):
    git(desk.project, "add", "--all")
    git(desk.project, "commit", "-m", "Refund only orders that exist")
    editor.command("5,6Ifly why")
    editor.sees("set chat.url")
    editor.comes_to("search('Refund only orders that exist') > 0", 1)
    editor.type("qGoraise Unheard")
    for command in ("review", "ask is @property of use here @gitDiff"):
        editor.command(f"Ifly {command}")
        editor.comes_to("search('^+ *raise Unheard') > 0", 1)
        editor.press("q")
    editor.command("Ifly overview")
    editor.comes_to("search('def find_order') > 0", 1)


def test_prompt_status_reindex_and_health(editor, desk):
    editor.command("Ifly prompt qwen")
    editor.comes_to("search('<|fim_prefix|>') > 0", 1)
    editor.press("q")
    editor.command("Ifly reindex force")
    editor.sees("7 files indexed: 7 added")
    editor.command("Ifly status")
    editor.sees("Ready: 7 files")
    editor.command("checkhealth ifly")
    editor.sees("OK Suggestions: repository")
    editor.sees("OK Embedding model: ")
    assert "ERROR" not in editor.screen()
    editor.command("Ifly serch")
    editor.sees("choose from ask,")


def test_a_lone_file_is_served_alone_until_its_folder_is_asked_for(downloads):
    with neovim(downloads, "one.py") as editor:
        editor.type("oprint(quarterly_t")
        eventually(lambda: editor.ghost_text().startswith("urnover"), editor.screen)
        editor.command("Ifly grep value_added_tax")
        editor.sees("nothing found")
        editor.sees("Press ENTER")  # after the notice that says why
        editor.press("Enter")
        editor.command("checkhealth ifly")
        editor.sees("OK Embedding model: ")
        assert "ERROR" not in editor.screen()
        editor.command("tabclose | Ifly reindex")
        editor.sees("2 files indexed")
        editor.command("Ifly grep value_added_tax")
        editor.sees("tax.py|4 col 5|")


def test_repositories_and_questions(model, desk, tmp_path):
    with GitHost(tmp_path / "host") as host, neovim(desk) as editor:
        url = host.commit("acme/billing", BILLING)
        host.tokens["acme/billing"] = "sesame"
        editor.command(f"Ifly repo add {url}")
        editor.sees("token missing or refused")
        editor.command("Ifly repo token billing")
        editor.sees("Access token:")
        editor.type("sesame")
        editor.press("Enter")
        editor.sees("billing: ready")
        editor.command("Ifly search repo:billing value added tax")
        editor.sees("billing:tax.py|")
        editor.press("Enter")
        editor.comes_to("[&filetype, &modifiable, getline(1)]", ["python", 0, "RATE = 0.2"])

        model.answer = "It **waits** longer each time."
        editor.command("cclose | edit shop/network.py")
        editor.comes_to("v:lua.require'ifly'.statusline()", "ifly")
        editor.command("8,12Ifly ask what does this do")
        editor.sees("Sources")
        assert editor.evaluate("[&filetype, getline(3)]") == ["markdown", model.answer]
        assert "time.sleep(2**attempt)" in str(model.requests[-1])
        editor.type("/^- .*network")
        editor.press("Enter", "Enter")
        editor.comes_to("[expand('%:t'), line('.'), winnr('$')]", ["network.py", 8, 2])


def test_uploads_wait_for_consent(desk, tmp_path):
    with TeamServer(tmp_path / "team") as team:
        token = desk.env["IFLY_LS_TEAM_TOKEN"] = team.add_user("dev", "acme")
        desk.configure(f'[team]\nurl = "{team.url}"')

        def uploaded():
            return team.client(token).call("/api/ragserver/v1/code/getUserRepos", {})["total"]

        desk.follow("README.md", "editor-config neovim")
        with Neovim(desk, "shop/ship.py") as editor:
            editor.sees("2: Not now")
            editor.press("2", "Enter")
            editor.command("Ifly status")
            editor.sees("7 files")
            assert not uploaded()
            editor.command("Ifly team agree")
            eventually(uploaded, editor.screen)
