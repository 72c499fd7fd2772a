"""The folders and open documents, which change while ifly-ls runs. Requests read snapshots."""

import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ifly_ls.core import metrics
from ifly_ls.core.errors import InputError
from ifly_ls.core.memo import once
from ifly_ls.core.progress import Report
from ifly_ls.index.batches import PARSERS
from ifly_ls.index.index import Changes
from ifly_ls.workspace import git
from ifly_ls.workspace.cache_dirs import clear_abandoned
from ifly_ls.workspace.configuration import Configuration
from ifly_ls.workspace.document import Document
from ifly_ls.workspace.edit_recorder import EditRecorder
from ifly_ls.workspace.embedder import Embedder
from ifly_ls.workspace.folder import Folder, FolderState, Needs
from ifly_ls.workspace.overlays import Overlays
from ifly_ls.workspace.parsing import Parses
from ifly_ls.workspace.snapshot import Snapshot, locate
from ifly_ls.workspace.uncommitted import as_committed, changed_files

if TYPE_CHECKING:
    from ifly_ls.libraries.libraries import Libraries

_CLEARING_SECONDS = 2  # a command may end before old caches are cleared; an editor never waits


class Workspace:
    def __init__(
        self,
        configuration: Configuration,
        embedder: Embedder,
        measures: metrics.Metrics,
        report: Report,
        watch: bool,
    ) -> None:
        """With `watch` the folders are indexed at once and follow the disk; without, when asked."""
        self.parses = Parses(measures)
        self.overlays = Overlays()
        self._configuration, self._embedder, self._metrics = configuration, embedder, measures
        self._lock = threading.RLock()
        # These three are replaced, never changed, since snapshots share them.
        self._folders: dict[Path, Folder] = {}
        self._documents: dict[str, Document] = {}
        self._saved: dict[str, str] = {}
        self._edits = EditRecorder()
        self._listeners: list[Callable[[FolderState], None]] = []
        model = partial(embedder.model_for_index, may_wait=not watch)
        self._needs = Needs(configuration.read, model, report, self._indexed, watch)
        if watch:
            embedder.on_loaded = self._embed_anew
        clearing = threading.Thread(target=clear_abandoned, name="ifly-clear", daemon=True)
        clearing.start()
        clearing.join(0 if watch else _CLEARING_SECONDS)

    @once
    def libraries(self) -> "Libraries":
        from ifly_ls.libraries.libraries import Libraries  # a search from a shell needs none

        return Libraries()

    # Folders

    def add_folder(self, root: Path, name: str = "", is_guess: bool = False) -> None:
        with self._lock:
            if root not in self._folders:
                folder = Folder(root, name or root.name, self._needs, is_guess)
                self._folders = self._folders | {root: folder}
                self._place_documents()

    def remove_folder(self, root: Path) -> None:
        with self._lock:
            if folder := self._folders.get(root):
                self._folders = {r: f for r, f in self._folders.items() if r != root}
                folder.close()
                self._configuration.forget(root)
                self.overlays.clear()
                self._place_documents()

    def apply_settings(self) -> None:
        """Index anew the folders whose settings for it have changed."""
        with self._lock:
            for root, folder in self._folders.items():
                if folder.state.tree.settings != self._configuration.read(root).index:
                    folder.refresh()

    def refresh(self, root: Path, paths: Iterable[str]) -> None:
        """Look at these files again, sooner than the watcher would tell, and where it cannot."""
        if folder := self._folders.get(root):
            folder.refresh(paths)

    def reindex(self, force: bool, cancelled: threading.Event) -> Changes:
        """Wait until every index matches the disk. Gives what changed since this was last asked."""
        folders = list(self._folders.values())
        tickets = [folder.reindex(force) for folder in folders]
        for folder, ticket in zip(folders, tickets, strict=True):
            folder.wait(ticket, cancelled)
        changes = [folder.take_changes() for folder in folders]
        return Changes(*map(sum, zip(*changes, strict=True)))

    def wait_until_indexed(
        self, cancelled: threading.Event | None = None, rescan: bool = False
    ) -> None:
        """With `rescan`, also for the changes that the watcher has not reported yet."""
        folders = list(self._folders.values())
        for folder in folders:
            folder.refresh(None if rescan else ())  # its scan need not wait for the model
        self._embedder.wait(cancelled)
        for folder in folders:
            folder.wait(folder.refresh(()), cancelled or threading.Event())

    def on_indexed(self, listener: Callable[[FolderState], None]) -> None:
        """Called on the indexing thread whenever a folder's index has caught up with the disk."""
        self._listeners.append(listener)

    def _embed_anew(self) -> None:
        for folder in self._folders.values():
            folder.refresh(())

    def _indexed(self, before: FolderState, state: FolderState) -> None:
        # An editor that reloads a changed file sends an edit and no save.
        for document in self._documents.values():
            root, path = locate(document.uri, [state.root])
            if root and any(
                s.index.find(path, document.digest) is not None for s in (before, state)
            ):
                self._mark_saved(document)
        if self._needs.watch and not before.ready:  # the folder's first index
            for committed, document in changed_files(state):
                with self._lock:
                    self._edits.stand_in(committed, document, self.opened(document.uri))
        head = git.head(state.root) if self._needs.watch else ""
        with self._lock:
            edited = self._edits.moved_head(state.root, head)
        in_commit = as_committed(state, edited)
        with self._lock:
            self._edits.committed(in_commit)
            self._edits.follow_disk(self.snapshot())
        self.overlays.clear()
        for listener in self._listeners:
            listener(state)

    # Documents

    def opened(self, uri: str) -> Document | None:
        return self._documents.get(uri)

    def update(self, uri: str, document: Document | None) -> None:
        """Every change of a document arrives here: it was opened, edited, or (None) closed."""
        with self._lock:
            documents = dict(self._documents)
            before = documents.pop(uri, None)
            if document is None:
                self._saved = {u: digest for u, digest in self._saved.items() if u != uri}
                self.parses.forget(uri)
            else:
                documents[uri] = document = self.snapshot().placed(document)
                self.parses.follow(document, self._locate(document)[1])
            if document and before:
                self._edits.changed(before, document, self.snapshot())
            elif document:
                self._edits.opened(document)
                self._metrics.count(metrics.OPEN)
                with suppress(InputError):  # it is not on disk
                    self._mark_saved(self.snapshot().read(uri))
            self._documents = documents

    def saved(self, document: Document) -> None:
        with self._lock:
            self._edits.saved(document)
        self._mark_saved(document)
        root, path = self._locate(document)
        if root:
            self.refresh(root, [path])

    def _mark_saved(self, document: Document) -> None:
        with self._lock:
            if self._saved.get(document.uri) != document.digest:
                self._saved = self._saved | {document.uri: document.digest}

    def _locate(self, document: Document) -> tuple[Path | None, str]:
        return locate(document.uri, list(self._folders))

    def _place_documents(self) -> None:
        placed = self.snapshot().placed
        self._documents = {uri: placed(document) for uri, document in self._documents.items()}
        for document in self._documents.values():
            self.parses.follow(document, self._locate(document)[1])

    # Requests

    def snapshot(self) -> Snapshot:
        """The workspace as it is now. Never waits."""
        return Snapshot(
            settings=self._configuration.settings,
            folder_settings=self._configuration.by_root,
            opened=self._documents,
            saved=self._saved,
            folders=tuple(folder.state for folder in self._folders.values()),
            history=self._edits.history,
            loaded_model=self._embedder.model,
            model_notices=tuple(self._embedder.notices),
        )

    def with_stored_indexes(self, snapshot: Snapshot) -> Snapshot:
        """After a restart, an answer from the stored index is worth a moment's wait."""
        loading = {state.root for state in snapshot.folders if state.is_loading}
        states = {root: f.loaded_state() for root, f in self._folders.items() if root in loading}
        if not states:
            return snapshot
        folders = tuple(states.get(state.root, state) for state in snapshot.folders)
        return replace(snapshot, folders=folders, model_notices=tuple(self._embedder.notices))

    def close(self) -> None:
        for folder in self._folders.values():
            folder.close()
        if "libraries" in vars(self):
            self.libraries.close()
        self.parses.close()
        PARSERS.stop_idle()
