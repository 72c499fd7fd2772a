"""Small projects on disk, and the product run on them."""

import json
import re
import subprocess
import sys
import textwrap
from contextlib import contextmanager

from ifly_ls.commands.session import Session
from ifly_ls.commands.table import Call, execute
from ifly_ls.core.folders import config_file

PROGRAM = [sys.executable, "-P", "-m", "ifly_ls"]
CURSOR = "$0"


def write(root, files):
    """Write `{path: text or bytes}`. Gives the `uri` and `position` that a `$0` stands for."""
    cursor = None
    for path, content in files.items():
        file = root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            content = textwrap.dedent(content)
            if CURSOR in content:
                *above, last = content.partition(CURSOR)[0].split("\n")
                position = {"line": len(above), "character": len(last)}
                cursor = {"uri": file.as_uri(), "position": position}
            content = content.replace(CURSOR, "").encode()
        file.write_bytes(content)
    return cursor


def configure(text="", provider="repository"):
    """Write the user's config.toml. Only a test that asks for the language model gets it."""
    config_file().write_text(f'completion.provider = "{provider}"\n{text}\n')


def archive(text):
    """The files of a text in which each begins with a line `-- path --`."""
    _, *parts = re.split(r"^-- (.+) --\n", text, flags=re.MULTILINE)
    return dict(zip(parts[0::2], parts[1::2], strict=True))


@contextmanager
def indexed(*roots, **settings):
    """Gives `ask(command, **arguments)` on a session in this process, as `ask.session`."""
    with Session(roots, [settings]) as session:
        session.workspace.wait_until_indexed()

        def ask(name, **arguments):
            return execute(Call(session, session.view(is_own=True)), name, arguments)

        ask.session = session
        yield ask


def cli(*words, **options):
    return subprocess.run(
        [*PROGRAM, *map(str, words)], capture_output=True, encoding="utf-8", timeout=120, **options
    )


def cli_json(*words, **options):
    done = cli(*words, "--json", **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)
