"""The little that a workspace asks git. Nothing here lets a repository run a program."""

import io
import os
import re
import subprocess
import threading
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple

from ifly_ls.core.background import in_background
from ifly_ls.core.errors import IflyError

_USER_INFO = re.compile(r"(?<=://).*@")
_STATE = ("index", "info/exclude", "config", "HEAD")
_SECONDS = 20


class GitError(IflyError):
    """git is missing, slow, or refuses."""


class Setup(NamedTuple):
    """What git's choice of files rests on, besides the `.gitignore` files."""

    excludes: list[Path]  # the user's own ignore file, then `info/exclude`: the weaker first
    fold_case: bool = False
    index_file: Path | None = None
    others: tuple[Path, ...] = ()  # the files that hold the remote and the branch


def work_tree(folder: Path) -> Path | None:
    return next((f for f in (folder, *folder.parents) if os.path.lexists(f / ".git")), None)


def is_repository(folder: str) -> bool:
    return os.path.isfile(f"{folder}/.git") or os.path.isfile(f"{folder}/.git/HEAD")  # noqa: PTH113


def common_folder(top: Path) -> Path | None:
    """What all the work trees of one repository share."""
    found = _ask(top, "rev-parse", "--git-common-dir").removesuffix("\n")
    return Path(os.path.realpath(top / found)) if found else None


def tracked(top: Path) -> list[str]:
    return _ask(top, "ls-files", "-z", "--cached").split("\0")[:-1]


def not_checked_out(top: Path) -> set[str]:
    """The files that a sparse checkout leaves out, and the folders of empty submodules."""
    entries = _ask(top, "ls-files", "-z", "-t", "--stage").split("\0")[:-1]
    return {
        path
        for facts, _, path in (entry.partition("\t") for entry in entries)
        if facts.startswith("S ") or (" 160000 " in facts and not is_repository(f"{top}/{path}"))
    }


def setup(top: Path) -> Setup:
    listed = _ask(
        top, "config", "-z", "--path", "--get-regexp", r"^core\.(excludesfile|ignorecase)$"
    )
    config = {name: value for name, _, value in (e.partition("\n") for e in listed.split("\0"))}
    usual = Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config", "git", "ignore").expanduser()
    users = top / (config.get("core.excludesfile") or usual)
    if not is_repository(str(top)):
        return Setup([users])
    asked = _ask(top, "rev-parse", *(word for name in _STATE for word in ("--git-path", name)))
    found = asked.split("\n")[:-1]
    paths = found if len(found) == len(_STATE) else [f".git/{name}" for name in _STATE]
    index, exclude, *others = (top / path for path in paths)
    fold_case = config.get("core.ignorecase", "").lower() in ("true", "yes", "on", "1")
    return Setup([users, exclude], fold_case, index, tuple(others))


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


def head(folder: Path) -> str:
    """The last commit; empty if there is none."""
    return _ask(folder, "rev-parse", "--verify", "--quiet", "HEAD") if work_tree(folder) else ""


def committed(folder: Path, paths: list[str]) -> dict[str, bytes]:
    """These files as the last commit has them, unfiltered. One that it lacks is empty."""
    if not head(folder):
        return {}
    paths = [path for path in paths if path.isprintable()]
    asked = os.fsencode("".join(f"HEAD:./{path}\n" for path in paths))
    answer = io.BytesIO(_run(folder, "cat-file", "--batch=%(objectsize)", given=asked))
    blobs = {}
    for path, header in zip(paths, answer, strict=False):
        blobs[path] = answer.read(int(header) + 1)[:-1] if header.strip().isdigit() else b""
    return blobs


def _ask(folder: Path, *arguments: str) -> str:
    return os.fsdecode(_run(folder, *arguments))


def _run(folder: Path, *arguments: str, given: bytes = b"") -> bytes:
    """Empty if git is missing or refuses."""
    try:
        return run(folder, *arguments, given=given)
    except GitError:
        return b""


def run(folder: Path, *arguments: str, given: bytes = b"") -> bytes:
    """For subcommands that read objects or the index. One that reads a file may run its filter."""
    try:
        done = subprocess.run(
            **_process(folder, arguments), input=given, capture_output=True, timeout=_SECONDS
        )
    except OSError as error:
        raise GitError(f"git cannot be run: {error.strerror}.") from None
    except subprocess.TimeoutExpired:
        raise GitError(f"git took more than {_SECONDS} s.") from None
    if done.returncode:
        said = done.stderr.decode(errors="replace")
        cause = re.search(r"(?m)^(?:fatal|error): (.{1,300})", said)
        raise GitError(f"git says: {cause[1]}" if cause else "git failed.")
    return bytes(done.stdout)


def stream(folder: Path, *arguments: str, given: bytes) -> Iterator[bytes]:
    """As `run`, for output of any size. git ends when its reader does."""
    pipe, how = subprocess.PIPE, _process(folder, arguments)
    with subprocess.Popen(**how, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as process:
        assert process.stdin and process.stdout
        in_background(partial(_feed, process.stdin, given))
        (timer := threading.Timer(_SECONDS, process.kill)).start()
        try:
            yield from iter(partial(os.read, process.stdout.fileno(), 1 << 20), b"")
            if process.wait():
                raise GitError("git failed.")
        finally:
            timer.cancel()
            process.kill()


def _feed(stdin: IO[bytes], given: bytes) -> None:
    with stdin:
        stdin.write(given)


def _process(folder: Path, arguments: tuple[str, ...]) -> dict[str, Any]:
    guarded = ["-c", "core.fsmonitor=false", "-c", "safe.bareRepository=explicit"]
    # git distrusts another user's checkout for the programs that it may name. None is run here.
    guarded += ["-c", "safe.directory=*"]
    local = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
    environment = {name: value for name, value in os.environ.items() if name not in local}
    # A partial clone fetches what it lacks, by whatever command its configuration names.
    offline = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
    return {
        "args": ["git", "-C", str(folder), *guarded, *arguments],
        "env": environment | offline,
        "creationflags": getattr(subprocess, "CREATE_NO_WINDOW", 0),
    }
