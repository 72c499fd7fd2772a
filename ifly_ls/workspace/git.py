"""The little that a workspace asks git. Nothing here lets a repository run a program."""

import os
import re
import subprocess
from pathlib import Path

_USER_INFO = re.compile(r"(?<=://)[^/]*@")


def work_tree(folder: Path) -> Path | None:
    return next((f for f in (folder, *folder.parents) if os.path.lexists(f / ".git")), None)


def tracked(top: Path) -> list[str]:
    return _ask(top, "ls-files", "-z", "--cached").split("\0")[:-1]


def exclude_files(top: Path | None) -> list[Path]:
    """The user's own ignore file, then the repository's `info/exclude`: the weaker first."""
    configured = _ask(top or Path.home(), "config", "--path", "core.excludesFile").strip()
    usual = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "git", "ignore")
    files = [(top or Path.home()) / configured if configured else usual]
    if top:
        own = _ask(top, "rev-parse", "--git-path", "info/exclude").strip()
        files.append(top / (own or ".git/info/exclude"))
    return files


def origin(folder: Path) -> tuple[str, str]:
    """The remote's URL without credentials, and the branch; either may be empty."""
    if not work_tree(folder):
        return "", ""
    listed = _ask(folder, "config", "--get-regexp", r"^remote\..*\.url$").splitlines()
    urls = {name: url for name, _, url in (line.partition(" ") for line in listed)}
    url = urls.get("remote.origin.url") or next(iter(urls.values()), "")
    branch = _ask(folder, "symbolic-ref", "--short", "--quiet", "HEAD")
    branch = branch or _ask(folder, "rev-parse", "--verify", "--quiet", "HEAD")
    return _USER_INFO.sub("", url).partition("?")[0], branch.strip()


def _ask(folder: Path, *arguments: str) -> str:
    """Empty if git is missing or refuses."""
    guarded = ["-c", "core.fsmonitor=false", "-c", "safe.bareRepository=explicit"]
    local = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
    environment = {name: value for name, value in os.environ.items() if name not in local}
    try:
        done = subprocess.run(
            ["git", "-C", str(folder), *guarded, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=environment | {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1"},
            timeout=20,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return "" if done.returncode else os.fsdecode(done.stdout)
