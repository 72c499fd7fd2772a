"""Everything that retrieval has to say about one cursor."""

from dataclasses import dataclass
from functools import cached_property

from ifly_ls.completion.retrieval import candidates, lines, symbols
from ifly_ls.completion.retrieval.candidates import SimilarCodeCache
from ifly_ls.completion.retrieval.scene import Scenes
from ifly_ls.completion.retrieval.site import Site
from ifly_ls.core import metrics
from ifly_ls.core.positions import Position
from ifly_ls.workspace.document import Document
from ifly_ls.workspace.snapshot import Snapshot
from ifly_ls.workspace.workspace import Workspace

_SHORTEST_QUERY = 20  # non-blank characters


@dataclass(frozen=True)
class Findings:
    site: Site
    lines: lines.Lines
    has_query: bool  # there is enough code at the cursor for anything to be like it
    cached: bool

    @cached_property
    def symbols(self) -> symbols.Symbols:
        return symbols.shortlist(self.site, self.lines)


def retrieve(
    workspace: Workspace, snapshot: Snapshot, document: Document, cursor: Position
) -> Findings:
    scene = workspace.service(Scenes).of(snapshot, document, cursor.line)
    with workspace.metrics.timed(metrics.SIMILAR):
        site = Site(scene, document.lines, cursor)
        has_query = len("".join(site.query.split())) >= _SHORTEST_QUERY
        # What was found in half an index is not worth keeping.
        may_cache = has_query and snapshot.ready and not snapshot.patient
        cache = workspace.service(SimilarCodeCache)
        held = cache.get(document.uri, site.query) if may_cache else None
        chunks = candidates.locate(scene.shards, held or [])
        cached = held is not None and len(chunks) == len(held)
        if has_query and not cached:
            found = candidates.find(site, snapshot.model)
            chunks = candidates.locate(scene.shards, found)
            if may_cache:
                cache.put(document.uri, site.query, found)
        return Findings(site, lines.shortlist(site, chunks), has_query, cached)
