"""Which lines of the workspace are like the one about to be written."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from ifly_ls.completion.context.cursor import CursorContext
from ifly_ls.completion.context.line import OFFSETS, LineContext
from ifly_ls.completion.retrieval.chunks import Chunk
from ifly_ls.completion.retrieval.line_features import (
    FEATURES,
    OFFSET_WEIGHTS,
    Candidates,
    shortlist,
    with_typed,
)
from ifly_ls.index.arrays import Array, Tally, concat_ranges, rarest, top_k
from ifly_ls.ranking.network import Features, Network

NETWORK = Network(Path(__file__).with_name("fitted") / "lines.npz", FEATURES)

# These bound the work, so that a prompt takes as long in a repository of any size.
_OWN_ROWS = 1500  # on either side; the rest of a long file is found like any other
_CHUNK_ROWS = 70
_RELATED_ROWS = 3000
_ALIGNED, _ALIGNED_TOKENS = 400, 6000
_TYPED, _TYPED_TOKENS = 80, 1000
_NEIGHBOURS = np.arange(-5, 4)  # the rows around a line that its features look at


@dataclass(frozen=True)
class ScoredLines:
    candidates: Candidates
    features: Features

    @cached_property
    def _probabilities(self) -> Array:
        return NETWORK.probabilities(self.features)

    @property
    def near_copy(self) -> Array:
        """The probability that a line is nearly the missing one."""
        return self._probabilities[0, :]

    @property
    def reused(self) -> Array:
        """The probability that the missing line has one given phrase of a line."""
        return self._probabilities[1, :]


class LineSearch:
    """Made once for a line, since most candidates do not depend on what is typed on it."""

    def __init__(self, around: LineContext, chunks: list[tuple[int, Chunk]]) -> None:
        self.around, self.chunks = around, chunks
        current, index = around.file, around.file.index
        starts = index.starts("line")
        spans = [(starts[f] + c.first, min(c.last - c.first + 1, _CHUNK_ROWS)) for f, c in chunks]
        firsts, lengths = np.array(spans, np.int64).reshape(-1, 2).T
        scores = np.array([chunk.cosine for _, chunk in chunks], np.float64)
        # Per line of the similar chunks, their cosine.
        self.chunk_scores = Tally(
            concat_ranges(firsts, lengths), scores.repeat(lengths, 0), np.maximum
        )

        first, end = starts[current.number : current.number + 2]
        own, related = first + around.old_row, current.related.files
        pooled = [
            np.arange(max(own - _OWN_ROWS, first), min(own + _OWN_ROWS, end)),
            self.chunk_scores.keys,
            index.items_of(
                "line", related[np.cumsum(index.column("file_line")[related]) < _RELATED_ROWS]
            ),
            _with_neighbours(np.append(_aligned(around), around.edited.keys)),
        ]
        self._candidates = shortlist(around, np.concatenate(pooled), self.chunk_scores)
        self._known = Tally(self._candidates.numbers)

    def at(self, cursor: CursorContext) -> ScoredLines:
        """With the lines that share names with the typed text."""
        following = Tally(cursor.file.index.lines_of(cursor.followers))
        typed, lines = _like_typed(cursor, following), self._candidates
        if len(new := typed[self._known[typed] == 0]):
            lines = lines.joined(
                shortlist(self.around, _with_neighbours(new), self.chunk_scores, Tally(new))
            )
        return ScoredLines(lines, with_typed(cursor, lines, following))


def _with_neighbours(lines: Array) -> Array:
    return (lines[:, None] + _NEIGHBOURS).ravel()


def _aligned(around: LineContext) -> Array:
    """Lines at the same distance from a rare name as the cursor, such as two below `connect`."""
    current, index, present = around.file, around.file.index, around.names.values[:, :-1]
    chosen = rarest(around.name_counts * present.any(1), _ALIGNED_TOKENS)
    tokens, which = index.holding("token_name", around.names.keys[chosen])
    lines, idf = index.lines_of(tokens), current.idf(around.name_counts[chosen])
    hit, slot = np.nonzero(present[chosen][which])
    distances = np.array([around.neighbour(offset).distance for offset in OFFSETS])
    weights = OFFSET_WEIGHTS / np.sqrt(np.maximum(present.sum(0), 1))
    votes = Tally(lines[hit] - distances[slot], idf[which[hit]] * weights[slot])
    return _most_voted(around, votes, _ALIGNED)


def _like_typed(cursor: CursorContext, following: Tally) -> Array:
    index, names = cursor.file.index, cursor.names
    chosen = rarest(index.count("token_name", names.keys), _TYPED_TOKENS)
    tokens, which = index.holding("token_name", names.keys[chosen])
    lines = np.append(index.lines_of(tokens), following.keys)
    weights = np.append(names.values[chosen][which], np.full(len(following.keys), 0.4))
    return _most_voted(cursor.line, Tally(lines, weights), _TYPED)


def _most_voted(around: LineContext, votes: Tally, count: int) -> Array:
    current = around.file
    lines = votes.keys.clip(0, current.index.size("line") - 1)
    likeness = current.related.likeness[current.index.file_of("line", lines)]
    # Equal votes are told apart by the line's text, not by where the index happens to hold it.
    tiebreak = current.index.take("line_key", lines) / 2.0**44
    return lines[top_k(votes.values * (1 + likeness) + tiebreak, count)]
