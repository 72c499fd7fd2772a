"""The completion prompt for a cursor: which part gets which room, and in what order."""

from dataclasses import replace
from functools import partial

from ifly_ls.completion.prompt import formats, seeds
from ifly_ls.completion.prompt.budget import Shares, Window
from ifly_ls.completion.prompt.excerpts import Excerpts, ScoredRows
from ifly_ls.completion.prompt.formats import CHAT, PREFIX
from ifly_ls.completion.prompt.gain import MarginalGain
from ifly_ls.completion.prompt.members import Members
from ifly_ls.completion.prompt.outlines import Outlines
from ifly_ls.completion.prompt.packer import ContextPacker, Item
from ifly_ls.completion.prompt.prompt import Excerpt, Prompt
from ifly_ls.completion.prompt.templates import may_show
from ifly_ls.completion.request import CompletionRequest
from ifly_ls.completion.retrieval.retriever import RetrievalResult

# Gains for a character.
_BEATS_FILE = 8e-4  # from here on, an excerpt or a signature helps more than more of the file
_BEATS_LONGER = 2e-4  # and from here on, more than a longer version of a better excerpt
_RELEVANT = 2e-5  # below this it has nothing to do with the cursor, and would be padding
_TEAM_LINES = 12  # of one hit
_BELOW = 0.5  # of the suffix's share, for a model that gets it as an excerpt


def build(
    request: CompletionRequest, retrieved: RetrievalResult, budget: int, format: str
) -> Prompt:
    """At most `budget` characters when written in this format."""
    limit = budget
    while True:
        prompt = _Builder(request, retrieved, limit, format).build()
        # Breaking up the control tokens in the code makes it longer than was reckoned.
        if (excess := len(formats.render(prompt, format)) - budget) <= 0:
            return prompt
        limit -= excess


class _Builder:
    def __init__(
        self, request: CompletionRequest, retrieved: RetrievalResult, budget: int, format: str
    ) -> None:
        self._request, self._retrieved, self._cursor = request, retrieved, retrieved.cursor
        self._budget, self._format = budget, format
        path = self._cursor.file.parse.file.path[-(budget // 4) :]
        self._empty = Prompt(
            path, request.document.language, request.wording, cached=retrieved.cached
        )
        self._room = budget - len(formats.render(self._empty, format))
        self._shares = Shares.of(self._room)
        self._team = _team_excerpts(retrieved, request.wording, self._shares.similar // 3)
        heading = partial(formats.heading_size, format, path)
        self._room -= sum(heading(excerpt.path) + _size(excerpt) for excerpt in self._team)

        # A model that cannot fill in the middle gets the code below the cursor as an excerpt.
        below = self._shares.suffix
        below = min(len(request.text.tail), below) if format == PREFIX else below
        lines, cursor, wording = request.document.lines, self._cursor, request.wording
        self._window = Window.around(lines, request.position, self._shares.prefix, below)
        gain = MarginalGain(retrieved, f"{self._window.prefix}\n{self._window.suffix}")
        self._outlines = Outlines(cursor, gain, wording, None if format == CHAT else heading)
        self._excerpts = Excerpts(cursor, gain, wording, heading)
        self._excerpts.see(self._window)
        has_structure = self._empty.has_structure or format != CHAT
        items: list[Item] = [*seeds.definitions(retrieved, gain.of_symbols, has_structure)]
        items += seeds.similar_lines(retrieved, gain.of_lines)
        self._packer = ContextPacker(items, gain, self._outlines, self._excerpts)
        self._members = Members(cursor, self._outlines, gain, has_structure)
        self._filling = seeds.filling(retrieved) if format == CHAT else []

    def build(self) -> Prompt:
        excerpts, members, shares = self._excerpts, self._members, self._shares
        members.lead(shares.outlines, self._window.first if self._format != CHAT else None)
        for file, row, *_ in seeds.last_edited(self._retrieved):
            excerpts.add(
                ScoredRows(file, excerpts.statements[file].around(row)), shares.similar // 4
            )
        if self._format == CHAT:  # a template's shares are guaranteed
            similar = self._room - shares.prefix - shares.suffix - shares.outlines
            self._packer.pack(_RELEVANT, self._room, shares.outlines, similar)
            members.fill(shares.outlines)
            excerpts.lengthen(similar)
        elif self._format == PREFIX:
            self._add_code_below(int(shares.suffix * _BELOW))
        self._keep_share()
        self._pack(_BEATS_FILE)
        self._widen()
        self._pack(_RELEVANT if self._format == CHAT else _BEATS_LONGER)
        spare = self._room - self._window.size - excerpts.size
        members.fill(spare if self._format == CHAT else min(spare, shares.outlines))
        excerpts.lengthen(self._room - self._window.size - self._outlines.size)
        return self._prompt()

    def _pack(self, least: float) -> None:
        room = self._room - self._window.size
        self._packer.pack(least, room, room, room)

    def _add_code_below(self, room: int) -> None:
        own, first = self._cursor.file.number, self._cursor.line.changed.stop
        rows = range(first, first)
        while longer := self._excerpts.statements[own].next(rows, 1):
            if not self._excerpts.add(ScoredRows(own, rows := range(first, longer.stop)), room):
                return

    def _widen(self) -> None:
        """A wider window takes in excerpts of its own file, which frees more room."""
        lines, position = self._request.document.lines, self._request.position
        while (spare := self._budget - len(formats.render(self._prompt(), self._format))) > 0:
            below = {CHAT: spare * 12 // 50, PREFIX: None}.get(self._format, 0)
            if (wider := self._window.widened(lines, position, spare, below)) == self._window:
                return
            self._window = wider
            self._excerpts.see(wider)
            self._keep_share()

    def _keep_share(self) -> None:
        free = self._room - self._window.size - self._outlines.size
        self._excerpts.fill(self._filling, self._shares.similar, free)

    def _prompt(self) -> Prompt:
        current, outlines = self._cursor.file, self._outlines
        own, imports = current.parse.file.path, self._members.import_order()
        return replace(
            self._empty,
            prefix=self._window.prefix,
            suffix=self._window.suffix,
            structure=outlines.framed(own),
            imports="\n\n".join(map(outlines.framed, imports)),
            outlines=[outlines.excerpt(path) for path in (*imports, own) if path in outlines.shown],
            excerpts=self._team + self._excerpts.listed(),
            files=frozenset({*current.numbers(imports), *self._excerpts.files} - {current.number}),
        )


def _team_excerpts(retrieved: RetrievalResult, wording: str, room: int) -> list[Excerpt]:
    """The best last."""
    kept: list[Excerpt] = []
    for hit in retrieved.team:
        excerpt = Excerpt(hit.path, hit.lines[:_TEAM_LINES], hit.first, hit.score)
        is_safe = all(may_show(line, wording) for line in (hit.path, *excerpt.lines))
        if is_safe and sum(map(_size, [excerpt, *kept])) <= room:
            kept.insert(0, excerpt)
    return kept


def _size(excerpt: Excerpt) -> int:
    return sum(len(line) + 1 for line in excerpt.lines)
