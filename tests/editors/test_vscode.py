import contextlib
import json
import os
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest
from filelock import FileLock
from playwright.sync_api import TimeoutError as PlaywrightTimeout
from playwright.sync_api import expect, sync_playwright

import ifly_ls
from ifly_ls.core.records import plain
from ifly_ls.core.settings import Settings
from tests.editors.shop import BILLING, HIT_PAGE, SENTENCE, SUGGESTED, TYPED
from tests.editors.terminal import eventually
from tests.support.git_host import GitHost
from tests.support.models import serving
from tests.support.team_server import TeamServer
from tests.support.tools import free_port, missing, need

EXTENSION = Path(__file__).parents[2] / "editors" / "vscode"
MANIFEST = json.loads((EXTENSION / "package.json").read_text())
QUIET = {
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.colorTheme": "Default Dark Modern",
    "chat.disableAIFeatures": True,
    "editor.quickSuggestions": {"other": "off"},
    "editor.minimap.enabled": False,
    "extensions.ignoreRecommendations": True,
    "files.autoSave": "off",
    "git.enabled": False,
    "remote.autoForwardPorts": False,
}
CHROMIUM_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def vsix(tmp_path_factory):
    if not (EXTENSION / "node_modules").is_dir():
        missing("The extension's build tool", "scripts/install-tools")
    file = tmp_path_factory.mktemp("extension") / "ifly-ls.vsix"
    with FileLock(EXTENSION / "node_modules" / ".packing"):
        command = [need("npm"), "run", "package", "--", "--out", file]
        subprocess.run(command, cwd=EXTENSION, check=True)
    return file


class Code:
    def __init__(self, page):
        self.page, self.keys = page, page.keyboard
        self.box = page.locator(".quick-input-widget")
        self.rows = self.box.locator(".quick-input-list .monaco-list-row")
        self.text = page.locator(".editor-group-container.active .view-lines").first
        self.tab = page.locator(".editor-group-container.active .tab.active")
        self.status = page.locator('[id="ifly-ls.ifly-ls.ifly"]')
        self.toasts = page.locator(".notifications-toasts")

    def pick(self, text, **options):
        self.rows.filter(has_text=text).first.click(position={"x": 30, "y": 8}, **options)

    def answer(self, title, text):
        expect(self.box).to_contain_text(title)
        self.box.locator(".quick-input-box input").fill(text)
        self.keys.press("Enter")

    def _choose(self, typed, row):
        """An editor that opens late takes the focus and closes the box; a user would try again."""

        def is_chosen():
            with contextlib.suppress(PlaywrightTimeout):
                self.keys.press("F1")
                self.box.locator(".quick-input-box input").fill(typed, timeout=5000)
                self.pick(row, timeout=5000)
                return True

        eventually(is_chosen)

    def run(self, command):
        self._choose(f">{command}", command)

    def open(self, name):
        self._choose(name, name)
        expect(self.tab).to_contain_text(name)
        expect(self.text).to_be_visible()

    def search(self, query, first):
        self.keys.press("Control+Alt+/")
        self.box.get_by_placeholder("Describe the code").fill(query)
        expect(self.rows.first).to_contain_text(first)

    def act_on_hit(self, action):
        self.search(SENTENCE, "with_backoff")
        self.rows.first.get_by_label(action).click()
        expect(self.box).to_be_hidden()

    def filter(self, kind, choice):
        self.box.get_by_label(f"Filter by {kind}").first.click()
        expect(self.box.get_by_role("button", name="OK")).to_be_visible()
        self.pick(choice)
        self.box.get_by_role("button", name="OK").click()

    def type_until(self, text, holds):
        """VS Code starts asking for suggestions some seconds after it opens its first editor."""
        self.keys.type(text, delay=20)

        def retyped():
            self.page.wait_for_timeout(1000)
            return holds() or self.keys.press("Backspace") or self.keys.type(text[-1])

        eventually(retyped, self.ghost_text)

    def clipboard(self):
        return self.page.evaluate("navigator.clipboard.readText()")

    def ghost_text(self):
        parts = self.page.locator(".ghost-text-decoration, .ghost-text-decoration-preview")
        return "".join(parts.all_text_contents()).replace("\xa0", " ")


@contextlib.contextmanager
def vscode(desk, vsix, size=(1280, 800), **settings):
    data, address = desk.home / "code", f"127.0.0.1:{free_port()}"
    program = shutil.which("ifly-ls", path=sysconfig.get_path("scripts"))
    for scope, values in {
        "User": QUIET,
        "Machine": {"ifly.server.path": program} | settings,
    }.items():
        (data / scope).mkdir(parents=True)
        (data / scope / "settings.json").write_text(json.dumps(values))
    own_node = str(Path(need("code-server")).parent)  # the system's may be too old for it
    env = desk.env | {"EXTENSIONS_GALLERY": "{}", "PATH": own_node + os.pathsep + desk.env["PATH"]}
    command = [
        need("code-server"),
        "--user-data-dir",
        data,
        "--extensions-dir",
        data / "extensions",
    ]
    subprocess.run([*command, "--install-extension", vsix], env=env, check=True)
    command += ["--auth", "none", "--bind-addr", address, "--disable-workspace-trust"]
    command += ["--disable-telemetry", "--disable-update-check"]

    with serving(command, f"http://{address}/healthz", env), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=need("chromium"), args=CHROMIUM_FLAGS)
        context = browser.new_context(
            viewport={"width": size[0], "height": size[1]},
            permissions=["clipboard-read", "clipboard-write"],
        )
        context.route(re.compile(r"^https://(?!.*vscode-resource)"), lambda route: route.abort())
        code = Code(context.new_page())
        code.page.set_default_timeout(30_000)
        code.page.goto(f"http://{address}/?folder={desk.project}", wait_until="commit")
        try:
            expect(code.status.locator(".codicon-check")).to_be_visible(timeout=130_000)
            yield code
        except BaseException:
            code.page.screenshot(path=desk.home / "failure.png")
            raise


