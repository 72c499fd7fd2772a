"""The completion prompt for a cursor."""

from dataclasses import dataclass

from ifly_ls.completion.cut import Shares, Window
from ifly_ls.completion.packing import Packer
from ifly_ls.completion.parts import Excerpt, similar_text
from ifly_ls.completion.retrieval.findings import retrieve
from ifly_ls.completion.templates import WORDINGS
from ifly_ls.core.positions import Position
from ifly_ls.workspace.document import Document
from ifly_ls.workspace.snapshot import Snapshot
from ifly_ls.workspace.workspace import Workspace


@dataclass(frozen=True)
class Prompt:
    path: str
    language: str
    wording: str
    prefix: str
    suffix: str
    structure: str
    imports: str
    outlines: list[Excerpt]  # those of `imports`, without their frames
    excerpts: list[Excerpt]
    cached: bool

    @property
    def template(self) -> str:
        return "COMPLETE_CODE_VUE" if self.language == "vue" else "COMPLETE_CODE"

    @property
    def similar(self) -> str:
        return similar_text(self.excerpts)

    @property
    def text(self) -> str:
        structure = None if self.language == "vue" else self.structure
        return WORDINGS[self.wording].fill(
            structure, self.imports, self.similar, self.suffix, self.prefix
        )


def build(
    workspace: Workspace, snapshot: Snapshot, document: Document, cursor: Position, budget: int
) -> Prompt:
    wording, has_structure = (
        snapshot.settings_for(document).context.template,
        document.language != "vue",
    )
    room = budget - len(WORDINGS[wording].fill("" if has_structure else None, "", "", "", ""))
    shares = Shares.of(room)
    window = Window.around(document.lines, cursor, shares.prefix, shares.suffix)
    findings = retrieve(workspace, snapshot, document, cursor)
    scene = findings.site.scene

    # Each part first fills its own share; then what is left goes to whatever is worth most.
    packer = Packer(findings, window, wording, has_structure)
    packer.lead(shares.outlines, shares.similar)
    packer.pack(shares.outlines, shares.similar, room)
    packer.fill(shares.outlines, 0)
    packer.pack(room, room, room - window.size)
    window = window.widened(
        document.lines,
        cursor,
        room
        - window.size
        - max(
            packer.size,
            min(packer.outlines.size + shares.similar, room - window.size)
            if packer.excerpts.size
            else 0,
        ),
    )
    packer.see(window)
    packer.fill(room - window.size - max(packer.excerpts.size, shares.similar), 0)
    packer.fill(0, room - window.size - packer.outlines.size)
    packer.fill(room - window.size - packer.excerpts.size, 0)
    window = window.widened(document.lines, cursor, room - window.size - packer.size)
    packer.see(window)

    files = {*packer.outlines.kept, *packer.excerpts.rows} - {scene.file}
    if fresher := snapshot.without_stale((scene.shards, file) for file in files):
        prompt = build(workspace, fresher, document, cursor, budget)
        snapshot.remarks.extend(fresher.remarks)
        return prompt
    imports = packer.import_order()
    return Prompt(
        path=scene.parse.file.path,
        language=document.language,
        wording=wording,
        prefix=window.prefix,
        suffix=window.suffix,
        structure=packer.outlines.text(scene.file) if scene.file in packer.outlines.kept else "",
        imports="\n\n".join(map(packer.outlines.text, imports)),
        outlines=list(map(packer.outlines.excerpt, imports)),
        excerpts=packer.excerpts.excerpts(),
        cached=findings.cached,
    )
