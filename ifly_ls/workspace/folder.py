"""A workspace folder, and the thread that keeps its index in step with the disk."""

import hashlib
import logging
import os
import shutil
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from ifly_ls.core.errors import Cancelled, IflyError
from ifly_ls.core.folders import cache_folder, write_atomically
from ifly_ls.core.layers import PROJECT_FILE
from ifly_ls.core.progress import Report
from ifly_ls.core.settings import Settings
from ifly_ls.index.index import Changes, Index, digests
from ifly_ls.index.model import Model
from ifly_ls.index.shards import Shards
from ifly_ls.search.hits import Repository
from ifly_ls.workspace import git
from ifly_ls.workspace.loading import Loading
from ifly_ls.workspace.tree import RULE_FILES, Listing, Tree
from ifly_ls.workspace.watcher import Watcher

_MODEL_SECONDS = 5.0  # a model that takes longer is downloading, and keywords go first
_GIT_STATE = (".git", ".git/HEAD", ".git/index", ".git/config", ".git/info/exclude")
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class FolderState:
    root: Path
    repository: Repository
    shards: Shards
    model: Model | None = None
    tree: Tree | None = None
    ready: bool = False
    notices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Needs:
    """What a folder takes from its workspace."""

    settings: Callable[[Path], Settings]
    model: Callable[[], Loading[Model | None]]
    report: Report
    indexed: Callable[[FolderState], None]
    watch: bool


