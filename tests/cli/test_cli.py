"""The program as a shell meets it."""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from ifly_ls.core.folders import cache_folder
from tests.editors.shop import CARRIERS
from tests.support.git_host import git
from tests.support.lsp import eventually, has_ended
from tests.support.workspace import PROGRAM, cli, cli_json, configure, write

FILES = {
    "net/retry.py": "def retry_request(request):\n    return request.again('\x1b[2J')\n",
    "net/client.py": "from net.retry import retry_request\n\nclass Client:\n    def get(s): pass\n",
    "blob.py": bytes(range(8)),
}
posix = pytest.mark.skipif(os.name == "nt", reason="needs terminals and signals")


@pytest.fixture
def root(tmp_path):
    configure('embedding.model = "none"')
    write(tmp_path, FILES)
    return tmp_path


def test_the_subcommands_from_inside_a_work_tree(root):
    def shown(*words):
        done = cli(*words, cwd=root / "net")
        assert done.returncode == 0, done.stderr
        return done.stdout

    git(root, "init", "-q")
    before = sorted(root.rglob("*"))
    assert shown("index").endswith("(2 added, 0 modified, 0 deleted)\n")
    found = shown("search", "retry_request")
    assert found.startswith("retry.py:1-2  retry_request\n") and "\x1b[2J" in found
    assert shown("search", "retry_request", "--vimgrep").startswith("retry.py:1:1:")
    assert shown("search", "retry_request", "--language", "go") == ""
    assert shown("similar", "retry.py:1-2").startswith("client.py:")
    assert "net.retry → net/retry.py" in shown("outline", "client.py")
    assert "blob.py: binary" in shown("status")
    assert "python\n" in shown("languages")
    assert sorted(root.rglob("*")) == before


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["serch"], "invalid choice"),
        (["search", " "], "query"),
        (["search", "a", "--page", "0"], "currentPage"),
        (["search", "a", "--root", "missing"], "not a folder"),
        (["context", "net/retry.py"], "FILE:LINE"),
        (["context", "net/retry.py:9"], "past the end"),
        (["context", "net/retry.py:1", "--budget", "10"], "budget"),
        (["context", "--batch", "missing"], "cannot be read"),
        (["outline", "missing.py"], "no such file"),
        (["outline", "blob.py"], "binary"),
    ],
)
def test_bad_usage_is_one_line_and_indexes_nothing(root, words, cause):
    done = cli(*words, cwd=root)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert cause in done.stderr and not cache_folder().exists()


def test_doctor_says_how_to_mend_a_fault(root):
    assert cli_json("doctor", "--root", root)["ok"]
    configure('embedding.model = "./nowhere"\ncontext.budgt = 1')
    done = cli("doctor", "--root", root)
    assert done.returncode == 1 and "settings, model" in done.stderr
    assert "did you mean context.budget" in done.stdout and "set embedding.model" in done.stdout


def test_a_batch_cannot_see_its_answers_and_goes_on_after_a_bad_line(root, tmp_path_factory):
    body = "def {}(request):\n    wait = request.settings.timeout\n    return sealed_answer(wait)\n"
    write(root, {"a.py": body.format("first"), "b.py": body.format("second")})
    hole = {"path": "a.py", "line": 3, "column": 1, "endLine": 3}
    lines = [
        hole | {"exclude": ["b.py"]},
        hole | {"metadata": {"task": [1, "汉"]}},
        {"path": "a.py", "line": 1, "text": "汉 = 1\r\n", "exclude": ["b.py"]},
        {"path": "a.py", "line": 3, "end_line": 3},
        {"path": "missing.py", "line": 1},
        {"path": "a.py", "line": 0},
        hole | {"exlude": ["b.py"]},
        hole | {"exclude": ["b.py"]},
    ]
    text = "".join(
        json.dumps(line | {"id": n}, ensure_ascii=False) + "\r\n" for n, line in enumerate(lines)
    )
    batch = tmp_path_factory.mktemp("batch") / "holes.jsonl"
    batch.write_bytes(f"{text}\r\n{{broken".encode("utf-16"))
    done = cli("context", "--batch", batch, "--root", root)
    hidden, shown, replaced, *bad, misspelt, again, broken = map(
        json.loads, done.stdout.splitlines()
    )
    assert misspelt["error"].startswith("exlude: no such field; did you mean exclude?")
    assert shown["metadata"] == {"task": [1, "汉"]}
    assert shown["cutText"] == "    return sealed_answer(wait)"
    assert any("sealed_answer" in snippet["text"] for snippet in shown["snippets"])
    assert done.returncode == 2
    assert ["sealed_answer" in r["prompt"] for r in (hidden, shown, replaced)] == [
        False,
        True,
        False,
    ]
    assert replaced["prefixCode"] == "汉 = 1" and again == hidden | {"id": 7}
    causes = ["did you mean endLine", "unknown document", "line", "Line 10 is not JSON"]
    assert all(c in r["error"] for c, r in zip(causes, [*bad, broken], strict=True))


def test_a_batch_echoes_numbers_that_no_float_holds_as_text(root):
    write(root, {"a.py": "size = 1\n"})
    line = '{"path": "a.py", "line": 1, "metadata": [1e999, -1e999, NaN, 0.5]}'
    done = cli("context", "--batch", "-", cwd=root, input=line)
    assert json.loads(done.stdout)["metadata"] == ["1e999", "-1e999", "NaN", 0.5]


