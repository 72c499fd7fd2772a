"""Whole jobs, all in one window, since starting one costs more than most of them."""

import contextlib
import json
import re
import shutil
import sysconfig

import psutil
import pytest
from playwright.sync_api import expect

from tests.editors.conftest import new_desk
from tests.editors.shop import BILLING, CARRIERS, FILES, HIT_PAGE, SENTENCE, SUGGESTED, TYPED
from tests.editors.terminal import eventually
from tests.editors.vscode import vscode
from tests.support.git_host import GitHost, git
from tests.support.models import MODEL, llama_cpp
from tests.support.scripted_model import ScriptedModel
from tests.support.team_server import API, TeamServer
from tests.support.tools import free_port
from tests.support.workspace import write

pytestmark = pytest.mark.timeout(600)  # the first test also starts the window

FOLDERS = {"folders": [{"path": "shop"}, {"path": "books"}]}
WELCOME = re.compile("Welcome|Walkthrough")
CELL = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
NOTEBOOK = {
    "nbformat": 4,
    "nbformat_minor": 4,
    "metadata": {"language_info": {"name": "python"}},
    "cells": [
        CELL | {"source": text}
        for text in ("x = 1\n", "quarterly_turnover = 12 * x", "y = 2", "z = 3\nhalf = x / 2")
    ],
}
OTHER_FOLDER = BILLING | {
    **CARRIERS,
    "backup.sh": 'tar czf "backup-$(date).tgz" invoices\n',
    "NOTES.md": "# Tax\n\nValue added tax is charged on every invoice.\n",
    "long.py": "".join(f"value_{n} = {n}\n" for n in range(200))
    + "\n\ndef round_to_cents(amount):\n    return round(amount, 2)\n",
    "report.ipynb": json.dumps(NOTEBOOK),
}


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    with TeamServer(tmp_path_factory.mktemp("team")) as team:
        team.token = team.add_user("dev", "acme")
        yield team


@pytest.fixture(scope="module")
def window(tmp_path_factory, vsix, team):
    """It has two folders, and begins without the program, as a new user's does."""
    folder = tmp_path_factory.mktemp("window")
    desk = new_desk(folder)
    desk.env |= {f"IFLY_LS_{name}": str(folder / name) for name in ("CACHE", "DATA", "CONFIG")}
    desk.env["IFLY_LS_TEAM_TOKEN"] = team.token
    git(desk.project, "add", "--all")
    git(desk.project, "commit", "-m", "Back off, since the carrier limits our rate")
    write(folder / "books", OTHER_FOLDER)
    workspace = folder / "both.code-workspace"
    workspace.write_text(json.dumps(FOLDERS))
    settings = {"ifly.server.path": "no-such-program", "files.autoSave": "afterDelay"}
    settings["files.autoSaveDelay"] = 1001  # up to a second, a tab hides that it is still unsaved
    with vscode(desk, vsix, workspace=workspace, icon="error", **settings) as code:
        expect(code.toasts).to_contain_text('"no-such-program" was not found')
        expect(code.toasts).not_to_contain_text("ENOENT")
        code.toasts.get_by_role("button", name="Set the path").click()
        code.answer("ifly-ls program", shutil.which("ifly-ls", path=sysconfig.get_path("scripts")))
        code.shows_icon("check")
        code.search("with_backoff", "network.py")  # the list fills when the first index is there
        code.keys.press("Escape")
        code.run("ifly: Reindex the Workspace")
        expect(code.toasts).to_contain_text("13 files indexed")
        code.desk, code.workspace, code.books = desk, workspace, folder / "books"
        yield code


@pytest.fixture
def code(window, tmp_path):
    window.close_all()
    settings = window.settings()
    yield window
    window.page.screenshot(path=tmp_path / "end.png")
    window.close_all()
    folders = {window.desk.project: FILES, window.books: OTHER_FOLDER}
    texts = {root / path: text for root, files in folders.items() for path, text in files.items()}
    changed = [file for file in texts if not file.exists() or file.read_text() != texts[file]]
    for file in changed:
        file.write_text(texts[file])
    if has_other_settings := window.settings() != settings:
        window.set_settings(settings)
    if changed or has_other_settings:
        window.run("ifly: Reindex the Workspace")
        expect(window.toasts).to_contain_text("13 files indexed")


