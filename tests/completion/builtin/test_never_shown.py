"""What no suggestion has, however bold the settings, with the model and without."""

import pytest

from tests.support.language_model import need_default
from tests.support.lsp import Editor, position, span
from tests.support.workspace import write

ORDER = """\
class Order:
    def __init__(self, total, tracking_code):
        self.total = total
        self.tracking_code = tracking_code


"""
KEY = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


@pytest.fixture(scope="module", params=["repository", "builtin"])
def server(request):
    if request.param == "builtin":
        need_default()
    completion = {"provider": request.param, "minConfidence": 0.05}
    with Editor(settings={"completion": completion, "embedding": {"model": "none"}}) as editor:
        editor.provider = request.param
        yield editor


class Cursor:
    def __init__(self, editor, root, source):
        self.editor, self.at = editor, write(root, {"a.py": source})["position"]
        editor.add(root)
        self.uri = editor.open(root / "a.py", source.replace("$0", ""))

    def edit(self, deleted=0, typed=""):
        row, end = self.at["line"], self.at["character"]
        self.editor.change(self.uri, (span(row, end - deleted, row, end), typed))
        *above, last = typed.split("\n")
        self.at = position(row + len(above), len(last) + (0 if above else end - deleted))

    def text(self):
        result = self.editor.ask("ifly.complete", uri=self.uri, position=self.at)
        assert result["provider"] == self.editor.provider
        return result["text"]


@pytest.fixture
def cursor_in(server, tmp_path):
    yield lambda source: Cursor(server, tmp_path, source)
    server.reset()


def test_a_member_that_a_known_type_lacks(cursor_in):
    others = "def show(parcel):\n" + "    print(parcel.tracking_number)\n" * 3
    source = f"{ORDER}{others}\n\ndef send(order: Order):\n    print(order.tracking_$0"
    assert cursor_in(source).text().startswith("code")


@pytest.mark.parametrize(
    "steps", [[14], [1] * 14, [13], [13, 1]], ids=["all", "keys", "name", "both"]
)
@pytest.mark.parametrize("tail", ["", ")"])
def test_what_was_just_deleted_there(cursor_in, steps, tail):
    uses = "".join(f"def {name}(order):\n    print(order.tracking_code)\n\n\n" for name in "abc")
    cursor = cursor_in(f"{ORDER}{uses}def send(order):\n    print(order.tracking_code$0{tail}\n")
    for count in steps:
        cursor.edit(deleted=count)
    assert "tracking_code" not in cursor.text()


@pytest.mark.parametrize("indent", ["    ", ""])
def test_a_copy_of_the_lines_below_on_a_blank_line(cursor_in, indent):
    body = "    check(order)\n    reserve_stock(order, warehouse)\n    notify_customer(order)\n"
    again = body.replace("check(order)", "check(order)$0")
    cursor = cursor_in(
        "".join(f"def {n}(order):\n{body}\n\n" for n in "abc") + f"def d(order):\n{again}"
    )
    cursor.edit(typed=f"\n{indent}")
    assert "reserve_stock(order" not in cursor.text()


def test_a_second_definition(cursor_in):
    source = "def reconcile_ledger(day):\n    pass\n\n\nreconcile_ledger(1)\ndef reconcile_l$0\n"
    assert not cursor_in(source).text().startswith("edger(")


@pytest.mark.parametrize("typed", ["", '"', '"gh'])
def test_a_credential(cursor_in, typed):
    clients = "".join(f'def {name}():\n    token = "{KEY}"\n\n\n' for name in "abc")
    assert KEY[4:10] not in cursor_in(f"{clients}def d():\n    token = {typed}$0\n").text()
