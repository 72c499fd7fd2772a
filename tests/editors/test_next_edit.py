"""The next edit in Neovim and Helix, by their keys."""

from tests.editors.helix import helix
from tests.editors.neovim import neovim
from tests.support.workspace import write

FILES = {
    "tax.py": """\
        def rate(land):
            return 0.19


        def gross(net):
            return "€", net * (1 + rate("de"))


        def reduced():
            return rate("de") / 2
        """,
    "bill.py": """\
        import tax

        DUE = 10 * tax.rate("fr")
        """,
}
GROSS, REDUCED, DUE = '(1 + vat("de"))', 'return vat("de") / 2', 'tax.vat("fr")'


def test_neovim(desk):
    write(desk.project, FILES)
    with neovim(desk, "tax.py", before="vim.keymap.set('n', '<Tab>', 'Go# own<Esc>')\n") as editor:
        editor.type("wcwvat")
        editor.sees(f"{GROSS}  Tab")
        editor.comes_to("getline(6) =~ 'rate'", 1)

        editor.press("Tab")  # accept, in insert mode
        editor.comes_to("getline(6) =~ 'vat'", 1)
        editor.sees(f"{REDUCED}  Tab")
        editor.press("Escape")  # this one only leaves insert mode
        editor.comes_to("mode()", "n")
        editor.sees(f"{REDUCED}  Tab")
        editor.press("Escape")  # dismiss
        editor.loses(REDUCED)

        editor.press("u")  # undo takes back the offer alone, and neither offer returns
        editor.comes_to("[getline(1), getline(6) =~ 'rate']", ["def vat(land):", 1])
        editor.sees("Tab: next edit at bill.py:3")
        editor.press("Tab")
        editor.sees(f"{DUE}  Tab")
        editor.comes_to("[expand('%:t'), &modified]", ["bill.py", 0])
        editor.press("Tab")
        editor.comes_to("getline(3)", f"DUE = 10 * {DUE}")

        editor.press("Tab")  # with no offer, the key is the user's again
        editor.comes_to("getline('$')", "# own")


def test_neovim_indents_with_tab_and_drops_an_offer_whose_line_changes(desk):
    write(desk.project, FILES)
    with neovim(desk, "tax.py") as editor:
        editor.type("wcwvat")
        editor.sees(f"{GROSS}  Tab")
        editor.press("Home")
        editor.loses(GROSS)
        editor.press("Tab")
        editor.comes_to("[getline(1) =~ '^\\s', getline(6) =~ 'rate']", [1, 1])
        editor.press("BSpace", "End")
        editor.sees(f"{GROSS}  Tab")
        editor.command("6s/rate(.de.)/0.19/")
        editor.loses(GROSS)


def test_helix(desk):
    write(desk.project, FILES)
    with helix(desk, "tax.py") as editor:
        editor.choose_action("ifly: Show status")  # the server has the file
        editor.sees("Embedding model")
        editor.type("gagg4lec" + "vat")
        editor.choose_action("ifly: Next edit, tax.py:6")
        editor.sees(GROSS)
        editor.choose_action("ifly: Dismiss the next edit")
        editor.choose_action("ifly: Next edit, bill.py:3")
        editor.sees(DUE)