def test_a_suggestion_is_accepted_and_has_its_prompt(code):
    code.open("refund.py")
    code.keys.press("Control+End")
    code.type_until(f"        {TYPED}", lambda: code.ghost_text().startswith("upError"))
    shown = code.ghost_text()  # on a busy machine, the model's deadline cuts it short
    assert SUGGESTED.startswith(shown)
    code.keys.press("Tab")
    eventually(lambda: TYPED + shown in (code.desk.project / "shop/refund.py").read_text())
    code.run("ifly: Show the Prompt")
    expect(code.text).to_contain_text("<文件依赖结构信息>")


def test_the_actions_on_a_hit_and_similar_code(code):
    code.act_on_hit("Copy")
    eventually(lambda: code.clipboard().startswith("def with_backoff"))
    code.act_on_hit("Open as a new file")
    expect(code.tab).to_contain_text("Untitled-1")
    expect(code.text).to_contain_text("TimeoutError")
    code.run("View: Revert and Close Editor")
    expect(code.tabs).to_have_count(0)
    code.act_on_hit("Open its web page")
    code.page.get_by_role("dialog").get_by_role("button", name="Copy").click()
    eventually(lambda: code.clipboard() == HIT_PAGE, code.clipboard)

    code.open("ship.py")
    code.keys.press("Control+A")
    code.run("Refactor...")
    expect(code.page.locator(".action-widget").first).to_contain_text("Find similar code")
    code.keys.press("Enter")
    expect(code.rows.first).to_contain_text(re.compile("(cancel|invoice|refund)"))
    code.keys.press("Escape")
    expect(code.tabs).to_have_text(["ship.py"])


def test_insert_goes_into_the_last_edited_document_or_nowhere(code):
    source, target = (code.desk.project / "shop" / name for name in ("network.py", "ledger.py"))
    before = source.read_text()
    code.act_on_hit("Insert at the cursor")
    expect(code.toasts).to_contain_text("There is no document to insert into")
    expect(code.tabs).to_have_count(0)

    code.open("ledger.py")
    code.keys.press("Control+End")
    code.keys.insert_text("        ")
    code.run("Help: Welcome")
    expect(code.tab).to_contain_text(WELCOME)
    code.act_on_hit("Insert at the cursor")
    eventually(lambda: "\n        def with_backoff(send, request):\n" in target.read_text())
    assert "\n                    return send(request)\n" in target.read_text()

    code.ask("how are requests retried")
    code.answer_to("how are requests retried").locator("h1").click()
    code.run("ifly: Search Code")
    query = code.box.get_by_placeholder("Describe the code")
    expect(query).to_be_focused()
    code.keys.type("round_to", delay=100)
    expect(code.tabs).to_contain_text(["long.py"])  # the preview leaves the keyboard in the box
    code.keys.type("_cents", delay=200)
    expect(query).to_have_value("round_to_cents")
    expect(code.rows.first).to_contain_text("round_to_cents")
    code.rows.first.get_by_label("Insert at the cursor").click()
    eventually(lambda: "def round_to_cents" in target.read_text())
    assert source.read_text() == before
    assert (code.books / "long.py").read_text() == OTHER_FOLDER["long.py"]


def test_a_second_search_inserts_where_the_first_began(code):
    code.open("ledger.py")
    code.keys.press("Control+End")
    code.keys.insert_text("def tail():")
    code.open("ship.py")
    code.keys.insert_text("# edited last\n")
    code.open("ledger.py")
    code.search("round_to_cents", "long.py")
    expect(code.tab).to_contain_text("long.py")
    code.act_on_hit("Insert at the cursor")
    wanted = "def tail():\n    def with_backoff(send, request):\n"
    eventually(lambda: wanted in (code.desk.project / "shop/ledger.py").read_text())
    expect(code.tabs).to_have_text(["ledger.py", "ship.py"])


def test_a_file_that_is_open_or_was_previewed_leaves_the_search_with_the_disk(code):
    code.open("tax.py")
    code.search("round_to_cents", "long.py")
    expect(code.tab).to_contain_text("long.py")
    code.keys.press("Escape")
    expect(code.tabs).to_have_text(["tax.py"])
    code.page.wait_for_timeout(1500)  # closing the preview takes the focus back a moment later
    (code.books / "tax.py").rename(code.books / "levy.py")
    (code.books / "long.py").unlink()
    code.run("ifly: Reindex the Workspace")
    expect(code.toasts).to_contain_text("12 files indexed")
    code.search("value_added_tax round_to_cents", "levy.py")
    expect(code.rows.filter(has_text=re.compile(r"(tax|long)\.py"))).to_have_count(0)
    (code.books / "levy.py").unlink()


