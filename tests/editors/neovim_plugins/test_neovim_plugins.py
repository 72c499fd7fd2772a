"""Neovim as people set it up: lazy.nvim, a completion menu, closed brackets and a picker."""

import os
import time
from pathlib import Path

import pytest

from tests.editors.neovim import config_file, started
from tests.editors.test_neovim_next_edit import (
    CHANGED,
    LINES,
    change_the_first,
    offers,
    write_checks,
)
from tests.support.workspace import write

PLUGINS = Path(os.environ["IFLY_LS_NVIM_PLUGINS"]).resolve().as_posix()
PAIRS = "{ dir = P .. '/mini.nvim', config = function() require('mini.pairs').setup() end }"
BLINK = """{ dir = P .. '/blink.cmp', event = 'InsertEnter',
    opts = { fuzzy = { implementation = 'lua' }, keymap = { preset = '%s' } } }"""
CMP = """{ dir = P .. '/nvim-cmp', dependencies = { { dir = P .. '/cmp-buffer' } },
    config = function()
      local cmp = require('cmp')
      cmp.setup({ mapping = cmp.mapping.preset.insert({ %s }), sources = { { name = 'buffer' } } })
    end }"""
MENUS = {
    "blink": BLINK % "default",
    "cmp": CMP % "",
    "blink-tab": BLINK % "super-tab",
    "cmp-tab": CMP % "['<Tab>'] = cmp.mapping.select_next_item()",
}
PICKERS = {
    "mini": "{ dir = P .. '/mini.nvim', config = function() require('mini.pick').setup() end }",
    "snacks": "{ dir = P .. '/snacks.nvim', opts = { picker = { enabled = true } } }",
    "telescope": "{ dir = P .. '/telescope.nvim', dependencies = { dir = P .. '/plenary.nvim' } }",
}
BINDING = {"bind.go": "package bind\n\nvar operation = 1\n"}


def lazy(desk, file, *specs, above=""):
    if not above:
        desk.ifly("editor-config", "lazy.nvim", "--write")
        specs += ("{ import = 'plugins' }",)
    config_file(desk).write_text(
        f"{above}\nlocal P = '{PLUGINS}'\nvim.opt.runtimepath:prepend(P .. '/lazy.nvim')\n"
        f"require('lazy').setup({{ {', '.join(specs)} }})"
    )
    return started(desk, file)


def open_menu(editor):
    """Entering Insert mode loads the plugin, which takes a moment."""
    editor.type("Go")
    editor.comes_to("mode()", "i")
    editor.write("c.ShouldBindWith(o")
    editor.comes_to("len(nvim_list_wins()) > 1", 1)


def test_the_plain_lines_above_lazy(desk):
    with lazy(desk, "shop/ship.py", PAIRS, above=desk.ifly("editor-config", "neovim")) as editor:
        editor.wait_for_index()
        assert editor.evaluate("v:errmsg") == ""


@pytest.mark.parametrize("menu", ["blink", "cmp"])
def test_tab_takes_the_grey_text_beside_the_menu(model, desk, menu):
    write(desk.project, BINDING)
    model.answer = "bj, b"
    with lazy(desk, "bind.go", MENUS[menu], PAIRS) as editor:
        open_menu(editor)
        editor.suggests("bj, b")
        editor.press("Tab")
        editor.line_is("c.ShouldBindWith(obj, b)")

        model.answer = "peration(func() {"
        editor.write(", o")
        editor.suggests(model.answer)
        editor.press("C-l")
        editor.write("~")
        editor.line_is("c.ShouldBindWith(obj, b, operation(func() {~}))")


@pytest.mark.parametrize("menu", ["blink-tab", "cmp-tab"])
def test_a_menu_that_has_tab_hides_other_grey_text(model, desk, menu):
    write(desk.project, BINDING)
    model.answer = "bj, b"
    with lazy(desk, "bind.go", MENUS[menu], PAIRS) as editor:
        open_menu(editor)
        editor.suggests("")
        editor.press("Tab")
        editor.line_is("c.ShouldBindWith(operation)")

        editor.write(", o")
        editor.comes_to("len(nvim_list_wins()) > 1", 1)
        editor.suggests("")
        editor.press("C-l")
        editor.suggests("bj, b")
        editor.press("C-l")
        editor.line_is("c.ShouldBindWith(operation, obj, b)")


def test_grey_text_that_extends_the_selected_item_has_tab(model, desk):
    write(desk.project, BINDING)
    model.answer = "peration, b"
    with lazy(desk, "bind.go", MENUS["blink-tab"], PAIRS) as editor:
        open_menu(editor)
        editor.suggests("peration, b")
        editor.press("Tab")
        editor.line_is("c.ShouldBindWith(operation, b)")


@pytest.mark.parametrize("menu", MENUS)
def test_a_series_of_next_edits(desk, menu):
    write_checks(desk)
    with lazy(desk, "url.test.js", MENUS[menu], PAIRS) as editor:
        change_the_first(editor)
        offers(editor, 1)
        for _ in range(20):
            editor.press("Tab")
            time.sleep(0.2)
        editor.sees("No more edits")
        assert editor.evaluate(LINES) == CHANGED


@pytest.mark.parametrize("picker", PICKERS)
def test_a_picker_searches_as_one_types(desk, picker):
    with lazy(desk, "shop/refund.py", PICKERS[picker]) as editor:
        editor.wait_for_index()
        editor.command("Ifly pick lang:javascript request")
        editor.sees("web/retry.js:1")
        editor.press("Escape", "Escape")
        editor.loses("Search code")

        editor.command("Ifly pick")
        editor.sees("Search code")
        editor.write("wait twice as long")
        editor.sees("shop/network.py:7")
        editor.write(" path:nowhere")
        editor.sees("nothing found")
        editor.press(*["BSpace"] * len(" path:nowhere"))
        editor.sees("shop/network.py:7")
        editor.press("Enter")
        editor.comes_to("[expand('%:t'), line('.'), mode()]", ["network.py", 7, "n"])
        assert editor.evaluate("v:errmsg") == ""
