"""The few array idioms that the index and its readers are built from."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
_MANY_KEYS = 300


def starts_of(counts: Array) -> Array:
    """Where each run begins, and after them where the last one ends."""
    starts = np.zeros(len(counts) + 1, np.int64)
    counts.cumsum(out=starts[1:])
    return starts


def concat_ranges(firsts: Array, counts: Array) -> Array:
    """The ranges `first .. first + count`, one after another."""
    starts = starts_of(counts)
    items: Array = (firsts - starts[:-1]).repeat(counts) + np.arange(starts[-1])
    return items


def owners(counts: Array) -> Array:
    """For each item of consecutive runs, the number of its run."""
    return np.arange(len(counts), dtype=np.int32).repeat(counts)


def distinct(values: Array) -> Array:
    """Sorted, without repeats; faster than `np.unique`, which hashes."""
    values = np.sort(values)
    return values[run_starts(values)]


def sorting_order(keys: Array) -> Array:
    """A stable argsort of keys of up to 32 bits; a plain sort is several times faster."""
    pairs = keys.astype(np.int64) << 31 | np.arange(len(keys))
    pairs.sort()
    order: Array = pairs & (1 << 31) - 1
    return order


def run_starts(ordered: Array) -> Array:
    is_start = np.ones(len(ordered), bool)
    is_start[1:] = ordered[1:] != ordered[:-1]
    return is_start.nonzero()[0]


def ranks_in_runs(ordered: Array) -> Array:
    """Each item's place among the equal ones before it."""
    starts = run_starts(ordered)
    ranks: Array = np.arange(len(ordered)) - np.repeat(starts, np.diff(starts, append=len(ordered)))
    return ranks


class Tally:
    """Keys with their summed or greatest values. A key that is absent has the value 0."""

    def __init__(self, keys: Array, values: Array | float = 1.0, how: np.ufunc = np.add) -> None:
        self._order = sorting_order(keys)
        ordered = keys.take(self._order)
        self._starts = run_starts(ordered)
        values = np.full(len(keys), values) if isinstance(values, float) else values
        self.keys: Array = ordered.take(self._starts)
        self.values: Array = how.reduceat(
            values.astype(np.float32, copy=False).take(self._order, 0), self._starts
        )

    def __getitem__(self, wanted: Array) -> Array:
        found = np.zeros((len(wanted), *self.values.shape[1:]), np.float32)
        if len(self.keys):
            holders, at = self.find(wanted)
            found[holders] = self.values.take(at, 0)
        return found

    def find(self, wanted: Array) -> tuple[Array, Array]:
        """Which of the wanted keys are here, and where."""
        # Most are absent, and a table by the keys' low bits says so faster than a search.
        slots = self._slots.take(wanted.astype(np.uint16))
        maybe = (slots != 0).nonzero()[0]
        at, wanted = slots.take(maybe) - 1, wanted.take(maybe)
        other = (self.keys.take(at) != wanted).nonzero()[0]
        if not len(other):
            return maybe, at
        at[other] = self.keys[:-1].searchsorted(wanted.take(other))
        found = self.keys.take(at) == wanted
        return maybe[found], at[found]

    @cached_property
    def places(self) -> Array:
        """For each of the keys that were given, where it is now."""
        places = np.empty(len(self._order), np.int32)
        places[self._order] = owners(np.diff(self._starts, append=len(places)))
        return places

    def top(self, count: int) -> Array:
        keys: Array = self.keys[top_k(self.values, count)]
        return keys

    @cached_property
    def _slots(self) -> Array:
        slots = np.zeros(1 << 16, np.min_scalar_type(len(self.keys)))
        slots[self.keys.astype(np.uint16)] = np.arange(1, len(self.keys) + 1)
        return slots


def rarest(counts: Array, total: int) -> Array:
    """The items with the smallest counts above 0 that add up to no more than `total`."""
    order = np.argsort(counts, kind="stable")
    order = order[counts[order] > 0]
    chosen: Array = order[np.cumsum(counts[order]) <= total]
    return chosen


def top_k(scores: Array, count: int) -> Array:
    """Indexes of up to `count` positive scores, unordered.

    Scores that tie at the cut are dropped together, so the choice does not depend on where
    items happen to be stored; only if that would leave less than half are they all kept.
    """
    positive: Array = (scores > 0).nonzero()[0]
    if len(positive) <= count:
        return positive
    values = scores[positive]
    cut = np.partition(values, -count - 1)[-count - 1]
    is_above = values > cut
    kept: Array = positive[is_above if 2 * is_above.sum() >= count else values >= cut]
    return kept


@dataclass(frozen=True)
class Postings:
    """32-bit keys, each with its sorted 32-bit items."""

    keys: Array
    starts: Array
    items: Array

    @classmethod
    def of(cls, keys: Array, items: Array) -> "Postings":
        pairs = np.empty((len(keys), 2), "<u4")  # the halves of one number, which sorts faster
        pairs[:, 0], pairs[:, 1] = items, keys
        pairs.view("<u8").ravel().sort()
        starts = run_starts(pairs[:, 1])
        return cls(pairs[starts, 1], np.append(starts, len(pairs)), pairs[:, 0].copy())

    @classmethod
    def inverting(cls, values: Array) -> "Postings":
        """From each value but 0 to the rows that hold it."""
        places = np.arange(values.size, dtype=np.uint32)
        if values.ndim > 1:
            places //= values.shape[1]
        is_set = slice(None) if values.all() else values.ravel() != 0
        return cls.of(values.ravel()[is_set], places[is_set])

    def get(self, key: int) -> Array:
        (first,), (count,) = self.runs(np.array([key], np.uint32))
        return self.items[first : first + count]

    def runs(self, low: Array, high: Array | None = None) -> tuple[Array, Array]:
        """The start and length of the items of each key, or of each inclusive range of keys."""
        if len(low) > _MANY_KEYS:  # in order, one search warms the cache for the next
            order, at = low.argsort(), np.empty(len(low), np.intp)
            at[order] = self.keys.searchsorted(low.take(order))
        else:
            at = self.keys.searchsorted(low)
        if high is not None:
            end = self.keys.searchsorted(high, "right")
        else:
            end = at + (self.keys.take(at, mode="clip") == low) if len(self.keys) else at
        first = self.starts.take(at)
        return first, self.starts.take(end) - first

    def joined(self, keys: Array) -> tuple[Array, Array]:
        """As `find`, and faster for few keys with many items."""
        firsts, counts = self.runs(keys)
        ends = zip(firsts.tolist(), (firsts + counts).tolist(), strict=True)
        items = np.concatenate([self.items[:0], *(self.items[first:end] for first, end in ends)])
        return items, np.arange(len(keys)).repeat(counts)

    def find(self, low: Array, high: Array | None = None) -> tuple[Array, Array]:
        """The items of all these keys, and which of the keys each belongs to."""
        first, counts = self.runs(low, high)
        return self.items[concat_ranges(first, counts)], owners(counts)
