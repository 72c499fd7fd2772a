"""A real VS Code, as code-server in Chromium, with the packaged extension."""

import contextlib
import json
import os
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

from filelock import FileLock
from playwright.sync_api import Error as PlaywrightError
from playwright.sync_api import TimeoutError as PlaywrightTimeout
from playwright.sync_api import expect, sync_playwright

from tests.editors.shop import SENTENCE
from tests.editors.terminal import eventually
from tests.support.models import serving
from tests.support.tools import free_port, missing, need

EXTENSION = Path(__file__).parents[2] / "editors" / "vscode"
INSTALLER = Path(__file__).parents[2] / "scripts" / "install-vscode"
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
    "workbench.hover.delay": 3_600_000,  # a tooltip would cover the next button to be clicked
    # These spare the processor: nothing is animated, and no other language server starts.
    "editor.cursorBlinking": "solid",
    "workbench.reduceMotion": "on",
    "files.associations": {"*.js": "plaintext", "*.md": "plaintext"},
    "remote.autoForwardPorts": False,
}
CHROMIUM_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
PATIENCE_MS = 60_000  # for a loaded machine; a test that passes never waits it out
expect.set_options(timeout=PATIENCE_MS)


def _building():
    if not (EXTENSION / "node_modules").is_dir():
        missing("The extension's build tool", "scripts/install-tools")
    return FileLock(EXTENSION / "node_modules" / ".packing")


def package(folder):
    file = folder / "ifly-ls.vsix"
    with _building():
        command = [need("npm"), "run", "package", "--", "--out", file]
        subprocess.run(command, cwd=EXTENSION, check=True)
    return file


class Code:
    def __init__(self, page, settings_file):
        self.page, self.keys, self.settings_file = page, page.keyboard, settings_file
        self.tabs = page.locator(".editor-group-container .tab .label-name")
        self.groups = page.locator(".editor-group-container")
        self.box = page.locator(".quick-input-widget")
        self.rows = self.box.locator(".quick-input-list .monaco-list-row")
        self.text = page.locator(".editor-group-container.active .view-lines").first
        self.tab = page.locator(".editor-group-container.active .tab.active")
        self.status = page.locator('[id="ifly-ls.ifly-ls.ifly"]')
        self.cursor = page.locator('[id="status.editor.selection"]')
        self.toasts = page.locator(".notifications-toasts")

    def configure(self, settings):
        self.set_settings(self.settings() | settings)

    def settings(self):
        return json.loads(self.settings_file.read_text())

    def set_settings(self, settings):
        """Returns once the server has them, which the status bar shows of the trigger."""
        for trigger, icon in (("manual", "record-keys"), ("auto", "check")):
            marked = settings | {"ifly.completion.trigger": trigger}
            self.settings_file.write_text(json.dumps(marked))
            self.shows_icon(icon)

    def shows_icon(self, name):
        expect(self.status.locator(f".codicon-{name}")).to_be_visible(timeout=130_000)

    def reload(self):
        with self.page.expect_navigation(wait_until="commit"):
            self.run("Developer: Reload Window")

    def ask(self, question):
        self.run("ifly: Ask About")
        self.answer("Ask about the", question)

    def answer_to(self, question):
        def find():
            self.page.wait_for_timeout(100)  # frames are learnt of only while Playwright runs
            for frame in self.page.frames:
                with contextlib.suppress(PlaywrightError):
                    if frame.locator("body > h1", has_text=question).count():
                        return frame.locator("body")
            return None

        return eventually(find)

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

    def close_all(self):
        self.keys.press("Escape")
        if self.tabs.count():
            expect(self.groups.locator(".tab.dirty")).to_have_count(0)
            self.run("View: Close All Editor Groups")
            expect(self.tabs).to_have_count(0)
        if self.toasts.locator(".notification-toast").count():
            self.run("Notifications: Clear All")

    def search(self, query, first):
        self.keys.press("Control+Alt+/")
        field = self.box.get_by_placeholder("Describe the code")
        expect(field).to_have_value("")  # and not that of a list that was open
        field.fill(query)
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

    def type_until(self, text, holds, seconds=90):
        """VS Code starts asking for suggestions some seconds after it opens its first editor."""
        self.keys.type(text, delay=20)

        def retyped():
            self.page.wait_for_timeout(500)
            is_writing = self.status.locator(".codicon-loading").count()  # a key would stop it
            if not (found := holds()) and not is_writing:
                self.keys.press("Backspace")
                self.keys.type(text[-1])
            return found

        eventually(retyped, self.ghost_text, seconds)

    def clipboard(self):
        return self.page.evaluate("navigator.clipboard.readText()")

    def tap(self, key, times=1):
        """As fast as a person does who knows what comes."""
        for _ in range(times):
            self.keys.press(key)
            self.page.wait_for_timeout(200)

    def saves(self, file, holds):
        """Waits until the saved text is as wanted."""

        def text():
            self.keys.press("Control+S")
            return file.read_text()

        eventually(lambda: holds(text()), text)

    def drawn(self):
        """The diff and the hints of a next edit."""
        script = """lines => [...lines.querySelectorAll('span')]
            .flatMap(span => ['::before', '::after'].map(at => getComputedStyle(span, at).content))
            .filter(text => text.startsWith('"')).join('')"""
        return self.text.evaluate(script).replace("\xa0", " ")

    def draws(self, text):
        eventually(lambda: text in self.drawn(), self.drawn)

    def ghost_text(self):
        parts = self.page.locator(".ghost-text-decoration, .ghost-text-decoration-preview")
        return "".join(parts.all_text_contents()).replace("\xa0", " ")


@contextlib.contextmanager
def vscode(desk, vsix, size=(1280, 800), workspace=None, icon="check", **settings):
    """Without a `vsix`, the install script builds one, and finds the program by itself."""
    data, address = desk.home / "code", f"127.0.0.1:{free_port()}"
    program = shutil.which("ifly-ls", path=sysconfig.get_path("scripts"))
    for scope, values in {
        "User": QUIET,
        "Machine": ({"ifly.server.path": program} if vsix else {}) | settings,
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
    if vsix:
        subprocess.run([*command, "--install-extension", vsix], env=env, check=True)
    else:
        shell = env | {"PATH": str(Path(program).parent) + os.pathsep + env["PATH"]}
        with _building():
            subprocess.run([INSTALLER, *command], env=shell, check=True)
    command += ["--auth", "none", "--bind-addr", address, "--disable-workspace-trust"]
    command += ["--disable-telemetry", "--disable-update-check"]

    with serving(command, f"http://{address}/healthz", env), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=need("chromium"), args=CHROMIUM_FLAGS)
        context = browser.new_context(
            viewport={"width": size[0], "height": size[1]},
            permissions=["clipboard-read", "clipboard-write"],
        )
        context.route(re.compile(r"^https://(?!.*vscode-resource)"), lambda route: route.abort())
        code = Code(context.new_page(), data / "Machine" / "settings.json")
        code.page.set_default_timeout(PATIENCE_MS)
        opened = f"workspace={workspace}" if workspace else f"folder={desk.project}"
        code.page.goto(f"http://{address}/?{opened}", wait_until="commit")
        try:
            code.shows_icon(icon)
            yield code
        except BaseException:
            code.page.screenshot(path=desk.home / "failure.png")
            raise