def test_escape_puts_everything_back_and_enter_does_not_wait(code):
    top = code.page.locator(".editor-group-container.active .margin-view-overlays")
    code.open("long.py")
    code.keys.press("PageDown")
    code.keys.press("PageDown")
    code.keys.press("Control+Shift+ArrowDown")
    expect(code.cursor).to_contain_text("2 selections")
    rows = sorted(top.inner_text().split())
    code.search("round to cents", "books · long.py")
    expect(code.text).to_contain_text("def round_to_cents")
    code.keys.press("Escape")
    expect(code.tabs).to_have_text(["long.py"])
    expect(code.cursor).to_contain_text("2 selections")
    eventually(lambda: sorted(top.inner_text().split()) == rows, top.inner_text)

    for command, title in (
        ("File: Compare Active File with Saved", "↔"),
        ("Help: Welcome", WELCOME),
    ):
        code.run(command)
        expect(code.tab).to_contain_text(title)
        tabs = code.tabs.all_text_contents()
        code.search("backup of the invoices with tar", "backup-$(date).tgz")
        expect(code.tab).to_contain_text("backup.sh")
        code.keys.press("Escape")
        expect(code.tabs).to_have_text(tabs)
        expect(code.tab).to_contain_text(title)

    code.search("value added tax", "tax")
    code.box.get_by_placeholder("Describe the code").fill(SENTENCE)
    code.keys.press("Enter")
    expect(code.box).to_be_hidden()
    expect(code.tabs).to_contain_text(["network.py"])
    expect(code.cursor).to_contain_text(re.compile("Ln [67],"))


def test_filters_exact_searches_and_messages(code):
    code.search("value added tax", "books")
    code.filter("language", "Markdown")
    expect(code.rows.filter(has_text="books · ")).to_have_text([re.compile("NOTES.md")])
    code.keys.press("Escape")
    code.run("ifly: Find Text")  # which has a filter of its own
    code.box.get_by_placeholder("The exact text").fill("amount * RATE")
    expect(code.rows).to_have_text([re.compile("tax.py:5")])
    code.search("value added tax", "NOTES.md")
    code.filter("language", "Markdown")
    code.filter("repository", "shop")
    code.box.get_by_placeholder("Describe the code").fill("find an order and its tax")
    expect(code.rows.first).to_contain_text("shop · ")
    expect(code.rows.filter(has_text="books · ")).to_have_count(0)
    code.filter("repository", "shop")
    code.box.get_by_placeholder("Describe the code").fill("value_added_tax")
    expect(code.rows.first).to_contain_text("tax.py")
    code.rows.first.get_by_label("Open its web page").click()
    expect(code.toasts).to_contain_text("tax.py has no web page")
    expect(code.toasts).not_to_contain_text("repoUrl")

    code.run("ifly: Find Text")
    code.box.get_by_placeholder("The exact text").fill("2**attempt")
    expect(code.rows).to_have_text([re.compile("shop/network.py:12")])
    code.keys.press("Enter")
    expect(code.cursor).to_contain_text("Ln 12, Col 24")
    code.keys.press("Control+Home")
    code.keys.press("ArrowDown")
    code.keys.press("ArrowDown")
    code.run("ifly: Find References")
    expect(code.box).to_contain_text("References to ATTEMPTS")
    expect(code.rows.last).to_contain_text("range(ATTEMPTS)")
    code.keys.press("Escape")
    code.run("ifly: Show the Project's Map")
    expect(code.text).to_contain_text("find_order")


def test_a_filter_goes_with_its_folder(code):
    write(code.books.parent / "attic", {"trunk.py": "def old_tax_return(): ...\n"})
    code.workspace.write_text(json.dumps({"folders": [*FOLDERS["folders"], {"path": "attic"}]}))
    attic = code.page.get_by_role("treeitem", name="attic")
    try:
        expect(attic).to_be_visible()
        code.run("ifly: Reindex the Workspace")
        expect(code.toasts).to_contain_text("14 files indexed")
        code.search("old_tax_return", "trunk.py")
        code.filter("repository", "attic")
        expect(code.box).to_contain_text("Search code · attic")
    finally:
        code.close_all()
        code.workspace.write_text(json.dumps(FOLDERS))
        expect(attic).to_be_hidden()
    code.search("value_added_tax", "books · tax.py")
    expect(code.box).not_to_contain_text("attic")


