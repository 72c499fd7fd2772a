"""Processes for work that can crash, hang or swell: parsing code and converting documents."""

import atexit
import faulthandler
import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from ifly_ls.core import memory
from ifly_ls.core.errors import Cancelled, IflyError

HUNG, SWELLED, CRASHED = "hung", "ran out of memory", "crashed"
_TICK_SECONDS = 0.1


class WorkerFailed(Exception):
    def __init__(self, name: str, reason: str) -> None:
        super().__init__(f"the {name} {reason}")
        self.reason = reason


class Worker:
    """Starts its process when needed, and again after a failure. One job at a time."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._process: subprocess.Popen[bytes] | None = None

    @property
    def is_running(self) -> bool:
        return self._process is not None

    @property
    def has_died(self) -> bool:
        """Since its last job."""
        process = self._process
        return process is not None and process.poll() is not None

    def start(self, *modules: str) -> subprocess.Popen[bytes]:
        """A new process imports the modules at once, before a job needs them."""
        if self._process is None or self._process.poll() is not None:
            self.stop()
            try:
                self._process = subprocess.Popen(
                    # -P: the current folder is the user's repository, and no place to import from.
                    [sys.executable, "-P", "-m", __name__, *modules],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )
            except OSError as error:
                raise IflyError(f"A {self._name} process could not be started: {error}.") from error
        return self._process

    def run(
        self,
        job: str,
        *arguments: Any,
        seconds: float,
        stop: threading.Event | None = None,
        max_memory: int = 0,
    ) -> Any:
        """Call `module:function`. Its IflyError is raised here; any other fault is WorkerFailed."""
        stop = stop or threading.Event()
        if stop.is_set():
            raise Cancelled
        process, done, reason = self.start(), threading.Event(), CRASHED
        assert process.stdin and process.stdout

        def guard() -> None:
            nonlocal reason
            # Ticks, not the clock, so that time spent suspended does not count.
            for _ in range(int(seconds / _TICK_SECONDS)):
                if done.wait(_TICK_SECONDS):
                    return
                if stop.is_set() or (max_memory and _memory_of(process.pid) > max_memory):
                    reason = SWELLED
                    break
            else:
                reason = HUNG
            process.kill()

        threading.Thread(target=guard, name="ifly-guard", daemon=True).start()
        try:
            pickle.dump((job, arguments, seconds), process.stdin, pickle.HIGHEST_PROTOCOL)
            process.stdin.flush()
            result, fault = pickle.load(process.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            self.stop()
            raise Cancelled if stop.is_set() else WorkerFailed(self._name, reason) from None
        finally:
            done.set()
        if fault:
            raise WorkerFailed(self._name, f"failed ({fault})") if isinstance(fault, str) else fault
        return result

    def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            process.kill()
            process.wait()
            for pipe in filter(None, (process.stdin, process.stdout)):
                with suppress(OSError, ValueError):
                    pipe.close()


class Pool:
    """At most `size` workers, lent in the order of asking. They exit when the pool is idle."""

    def __init__(self, name: str, size: int, idle_seconds: float) -> None:
        self.name, self.size, self._idle_seconds = name, size, idle_seconds
        self._lock, self._queue = threading.Lock(), threading.Lock()
        self._seats = threading.Semaphore(size)
        self._idle: list[Worker] = []
        self._timer: threading.Timer | None = None
        atexit.register(self.stop_idle)

    @contextmanager
    def worker(self, is_brief: bool = False) -> Iterator[Worker]:
        """A brief job does not wait behind long ones: it may get a worker beyond `size`."""
        if not is_brief:
            with self._queue:  # else a thread that has just left its seat would take it again
                self._seats.acquire()
        with self._lock:
            worker = self._idle.pop() if self._idle else Worker(self.name)
        try:
            yield worker
        finally:
            with self._lock:
                self._keep(worker)
            if not is_brief:
                self._seats.release()

    def warm(self, *modules: str) -> None:
        """Start a worker for work that is about to come, unless one is waiting."""
        with self._lock, suppress(IflyError):  # the work itself will say so
            if not self._idle:
                (worker := Worker(self.name)).start(*modules)
                self._keep(worker)

    def stop_idle(self) -> None:
        with self._lock:
            idle, self._idle = self._idle, []
        for worker in idle:
            worker.stop()

    def _keep(self, worker: Worker) -> None:
        self._idle.append(worker)
        if self._timer:
            self._timer.cancel()
        self._timer = threading.Timer(self._idle_seconds, self.stop_idle)
        self._timer.daemon = True
        self._timer.start()


def usable_cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return usable or 1


def _memory_of(pid: int) -> int:
    import psutil

    # On Windows a venv's Python is a launcher, whose child does the work.
    with suppress(psutil.Error):
        family = [process := psutil.Process(pid), *(process.children() if os.name == "nt" else ())]
        return sum(each.memory_info().rss for each in family)
    return 0


def _serve() -> None:
    """A worker's own loop. It ends when the parent closes the pipe, or dies."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides when to stop
    gc.set_threshold(50_000)  # the jobs make many objects, and few circles
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    for module in sys.argv[1:]:
        resolve_name(module + ":")
    with suppress(EOFError, OSError, pickle.UnpicklingError), Path(os.devnull).open("w") as void:
        while True:
            job, arguments, seconds = pickle.load(sys.stdin.buffer)
            # Ends a hung worker even if its parent is gone.
            faulthandler.dump_traceback_later(seconds + 5, exit=True, file=void)
            reply: tuple[Any, IflyError | str]
            try:
                reply = resolve_name(job)(*arguments), ""
            except Exception as error:
                reply = None, error if isinstance(error, IflyError) else repr(error)[:200]
            faulthandler.cancel_dump_traceback_later()
            pickle.dump(reply, replies, pickle.HIGHEST_PROTOCOL)
            replies.flush()
            del arguments, reply
            memory.release_if_idle(sys.stdin.buffer)
    os._exit(0)


if __name__ == "__main__":
    _serve()
