"""A process that parses, seen from the process that must outlive it."""

import os
import pickle
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from ifly_ls.core.errors import Cancelled, IflyError

_TICK_SECONDS = 0.1


class Task(NamedTuple):
    path: str
    stamp: str
    source: Path | bytes
    fault: str = ""  # what the parser did on this file, if it is not to be tried again


class WorkerFailed(Exception):
    """Its text says whether the parser crashed, hung or failed."""


class Worker:
    """Starts its process when needed, and again after a failure. One job at a time."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    @property
    def is_running(self) -> bool:
        return self._process is not None

    def start(self, preload: bool = False) -> subprocess.Popen[bytes]:
        """With `preload` it imports numpy now; else when a job needs it."""
        if self._process is None or self._process.poll() is not None:
            self.stop()
            flags = ["--preload"] if preload else []
            try:
                self._process = subprocess.Popen(
                    # -P: the current folder is the user's repository, and no place to import from.
                    [sys.executable, "-P", "-m", "ifly_ls.index.jobs", *flags],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )
            except OSError as error:
                raise IflyError(f"A parser process could not be started: {error}.") from error
        return self._process

    def run(self, job: str, *arguments: Any, seconds: float, stop: threading.Event) -> Any:
        if stop.is_set():
            raise Cancelled
        process, done, late = self.start(), threading.Event(), threading.Event()
        assert process.stdin and process.stdout

        def guard() -> None:
            # Ticks, not the clock, so that time spent suspended does not count.
            for _ in range(int(seconds / _TICK_SECONDS)):
                if done.wait(_TICK_SECONDS):
                    return
                if stop.is_set():
                    break
            late.set()
            process.kill()

        threading.Thread(target=guard, name="ifly-guard", daemon=True).start()
        try:
            pickle.dump((job, arguments, seconds), process.stdin, pickle.HIGHEST_PROTOCOL)
            process.stdin.flush()
            reply = pickle.load(process.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            self.stop()
            if stop.is_set():
                raise Cancelled from None
            raise WorkerFailed(f"the parser {'hung' if late.is_set() else 'crashed'}") from None
        finally:
            done.set()
        if isinstance(reply, str):
            raise WorkerFailed(f"the parser failed ({reply})")
        return reply

    def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            process.kill()
            process.wait()
            for pipe in filter(None, (process.stdin, process.stdout)):
                with suppress(OSError, ValueError):
                    pipe.close()
