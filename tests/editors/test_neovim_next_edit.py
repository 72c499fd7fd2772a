"""Series of next edits, and what of them is on Neovim's screen."""

import time

import pytest

from tests.editors.neovim import neovim
from tests.support.workspace import write

CHECKS = [f"  expect(url({n})).toBe('/book/{n}/');" for n in range(20)]
CHANGED = [line.replace("toBe", "toEqual") for line in CHECKS]
LINES = "getline(2, 21)"


def write_checks(desk, lines=CHECKS):
    write(desk.project, {"url.test.js": "\n".join(["test('url', () => {", *lines, "});\n"])})


def change_the_first(editor):
    editor.type("/toBe\rcw")
    editor.write("toEqual")


def offers(editor, number):
    editor.sees(f"toEqual('/book/{number}/');  Tab")


def test_quick_tabs_make_every_change_and_type_nothing(desk):
    write_checks(desk)
    with neovim(desk, "url.test.js") as editor:
        change_the_first(editor)
        offers(editor, 1)
        for _ in range(9):
            editor.press("Tab")
            time.sleep(0.2)
        editor.type("\t" * 12)  # faster than any answer, and two too many
        editor.press("End", "Tab")
        editor.comes_to(LINES, [*CHANGED[:-1], CHANGED[-1] + "\t"])


def test_a_series_goes_on_after_escape_and_after_undo(desk):
    write_checks(desk)
    with neovim(desk, "url.test.js") as editor:
        change_the_first(editor)
        editor.press("Escape")
        offers(editor, 1)
        editor.press("Tab")
        offers(editor, 2)
        editor.press("Escape")
        offers(editor, 3)
        editor.press("Tab")
        offers(editor, 4)
        editor.press("Tab")
        offers(editor, 5)
        editor.press("u")
        editor.comes_to("getline(6)", CHECKS[4])
        offers(editor, 5)
        editor.press("Tab")
        editor.comes_to(
            "getline(2, 7)", [*CHANGED[:2], CHECKS[2], CHANGED[3], CHECKS[4], CHANGED[5]]
        )

        offers(editor, 6)
        editor.command("Ifly pause")
        editor.loses("  Tab")


@pytest.mark.parametrize("wrap", ["wrap", "nowrap"])
def test_an_edit_past_the_right_edge_is_shown_before_it_is_made(desk, wrap):
    far = CHECKS[2].replace("url(2)", f"url('{'very/' * 14}long')")
    write_checks(desk, [*CHECKS[:2], far, *CHECKS[3:5]])
    with neovim(desk, "url.test.js", after=f"vim.cmd('set {wrap} | 60vsplit')") as editor:
        editor.command("wincmd l | enew | wincmd h | vertical resize 60")
        change_the_first(editor)
        editor.press("Escape")
        offers(editor, 1)
        editor.press("Tab")
        if wrap == "nowrap":
            editor.sees("Tab: next edit at line 4")
            editor.press("Tab")
        editor.sees("long')).toEqual('/book/2")
        assert ".toBe('/book/2" in editor.screen()
        assert editor.evaluate("getline(4)") == far
        editor.press("Tab")
        editor.comes_to("getline(4)", far.replace("toBe", "toEqual"))


def test_no_edit_is_offered_under_a_manual_trigger(desk):
    write_checks(desk)
    desk.configure('completion.trigger = "manual"')
    count_answers = """
        vim.api.nvim_create_autocmd('LspRequest', { callback = function(event)
          local sent = event.data.request
          local is_answer = sent.type == 'complete' and sent.method == 'workspace/executeCommand'
          vim.g.answered = is_answer and vim.fn.getline(2) or vim.g.answered
        end })"""
    with neovim(desk, "url.test.js", after=count_answers) as editor:
        change_the_first(editor)
        editor.comes_to("get(g:, 'answered')", CHANGED[0])
        editor.press("Tab")
        editor.comes_to("getline(2) =~ 'toEqual\\s'", 1)
        assert editor.evaluate("getline(3)") == CHECKS[1]


def test_the_cursor_comes_back_from_an_import(desk):
    rows = "".join(f"LIMIT_{n} = {n}\n" for n in range(60))
    write(desk.project, {"shop/limits.py": f"import os\n\n{rows}"})
    with neovim(desk, "shop/limits.py") as editor:
        editor.wait_for_index()
        editor.type("Go")
        editor.write("books = Ledger()  # ~")
        editor.line_is("books = Ledger()  # ~")
        editor.sees("Tab: next edit at line")
        top = editor.evaluate("getline('w0')")
        editor.press("Tab")
        editor.sees("from shop.ledger import Ledger  Tab")
        editor.press("Tab")
        editor.comes_to("search('import Ledger', 'nw') > 0", 1)
        editor.write("~")
        editor.line_is("books = Ledger()  # ~~")
        assert editor.evaluate("getline('w0')") == top
