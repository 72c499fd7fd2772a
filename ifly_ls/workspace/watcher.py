"""Telling a folder's keeper which paths have changed on disk."""

import errno
import os
import sys
import threading
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path

_TICK_MS, _QUIET_MS, _GATHER_MS = 2000, 100, 1000
_POLL_SECONDS = 10

# Hears of relative paths, or of None when anything may have changed.
Changed = Callable[[Collection[str] | None], object]


class Watcher:
    """`is_outdated` is asked every two seconds, for what no watch on the root can see."""

    def __init__(
        self, root: Path, changed: Changed, is_outdated: Callable[[], bool], fault: str = ""
    ) -> None:
        """With a `fault`, which says why nothing better will do, it polls."""
        self._root, self._changed, self._is_outdated = root, changed, is_outdated
        self._stopped = threading.Event()
        self._fault = fault
        self._checked = self._polled = time.monotonic()

    def start(self) -> None:
        threading.Thread(target=self._run, name="ifly-watch", daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()

    def follow(self, folder: str) -> None:
        """A scan is about to read this folder."""

    def keep(self, folders: Collection[str]) -> None:
        """A scan has found just these folders."""

    @property
    def notices(self) -> tuple[str, ...]:
        notice = f"{self._root} cannot be watched ({self._fault}), so changes show a little late."
        return (notice,) if self._fault else ()

    def _run(self) -> None:
        while not self._stopped.wait(_TICK_MS / 1000):
            self._tick()

    def _tick(self) -> None:
        now = time.monotonic()
        if now - self._checked < _TICK_MS / 2000:
            return
        self._checked = now
        if (self._fault and now - self._polled > _POLL_SECONDS) or self._is_outdated():
            self._polled = now
            self._changed(None)


class TreeWatcher(Watcher):
    """For macOS and Windows, where the system watches a whole tree at once."""

    def _run(self) -> None:
        while not self._stopped.is_set():
            try:
                self._watch()
            except Exception as error:  # a missing root, a name that is not UTF-8
                self._fault = str(error)
                self._stopped.wait(_TICK_MS / 1000)
                self._tick()

    def _watch(self) -> None:
        from watchfiles import watch

        identity, started = self._root.stat().st_ino, False
        skip = len(str(self._root).rstrip(os.sep)) + 1
        for events in watch(
            self._root,
            watch_filter=None,
            debounce=_GATHER_MS,
            step=2 * _QUIET_MS,
            stop_event=self._stopped,
            rust_timeout=_TICK_MS,
            yield_on_timeout=True,
            ignore_permission_denied=True,
        ):
            if not started:  # for what happened before the watch stood
                started, self._fault = True, ""
                self._changed(None)
            # A folder counts as modified whenever a file in it is saved.
            elif paths := {
                p for kind, p in events if kind.name != "modified" or not Path(p).is_dir()
            }:
                self._changed({path[skip:].replace(os.sep, "/") for path in paths})
            self._tick()
            if self._root.stat().st_ino != identity:
                return


class FolderWatcher(Watcher):
    """For Linux, where each folder takes a watch of its own. Only indexed folders get one.

    A recursive watcher would spend the user's few watches on `node_modules`, follow links out
    of the root, and miss what is written into a new folder before it is watched.
    """

    def __init__(self, root: Path, changed: Changed, is_outdated: Callable[[], bool]) -> None:
        from inotify_simple import INotify, flags, masks

        super().__init__(root, changed, is_outdated)
        self._inotify, self._lock = INotify(), threading.Lock()
        self._folders: dict[int, str] = {}
        self._shortage = ""
        self._mask = flags.MODIFY | flags.ATTRIB | flags.CREATE | flags.DELETE | masks.MOVE
        self._mask |= flags.DELETE_SELF | flags.MOVE_SELF | flags.ONLYDIR | flags.EXCL_UNLINK
        self._lost = flags.Q_OVERFLOW | flags.UNMOUNT

    def follow(self, folder: str) -> None:
        with self._lock:
            try:
                if not self._inotify.closed:
                    watch = self._inotify.add_watch(f"{self._root}/{folder}", self._mask)
                    self._folders.pop(watch, None)  # the latest stands last
                    self._folders[watch] = folder
            except OSError as error:  # any other cause shows when the folder is read
                if error.errno in (errno.ENOSPC, errno.ENOMEM):
                    self._shortage = "raise the sysctl fs.inotify.max_user_watches"

    def keep(self, folders: Collection[str]) -> None:
        with self._lock:
            self._fault, self._shortage = self._shortage, ""
            latest = {folder: watch for watch, folder in self._folders.items()}
            for watch, folder in list(self._folders.items()):
                if folder not in folders or latest[folder] != watch:
                    del self._folders[watch]
                    with suppress(OSError, ValueError):
                        self._inotify.rm_watch(watch)

    def _run(self) -> None:
        while not self._stopped.is_set():
            if (paths := self._gather()) != set():
                self._changed(paths)
            self._tick()
        with self._lock:
            self._inotify.close()

    def _gather(self) -> set[str] | None:
        events = self._inotify.read(_TICK_MS)
        until = time.monotonic() + _GATHER_MS / 1000
        while events and time.monotonic() < until and not self._stopped.wait(_QUIET_MS / 1000):
            if not (more := self._inotify.read(0)):
                break
            events += more
        with self._lock:
            found = [(self._folders.get(event.wd), event.name) for event in events]
        if ("", "") in found or any(event.mask & self._lost for event in events):
            return None
        return {folder + name for folder, name in found if folder is not None and name}


def watch(root: Path, changed: Changed, is_outdated: Callable[[], bool]) -> Watcher:
    kind = FolderWatcher if sys.platform == "linux" else TreeWatcher
    watcher: Watcher
    try:
        watcher = kind(root, changed, is_outdated)
    except OSError as error:
        watcher = Watcher(root, changed, is_outdated, error.strerror or str(error))
    watcher.start()
    return watcher
