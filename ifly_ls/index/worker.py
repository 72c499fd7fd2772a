"""A process that parses, seen from the process that must outlive it."""

import os
import pickle
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from ifly_ls.core.errors import IflyError
from ifly_ls.index.analysis import Analysis


class Task(NamedTuple):
    path: str
    stamp: str
    source: Path | bytes
    fault: str = ""  # what the parser did on this file, if it is not to be tried again


class WorkerFailed(Exception):
    """Its text says whether the parser crashed or hung."""


class Worker:
    """Starts its process when needed, and again after a failure. One job at a time."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    def start(self) -> subprocess.Popen[bytes]:
        if self._process is None or self._process.poll() is not None:
            self.stop()
            try:
                self._process = subprocess.Popen(
                    # -P: the current folder is the user's repository, and no place to import from.
                    [sys.executable, "-P", "-m", "ifly_ls.index.jobs"],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )
            except OSError as error:
                raise IflyError(f"A parser process could not be started: {error}.") from error
        return self._process

    def run(self, job: str, *arguments: Any, seconds: float) -> Analysis:
        process, late = self.start(), threading.Event()
        assert process.stdin and process.stdout

        def give_up() -> None:
            late.set()
            process.kill()

        timer = threading.Timer(seconds, give_up)
        timer.daemon = True
        timer.start()
        try:
            pickle.dump((job, arguments, seconds), process.stdin, pickle.HIGHEST_PROTOCOL)
            process.stdin.flush()
            analysis: Analysis = pickle.load(process.stdout)
            return analysis
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            self.stop()
            raise WorkerFailed(f"the parser {'hung' if late.is_set() else 'crashed'}") from None
        finally:
            timer.cancel()

    def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            process.kill()
            process.wait()
            for pipe in filter(None, (process.stdin, process.stdout)):
                with suppress(OSError):
                    pipe.close()