def test_references_come_in_groups(code):
    code.close_all()
    code.run("ifly: Find References")
    code.box.get_by_placeholder("name, or Type.name").fill("Carrier.dispatch")
    rows = [r":2 .*definition", r":6 .*implementation", r":10 .*call", r":11 .*possible use"]
    expect(code.rows).to_have_text(list(map(re.compile, rows)))
    headings = code.rows.locator(".quick-input-list-separator")
    expect(headings).to_have_text(["Definitions", "Implementations", "Uses", "Possible uses"])
    code.keys.press("Enter")
    expect(code.cursor).to_contain_text("Ln 2, Col 9")


def test_the_status_has_the_notices_and_a_message_leads_to_its_setting(code):
    code.configure({"ifly.embedding.model": "none"})
    code.run("ifly: Show Status")
    expect(code.text).to_contain_text("ifly.embedding.model is none")
    code.run("ifly: Upload to the Team Now")
    expect(code.box).to_contain_text("books")
    code.pick("books")
    expect(code.toasts).to_contain_text("set ifly.team.url in Settings.")
    code.toasts.get_by_role("button", name="Open Settings").click()
    expect(code.page.locator(".settings-editor")).to_contain_text("The team server.")
    code.keys.press("Control+W")
    expect(code.page.locator(".settings-editor")).to_be_hidden()


def test_a_notebooks_cells_are_found_and_get_suggestions(code):
    cells = code.page.locator(".notebook-editor .code-cell-row")
    focused = cells.and_(code.page.locator(".focused"))
    code.run("ifly: Find Text")
    code.box.get_by_placeholder("The exact text").fill("x / 2")
    expect(code.rows).to_have_text([re.compile("report.ipynb, cell 4")])
    code.keys.press("Enter")
    expect(focused).to_contain_text("half")
    expect(focused.locator(".monaco-editor.focused")).to_be_visible()
    code.keys.press("Shift+End")
    code.keys.press("Control+C")
    eventually(lambda: code.clipboard() == "x / 2", code.clipboard)

    code.search("quarterly_turnover", "report.ipynb, cell 2")
    code.keys.press("Enter")
    expect(focused).to_contain_text("quarterly_turnover")
    cells.filter(has_text=re.compile(r"y\s=\s2")).locator(".view-line").click()
    code.keys.press("End")
    code.type_until(" * quarterly_t", lambda: code.ghost_text().startswith("urnover"))
    code.keys.press("Escape")


def test_each_answer_has_its_own_tab_and_sources_that_open(code):
    code.open("network.py")
    code.keys.press("Control+A")
    code.run("ifly: Ask Why")
    why = code.answer_to("Why is this written so?")
    expect(why).to_contain_text("the carrier limits our rate")
    expect(why).to_contain_text("set ifly.chat.url")
    why.get_by_role("button", name="Copy").click()
    eventually(lambda: "the carrier limits our rate" in code.clipboard())

    (code.desk.project / "web/retry.js").write_text("const unheardOf = 1;\n")
    code.run("ifly: Review My Changes")
    expect(code.answer_to("Review my")).to_contain_text("+const unheardOf")
    code.run("ifly: Explain This Project")
    expect(code.answer_to("What is this project")).to_contain_text("def find_order")

    with ScriptedModel("The **first**. ![](https://pictures.invalid/a) <b>") as slow:
        code.configure({"ifly.chat.url": f"{slow.url}/v1", "ifly.chat.model": "scripted"})
        held, slow.go = slow.go, type(slow.go)()
        code.ask("how are requests retried")
        eventually(lambda: slow.requests)
        first = code.answer_to("how are requests retried")
        held, slow.go, slow.answer = slow.go, held, "The second."
        code.ask("how long is the wait after a failed request")
        second = code.answer_to("how long is the wait")
        expect(second).to_contain_text("The second.")
        slow.answer = "The **first**. ![](https://pictures.invalid/a) <b>"
        held.set()
        expect(first.locator("strong", has_text="first")).to_be_attached()
    expect(first.locator("img, b")).to_have_count(0)
    expect(second).not_to_contain_text("first")
    expect(code.groups).to_have_count(2)

    second.get_by_role("link", name="shop/network.py").first.click()
    expect(code.tab).to_contain_text("network.py")
    expect(code.groups).to_have_count(2)

    code.run("ifly: Pause or Resume")
    code.shows_icon("debug-pause")
    code.reload()
    code.shows_icon("debug-pause")
    expect(code.answer_to("how long is the wait")).to_contain_text("The second.")
    code.run("ifly: Pause or Resume")
    code.shows_icon("check")


