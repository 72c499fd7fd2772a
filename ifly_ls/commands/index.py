"""The state of the index."""

from ifly_ls.commands.table import Call, NoArguments, command
from ifly_ls.completion.builtin.service import AtWork
from ifly_ls.core.records import Record
from ifly_ls.syntax.catalogue import outlined, table
from ifly_ls.workspace.snapshot import Snapshot


class ReindexArguments(Record, frozen=True):
    force: bool = False


class Reindexed(Record, frozen=True):
    added: int
    modified: int
    deleted: int
    files: int
    chunks: int
    notices: list[str]


class SkippedFile(Record, frozen=True):
    file_path: str
    reason: str


class ModelInfo(Record, frozen=True):
    name: str
    path: str
    stands_in_for: str | None  # the model that the hub refused


class FolderInfo(Record, frozen=True):
    id: str
    name: str
    uri: str


class Status(Record, frozen=True):
    ready: bool
    files: int
    chunks: int
    skipped: list[SkippedFile]
    model: ModelInfo | None
    suggestions: AtWork
    metrics: dict[str, dict[str, float]]
    folders: list[FolderInfo]
    notices: list[str]


class IndexedLanguage(Record, frozen=True):
    id: str
    title: str


class Languages(Record, frozen=True):
    indexed: list[IndexedLanguage]
    list: list[str]


@command("ifly.reindex", ReindexArguments)
def reindex(call: Call, arguments: ReindexArguments) -> Reindexed:
    """Bring the index up to date with the disk."""
    changes = call.session.reindex(arguments.force, call.cancelled)
    now = call.session.workspace.snapshot()
    return Reindexed(*changes, *_size(now), now.notices)


@command("ifly.status")
def status(call: Call, arguments: NoArguments) -> Status:
    """What is indexed, what was skipped and why."""
    states = call.snapshot.folders
    files, chunks = _size(call.snapshot)
    skipped = {(f.path, f.fault) for state in states for _, f in state.index.files() if f.fault}
    listed = {path for path, _ in skipped}
    for document in call.snapshot.documents:
        parse = call.view.parse_unsaved(document)
        if (
            parse
            and parse.file.path not in listed
            and (reason := parse.refusal or parse.file.fault)
        ):
            skipped.add((parse.file.path, reason))
    model = call.session.embedder.model_for_index(None, may_wait=False)
    return Status(
        ready=call.snapshot.ready,
        files=files,
        chunks=chunks,
        skipped=[SkippedFile(*pair) for pair in sorted(skipped)],
        model=ModelInfo(model.name, str(model.path), model.stands_in_for) if model else None,
        suggestions=call.session.builtin.at_work(call.snapshot.settings.completion),
        metrics=call.session.metrics.report(),
        folders=[FolderInfo(s.repository.id, s.repository.name, s.root.as_uri()) for s in states],
        notices=call.view.notices,
    )


@command("ifly.languages")
def languages(call: Call, arguments: NoArguments) -> Languages:
    """The languages that are in the index, and those that have outlines."""
    files = (file for folder in call.snapshot.folders for _, file in folder.index.files())
    ids = sorted({file.language for file in files if file.digest})
    indexed = [IndexedLanguage(id, table(id).title) for id in ids]
    return Languages(indexed, [language.id for language in outlined()])


def _size(snapshot: Snapshot) -> tuple[int, int]:
    """The files and chunks in the index."""
    indexes = [folder.index for folder in snapshot.folders]
    files = sum(bool(file.digest) for index in indexes for _, file in index.files())
    return files, sum(index.chunk_count for index in indexes)