class Folder:
    def __init__(self, root: Path, name: str, needs: Needs) -> None:
        self.root, self._needs = root, needs
        self._real = Path(os.path.realpath(root))
        key = hashlib.sha256(os.fsencode(self._real)).hexdigest()[:16]
        self._home = cache_folder() / "workspaces" / key
        repository = Repository(key, name, lambda path: (root / path).as_uri())
        self.state = FolderState(root, repository, Shards())
        self.loaded = threading.Event()  # what was stored is showing, or nothing was
        if not self._home.is_dir():
            self.loaded.set()
        self._allowed = self._home.is_dir() or self._real not in (
            Path.home().resolve(),
            Path(self._real.anchor),
        )
        self._index: Index | None = None
        self._listing = Listing()
        self._counted: dict[str, str] | None = None
        self._watcher: Watcher | None = None
        self._stopped = threading.Event()
        self._wake = threading.Condition()
        self._paths: set[str] = set()
        self._rescan, self._force = True, False
        self._asked, self._served = 1, 0
        self._fault: str | None = None
        self._thread = threading.Thread(target=self._keep, name="ifly-index", daemon=True)
        self._thread.start()

    def refresh(self, paths: Iterable[str] | None = None, force: bool = False) -> int:
        """Look at these paths again, or at everything. Gives a ticket for `wait`."""
        with self._wake:
            self._paths.update(paths or ())
            self._rescan |= paths is None
            self._force |= force
            self._asked += 1
            self._wake.notify_all()
            return self._asked

    def reindex(self, force: bool) -> int:
        """Asked for by the user, so a home folder is indexed too."""
        self._allowed = True
        return self.refresh(force=force)

    def take_changes(self) -> Changes:
        """What has changed since the last call, or since the stored index was loaded."""
        before, self._counted = self._counted or {}, digests(self.state.shards)
        return Changes.between(before, self._counted)

    def wait(self, ticket: int, cancelled: threading.Event) -> None:
        with self._wake:
            while self._served < ticket and not self._stopped.is_set():
                if cancelled.is_set():
                    raise Cancelled
                self._wake.wait(0.1)
        if self._fault:
            raise IflyError(self._fault)

    def close(self) -> None:
        self._stopped.set()
        self.loaded.set()
        if self._watcher:
            self._watcher.stop()
        self.refresh(())

    def _keep(self) -> None:
        self._needs.model().done.wait(_MODEL_SECONDS)
        while not self._stopped.is_set():
            with self._wake:
                self._wake.wait_for(lambda: self._asked > self._served)
                ticket, paths, rescan, force = self._asked, self._paths, self._rescan, self._force
                self._paths, self._rescan, self._force = set(), False, False
            try:
                if not self._stopped.is_set():
                    self._update(paths, rescan or self._fault is not None, force)
                self._fault = None
            except Exception as error:
                if not isinstance(error, IflyError):
                    _log.exception("Indexing %s failed", self.root)
                self._fault = f"Indexing {self.root} failed: {error}"
                self.state = replace(self.state, notices=(self._fault,))
            self.loaded.set()
            with self._wake:
                self._served = ticket
                self._wake.notify_all()

    def _update(self, paths: set[str], rescan: bool, force: bool) -> None:
        if not self._allowed:
            notice = (
                f"{self.root} is a home folder or a disk's root, and is not indexed unasked: "
                "run `ifly-ls index` or ifly.reindex."
            )
            self.state = replace(self.state, ready=True, notices=(notice,))
            return
        if self._needs.watch and not self._watcher:
            self._watcher = Watcher(self.root, self.refresh)
        loading = self._needs.model()
        if self._index is None or (
            loading.done.is_set() and loading.value is not self._index.model
        ):
            self._index, rescan = Index(self._home, loading.value), True
        if self._counted is None or force:
            self._counted = {} if force else digests(self._index.shards)
        index, tree, listing = self._index, self.state.tree, self._listing
        if rescan or tree is None or self._reshapes(tree, paths):
            tree = Tree(self.root, self._needs.settings(self.root).index)
            listing = self._listing = tree.scan()
            url, branch = git.origin(self._real)
            repository = replace(self.state.repository, url=url, branch=branch)
            self.state = replace(self.state, tree=tree, repository=repository)
        elif touched := [p for p in paths if p and not tree.ignores(p)]:
            for path in touched:
                tree.examine(listing, path)
        else:
            return
        self._mark_home()

        def publish(shards: Shards) -> None:
            # An index for a new model replaces the one in use only when it is whole.
            if not self.state.ready or self.state.model is index.model:
                self.state = replace(self.state, shards=shards, model=index.model)

        index.update(
            listing.stamps,
            lambda path: listing.refused.get(path) or self._real / path,
            self._needs.report,
            self._stopped,
            max_bytes=self._needs.settings(self.root).index.max_file_bytes,
            force=force,
            publish=publish,
        )
        notices = tuple(index.notices.values())
        if not self._real.is_dir():
            notices += (f"The folder {self.root} does not exist.",)
        self.state = replace(
            self.state, shards=index.shards, model=index.model, ready=True, notices=notices
        )
        self._needs.indexed(self.state)

    def _reshapes(self, tree: Tree, paths: set[str]) -> bool:
        """Whether more may have changed than these very files."""
        gone = []
        for path in paths:
            if f"/{path}".endswith(
                tuple(f"/{n}" for n in (*RULE_FILES, PROJECT_FILE, *_GIT_STATE))
            ):
                return True
            if path and path not in self._listing.stamps:
                if not os.path.lexists(self._real / path):
                    gone.append(f"{path}/")
                elif (self._real / path).is_dir() and not tree.ignores(path, is_folder=True):
                    return True
        below = tuple(path for path in gone if not tree.ignores(path[:-1], is_folder=True))
        return len(below) > 100 or bool(
            below and any(p.startswith(below) for p in self._listing.stamps)
        )

    def _mark_home(self) -> None:
        """Note whose index this is, so that it can be cleared away when the folder is gone."""
        mark = self._home / "root"
        with suppress(OSError):
            if not mark.is_file() or mark.read_bytes() != os.fsencode(self._real):
                write_atomically(mark, [os.fsencode(self._real)])


def clear_abandoned() -> None:
    """Remove the indexes of folders that no longer exist."""
    with suppress(OSError):
        for mark in (cache_folder() / "workspaces").glob("*/root"):
            root = mark.read_bytes()
            is_sound = hashlib.sha256(root).hexdigest().startswith(mark.parent.name)
            if is_sound and not Path(os.fsdecode(root)).exists():
                shutil.rmtree(mark.parent, ignore_errors=True)
