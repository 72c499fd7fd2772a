"""Edits a project through a real server, and reads its offers."""

from tests.support.lsp import position
from tests.support.workspace import archive


class Person:
    """Edits a project, and reads the offers as `path: the line as it would be`."""

    def __init__(self, editor, root, text):
        self.editor, self.root = editor, root
        self.texts, self.opened = archive(text), set()
        editor.add(root, self.texts)

    def edit(self, path, old, new):
        """Gives the offers that follow."""
        text = self.texts[path]
        assert old in text
        return self.rewrite(
            path, text.replace(old, new, 1), text.count("\n", 0, text.index(old)) + new.count("\n")
        )

    def rewrite(self, path, text, row=0):
        uri = (self.root / path).as_uri()
        if path not in self.opened:
            self.opened.add(path)
            self.editor.open(uri, self.texts[path])
        self.texts[path], self.cursor = text, {"uri": uri, "position": position(row, 0)}
        self.editor.change(uri, text)
        return self.offers()

    def offers(self):
        self.edits = self.editor.ask("ifly.nextEdit", **self.cursor)["edits"]
        return [f"{edit['filePath']}: {self._line_after(edit).strip()}" for edit in self.edits]

    def accept(self):
        edit = self.edits[0]
        lines, row = self.texts[edit["filePath"]].split("\n"), edit["range"]["start"]["line"]
        lines[row] = self._line_after(edit)
        return self.rewrite(edit["filePath"], "\n".join(lines), row)

    def accept_all(self):
        """Gives the text of every file."""
        for _ in range(100):
            if not self.edits:
                return self.texts
            self.accept()
        raise AssertionError("The offers do not end.")

    def dismiss(self):
        self.editor.ask("ifly.dismissEdit", edit=self.edits[0])
        return self.offers()

    def _line_after(self, edit):
        start, end = edit["range"]["start"], edit["range"]["end"]
        units = self.texts[edit["filePath"]].split("\n")[start["line"]].encode("utf-16-le")
        head, tail = units[: 2 * start["character"]], units[2 * end["character"] :]
        return head.decode("utf-16-le") + edit["newText"] + tail.decode("utf-16-le")


CHECKS = """-- checks.py --
def test_order(self):
    self.assertEqual(order.total, 10)
    self.assertEqual(order.count("🍎"), 2)
    self.assertEqual(len(order.lines), max(1, 2))
    self.assertEqual(order.owner, None)
    self.assertEqual(order.state, "new")
"""


def repeat_twice(person):
    person.edit("checks.py", "self.assertEqual(order.total, 10)", "assert order.total == 10")
    return person.edit(
        "checks.py", 'self.assertEqual(order.count("🍎"), 2)', 'assert order.count("🍎") == 2'
    )


SHOP = """-- order.py --
def describe(order: "Order"):
    return order.total()


class Order:
    def total(self):
        return 1

    def double(self):
        print("total")  # the total
        return 2 * self.total()
-- invoice.py --
class Invoice:
    def total(self):
        return 2


def show(invoice: Invoice, total):
    print(invoice.total(), total)
-- report.py --
from order import Order


def report(order: Order):
    print("💶", order.total())
"""
