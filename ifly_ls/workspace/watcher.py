"""Telling a folder's keeper which paths have changed on disk."""

import os
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

_RETRY_SECONDS = 3.0


class Watcher:
    """Calls back with relative paths, or with None when it may have missed something."""

    def __init__(self, root: Path, changed: Callable[[Iterable[str] | None], None]) -> None:
        self._root, self._changed = os.path.realpath(root), changed
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._run, name="ifly-watch", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopped.set()

    def _run(self) -> None:
        while not self._stopped.is_set():
            # It fails on a name that is not UTF-8, a missing root and the system's limit on
            # watches. While it keeps failing, this loop is a poll.
            with suppress(Exception):
                self._watch()
            self._stopped.wait(_RETRY_SECONDS)
            self._changed(None)

    def _watch(self) -> None:
        from watchfiles import watch

        identity, started = Path(self._root).stat().st_ino, False
        skip = len(self._root.rstrip(os.sep)) + 1
        for events in watch(
            self._root,
            watch_filter=None,
            debounce=1000,
            step=150,
            stop_event=self._stopped,
            rust_timeout=1000,
            yield_on_timeout=True,
            ignore_permission_denied=True,
        ):
            if not started:  # for what happened before the watches stood
                self._changed(None)
            elif events:
                self._changed({path[skip:].replace(os.sep, "/") for _, path in events})
            if Path(self._root).stat().st_ino != identity:
                return
            started = True
