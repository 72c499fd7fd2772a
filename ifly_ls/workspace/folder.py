"""A workspace folder, and the thread that keeps its index in step with the disk."""

import logging
import os
import threading
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from ifly_ls.core import memory
from ifly_ls.core.background import in_background
from ifly_ls.core.errors import Cancelled, IflyError, InputError
from ifly_ls.core.progress import Progress, Report
from ifly_ls.core.settings import Settings
from ifly_ls.embedding.model import EmbeddingModel
from ifly_ls.index.batches import warm_up
from ifly_ls.index.index import Changes, Index, digests
from ifly_ls.index.reader import IndexReader
from ifly_ls.search.hits import Repository
from ifly_ls.workspace import cache_dirs, git
from ifly_ls.workspace.projects import is_in_project, is_too_wide
from ifly_ls.workspace.tree import Listing, Tree
from ifly_ls.workspace.watcher import Watcher, watch

_LOADING_SECONDS = 10.0  # from a folder's start, how long requests wait for its stored index
_CATCHING_UP = "Many files have changed, and are left out until they are indexed."
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class FolderState:
    root: Path
    repository: Repository
    index: IndexReader
    tree: Tree
    model: EmbeddingModel | None = None
    is_loading: bool = False  # an index is stored, and is not showing yet
    is_indexed: bool = True  # else its open documents are served, each alone
    ready: bool = False
    is_whole: bool = False  # the index holds every file of this tree and branch
    notices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Needs:
    """What a folder takes from its workspace."""

    settings: Callable[[Path], Settings]
    # From the model in use, the one to use now.
    model: Callable[[EmbeddingModel | None], EmbeddingModel | None]
    report: Report
    indexed: Callable[[FolderState, FolderState], None]  # before and after an update
    watch: bool  # else the folder is indexed only when asked


@dataclass
class _Order:
    """What has been asked for since the last update began."""

    paths: set[str] = field(default_factory=set)
    rescan: bool = False
    force: bool = False


