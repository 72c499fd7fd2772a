"""Grey text beside Neovim's own menu, and beside mappings that close brackets."""

from tests.editors.neovim import neovim
from tests.editors.shop import SUGGESTED, TYPED
from tests.support.workspace import write

PAIRS = """
for _, pair in ipairs({ '()', '{}', '""' }) do
  vim.keymap.set('i', pair:sub(1, 1), pair .. '<C-g>U<Left>')
end
"""


def test_brackets_are_closed_as_typing_would_close_them(model, desk):
    write(desk.project, {"web/link.js": "\n"})
    with neovim(desk, "web/link.js", before=PAIRS) as editor:

        def accept(answer, key):
            model.answer = answer
            editor.press("Escape")
            editor.type("cc")
            editor.write(f"let v{len(model.requests)} = ")
            editor.suggests(answer)
            editor.press(key)

        def ends_with(text):
            editor.comes_to("matchstr(getline('.'), '= \\zs.*')", text)

        for answer, result in [
            ("new URL(", "new URL(|)"),
            ('use(log(")"), (c) => {', 'use(log(")"), (c) => {|})'),
            ('get("/book/', 'get("/book/|")'),
            ("rows[", "rows[|"),  # which this user's mappings leave open
        ]:
            accept(answer, "Tab")
            editor.type("|")
            ends_with(result)
        editor.press("Escape", "u")
        ends_with("")

        accept("parse(text, 10)", "M-Right")
        editor.press("M-Right")
        ends_with("parse()")
        editor.suggests("text, 10")
        editor.press("C-l")
        ends_with("parse(text, 10)")


def test_tab_takes_the_grey_text_beside_a_menu_that_has_no_use_for_it(model, desk):
    write(desk.project, {"sum.py": "def add(operation, other):\n"})
    model.answer = "bj = 1\n    print(obj)"
    with neovim(desk, "sum.py", after="vim.o.autocomplete = true") as editor:
        editor.write("oo")
        editor.comes_to("pumvisible()", 1)
        editor.suggests("bj = 1")
        editor.press("Tab")
        editor.comes_to("getline(2, '$')", ["    obj = 1"])


def test_a_second_key_where_the_menu_has_tab(desk):
    own = "vim.cmd([[inoremap <expr> <Tab> pumvisible() ? '<C-n>' : '<Tab>']])"
    with neovim(desk, "shop/refund.py", after=f"vim.o.autocomplete = true {own}") as editor:
        editor.wait_for_index()
        editor.type("ggO# Lookout\x1b")
        editor.comes_to("mode()", "n")
        editor.type("Go")
        editor.write(TYPED)
        editor.comes_to("pumvisible()", 1)
        editor.suggests("")
        editor.press("C-l")
        editor.suggests(SUGGESTED)
        editor.press("C-l")
        editor.line_is(TYPED + SUGGESTED)


def test_suggestions_beside_another_server_that_has_some(desk):
    other = """
        local function request(method, _, answer)
          local capabilities = { inlineCompletionProvider = true }
          local result = method == 'initialize' and { capabilities = capabilities } or {}
          vim.schedule_wrap(answer)(nil, result)
          return true, 1
        end
        local function no() end
        local server = { request = request, notify = no, is_closing = no, terminate = no }
        vim.lsp.config('other', { cmd = function() return server end })
        vim.lsp.enable('other')"""
    with neovim(desk, "shop/refund.py", after=other) as editor:
        editor.wait_for_index()
        editor.type("Go")
        editor.write(TYPED)
        editor.suggests(SUGGESTED)
        editor.write("up")
        editor.press("Tab")
        editor.line_is(TYPED + SUGGESTED)