def test_a_batch_takes_globs_whole_floats_and_formats_and_refuses_an_empty_cut(root):
    body = "def go(request):\n    wait = request.settings.timeout\n    return sealed_answer(wait)\n"
    write(root, {"a.py": body, "tests/unit/test_go.py": body.replace("go", "test_go")})
    hole = {"path": "a.py", "line": 3.0, "column": 1, "endLine": 3.0}
    lines = [hole, hole | {"exclude": ["test_*.py"], "format": "qwen"}, hole | {"column": None}]
    done = cli("context", "--batch", "-", cwd=root, input="\n".join(map(json.dumps, lines)))
    shown, hidden, uncut = map(json.loads, done.stdout.splitlines())
    assert "sealed_answer" in shown["prompt"] and "sealed_answer" not in hidden["prompt"]
    assert hidden["prompt"].endswith("<|fim_middle|>") and "nothing is cut" in uncut["error"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_vimgrep_gives_a_name_that_is_not_utf8_as_it_is(root):
    write(root, {"caf\udce9.py": "def odd_name(): pass\n"})
    words = [*PROGRAM, "search", "odd_name", "--vimgrep"]
    assert subprocess.check_output(words, cwd=root).startswith(b"caf\xe9.py:1:1:")


def on_a_terminal(root, *words):
    ours, theirs = os.openpty()
    environment = os.environ | {"TERM": "xterm"}
    environment.pop("NO_COLOR", None)
    screen = b""
    with subprocess.Popen(
        [*PROGRAM, *words], cwd=root, stdout=theirs, stderr=theirs, env=environment
    ):
        os.close(theirs)
        with suppress(OSError):  # Linux's way to say that the program has ended
            while more := os.read(ours, 65536):
                screen += more
    os.close(ours)
    return screen.decode()


@posix
def test_a_terminal_gets_progress_and_colour(root):
    screen = on_a_terminal(root, "search", "retry")
    assert "Indexing" in screen and "\x1b[1;34mnet/retry.py:1-2" in screen
    assert "Page 1 of 1" in screen


@posix
@pytest.mark.parametrize(
    "words",
    [
        "search alarm",
        "search alarm --vimgrep",
        "search alarm --json",
        "grep alarm",
        "references alarm --vimgrep",
        "context alarm\x1b]0;name\x07.py:3",
        "knowledge alarm",
        "map",
        "outline alarm\x1b]0;missing\x07.py",
    ],
)
def test_a_file_cannot_drive_the_terminal(root, words):
    write(root, {"alarm\x1b]0;name\x07.py": "def alarm(a='\x1b]0;text\x07\x9b2J'):\n    alarm()\n"})
    screen = on_a_terminal(root, *words.split())
    assert "alarm" in screen and not any(sign in screen for sign in ("\x1b]", "\x07", "\x9b"))


def test_references_come_under_headings_that_a_pipe_does_not_get(root):
    write(root, CARRIERS)
    words = [*PROGRAM, "references", "Carrier.dispatch"]
    both = subprocess.check_output(words, cwd=root, text=True, stderr=subprocess.STDOUT)
    shown = [row.removeprefix("shop/carriers.py:").partition(":")[0] for row in both.splitlines()]
    assert shown == [
        "Definitions",
        "2",
        "Implementations",
        "6",
        "Uses",
        "10",
        "Possible uses",
        "11",
    ]
    piped = cli("references", "Carrier.dispatch", cwd=root).stdout.splitlines()
    assert [row.split(":")[1] for row in piped] == ["2", "6", "10", "11"]


def test_a_pipe_gets_the_text_as_it_is(root):
    assert "again('\x1b[2J')" in cli_json("grep", "again", cwd=root)["matches"][0]["text"]
    assert cli("grep", "again", "--vimgrep", cwd=root).stdout.endswith("again('\x1b[2J')\n")


def test_the_root_is_the_work_tree_of_the_file(root):
    write(
        root, {"other/a.py": "from b import ship\nship(", "other/b.py": "def ship(parcel): ...\n"}
    )
    write(root, {"net/b.py": "def ship(wrong): ...\n", "loose.py": "from net.b import ship\nship("})
    for folder in ("net", "other"):
        git(root / folder, "init", "-q")
    prompt = cli_json("context", "../other/a.py:2", cwd=root / "net")["prompt"]
    assert "ship(parcel)" in prompt and "wrong" not in prompt
    assert "def ship" not in cli_json("context", "../loose.py:2", cwd=root / "net")["prompt"]


@posix
def test_an_interrupt_ends_at_once_even_with_a_hung_worker(root):
    def heed_interrupts():  # a shell's background jobs inherit ignoring them
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    words = [*PROGRAM, "index"]
    with subprocess.Popen(
        words, cwd=root, stderr=subprocess.PIPE, preexec_fn=heed_interrupts
    ) as run:

        def worker():
            with suppress(psutil.NoSuchProcess):  # git comes and goes
                children = psutil.Process(run.pid).children()
                return next((c for c in children if "ifly_ls.index.jobs" in c.cmdline()), None)

        (hung := eventually(worker)).suspend()
        run.send_signal(signal.SIGINT)
        assert (run.wait(15), run.stderr.read()) == (130, b"")
    eventually(lambda: has_ended(hung))