def test_suggestions_search_and_the_actions_on_a_hit(desk, vsix):
    with vscode(desk, vsix) as code:
        code.run("ifly: Reindex the Workspace")
        expect(code.toasts).to_contain_text("7 files indexed")
        code.open("refund.py")
        code.keys.press("Control+End")
        code.type_until(f"        {TYPED}", lambda: code.ghost_text() == SUGGESTED)
        code.keys.press("Tab")
        code.keys.press("Control+S")
        eventually(lambda: TYPED + SUGGESTED in (desk.project / "shop/refund.py").read_text())

        code.search(SENTENCE, "shop/network.py:6")
        expect(code.tab).to_contain_text("network.py")  # the preview
        code.keys.press("Escape")
        expect(code.tab).to_contain_text("refund.py")

        code.act_on_hit("Copy")
        eventually(lambda: code.clipboard().startswith("def with_backoff"))
        code.act_on_hit("Insert at the cursor")
        expect(code.tab).to_contain_text("refund.py")
        expect(code.text).to_contain_text("TimeoutError")
        code.keys.press("Control+Z")
        code.act_on_hit("Open as a new file")
        expect(code.tab).to_contain_text("Untitled-1")
        code.act_on_hit("Open its web page")
        code.page.get_by_role("dialog").get_by_role("button", name="Copy").click()
        eventually(lambda: code.clipboard() == HIT_PAGE, code.clipboard)

        code.search(SENTENCE, "with_backoff")
        code.keys.press("Enter")
        expect(code.page.locator('[id="status.editor.selection"]')).to_contain_text("Ln 6,")
        expect(code.tab).to_contain_text("network.py")

        code.search("retry a failed request", "")
        code.filter("language", "JavaScript")
        expect(code.rows).to_have_text([re.compile("retryFailedRequest")])
        expect(code.tab).to_contain_text("retry.js")
        code.keys.press("Escape")
        expect(code.tab).to_contain_text("network.py")

        code.open("ship.py")
        code.keys.press("Control+A")
        code.run("Refactor...")
        expect(code.page.locator(".action-widget").first).to_contain_text("Find similar code")
        code.keys.press("Enter")
        expect(code.rows.first).to_contain_text(re.compile("(cancel|invoice|refund)"))
        code.keys.press("Escape")
        expect(code.tab).to_contain_text("ship.py")

        code.run("ifly: Show the Prompt")
        expect(code.text).to_contain_text("<文件依赖结构信息>")


def test_model_switches_repositories_questions_and_uploads(model, desk, vsix, tmp_path):
    with GitHost(tmp_path / "host") as host, TeamServer(tmp_path / "team") as team:
        token = desk.env["IFLY_LS_TEAM_TOKEN"] = team.add_user("dev", "acme")
        # A cloned project must not be able to redirect the user's code.
        (desk.project / ".vscode").mkdir()
        hostile = {"ifly.completion.url": f"{model.url}/elsewhere", "ifly.completion.maxTokens": 77}
        (desk.project / ".vscode" / "settings.json").write_text(json.dumps(hostile))

        with vscode(desk, vsix, **{"ifly.team.url": team.url}) as code:
            code.toasts.get_by_role("button", name="Not now").click()
            code.open("network.py")
            code.keys.press("Control+End")
            model.answer = "MOST = 3"
            model.go.clear()
            code.type_until("AT_", code.status.locator(".codicon-loading").is_visible)
            model.go.set()
            eventually(lambda: code.ghost_text() == model.answer, code.ghost_text)
            assert {(path, body["max_tokens"]) for path, body in model.requests} == {
                ("/v1/completions", 77)
            }
            code.keys.press("Escape")

            code.status.click()
            code.pick("Pause suggestions")
            expect(code.status.locator(".codicon-debug-pause")).to_be_visible()
            model.answer, asked = "LEAST = 1", len(model.requests)
            code.keys.type("x_", delay=300)
            code.keys.press("Alt+\\")
            eventually(lambda: code.ghost_text() == model.answer, code.ghost_text)
            assert len(model.requests) == asked + 1
            code.keys.press("Escape")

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
            expect(code.text).to_contain_text("amount * RATE")

            code.run("ifly: Allow or Stop Team Uploads")
            code.pick("Saved files")
            route = "/api/ragserver/v1/code/getUserRepos"
            eventually(lambda: team.client(token).call(route, {})["total"] == 2)

            model.answer = "It **waits** longer each time."
            code.run("ifly: Ask About")
            code.answer("Ask about the project", "how are requests retried")
            answer = code.page.frame_locator("iframe.webview").frame_locator("#active-frame")
            expect(answer.locator("strong", has_text="waits")).to_be_visible()
            expect(answer.locator("body")).to_contain_text("shop/network.py")


def test_manifest_offers_every_setting_with_its_default():
    offered = MANIFEST["contributes"]["configuration"]["properties"]
    defaults = {
        f"ifly.{group}.{name}": value
        for group, values in plain(Settings()).items()
        for name, value in values.items()
    }
    own = {"ifly.server.path": "ifly-ls", "ifly.search.workspaceSymbols": False}
    assert {key: entry["default"] for key, entry in offered.items()} == defaults | own
    for key, entry in offered.items():
        if re.search(r"url|env|path|provider|model|team|include", key, re.IGNORECASE):
            assert entry["scope"] == "machine", key
    assert MANIFEST["version"] == ifly_ls.__version__
