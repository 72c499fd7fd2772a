"""The next edit in VS Code, by its keys. Each test has its own names, since all share a history."""

import re

import pytest
from playwright.sync_api import expect

from tests.editors.conftest import new_desk
from tests.editors.terminal import eventually
from tests.editors.test_next_edit import DUE, FILES, GROSS
from tests.editors.vscode import vscode
from tests.support.workspace import write

pytestmark = pytest.mark.timeout(600)  # the first test also starts the window

WIDE = ", ".join(f"column_{n}" for n in range(20))
MORE_FILES = {
    "checks.py": "".join(f"expect(merge('/book', '/{n}')).toBe('/book/{n}')\n" for n in range(20)),
    ".vscode/menu.code-snippets": '{"matcher": {"prefix": "toEqual", "body": "toEqual"}}',
    "sizes.py": "def size(): ...\n\n\n" + "".join(f"box_{n} = size()\n" for n in range(6)),
    "wide.py": f"def weight(): ...\n\n\nrow = [{WIDE}, weight()]\nlast = {WIDE}, {WIDE}, weight\n",
    "long.py": "import os\n\n" + "".join(f"value_{n} = {n}\n" for n in range(120)),
    "quiet.py": "def depth(): ...\n\n\nfirst = depth()\n",
}
# Whether the new text of the diff lies within the editor's left and right edge.
IS_DIFF_IN_VIEW = """(lines, text) => {
    const edge = lines.closest('.editor-scrollable').getBoundingClientRect();
    return [...lines.querySelectorAll('span')]
        .filter(span => getComputedStyle(span, '::before').content === `"${text}"`)
        .map(span => span.getBoundingClientRect())
        .some(box => edge.left <= box.left && box.right <= edge.right);
}"""


@pytest.fixture(scope="module")
def window(tmp_path_factory, vsix):
    desk = new_desk(tmp_path_factory.mktemp("window"))
    write(desk.project, FILES | MORE_FILES)
    with vscode(desk, vsix) as code:
        code.project = desk.project
        code.run("ifly: Reindex the Workspace")
        expect(code.toasts).to_contain_text("files indexed")
        yield code


@pytest.fixture
def code(window, tmp_path):
    yield window
    window.page.screenshot(path=tmp_path / "end.png")
    window.run("File: Save All Files")
    window.close_all()


def retype(code, name, column, length, word):
    """In the file's first line."""
    code.open(name)
    code.keys.press("Control+Home")
    for key in ["ArrowRight"] * column + ["Shift+ArrowRight"] * length:
        code.keys.press(key)
    code.keys.type(word)


def test_a_rename_goes_on_into_another_file(code):
    retype(code, "tax.py", 4, 4, "vat")
    code.draws('"vat""Tab"')
    expect(code.text).not_to_contain_text(GROSS)
    code.keys.press("Tab")
    expect(code.text).to_contain_text(GROSS)
    code.draws('"vat""Tab"')
    code.keys.press("Escape")
    code.draws("Tab: next edit at bill.py:3")

    code.keys.press("Control+z")  # undo takes back the offer alone, and neither offer returns
    expect(code.text).not_to_contain_text(GROSS)
    expect(code.text).to_contain_text("def vat(land)")
    code.draws("Tab: next edit at bill.py:3")
    code.keys.press("Tab")
    expect(code.tab).to_contain_text("bill.py")
    code.draws('"vat""Tab"')
    code.keys.press("Tab")
    expect(code.text).to_contain_text(DUE)


def test_quick_tabs_make_a_whole_series_and_type_no_white_space(code):
    retype(code, "checks.py", 29, 4, "toEqual")
    code.draws('"toEqual""Tab"')
    code.keys.press("Control+Space")  # as when one types, the menu has the word, and the first Tab
    expect(code.page.locator(".suggest-widget.visible .focused")).to_contain_text("toEqual")
    code.tap("Tab", 19)
    code.keys.press("Tab")
    code.keys.press("Tab")  # one too many
    wanted = MORE_FILES["checks.py"].replace("toBe", "toEqual")
    code.saves(code.project / "checks.py", wanted.__eq__)

    eventually(lambda: not code.drawn(), code.drawn)  # the series is over, and Tab indents again
    code.keys.press("Home")
    code.keys.press("Tab")
    code.saves(code.project / "checks.py", lambda text: text.splitlines()[19][0].isspace())


def test_escape_and_undo_each_leave_out_one_line(code):
    retype(code, "sizes.py", 4, 4, "bulk")
    code.draws('"bulk""Tab"')
    code.keys.press("Escape")
    code.tap("Tab", 2)
    expect(code.text).to_contain_text("box_2 = bulk()")
    code.keys.press("Control+z")
    code.tap("Tab", 3)
    wanted = ["bulk", "size", "bulk", "size", "bulk", "bulk", "bulk"]
    code.saves(code.project / "sizes.py", lambda text: re.findall(r"(\w+)\(", text) == wanted)


def test_an_edit_past_the_right_edge_is_shown_before_it_is_made(code):
    retype(code, "wide.py", 4, 6, "mass_in_kilograms")
    code.draws("Tab: next edit at line 4")
    code.keys.press("Tab")
    eventually(lambda: code.text.evaluate(IS_DIFF_IN_VIEW, "mass_in_kilograms"), code.drawn)
    expect(code.text).to_contain_text("weight()]")
    code.keys.press("Tab")
    expect(code.text).to_contain_text("mass_in_kilograms()]")
    eventually(lambda: code.text.evaluate(IS_DIFF_IN_VIEW, "mass_in_kilograms"), code.drawn)


def test_after_an_import_the_cursor_is_where_it_was(code):
    code.open("long.py")
    code.keys.press("Control+End")
    code.keys.type("books = Ledger()")
    code.draws("Tab: next edit at line")
    if code.ghost_text():
        code.keys.press("Escape")
    code.keys.press("Tab")
    code.draws("import Ledger")
    code.keys.press("Tab")
    expect(code.text).to_contain_text("books = Ledger()")
    code.keys.type(".orders")
    code.saves(
        code.project / "long.py",
        lambda text: "import Ledger" in text and text.endswith("books = Ledger().orders"),
    )


def test_no_offer_comes_when_suggestions_must_be_asked_for(code):
    code.status.click()
    code.pick("Suggest only when asked")
    try:
        code.shows_icon("record-keys")
        retype(code, "quiet.py", 4, 5, "height")
        code.page.wait_for_timeout(1500)  # several times the pause before an offer
        assert not code.drawn()
        code.keys.press("Tab")
        code.saves(code.project / "quiet.py", lambda text: re.match(r"def height\s+\(", text))
    finally:
        code.status.click()
        code.pick("Suggest while typing")
        code.shows_icon("check")
