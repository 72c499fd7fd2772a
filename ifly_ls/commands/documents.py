"""Document collections: on the team server if there is one, else in the embedded catalog."""

from pathlib import Path
from typing import Annotated

from msgspec import Meta
from msgspec.structs import asdict, replace

from ifly_ls.catalog.records import DOCUMENTS, Added, Collection, File, NotFound, label
from ifly_ls.commands.backends import backends
from ifly_ls.commands.table import Call, command
from ifly_ls.core.errors import Cancelled, IflyError
from ifly_ls.core.progress import Progress
from ifly_ls.core.records import Record
from ifly_ls.knowledge.document_names import FullNames, SharedNames
from ifly_ls.net.urls import redacted
from ifly_ls.privacy.exclusions import is_surely_excluded
from ifly_ls.team.client import OWN, Manifest, TeamClient, TeamError
from ifly_ls.team.push import batched

_UPLOAD_SECONDS = 300


class AddArguments(Record, frozen=True):
    name: str
    paths: Annotated[tuple[str, ...], Meta(min_length=1)]
    local: bool = False


class ListArguments(Record, frozen=True):
    name: str | None = None


class RemoveArguments(Record, frozen=True):
    name: str
    paths: tuple[str, ...] = ()


class Listed(Record, frozen=True):
    collections: list[Collection]
    paths: list[str]  # of the collection that was named
    notices: list[str]


@command("ifly.docs.add", AddArguments)
def add(call: Call, arguments: AddArguments) -> Added:
    """Copy the text of files, folders and pages into a collection. Adding again updates."""
    from ifly_ls.knowledge.intake import place_of, read_all

    name = label("name", arguments.name)
    team = None if arguments.local else TeamClient.of(call.snapshot.settings)
    places = [place_of(path, _root(call)) for path in arguments.paths]
    names = _shared_names(team, name) if team else FullNames()
    settings = call.snapshot.settings.index
    files, failed, notices = read_all(places, names, settings, call.report, call.cancelled)
    if not files:
        return Added(None, [], failed=failed, notices=notices)
    if team:
        added = _upload(call, team, name, files)
    else:
        added = call.session.catalog.created().add_documents(name, files, call.report)

    notices += added.notices
    if collection := added.collection:
        folders = {f"{names.name(place)}/": place for place in places if isinstance(place, Path)}
        met = {one.path for group in (files, failed) for one in group}
        collection, told = _settle_unmet(call, collection, folders, met)
        notices += told
    return replace(added, collection=collection, failed=failed + added.failed, notices=notices)


@command("ifly.docs.list", ListArguments, bare="name")
def list_documents(call: Call, arguments: ListArguments) -> Listed:
    """The collections; with a name, that one and the paths in it."""
    if arguments.name:
        found = _find(call, arguments.name)
        return Listed([found], _paths(call, found), [])
    listed = Listed([], [], [])
    for backend in backends(call):
        try:
            listed.collections.extend(backend.collections(DOCUMENTS))
        except IflyError as error:
            if not call.snapshot.settings.team.url:
                raise
            listed.notices.append(str(error))
    return listed


@command("ifly.docs.remove", RemoveArguments, bare="name")
def remove(call: Call, arguments: RemoveArguments) -> Collection:
    """Delete a collection, or with `paths` only those documents and folders of it."""
    found = _find(call, arguments.name)
    held = _paths(call, found) if arguments.paths else []
    names = _shared_names(_team(call), found.id) if found.team else FullNames()
    meant = (_meant(call, found, names, held, path) for path in arguments.paths)
    paths = sorted({path for group in meant for path in group})
    return _removed(call, found, paths)


def _removed(call: Call, collection: Collection, paths: list[str]) -> Collection:
    """No paths means the whole collection."""
    if collection.team:
        request = {"id": collection.id, "paths": paths or None}
        removed = _team(call).get(Collection, f"{OWN}/collections/remove", request, timeout=60)
        return replace(removed, team=True)
    library = call.session.catalog.created()
    return library.remove_files(collection.id, paths) if paths else library.remove(collection.id)


def _settle_unmet(
    call: Call, collection: Collection, folders: dict[str, Path], met: set[str]
) -> tuple[Collection, list[str]]:
    """Of the stored documents that their folders no longer gave, the excluded ones go."""
    unmet = {
        path: folder / path.removeprefix(prefix)
        for path in _paths(call, collection)
        for prefix, folder in folders.items()
        if path.startswith(prefix) and path not in met
    }
    patterns = call.snapshot.settings.index.exclude
    excluded = [path for path, file in unmet.items() if is_surely_excluded(file, patterns)]
    notices = [f"{path} is excluded, and was removed from {collection.name}." for path in excluded]
    notices += [
        f"{path} is no longer in its folder; it stays until `ifly-ls docs remove`."
        for path in sorted(unmet.keys() - excluded)
    ]
    return _removed(call, collection, excluded) if excluded else collection, notices


def _upload(call: Call, team: TeamClient, name: str, files: list[File]) -> Added:
    from ifly_ls.catalog.admitting import as_shown, hidden_in

    pairs = [(file, shown) for file in files if (shown := as_shown(file))]
    total = Added(None, [], notices=[notice for pair in pairs for notice in hidden_in(*pair)])
    for batch in batched(asdict(shown) for _, shown in pairs):
        if call.cancelled.is_set():
            raise Cancelled
        call.report(Progress("Uploading", len(total.added) + len(total.failed), len(files)))
        request = {"name": name, "documents": batch}
        reply = team.get(Added, f"{OWN}/documents/upload", request, timeout=_UPLOAD_SECONDS)
        total = Added(
            replace(reply.collection, team=True) if reply.collection else total.collection,
            total.added + reply.added,
            total.replaced + reply.replaced,
            total.failed + reply.failed,
            total.notices + reply.notices,
        )
    call.report(Progress("Uploading", len(files), len(files)))
    return total


def _shared_names(team: TeamClient, ref: str) -> SharedNames:
    request = {"id": ref, "kind": "documents"}
    try:
        return SharedNames(team.get(Manifest, f"{OWN}/collections/manifest", request).origins)
    except TeamError as error:
        if error.status not in (400, 404):  # it is new, or only colleagues have one of that name
            raise
        return SharedNames({})


def _find(call: Call, name: str) -> Collection:
    for backend in backends(call):
        if (found := backend.find(name, DOCUMENTS)) and found.kind in DOCUMENTS:
            return found
    raise NotFound(f"name: there is no document collection {name[:200]!r}.")


def _paths(call: Call, collection: Collection) -> list[str]:
    if collection.team:
        request = {"id": collection.id}
        return sorted(_team(call).get(Manifest, f"{OWN}/collections/manifest", request).files)
    return sorted(call.session.catalog.created().manifest(collection.id))


def _meant(
    call: Call, collection: Collection, names: FullNames, held: list[str], text: str
) -> list[str]:
    """A document is named as the collection lists it, or as it was named when it was added."""
    from ifly_ls.knowledge.intake import place_of

    place = place_of(text, _root(call))
    for name in (text, names.name(place) if isinstance(place, Path) else redacted(place)):
        if meant := [path for path in held if path == name or path.startswith(f"{name}/")]:
            return meant
    raise NotFound(f"paths: {collection.name} holds no {redacted(text)[:200]!r}.")


def _root(call: Call) -> Path:
    return next((folder.root for folder in call.snapshot.folders), None) or Path.cwd()


def _team(call: Call) -> TeamClient:
    return TeamClient(call.snapshot.settings.team)
