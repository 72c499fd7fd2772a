"""Results and answers lead to the right row, and say so when they cannot."""

import json

import psutil

from tests.editors.neovim import neovim
from tests.editors.terminal import eventually
from tests.support.git_host import git
from tests.support.workspace import write

PLACE = "[expand('%:t'), line('.')]"


def test_a_match_in_a_notebook_opens_at_its_line(desk):
    sources = [[f"step_{n} = {n}\n", "print(done)"] for n in range(14)]
    sources.append(["def plot_pelicans(flock):\n", '    draw(flock, "beaks")\n', "print(done)"])
    cells = [{"cell_type": "code", "outputs": [], "source": source} for source in sources]
    write(desk.project, {"birds.ipynb": json.dumps({"cells": cells, "nbformat": 4}, indent=1)})
    with neovim(desk) as editor:
        editor.wait_for_index()
        editor.command("Ifly search lang:python")
        editor.sees("the query is empty")
        for command, line in [
            ("grep beaks", r'"    draw(flock, \"beaks\")\n",'),
            ("search plot pelicans", r'"def plot_pelicans(flock):\n",'),
        ]:
            editor.command(f"cclose | Ifly {command}")
            editor.comes_to("&buftype", "quickfix")
            editor.press("Enter")
            editor.line_is(line)


def test_a_models_links_and_a_server_that_stops(model, desk):
    git(desk.project, "add", "--all")
    git(desk.project, "commit", "-m", "Open the shop")
    model.answer = "See [one](shop/ledger.py#L6), [two](shop/ship.py:5) and [three](gone.py)."
    with neovim(desk, "shop/network.py") as editor:
        editor.wait_for_index()
        editor.command("Ifly ask where are orders found")
        editor.sees("See one, two and three.")
        for word, place in [("one", ["ledger.py", 6]), ("two", ["ship.py", 5])]:
            editor.type(f"/{word}\\]\r\r")
            editor.comes_to(PLACE, place)
            editor.press("C-w", "p")
        editor.type("/three\r\r")
        editor.sees("this project has no file gone.py")

        model.go.clear()
        asked = len(model.requests)
        editor.command("Ifly ask and refunds")
        eventually(lambda: len(model.requests) > asked)
        for server in psutil.Process(editor.evaluate("getpid()")).children():
            server.kill()
        # Neovim's own word of it may have to be confirmed first.
        eventually(lambda: "the server stopped" in editor.screen() or editor.press("Enter"))
