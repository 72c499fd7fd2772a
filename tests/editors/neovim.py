"""A real Neovim with the printed configuration."""

import contextlib
import json
import subprocess
import time

from tests.editors.terminal import Terminal, eventually
from tests.support.tools import need


class Neovim(Terminal):
    def __init__(self, desk, *files):
        self._socket = str(desk.home / "s")
        command = [need("nvim"), "--listen", self._socket, "-n", *files]
        super().__init__(command, desk.project, desk.env)

    def write(self, text):
        """At a quick typist's speed, so that plugins and the server act between the keys."""
        for key in text:
            self.type(key)
            time.sleep(0.06)

    def wait_for_index(self):
        self.command("Ifly reindex")
        self.sees("files indexed")

    def line_is(self, text):
        self.comes_to("trim(getline('.'))", text)

    def evaluate(self, expression):
        command = [need("nvim"), "--clean", "--headless", "--server", self._socket, "--remote-expr"]
        done = subprocess.run([*command, f"json_encode({expression})"], capture_output=True)
        return json.loads(done.stdout or "null")

    def ghost_text(self):
        marks = "nvim_buf_get_extmarks(0, nvim_create_namespace('nvim.lsp.inline_completion')"
        found = self.evaluate(f"{marks}, 0, -1, {{'details': v:true}})")
        return "".join(text for mark in found for text, _ in mark[3].get("virt_text", []))

    def suggests(self, text):
        eventually(lambda: self.ghost_text() == text, self.screen)

    def comes_to(self, expression, wanted):
        eventually(
            lambda: self.evaluate(expression) == wanted,
            lambda: f"{expression} is {self.evaluate(expression)!r}\n{self.screen()}",
        )


def config_file(desk, name="init.lua"):
    path = desk.home / ".config" / "nvim" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


@contextlib.contextmanager
def started(desk, *files):
    with Neovim(desk, *files) as editor:
        editor.comes_to("v:lua.require'ifly'.statusline()", "ifly" if files else "")
        yield editor


def neovim(desk, *files, before="", after=""):
    """`before` and `after` are the user's own lines of init.lua."""
    config_file(desk).write_text(before + desk.ifly("editor-config", "neovim") + after)
    return started(desk, *files)
