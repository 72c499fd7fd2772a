"""Which lines of the repository are like the one about to be written.

A line is judged mostly by its neighbours: if those above and below it read like the cursor's,
then it stands where the cursor does.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ifly_ls.completion.retrieval.candidates import Candidate
from ifly_ls.completion.retrieval.scorer import likelihoods
from ifly_ls.completion.retrieval.site import OFFSETS, Site
from ifly_ls.index.arrays import Array, Tally, best, distinct, owners, rarest, run_starts, spread

_OWN_ROWS = 600  # on either side; the rest of a long file is found like any other
_CHUNK_ROWS = 70
_RELATIVE_ROWS = 1200
_ANCHORS = 220
_SHORTLIST = 1200
_PULL = np.array([1.6, 1.0, 0.6, 0.4, 0.25, 0.2, 0.8, 0.4, 0.25], np.float32)  # by OFFSETS
_COMMENT_MARKS = np.frombuffer(b"/*#", np.uint8)


@dataclass(frozen=True)
class Lines:
    """A shortlist. Each array has a value for each line."""

    numbers: Array
    files: Array
    rows: Array
    keys: Array
    widths: Array
    features: Array
    names: Array  # of all the lines' tokens
    holders: Array  # the line of each token

    @cached_property
    def _likelihoods(self) -> Array:
        return likelihoods("lines", self.features)

    @property
    def near(self) -> Array:
        """That the line is nearly the missing one."""
        return self._likelihoods[:, 0]

    @property
    def exact(self) -> Array:
        return self._likelihoods[:, 1]

    @property
    def telling(self) -> Array:
        """That it holds a name which the missing one needs from afar."""
        return self._likelihoods[:, 2]


def shortlist(site: Site, chunks: list[tuple[int, Candidate]]) -> Lines:
    scene, shards = site.scene, site.scene.shards
    starts = shards.starts("line")
    chunk_rows = np.array(
        [(starts[f] + c.first, min(c.last - c.first + 1, _CHUNK_ROWS)) for f, c in chunks], np.int64
    )
    in_chunks = spread(*chunk_rows.reshape(-1, 2).T)
    following = Tally(shards.lines_of(site.followers))
    pool, runs = _pool(site, in_chunks, following.keys)

    alike, bag = _name_matches(site, pool)
    neighbours = _Neighbours(runs)
    facing = np.stack([neighbours.at(alike[:, i], offset) for i, offset in enumerate(OFFSETS)], 1)
    keys = shards.take("line_key", pool)
    same = np.stack([neighbours.at(keys == site.key(o), o) for o in (-1, -2, -3, 1, 2)], 1)
    windows = neighbours.sums(bag, (-12, -4, 4))
    follows = following[pool] > 0
    files = shards.file_of("line", pool)
    rows = pool - starts[files]
    rough = (facing**1.5) @ _PULL + same @ np.float32([0.5, 0.3, 0.2, 0.3, 0.2]) + 0.5 * follows
    rough += 0.4 * np.minimum(bag, 1) + 0.1 * np.log1p(windows).sum(1) + 0.3 * scene.likeness[files]
    is_own = files == scene.file
    is_gone = (rows == site.old_row) | (rows >= site.drift.first) & (rows < site.drift.old_end)
    rough = (rough + 0.2 * is_own) * ~(is_own & is_gone) * (shards.take("line_tokens", pool) > 0)

    kept = best(rough, _SHORTLIST)
    numbers, files, rows, keys, rough = (a[kept] for a in (pool, files, rows, keys, rough))
    tokens, counts = shards.tokens_of(numbers)
    names, holders = shards.take("token_name", tokens), owners(counts)
    widths, ends = shards.take("line_width", numbers), shards.take("line_ends", numbers)
    scores = np.repeat([c[-2:] for _, c in chunks], chunk_rows.reshape(-1, 2)[:, 1], 0).reshape(
        -1, 2
    )
    twins = Tally(keys, np.column_stack([np.ones(len(keys)), rough**3]))[keys]
    distance = np.where(files == scene.file, rows - site.old_row, 0)
    features = [
        facing[kept],
        same[kept],
        np.log1p(windows[kept]),
        np.log1p(bag[kept]),
        alike[kept][:, [1, 2, 6]],
        follows[kept],
        *_neighbour_shapes(site, pool, neighbours, kept),
        rough,
        rough / max(rough.max(initial=0), 1e-9),
        np.log1p(twins),
        Tally(keys, rough, np.maximum)[keys],
        Tally(in_chunks, scores, np.maximum)[numbers],
        scene.file_traits[files],
        np.log1p(np.abs(distance)) / 4,
        distance > 0,
        *_familiarity(site, names, holders, counts),
        np.log1p(counts),
        np.minimum(widths, 120) / 40,
        widths < 20,
        np.isin(ends[:, 0], _COMMENT_MARKS),
        ends[:, 0] == (site.typed.encode("utf-8", "replace") or b"\0")[0],
        np.clip((widths.astype(int) - len(site.typed)) / 20, -1, 1),
        np.tile(np.float32(site.traits), (len(kept), 1)),
    ]
    return Lines(numbers, files, rows, keys, widths, as_table(features), names, holders)


def as_table(columns: list[Array]) -> Array:
    """Features side by side."""
    return np.concatenate(
        [c if c.ndim > 1 else c[:, None] for c in columns], axis=1, dtype=np.float32
    )


def _pool(site: Site, in_chunks: Array, following: Array) -> tuple[Array, Array]:
    """The non-blank lines worth comparing, in order, and the unbroken run that each is in."""
    scene, shards = site.scene, site.scene.shards
    starts = shards.starts("line")
    own = starts[scene.file] + site.old_row
    around = np.arange(
        max(own - _OWN_ROWS, starts[scene.file]), min(own + _OWN_ROWS, starts[scene.file + 1])
    )
    relatives = scene.relatives[
        np.cumsum(shards.column("file_line")[scene.relatives]) < _RELATIVE_ROWS
    ]
    anchors = _anchors(site, following)
    padded = (anchors[:, None] + np.arange(-6, 5)).ravel()
    padded = padded[(padded >= 0) & (padded < starts[-1])]
    pool = distinct(np.concatenate([around, in_chunks, shards.items_of("line", relatives), padded]))
    files = shards.file_of("line", pool)
    runs = np.cumsum((np.diff(pool, prepend=0) != 1) | (np.diff(files, prepend=0) != 0))
    usable = (shards.take("line_width", pool) > 0) & shards.live[files]
    return pool[usable], runs[usable]


def _anchors(site: Site, following: Array) -> Array:
    """Lines anywhere that stand to rare names as the cursor does."""
    shards = site.scene.shards
    present = site.names.values[:, :-1]
    chosen = rarest(site.name_counts * present.any(1), 6000)
    tokens, which = shards.holding("token_name", site.names.keys[chosen])
    lines, weights = shards.lines_of(tokens), site.scene.rarity(site.name_counts[chosen])
    hit, slot = np.nonzero(present[chosen][which])
    rows_away = np.array([site.row_of(offset) - site.cursor.line for offset in OFFSETS])
    pull = _PULL / np.sqrt(np.maximum(present.sum(0), 1))
    votes = Tally(
        np.concatenate([lines[hit] - rows_away[slot], following]),
        np.concatenate([weights[which[hit]] * pull[slot], np.full(len(following), 0.4)]),
    )
    inside = np.clip(votes.keys, 0, shards.size("line") - 1)
    files = shards.file_of("line", inside)
    anchors: Array = inside[best(votes.values * (1 + site.scene.likeness[files]), _ANCHORS)]
    return anchors


def _name_matches(site: Site, pool: Array) -> tuple[Array, Array]:
    """How like each line of OFFSETS a line is by its names, and how near the cursor they stand."""
    shards = site.scene.shards
    tokens, counts = shards.tokens_of(pool)
    found, at = site.names.find(shards.take("token_name", tokens))
    present = site.names.values[:, :-1]
    weighted = present * site.scene.rarity(site.name_counts)[:, None]
    table = np.column_stack(
        [weighted / np.maximum(weighted.sum(0), 0.3), present, site.near.values]
    )
    holders = owners(counts)[found]
    starts = run_starts(holders)
    lines, sums = holders[starts], np.add.reduceat(table.take(at, 0), starts)
    recall, precision = sums[:, : len(OFFSETS)], sums[:, len(OFFSETS) : -1] / counts[lines, None]
    precision[:, 0] = 1  # the cursor's line is not finished
    alike, bag = np.zeros((len(pool), len(OFFSETS)), np.float32), np.zeros(len(pool), np.float32)
    alike[lines], bag[lines] = np.minimum(recall, 1) * np.sqrt(precision), sums[:, -1]
    return alike, bag


class _Neighbours:
    def __init__(self, runs: Array) -> None:
        self._runs = runs

    def at(self, values: Array, offset: int) -> Array:
        """Each line's neighbour's value; 0 where it has none."""
        shifted = np.zeros(len(values), np.float32)
        here, there = slice(None, -offset or None), slice(offset, None)
        if offset < 0:
            here, there = slice(-offset, None), slice(None, offset)
        shifted[here] = values[there] * (self._runs[here] == self._runs[there])
        return shifted

    def of(self, lines: Array, offset: int) -> tuple[Array, Array]:
        """The neighbours of some lines, and whether each is a true one."""
        other = np.clip(lines + offset, 0, len(self._runs) - 1)
        return other, (self._runs[other] == self._runs[lines]) & (other == lines + offset)

    def sums(self, values: Array, reaches: tuple[int, ...]) -> Array:
        """Over the lines up to each reach, the line itself left out."""
        total, at = np.cumsum(np.append(0, values)), np.arange(len(values))
        starts = run_starts(self._runs)
        lengths = np.diff(starts, append=len(values))
        low, high = np.repeat(starts, lengths), np.repeat(starts + lengths, lengths)
        sums = [
            total[at] - total[np.maximum(at + reach, low)]
            if reach < 0
            else total[np.minimum(at + 1 + reach, high)] - total[at + 1]
            for reach in reaches
        ]
        return np.maximum(np.stack(sums, axis=1, dtype=np.float32), 0)


def _neighbour_shapes(site: Site, pool: Array, neighbours: _Neighbours, kept: Array) -> list[Array]:
    """Likeness by words and by first and last characters, which outlives renamed names."""
    shards, features = site.scene.shards, []
    totals = np.maximum(site.words.values.sum(0), 0.3)
    for offset, column in ((-1, 1), (-2, 2), (1, 3)):
        other, is_true = neighbours.of(kept, offset)
        table, text = shards.take("line_words", pool[other]), site.neighbour(offset)
        overlap = site.word_overlap(table)[:, column] / totals[column]
        raw = text.encode("utf-8", "replace") or b"\0"
        widths, width = shards.take("line_width", pool[other]), min(len(text), 255)
        features += [
            np.minimum(overlap, 1) * is_true,
            (shards.take("line_ends", pool[other]) == (raw[0], raw[-1])) * is_true[:, None],
            np.minimum(widths, width) / np.maximum(widths, width) * is_true,
        ]
    table = shards.take("line_words", pool[kept])
    overlap = site.word_overlap(table)
    return [*features, np.log1p(overlap), overlap[:, -1] / np.maximum((table > 0).sum(1), 1)]


def _familiarity(site: Site, names: Array, holders: Array, counts: Array) -> list[Array]:
    """A line that fits here is made of names that are near, or at least in this file."""
    scene, size = site.scene, len(counts)
    nearness, times = site.names[names][:, -1], scene.names[names]
    shares = (nearness > 0, nearness, times > 0, scene.relatives_names[names])
    # A name that was imported or declared and is not yet used is about to be.
    unused = (times == 1) & ((nearness > 0) | (scene.imported_names[names] > 0))
    return [
        *(np.bincount(holders, share, size) / np.maximum(counts, 1) for share in shares),
        np.log1p(np.bincount(holders, times == 0, size)),
        np.log1p(np.bincount(holders, unused, size)),
    ]
