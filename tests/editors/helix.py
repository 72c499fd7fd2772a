"""A real Helix with the printed configuration."""

import contextlib
import re
import tomllib

from tests.editors.terminal import Terminal, eventually
from tests.support.tools import need


class Helix(Terminal):
    def choose_action(self, title):
        """Asks again only after an answer: a late second one would reset the menu's choice."""

        def answer():
            screen = self.screen()
            return (FIRST_ACTION.search(screen) or NO_ACTIONS.search(screen)) and screen

        def opened():
            self.press("Escape")
            eventually(lambda: not answer(), self.screen)
            self.press("Space", "a")
            screen = eventually(answer, self.screen)
            if not FIRST_ACTION.search(screen):
                return None
            if title in screen:
                return ["Down"] * _rows_between(FIRST_ACTION, re.compile(title), screen) + ["Enter"]
            if "this hit" in title or "this hit" in screen:  # the answer of the file before
                return None
            self.press("Up")  # to the end of a menu that is longer than its box
            self.sees(LAST_ACTION.pattern)
            screen = self.screen()
            return ["Up"] * _rows_between(re.compile(title), LAST_ACTION, screen) + ["Enter"]

        self.press(*eventually(opened, self.screen))

    def suggests(self, text):
        """The menu does not wait for a slow answer; asking again brings it."""
        eventually(lambda: text in self.screen() or self.press("C-x"), self.screen)


FIRST_ACTION = re.compile("Find similar code|ifly: Insert a|Go to this hit")
LAST_ACTION = re.compile("ifly: Reindex")
NO_ACTIONS = re.compile("No configured language server|No code actions")


def _rows_between(upper, lower, screen):
    return screen[upper.search(screen).start() : lower.search(screen).start()].count("\n")


def languages_file(desk):
    path = desk.home / ".config" / "helix" / "languages.toml"
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def _without_other_servers(path):
    """One that this machine happens to have, such as ruff, would add its actions to the menu."""
    text = path.read_text("utf-8")
    config = tomllib.loads(text)
    named = {name for language in config["language"] for name in language["language-servers"]}
    for name in named - config["language-server"].keys():
        text += f'\n[language-server."{name}"]\ncommand = "not-installed"\n'
    path.write_text(text, "utf-8")


@contextlib.contextmanager
def helix(desk, file):
    desk.follow("docs/editors.md", "editor-config helix")
    _without_other_servers(languages_file(desk))
    with Helix(
        [need("hx"), "--log", str(desk.home / "log"), file], desk.project, desk.env
    ) as editor:
        editor.sees("NOR")
        yield editor
