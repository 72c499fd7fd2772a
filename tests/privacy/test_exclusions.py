"""Exclusions hold however they are written and wherever the program starts."""

import pytest

from tests.support.git_host import git
from tests.support.lsp import Editor, editor, eventually, position, shared_editor  # noqa: F401
from tests.support.workspace import cli, cli_json, configure, indexed, write

FILES = {"src/customer/list.py": "ledger = 1\n", "src/open.py": "ledger = 2\n"}
RULE = 'index.exclude = ["customer/"]\n'
TYPOS = [
    'index.exclude = ["customer/"',
    'index.exclude = "customer/"',
    '[index]\nexcludes = ["customer/"]',
    '[indx]\nexclude = ["customer/"]',
]


@pytest.fixture
def root(tmp_path):
    configure('embedding.model = "none"')
    write(tmp_path, FILES)
    git(tmp_path, "init", "-q")
    return tmp_path


def shown(root):
    with indexed(root) as ask:
        return [match["filePath"] for match in ask("ifly.grep", pattern="ledger")["matches"]]


@pytest.mark.parametrize(
    "rule", ["./src/customer/", r"src\customer", "{}/src/customer", "customer"]
)
def test_however_an_exclusion_is_spelled_and_wherever_the_root_is(root, rule):
    write(root, {".ifly-ls.toml": f"index.exclude = ['{rule.format(root)}']"})
    assert shown(root) == ["src/open.py"]
    assert shown(root / "src") == ["open.py"]
    assert shown(root / "src/customer") == []


@pytest.mark.parametrize("typo", TYPOS)
def test_a_broken_file_lets_nothing_out_and_is_named_with_its_line(root, typo):
    write(root, {".ifly-ls.toml": typo})
    done = cli("knowledge", "ledger", "--source", "file:src", cwd=root)
    assert (done.returncode, done.stdout) == (2, "")
    assert ".ifly-ls.toml" in done.stderr and "line " in done.stderr


def test_a_slip_elsewhere_only_warns(root):
    write(root, {".ifly-ls.toml": f"{RULE}context.budgt = 4000\n"})
    done = cli("grep", "ledger", cwd=root)
    assert done.stdout == "src/open.py:1:ledger = 2\n" and "budgt" in done.stderr


def test_a_running_server_keeps_the_last_good_exclusions(editor, root):  # noqa: F811
    editor.add(root, {".ifly-ls.toml": RULE})
    write(root, {".ifly-ls.toml": TYPOS[0]})
    eventually(lambda: "last good" in "".join(editor.ask("ifly.status")["notices"]))
    editor.ask("ifly.reindex")
    assert editor.found("ledger") == ["src/open.py"]


def test_a_person_may_name_an_ignored_database_but_not_an_excluded_one(root):
    schema = "CREATE TABLE ledger (total int);\n"
    write(root, {".gitignore": "dump/\n", ".ifly-ls.toml": RULE})
    write(root, {"dump/a.sql": schema, "src/customer/a.sql": schema})

    def prompt(path):
        words = ["knowledge", "ledger", "--assistant=iFlyDBA", f"--source=database:{path}"]
        return cli_json(*words, cwd=root)["prompt"]

    assert "total" in prompt("dump/a.sql") and "total" not in prompt("src/customer/a.sql")


@pytest.mark.parametrize("is_in_its_folder", [True, False])
def test_a_file_outside_any_project_is_served_alone_with_the_model(tmp_path, is_in_its_folder):
    text = "def parcel_weight(parcel):\n    return parcel.grams\n\nparcel_weight("
    write(tmp_path, {"one.py": text, "notes.txt": "parcel_weight is my private note\n"})
    with Editor(greet=False) as nvim:
        root = tmp_path.as_uri() if is_in_its_folder else None
        nvim.greet(rootUri=root, capabilities={}, clientInfo={"name": "Neovim"})
        uri = nvim.open(tmp_path / "one.py", text)
        eventually(lambda: nvim.ask("ifly.status")["model"])
        (hit, *_) = nvim.ask("ifly.search", query="how heavy a parcel is")["content"]
        assert hit["uri"] == uri and hit["codeVector"] > 0
        assert nvim.found("parcel_weight") == ["one.py"]
        assert "note" not in nvim.ask("ifly.context", uri=uri, position=position(3, 14))["prompt"]
        if is_in_its_folder:
            nvim.ask("ifly.reindex")
            assert nvim.found("parcel_weight") == ["notes.txt", "one.py"]


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("客户", "gbk"), ("目录", "gbk"), ("表示", "cp932"), ("privé", "cp1252"), ("客户", "utf-16")],
)
@pytest.mark.parametrize("file", [".iflyignore", ".ifly-ls.toml"])
def test_an_exclusion_holds_in_any_encoding(root, name, encoding, file):
    write(root, {f"{name}/list.py": "ledger = 3\n"})
    rule = f"{name}/\n" if file == ".iflyignore" else f"index.exclude = ['{name}/']\n"
    (root / file).write_bytes(rule.encode(encoding))
    assert shown(root) == list(FILES)


@pytest.mark.parametrize(
    ("rule", "name"),
    [("privé.py", "prive\u0301.py"), ("prive\u0301.py", "privé.py"), ("privé.py", "priv\udce9.py")],
)
def test_an_exclusion_holds_however_the_name_is_stored(root, rule, name):
    write(root, {".iflyignore": f"{rule}\n", f"src/{name}": "ledger = 3\n"})
    assert shown(root) == list(FILES)
