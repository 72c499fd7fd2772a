"""Make the checkout's .venv when it is missing or outdated, then run something in it.

environment.py run ARGUMENTS    ifly-ls
environment.py test ARGUMENTS   pytest
environment.py lint             ruff, mypy and import-linter
environment.py python ARGUMENTS the tests' Python
"""

import compileall
import hashlib
import os
import subprocess
import sys
import venv
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
HOME = CHECKOUT / ".venv"
PROGRAMS = HOME / ("Scripts" if os.name == "nt" else "bin")
EXTRAS = {
    "serve": "server",
    "user": "server",
    "catalog": "server",
    "mcp": "mcp",
    "docs": "documents",
    "knowledge": "documents,database",
    "ask": "documents,database",
}
LINTERS = (["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"])


def prepare(extras: set[str]) -> None:
    stamp = HOME / "installed"
    version = hashlib.sha256(
        (CHECKOUT / "pyproject.toml").read_bytes() + bytes(CHECKOUT)
    ).hexdigest()
    with _alone():
        known, *held = stamp.read_text().split() if stamp.exists() else [""]
        has_python = any(path.exists() for path in PROGRAMS.glob("python*"))
        if known == version and extras <= set(held) and has_python:
            return
        print(f"ifly-ls: installing into {HOME}; this happens once.", file=sys.stderr)
        chosen = sorted(extras | set(held))
        target = f"{CHECKOUT}[{','.join(chosen)}]" if chosen else str(CHECKOUT)
        install = [str(PROGRAMS / "python"), "-I", "-m", "pip", "install", "--quiet", "-e", target]
        try:
            if not (known and has_python):
                venv.create(HOME, with_pip=True, symlinks=os.name != "nt")
            # Standard input and output may belong to an editor.
            subprocess.run(install, stdin=subprocess.DEVNULL, stdout=sys.stderr, check=True)
        except (OSError, subprocess.CalledProcessError) as error:
            sys.exit(f"ifly-ls: the environment could not be made: {error}")
        compileall.compile_dir(CHECKOUT / "ifly_ls", quiet=2)  # as pip does, unless it is editable
        stamp.write_text(" ".join([version, *chosen]))


@contextmanager
def _alone() -> Iterator[None]:
    """Two editor windows may start at once."""
    HOME.mkdir(exist_ok=True)
    with (HOME / "lock").open("a") as lock:
        with suppress(ImportError):
            import fcntl

            fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def become(program: str, arguments: list[str]) -> None:
    words = [str(PROGRAMS / program), *arguments]
    if os.name == "nt":  # exec would return to the caller at once there
        sys.exit(subprocess.call(words))
    os.execv(words[0], words)


def main() -> None:
    task, *arguments = sys.argv[1:]
    if task == "run":
        extras = EXTRAS.get("".join(arguments[:1]))
        prepare(set(extras.split(",")) if extras else set())
        become("ifly-ls", arguments)
    prepare({"test", "lint"})  # mypy reads the optional libraries too
    os.chdir(CHECKOUT)
    os.environ["PATH"] = f"{PROGRAMS}{os.pathsep}{os.environ.get('PATH', '')}"
    if task == "python":
        become("python", arguments)
    if task == "test":
        become("pytest", arguments or ["-n", "auto", "--dist", "loadfile"])
    sys.exit(max(subprocess.call([str(PROGRAMS / name), *rest]) for name, *rest in LINTERS))


if __name__ == "__main__":
    main()