class Folder:
    def __init__(self, root: Path, name: str, needs: Needs, is_guess: bool = False) -> None:
        """`is_guess`: the editor took its current folder, which the user may not mean."""
        self.root, self._needs = root, needs
        self._real = Path(os.path.realpath(root))
        self._cache_dir = cache_dirs.cache_dir_of(self._real)
        repository = Repository(self._cache_dir.name, name, lambda path: (root / path).as_uri())
        self._was_stored = os.path.isdir(self._cache_dir)  # noqa: PTH112
        self._refusal = ""  # why it is not indexed until the user asks
        if is_too_wide(self._real) and not self._was_stored:
            self._refusal = "is a home folder or a disk's root"
        elif is_guess and not (is_in_project(self._real) or cache_dirs.was_asked(self._cache_dir)):
            self._refusal = "is in no repository or project"
        tree, is_loading = Tree(root, needs.settings(root).index), self._was_stored and needs.watch
        self.state = FolderState(
            root, repository, IndexReader(), tree, None, is_loading, not self._refusal
        )
        self._loaded = threading.Event()
        self._loaded_by = time.monotonic() + _LOADING_SECONDS
        self._index: Index | None = None
        self._listing = Listing()
        self._counted: dict[str, str] | None = None
        self._watcher: Watcher | None = None
        self._stopped = threading.Event()
        self._wake = threading.Condition()
        self._order = _Order(rescan=True)
        self._asked, self._served = int(needs.watch), 0
        self._fault: IflyError | None = None
        threading.Thread(target=self._keep, name="ifly-index", daemon=True).start()

    def loaded_state(self) -> FolderState:
        self._loaded.wait(max(self._loaded_by - time.monotonic(), 0))
        return self.state

    def refresh(self, paths: Iterable[str] | None = None, force: bool = False) -> int:
        """Look at these paths again, or at everything. Gives a ticket for `wait`."""
        with self._wake:
            self._order.paths.update(paths or ())
            self._order.rescan |= paths is None
            self._order.force |= force
            self._asked += 1
            self._wake.notify_all()
            return self._asked

    def reindex(self, force: bool) -> int:
        """Asked for by the user, so any folder is indexed."""
        self._refusal = ""
        cache_dirs.claim(self._cache_dir, self._real)
        cache_dirs.note_asked(self._cache_dir)
        return self.refresh(force=force)

    def take_changes(self) -> Changes:
        """What has changed since the last call, or since the stored index was loaded."""
        with self._wake:
            before, self._counted = self._counted or {}, digests(self.state.index)
            return Changes.between(before, self._counted)

    def wait(self, ticket: int, cancelled: threading.Event) -> None:
        with self._wake:
            while self._served < ticket and not self._stopped.is_set():
                if cancelled.is_set():
                    raise Cancelled
                self._wake.wait(0.1)
        if self._fault:
            raise type(self._fault)(str(self._fault))

    def close(self) -> None:
        self._stopped.set()
        self._loaded.set()
        self.refresh(())

    def _keep(self) -> None:
        while not self._stopped.is_set():
            with self._wake:
                self._wake.wait_for(lambda: self._asked > self._served)
                ticket, order, self._order = self._asked, self._order, _Order()
            order.rescan |= self._fault is not None
            try:
                if not self._stopped.is_set():
                    self._update(order)
                self._fault = None
            except Exception as error:
                if not self._stopped.is_set():
                    self._fail(error)
            self._end_loading()
            with self._wake:
                self._served = ticket
                self._wake.notify_all()
        if self._watcher:
            self._watcher.stop()

    def _end_loading(self) -> None:
        self.state = replace(self.state, is_loading=False)
        self._loaded.set()

    def _fail(self, error: Exception) -> None:
        if not isinstance(error, IflyError):
            _log.error("Indexing %s failed", self.root, exc_info=error)
        fault = IflyError(f"Indexing {self.root} failed: {error}")
        fault = InputError(error) if isinstance(error, InputError) else fault
        self._fault, self.state = fault, replace(self.state, notices=(str(fault),))

    def _update(self, order: _Order) -> None:
        if self._refusal:
            notice = (
                f"{self.root} {self._refusal}, and is not indexed unasked: "
                "run `ifly-ls index` or reindex from your editor."
            )
            model = self._needs.model(self.state.model)
            self.state = replace(self.state, model=model, ready=True, notices=(notice,))
            return
        if (real := Path(os.path.realpath(self.root))) != self._real:
            self._move_to(real)
            order.rescan = True
        tree, only, stored = self.state.tree, None, None
        if self._index is None and self._was_stored:  # it is read while the folder is scanned
            place, encoding = self._cache_dir, tree.settings.encoding
            stored = in_background(lambda: Index(place, self._needs.model(None), encoding))
        elif self._index is None:
            warm_up(for_many=True)
        if not order.rescan:
            only = tree.revise(self._listing, order.paths)
        if only is None:
            tree = self._scan()
        if tree.exclusions.fault:  # the stored index stays, for when the rules are whole again
            self.state = replace(self.state, index=IndexReader(), ready=True)
            raise InputError(tree.exclusions.fault)
        if stored:
            self._index, only = stored.result(), None
        model = self._needs.model(self._index.model if self._index else None)
        encoding = tree.settings.encoding
        if self._index is None or (model, encoding) != (self._index.model, self._index.encoding):
            self._index, only = Index(self._cache_dir, model, encoding), None
        if self._counted is None or order.force:
            self._counted = {} if order.force else digests(self._index.reader)
        if only != [] and not self._stopped.is_set():
            self._catch_up(self._index, tree, only, order.force)

    def _move_to(self, real: Path) -> None:
        """The root is a link, and now leads elsewhere."""
        if self._watcher:
            self._watcher.stop()
        self._real, self._cache_dir = real, cache_dirs.cache_dir_of(real)
        self._index = self._watcher = None
        self.state = replace(self.state, index=IndexReader(), ready=False)

    def _scan(self) -> Tree:
        if self._needs.watch and not self._watcher:
            self._watcher = watch(self._real, self.refresh, self._is_outdated)
        tree = Tree(self.root, self._needs.settings(self.root).index, self.state.tree)
        if self._watcher:
            self._listing = tree.scan(self._watcher.follow)
            self._watcher.keep(self._listing.folders)
        else:
            self._listing = tree.scan()
        url, branch = git.origin(self._real)
        repository = replace(self.state.repository, url=url, branch=branch)
        self.state = replace(
            self.state, tree=tree, repository=repository, is_indexed=True, is_whole=False
        )
        return tree

    def _is_outdated(self) -> bool:
        return self._served == self._asked and self.state.tree.is_outdated()

    def _catch_up(self, index: Index, tree: Tree, only: list[str] | None, force: bool) -> None:
        before = self.state
        listing, title = self._listing, f"Indexing {self.state.repository.name}".rstrip()

        def publish(reader: IndexReader) -> None:
            # An index for a new model replaces the one in use only when it is whole.
            if not self.state.ready or self.state.model is index.model:
                notices = (_CATCHING_UP,) if self.state.ready and not force else ()
                self.state = replace(
                    self.state, index=reader, model=index.model, is_whole=False, notices=notices
                )
            self._end_loading()

        if exists := os.path.isdir(self._real):  # noqa: PTH112
            cache_dirs.claim(self._cache_dir, self._real)
        index.update(
            listing.stamps,
            lambda path: listing.refused.get(path) or self._real / path,
            lambda progress: self._needs.report(Progress(title, *progress[1:])),
            self._stopped,
            max_bytes=tree.settings.max_file_bytes,
            force=force,
            publish=publish,
            only=only,
        )
        notices = (
            *index.notices.values(),
            *tree.exclusions.notices,
            *(self._watcher.notices if self._watcher else ()),
        )
        if not exists:
            notices += (f"The folder {self.root} does not exist.",)
        self.state = replace(
            self.state,
            index=index.reader,
            model=index.model,
            ready=True,
            is_whole=True,
            notices=notices,
        )
        self._end_loading()
        self._needs.indexed(before, self.state)
        del before
        memory.release()  # the index that was replaced has only now been let go
