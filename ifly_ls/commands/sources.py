"""Which repositories a search reaches: the workspace's folders, added ones, and the team's."""

from collections.abc import Sequence

from ifly_ls.catalog.records import CODE, Collection, Status
from ifly_ls.commands.table import Call
from ifly_ls.core.errors import InputError
from ifly_ls.search.engine import SearchSource
from ifly_ls.search.filters import Filters
from ifly_ls.search.hits import Hit

WORKSPACE, EVERYTHING = ".", "*"
_UNASKED_SECONDS, _ASKED_SECONDS = 2, 10


def sources(call: Call, repo_ids: Sequence[str]) -> list[SearchSource]:
    """The indexes on this machine: those named by id or name, else the workspace's folders."""
    folders, added, unknown = _resolve(call, repo_ids)
    if unknown and not call.snapshot.settings.team.url:
        raise InputError(f"repoIds: there is no repository {unknown[0]}.")
    for collection in added:
        if collection.status is not Status.READY:
            effect = "its last index serves" if collection.update_time else "it has no index yet"
            call.view.notice(f"{collection.name}: {collection.state}, so {effect}.")
    local = call.session.catalog
    return folders + [local.source(c, call.report) for c in added if c.update_time]


def remote_hits(
    call: Call, query: str, filters: Filters, repo_ids: Sequence[str], most: int
) -> tuple[list[Hit], int]:
    """The team's first hits, and how many there are in all. A server that fails costs a notice."""
    if not call.snapshot.settings.team.url:  # a search from a shell is spared these imports
        return [], 0
    from ifly_ls.team.client import TeamClient, TeamError, TeamRefusal
    from ifly_ls.team.push import without_copies

    team = TeamClient(call.snapshot.settings.team)
    named = _resolve(call, repo_ids)[2]
    if repo_ids and not named and EVERYTHING not in repo_ids:
        return [], 0
    scope = {"repoIds": named}
    if not repo_ids or EVERYTHING in repo_ids:
        scope = without_copies((folder.repository, folder.root) for folder in call.snapshot.folders)
    try:
        seconds = _ASKED_SECONDS if repo_ids else _UNASKED_SECONDS
        page = team.search(
            query, most, seconds, languages=filters.languages, paths=filters.paths, **scope
        )
    except TeamError as error:
        if isinstance(error, TeamRefusal) and error.status == 404 and named:
            raise InputError(f"repoIds: {error}") from None
        call.view.notice(str(error))
        return [], 0
    return page.content, page.total


def _resolve(
    call: Call, repo_ids: Sequence[str]
) -> tuple[list[SearchSource], list[Collection], list[str]]:
    """The folders and the added repositories that are meant, and the names that fit neither."""
    folders = call.view.sources_to_show
    wanted = set(repo_ids)
    if wanted and not wanted & {WORKSPACE, EVERYTHING}:
        folders = [s for s in folders if {s.repository.id, s.repository.name} & wanted]
    known = {WORKSPACE, *(s.repository.id for s in folders)}
    # A folder and an added repository can have one name; then it means both.
    library = call.session.catalog.existing() if wanted - known else None
    added = [
        collection
        for collection in (library.collections(CODE) if library else [])
        if {collection.id, collection.name, EVERYTHING} & wanted
    ]
    known |= {EVERYTHING, *(s.repository.name for s in folders)}
    known |= {label for collection in added for label in (collection.id, collection.name)}
    return folders, added, [name for name in repo_ids if name not in known]
