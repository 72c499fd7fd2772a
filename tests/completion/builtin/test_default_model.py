"""The real default model, through pytest-lsp and in Neovim."""

import pytest

from tests.completion.model.conftest import INVOKED
from tests.editors.conftest import new_desk
from tests.editors.neovim import neovim
from tests.editors.terminal import eventually
from tests.support.language_model import need_default
from tests.support.workspace import configure, write

# No project has the rest, so only the model can know it.
ABOVE, TYPED, REST = "import argparse\n\n", "parser = argparse.Arg", "umentParser"


@pytest.fixture(autouse=True)
def _default_model():
    need_default()


async def test_over_lsp(editing):
    async with editing(provider="builtin") as editor:
        editor.open("main.py", f"{ABOVE}{TYPED}$0")
        result = await editor.complete()
        assert result["provider"] == "builtin" and result["text"].startswith(REST)
        editor.type("u")
        assert (await editor.ghost_text(INVOKED)).startswith(REST[1:])
        assert editor.messages == []


def test_in_neovim(tmp_path):
    desk = new_desk(tmp_path)
    configure("context.libraries = false", provider="builtin")
    write(desk.project, {"main.py": ABOVE})
    with neovim(desk, "main.py") as editor:
        editor.type(f"Go{TYPED}")

        def is_suggested():  # a key may come before the model has read the prompt
            if not editor.ghost_text().startswith(REST):
                editor.press("BSpace", TYPED[-1])
            return editor.ghost_text().startswith(REST)

        eventually(is_suggested, editor.screen)
        editor.press("Escape")
        editor.command("checkhealth ifly")
        editor.comes_to("search('Suggestions: builtin, HuggingFaceTB', 'nw') > 0", 1)
