"""What the outlines of a prompt show, and what they leave out."""

import re
import sys

import pytest

from tests.completion.projects import context

FILLER = "".join(f"const setting{n} = {n}\n" for n in range(600))
REQUEST = """
/** What the client asked for. It never changes. */
export class Request {
  #raw: string
  #cache: object
  private parsed: boolean
  url: string
  /** Gives one header, in any letter case. Absent ones are empty. */
  header(name: string): string { return this.#raw }
  query(key: string): string { return this.#raw }
}
"""
HANDLER = f"import {{ Request }} from './request'\n{FILLER}function handle(asked: Request) {{\n"


@pytest.mark.parametrize("format", [None, "prefix", "qwen"])
def test_a_receiver_shows_its_doc_sentence_and_the_members_that_may_be_used(tmp_path, format):
    files = {"request.ts": REQUEST, "main.ts": HANDLER + "  asked.$0\n}\n"}
    found = context(tmp_path, files, format=format)
    assert found["imports"].split("\n")[3:] == [
        "// What the client asked for.",
        "export class Request",
        "  url: string",
        "  header(name: string): string",
        "  query(key: string): string",
    ]
    assert "  query(key: string): string\n" in found["prompt"]


def test_the_callee_comes_with_its_doc_sentence(tmp_path):
    files = {"request.ts": REQUEST, "main.ts": HANDLER + "  asked.header($0)\n}\n"}
    shown = "  // Gives one header, in any letter case.\n  header(name: string): string"
    assert shown in context(tmp_path, files)["imports"]


def test_a_callee_in_this_file_too(tmp_path):
    callee = 'def resize(width, height):\n    """Keeps the ratio. Slow."""\n'
    filler = "".join(f"def step_{n}(value):\n    return value\n" for n in range(600))
    found = context(tmp_path, {"a.py": f"{callee}{filler}resize($0"})
    assert "# Keeps the ratio.\ndef resize(width, height)\n…\n" in found["structure"]


def test_a_mark_stands_wherever_members_are_left_out(tmp_path):
    methods = [f"Load{n}(key string, version int) ([]byte, error)" for n in range(60)]
    body = "".join(f"\t{method}\n" for method in methods)
    files = {
        "go.mod": "module shop\n",
        "store.go": f"package shop\n\ntype Store interface {{\n{body}}}\n",
        "use.go": "package shop\n\nfunc use(store Store) {\n\tstore.Load4$0\n}\n",
    }
    lines = context(tmp_path, files, budget=1500)["imports"].split("\n")[4:]
    assert any(line.startswith("  Load4") for line in lines) and "  …" in lines
    # The outline is the interface with a mark for each run of missing members.
    marked = "".join(f"  {m}\n" if f"  {m}" in lines else "  …\n" for m in methods)
    assert lines == re.sub("(  …\n)+", "  …\n", marked).splitlines()


@pytest.mark.parametrize(
    ("typed", "wanted"),
    [
        ("reply.rai", ["class Response", "def raise_for_status(self)"]),
        ("reply.", ["class Response", "def json(self"]),
        ("httpx.post(", ["# Sends a `POST` request.\ndef post(url"]),
        ("httpx.Cli", ["class Client("]),
        ("\n\nclass Signed(httpx.Auth):\n    def ", ["（父类结构）", "def auth_flow(self"]),
    ],
)
def test_an_installed_librarys_signatures(tmp_path, monkeypatch, typed, wanted):
    monkeypatch.setenv("VIRTUAL_ENV", sys.prefix)
    source = f"import httpx\n\n\ndef fetch(url):\n    reply = httpx.get(url)\n    {typed}$0\n"
    found = context(tmp_path, {"fetch.py": source})
    assert [each for each in wanted if each not in found["imports"]] == []
    assert "路径：httpx/" in found["imports"] and sys.prefix not in found["prompt"]
    assert found["similarStr"] == ""
