"""Grey text in real editors: typed through, beside closed brackets and a menu, and undone."""

from playwright.sync_api import expect

from tests.editors.neovim import neovim
from tests.editors.terminal import eventually
from tests.editors.vscode import vscode
from tests.support.scripted_model import ScriptedModel

START, REST = "raise Look", 'upError(f"There is no order {order_id}")'

# What a model suggests, what typing that would have closed, and what is typed next.
OPEN_ENDED = [("ip_of(", ")", "a"), ("""one("it's (", [1], {"ke""", '"})', "y")]

# Notes each frame that Neovim draws without grey text, and closes brackets as plugins do.
WATCH_NEOVIM = """
vim.keymap.set('i', '(', '()<C-g>U<Left>')
local ghost = vim.api.nvim_create_namespace('nvim.lsp.inline_completion')
vim.api.nvim_set_decoration_provider(vim.api.nvim_create_namespace('watch'), {
  on_end = function()
    local is_bare = #vim.api.nvim_buf_get_extmarks(0, ghost, 0, -1, {}) == 0
    vim.g.bare_frames = (vim.g.bare_frames or 0) + (is_bare and 1 or 0)
  end,
})
"""
WATCH_VSCODE = """() => {
    window.bareFrames = 0;
    const look = () => {
        window.bareFrames += !document.querySelector('[class*=ghost-text-decoration]');
        requestAnimationFrame(look);
    };
    look();
}"""


def test_neovim(desk):
    with neovim(desk, "shop/refund.py", before=WATCH_NEOVIM) as editor:
        editor.command("Ifly reindex")
        editor.sees("files indexed")
        editor.type(f"Go{START}")
        editor.suggests(REST)
        bare = editor.evaluate("g:bare_frames")
        for count, key in enumerate("upError", 1):
            editor.type(key)
            editor.suggests(REST[count:])
        assert editor.evaluate("g:bare_frames") == bare

        editor.type("(")
        editor.suggests(REST.removeprefix("upError(").removesuffix(")"))
        editor.press("Tab")
        editor.comes_to("trim(getline('.'))", START + REST)
        editor.press("Escape", "u")
        editor.comes_to("trim(getline('.'))", "raise LookupError()")

        editor.type(f"cc{START}")
        editor.suggests(REST)
        editor.press("Escape")
        editor.suggests("")
        editor.comes_to("trim(getline('.'))", START)


def test_vscode(desk):
    with ScriptedModel() as model, vscode(desk, vsix=None) as code:

        def suggests(text):
            eventually(lambda: code.ghost_text() == text, code.ghost_text)

        def saved_line_is(text):
            code.saves(file, lambda saved: saved.rstrip().split("\n")[-1].strip() == text)

        def closes(typed, closers):
            expect(code.text).to_contain_text(closers)
            expect(code.cursor).to_contain_text(f"Col {len(typed + model.answer) + 1}")
            code.page.wait_for_timeout(500)  # inner pairs follow, which changes nothing on screen

        def start_anew():
            code.keys.press("Control+A")
            code.keys.press("Delete")

        file = desk.project / "shop/refund.py"
        code.open("refund.py")
        code.keys.press("Control+End")
        code.type_until(f"        {START}", lambda: code.ghost_text() == REST)
        code.page.evaluate(WATCH_VSCODE)
        for count, key in enumerate("upError", 1):
            code.keys.type(key)
            suggests(REST[count:])
        assert code.page.evaluate("bareFrames") == 0

        code.keys.type("(")
        suggests(REST.removeprefix("upError(").removesuffix(")"))
        code.keys.press("Tab")
        saved_line_is(START + REST)
        code.keys.press("Control+Z")
        saved_line_is("raise LookupError()")

        code.keys.press("End")
        code.keys.press("Shift+Home")
        code.type_until(START, lambda: code.ghost_text() == REST)
        code.keys.press("Escape")
        suggests("")
        saved_line_is(START)

        code.keys.press("Shift+Home")
        code.keys.type("raise order_")
        code.keys.press("Control+Space")  # with a menu and no grey text, Tab picks from the menu
        menu = code.page.locator(".suggest-widget.visible .focused")
        expect(menu).to_contain_text("order_id")
        suggests("")
        code.keys.press("Tab")
        saved_line_is("raise order_id")

        code.configure(
            {"ifly.completion.provider": "openai", "ifly.completion.url": f"{model.url}/v1"}
        )
        model.answer = "der_id.strip().lower()"
        code.keys.press("Enter")
        code.type_until("key = or", lambda: code.ghost_text() == model.answer)
        code.keys.press(
            "Control+Space"
        )  # grey text that goes on from the menu's item is taken whole
        expect(menu).to_contain_text("order")
        suggests(model.answer)
        code.keys.press("Tab")
        saved_line_is("key = order_id.strip().lower()")
        expect(menu).to_be_hidden()

        for model.answer, closed, inside in OPEN_ENDED:
            start_anew()
            code.type_until("x = z", lambda: code.ghost_text() == model.answer)
            code.keys.press("Tab")
            closes("x = z", closed)
            code.keys.type(
                inside + closed, delay=100
            )  # typed closers pass over those that are there
            code.keys.type(" + 1")
            saved_line_is(f"x = z{model.answer}{inside}{closed} + 1")

        start_anew()
        code.type_until("y = z", lambda: code.ghost_text() == model.answer)
        code.keys.press("Tab")
        closes("y = z", closed)
        code.keys.press("Control+Z")  # the closers go with the text
        saved_line_is("y = z")
