"""Finding the real programs that some tests drive."""

import os
import shutil
import socket
from pathlib import Path

import pytest
from platformdirs import user_cache_path

# The install scripts put each group of programs in a folder of its own below this one.
TOOLS = Path(os.environ.get("IFLY_LS_TOOLS") or user_cache_path("ifly-ls-tools", False))


def missing(what, how):
    """Skip the test and say how to get what it lacks. In CI that is a failure."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is missing: run {how}")


def need(program, how="scripts/install-tools"):
    """The path of a program, from the install scripts or else from PATH."""
    folders = [*map(str, sorted(TOOLS.glob("*/bin"))), os.environ.get("PATH", "")]
    return shutil.which(program, path=os.pathsep.join(folders)) or missing(program, how)


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]
