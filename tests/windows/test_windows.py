import os
import subprocess
import sys
import threading
import time

from mcp import Client, StdioServerParameters

from ifly_ls.core import workers
from ifly_ls.core.folders import write_atomically
from tests.support.language_model import BUILTIN
from tests.support.lsp import Editor, position
from tests.support.workspace import PROGRAM, cli_json, indexed, write

ORDERS = "def cancel_order(order):\n    order.refund()\n"
FILES = {"pyproject.toml": "", "Shop/Orders.py": ORDERS, "app/[id]/sub/page.py": "refund = 1\n"}


def paths(page):
    return [match["filePath"] for match in page["matches"]]


def test_searching_from_a_shell(tmp_path):
    write(tmp_path, FILES)
    assert cli_json("index", "--root", tmp_path)["files"] == len(FILES)
    assert cli_json("search", "cancel an order", cwd=tmp_path)["content"][0]["code"] in ORDERS
    inside = cli_json(
        "grep", "refund", "--path", "sub", "--root", tmp_path, cwd=tmp_path / "app/[id]"
    )
    assert paths(inside) == ["app/[id]/sub/page.py"]


def test_a_drive_as_vs_code_spells_it(tmp_path):
    write(tmp_path, FILES)
    spelt = str(tmp_path)[0].lower() + str(tmp_path / "Shop")[1:]
    with indexed(tmp_path, embedding={"model": "none"}) as ask:
        for path in (spelt, r".\Shop", r"Shop\Orders.py"):
            assert paths(ask("ifly.grep", pattern="refund", paths=[path])) == ["Shop/Orders.py"]


def test_a_session_with_the_model_a_file_in_another_case_and_the_watcher(tmp_path):
    write(tmp_path, FILES)
    with Editor(tmp_path, settings={"completion": BUILTIN}) as editor:
        editor.ask("ifly.reindex")
        uri = editor.open(tmp_path / "shop/orders.py", f"{ORDERS}\n\nif __name__ == ")
        answer = editor.ask("ifly.complete", uri=uri, position=position(4, 15))
        assert (answer["provider"], answer["notices"]) == ("builtin", [])
        assert paths(editor.ask("ifly.grep", pattern="cancel_order")) == ["Shop/Orders.py"]

        write(tmp_path, {"late.py": "arrived = 1\n"})
        while not editor.ask("ifly.grep", pattern="arrived")["total"]:
            time.sleep(0.2)


async def test_an_agent(tmp_path):
    write(tmp_path, FILES)
    words = [*PROGRAM[1:], "mcp", "--root", str(tmp_path)]
    async with Client(
        StdioServerParameters(command=PROGRAM[0], args=words, env=dict(os.environ))
    ) as client:
        result = await client.call_tool("read", {"symbol": "cancel_order"})
    assert result.content[0].text.startswith("Shop/Orders.py:1-2")


def test_a_file_is_replaced_once_its_reader_is_done(tmp_path):
    write(tmp_path, {"manifest": "old"})
    threading.Timer(0.3, (tmp_path / "manifest").open().close).start()
    write_atomically(tmp_path / "manifest", [b"new"])
    assert (tmp_path / "manifest").read_text() == "new"


def test_a_launchers_memory_is_its_childs():
    child = "held = b'x' * (200 << 20); print(flush=True); input()"
    launcher = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {child!r}])"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", launcher], **pipes) as process:
        process.stdout.readline()
        measured = workers._memory_of(process.pid)
        process.communicate(b"\n")
    assert measured > 200 << 20