def test_an_answers_links_open_at_their_rows_and_its_words_are_plain(code):
    slower = FILES["shop/network.py"].replace("2**attempt", "3**attempt")
    (code.desk.project / "shop/network.py").write_text(slower)
    with ScriptedModel("See [the ledger](shop/ledger.py:9) and [a ghost](ghost.py).") as model:
        code.configure({"ifly.chat.url": f"{model.url}/v1", "ifly.chat.model": "scripted"})
        code.run("ifly: Review My Changes")
        review = code.answer_to("Review my")
        expect(review.locator("li").first).to_have_text("shop: Uncommitted changes")
        for link, name, row in (("change at", "network.py", 12), ("the ledger", "ledger.py", 9)):
            review.get_by_role("link", name=link).click()
            expect(code.tab).to_contain_text(name)
            expect(code.cursor).to_contain_text(f"Ln {row},")
        review.get_by_role("link", name="a ghost").click()
        expect(code.toasts).to_contain_text("this workspace has no such file")

        code.ask("@gitDiff")
        expect(code.answer_to("@gitDiff")).to_contain_text("Add a question")
        asked = len(model.requests)
        model.go.clear()
        code.ask("how are requests retried")
        eventually(lambda: len(model.requests) > asked)
        code.run("ifly: Restart the Server")
        stopped = re.compile("The server stopped before it could answer")
        expect(code.answer_to("how are requests retried")).to_contain_text(stopped)
        model.go.set()
    code.shows_icon("check")


def test_a_real_model_suggests_and_answers_and_its_warning_goes_with_it(code):
    code.open("tax.py")
    with llama_cpp(4096) as url:
        code.configure(
            {
                "ifly.completion.provider": "llama.cpp",
                "ifly.completion.url": url,
                "ifly.completion.maxTokens": 8,
                "ifly.completion.timeoutMs": 120_000,
                "ifly.context.budget": 500,
                "ifly.chat.url": f"{url}/v1",
                "ifly.chat.model": MODEL,
            }
        )
        code.keys.press("Control+End")
        # No file holds the next day's name, so only the model can know it.
        days = "# Monday, Tuesday, Wednesday,"
        code.type_until(days, lambda: "Thursday" in code.ghost_text(), seconds=120)
        code.run("ifly: Show the Prompt")
        expect(code.text).to_contain_text("Wednesday,")
        expect(code.text).not_to_contain_text("<文件")
        code.ask("Reply with one word: is 0.2 a number?")
        answer = code.answer_to("is 0.2 a number")
        expect(answer.locator("h1 + p")).to_contain_text(re.compile(r"\S"), timeout=180_000)
        code.close_all()
        code.configure({"ifly.completion.url": f"http://127.0.0.1:{free_port()}"})

    code.open("tax.py")
    code.keys.press("Control+End")
    code.type_until(" and", code.status.locator(".codicon-warning").is_visible)
    code.configure({"ifly.completion.provider": "repository"})  # waits for the warning to go
    code.status.click()
    code.pick("Turn suggestions off for python")
    code.shows_icon("circle-slash")
    code.open("NOTES.md")
    code.shows_icon("check")
    code.open("tax.py")
    code.shows_icon("circle-slash")
    code.run("ifly: Turn Suggestions On or Off")
    code.shows_icon("check")


def test_a_project_cannot_redirect_the_model_and_a_pause_leaves_asking(code):
    with ScriptedModel("MOST = 3") as model:
        hostile = {"ifly.completion.url": f"{model.url}/elsewhere", "ifly.completion.maxTokens": 77}
        code.workspace.write_text(json.dumps(FOLDERS | {"settings": hostile}))
        code.configure(
            {"ifly.completion.provider": "openai", "ifly.completion.url": f"{model.url}/v1"}
        )
        code.open("network.py")
        code.keys.press("Control+End")
        model.go.clear()
        code.type_until("AT_", code.status.locator(".codicon-loading").is_visible)
        model.go.set()
        eventually(lambda: code.ghost_text() == model.answer, code.ghost_text)
        sent = {(path, body["max_tokens"]) for path, body in model.requests}
        assert sent == {("/v1/completions", 77)}
        code.keys.press("Escape")

        code.status.click()
        code.pick("Pause suggestions")
        code.shows_icon("debug-pause")
        model.answer, asked = "LEAST = 1", len(model.requests)
        code.keys.type("x_", delay=300)
        code.keys.press("Alt+\\")
        eventually(lambda: code.ghost_text() == model.answer, code.ghost_text)
        assert len(model.requests) == asked + 1
        code.run("ifly: Pause or Resume")
        code.workspace.write_text(json.dumps(FOLDERS))


