"""`repo reindex` after a one-file commit, as a share of the first import. Real git over HTTP."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import corpora
from client import serve

sys.path.append(str(Path(__file__).parents[2]))
from tests.support.git_host import GitHost, git
from tests.support.team_server import PROGRAM

Run = Callable[[str, str], dict]


def measure(host: GitHost, name: str, root: Path, run: Run) -> dict[str, float]:
    def timed(action: str, repository: str) -> float:
        started = time.perf_counter()
        result = run(action, repository)
        seconds = time.perf_counter() - started
        assert result["commit"] == git(host.tree(name), "rev-parse", "HEAD"), result
        assert result["state"] == "ready", result
        return seconds

    url = host.commit(name, root)
    git(host.tree(name), "repack", "-adq")  # as a real host keeps it
    first, later = timed("add", url), []
    for path, text in list(corpora.read_sources(root).items())[100:600:100]:
        host.commit(name, {path: text + "\n"})
        time.sleep(4)  # the parser processes of the last run have gone
        later.append(timed("reindex", name))
    again = statistics.median(later)
    return {f"{name}_add_s": first, f"{name}_reindex_s": again, f"ratio.{name}": again / first}


def from_the_shell(action: str, repository: str) -> dict:
    command = [*PROGRAM, "repo", action, repository, "--json"]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="?", default="django")
    root = corpora.load()[parser.parse_args().corpus].root()
    with tempfile.TemporaryDirectory() as scratch, GitHost(Path(scratch, "host")) as host:
        for name in ("DATA", "CACHE", "CONFIG"):
            os.environ[f"IFLY_LS_{name}"] = str(Path(scratch, name))
        with tempfile.TemporaryDirectory() as empty, serve(Path(empty)) as client:
            client.command("ifly.reindex")  # the model's download is not part of any figure

            def from_an_editor(action: str, repository: str) -> dict:
                field = "url" if action == "add" else "repo"
                return client.command(f"ifly.repo.{action}", **{field: repository})

            figures = measure(host, "editor", root, from_an_editor)
        figures |= measure(host, "shell", root, from_the_shell)
    print(json.dumps({key: round(value, 3) for key, value in figures.items()}))


if __name__ == "__main__":
    main()
