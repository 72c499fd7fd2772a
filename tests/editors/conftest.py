import os
import subprocess
import sysconfig
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.editors.shop import BILLING, FILES
from tests.editors.vscode import package
from tests.support.scripted_model import ScriptedModel
from tests.support.workspace import cli, configure, write

ROOT = Path(__file__).parents[2]


@dataclass
class Desk:
    """A user's project and home folder."""

    project: Path
    home: Path
    env: dict

    def ifly(self, *arguments):
        done = cli(*arguments, cwd=self.project, env=self.env)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def follow(self, page, words):
        """Runs the line of the manual that has these words."""
        line = next(line for line in (ROOT / page).read_text("utf-8").split("\n") if words in line)
        env = self.env | {"HOME": str(self.home)}
        env["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), env["PATH"]])
        subprocess.run(line, shell=True, cwd=self.project, env=env, check=True)

    def configure(self, text):
        with Path(self.env["IFLY_LS_CONFIG"]).open("a") as file:
            file.write(text + "\n")

    def opened_in_browser(self):
        record = self.home / "browser.log"
        return record.read_text().strip() if record.exists() else ""


@pytest.fixture
def desk(tmp_path):
    return new_desk(tmp_path)


def new_desk(folder):
    project, home = folder / "shop", folder / "home"
    write(project, FILES)
    for step in ("init -q -b main", "remote add origin git@git.example:acme/shop.git"):
        subprocess.run(["git", *step.split()], cwd=project, check=True)

    (home / "bin").mkdir(parents=True)
    for name in ("xdg-open", "open"):
        (home / "bin" / name).write_text(f'#!/bin/sh\necho "$1" > "{home}/browser.log"\n')
        (home / "bin" / name).chmod(0o755)
    env = os.environ | {
        f"XDG_{kind.upper()}_HOME": str(home / f".{kind}") for kind in ("config", "data", "state")
    }
    env |= {"LANG": "C.UTF-8", "TMPDIR": str(home)}
    # As for most users, the editor's PATH lacks the environment that ifly-ls is installed in.
    others = [folder for folder in os.get_exec_path() if folder != sysconfig.get_path("scripts")]
    env["PATH"] = os.pathsep.join([str(home / "bin"), *others])
    return Desk(project, home, env)


@pytest.fixture
def downloads(desk):
    """The same desk, in a folder that is no project."""
    desk.project = desk.home / "Downloads"
    write(desk.project, {"one.py": "quarterly_turnover = 12\n", **BILLING})
    return desk


@pytest.fixture
def model(desk):
    """The user's config.toml names this model, for suggestions and for chat."""
    with ScriptedModel() as model:
        configure(f'completion.url = "{model.url}/v1"', provider="openai")
        desk.configure(f'[chat]\nurl = "{model.url}/v1"\nmodel = "scripted"')
        yield model


@pytest.fixture(scope="session")
def vsix(tmp_path_factory):
    return package(tmp_path_factory.mktemp("extension"))