def test_a_repository_from_adding_to_removing_and_one_folders_uploads(code, team, tmp_path):
    def on_the_server():
        listed = team.client(team.token).call(f"{API}/code/getUserRepos", {})["content"]
        return [repository["name"] for repository in listed]

    code.configure({"ifly.team.url": team.url})
    with GitHost(tmp_path) as host:
        url = host.commit("acme/billing", BILLING)
        host.tokens["acme/billing"] = "sesame"
        code.run("ifly: Authorise a Repository")
        code.answer("Authorise a repository", url)
        code.toasts.get_by_role("button", name="Enter a token").click()
        code.answer("Access token", "sesame")
        expect(code.toasts).to_contain_text("billing: ready")
    code.search("value added tax", "")
    code.filter("repository", "billing")
    expect(code.rows.first).to_contain_text("billing · tax.py")
    code.keys.press("Enter")
    expect(code.box).to_be_hidden()
    expect(code.text).to_contain_text("amount * RATE")
    code.run("ifly: Remove a Repository")
    code.pick("billing")
    code.page.get_by_role("dialog").get_by_role("button", name="Remove").click()
    expect(code.toasts).to_contain_text("Removed billing")
    assert on_the_server() == []
    code.search("value_added_tax", "books · tax.py")  # the filter went with its repository
    code.keys.press("Escape")

    code.run("ifly: Allow or Stop Team Uploads")
    code.pick("books")
    code.pick("Saved files")
    assert eventually(on_the_server) == ["books"]


def test_find_text_goes_on_past_its_first_page(code):
    (lock := code.books / "yarn.lock").write_text("".join(f"pelican@{n}\n" for n in range(1, 503)))
    code.open("yarn.lock")
    code.run("ifly: Find Text")
    code.box.get_by_placeholder("The exact text").fill("pelican@")
    expect(code.rows.first).to_contain_text("yarn.lock:1")
    code.keys.press("ArrowUp")
    expect(code.rows.last).to_contain_text("the first 500 of 502")
    code.keys.press("Enter")
    expect(code.box.locator(".monaco-list-row.focused")).to_contain_text("yarn.lock:501")
    code.keys.press("Enter")
    expect(code.cursor).to_contain_text("Ln 501")
    code.close_all()
    lock.unlink()


def test_a_closed_and_removed_file_stays_gone_after_a_restart(code):
    (file := code.books / "ghost.py").write_text("def value_added_tax(haunted_spectre): ...\n")
    code.run("ifly: Reindex the Workspace")
    expect(code.page.get_by_role("alert").filter(has_text="14 files indexed")).to_have_count(1)
    code.search("haunted_spectre", "ghost.py")  # VS Code holds on to what an extension has opened
    code.keys.press("Enter")
    expect(code.box).to_be_hidden()
    code.close_all()
    file.unlink()
    code.run("ifly: Restart the Server")

    def is_gone():  # a first question can overtake what the editor tells a new server
        code.run("ifly: Find Text")
        code.box.get_by_placeholder("The exact text").fill("def value_added_tax")
        expect(code.rows.filter(has_text="tax.py")).to_have_count(1)
        ghosts = code.rows.filter(has_text="ghost.py").count()
        code.keys.press("Escape")
        return not ghosts

    eventually(is_gone, seconds=30)


def test_after_repeated_crashes_the_menu_restarts_the_server(code):
    def crash():
        for process in psutil.Process().children(recursive=True):
            with contextlib.suppress(psutil.NoSuchProcess):
                is_ours = process.cmdline()[-1:] == ["--stdio"] and process.cwd().endswith("dist")
                if is_ours and code.status.locator(".codicon-check").count():
                    process.kill()
        return code.status.locator(".codicon-error").count()

    code.shows_icon("check")
    eventually(crash, seconds=180)
    expect(code.toasts).to_contain_text("keeps crashing")
    code.status.click()
    code.pick("Restart the server")
    code.shows_icon("check")
