"""What is known of a candidate line. Its neighbours say most: if the lines above and below it read
like those around the cursor, it is likely to read like the missing one."""

from typing import NamedTuple

import numpy as np

from ifly_ls.completion.context.cursor import CursorContext
from ifly_ls.completion.context.line import ABOVE, NEARNESS, OFFSETS, LineContext
from ifly_ls.completion.context.phrases import pairs_of
from ifly_ls.index import words
from ifly_ls.index.arrays import Array, Tally, distinct, owners, starts_of, top_k
from ifly_ls.ranking.network import Features

# How much a match counts on each line of OFFSETS, before the network is asked.
OFFSET_WEIGHTS = np.array([1.0, 0.6, 0.4, 0.8, 0.4], np.float32)
FEATURES = {
    "prescore": "The score that chose the line, as a share of the best.",
    "copies": "How many candidates have this very text.",
    "copies_prescore": "The prescores of those together.",
    "line_above": "How many rare names the line above it shares with that above the cursor.",
    "words_above": "The same for words.",
    "same_above": "The lines above it and above the cursor are equal.",
    "end_above": "Those two end in the same character.",
    "like_below": "How like the line below the cursor it is itself.",
    "near_names": "How near the cursor its names stand.",
    "near_share": "The share of its names that stand near the cursor.",
    "near_words": "The same for words.",
    "known_names": "The share of its names that the cursor's file has.",
    "related_names": "How much related files use its names.",
    "edited_names": "How lately its names were edited.",
    "new_phrases": "The share of its pairs of names that the code above the cursor lacks.",
    "typed_names": "The share of the names typed on the cursor's line that it has.",
    "typed_words": "How many of the typed words it has.",
    "follows": "It goes on from the last typed name.",
    "same_start": "It begins with the same name as the cursor's line.",
    "indent": "It is indented as the cursor's line is.",
    "own_file": "It is in the cursor's file.",
    "length": "How many names it has.",
    "width": "How wide it is.",
    "comment": "It is a comment.",
    "line_is_empty": "Nothing is typed on the cursor's line.",
}
# A prescore, which chooses the lines that are described in full.
_PRESCORE = {
    "neighbours": 1.0,
    "same_above": 0.5,
    "same_below": 0.3,
    "names_around": 0.1,
    "near_names": 0.4,
    "file_likeness": 0.3,
    "own_file": 0.3,
    "edited": 1.0,
    "cosine": 0.2,
}
_PRESCORE_OF_TYPED, _PRESCORE_OF_FOLLOWER = 1.6, 0.5
_SHORTLIST = 1000
_NEAR_IN_OTHER_LANGUAGE = 1.0  # two rare names of the lines beside the cursor; one may be chance
_ROWS_BEFORE, _ROWS_AFTER = 10, 4  # of a line, in which the cursor's names are counted
_IS_COMMENT_MARK = np.isin(np.arange(256), list(b"/*#"))


class Candidates(NamedTuple):
    numbers: Array  # in the index
    counts: Array  # of each one's names
    names: Array  # of all the lines, one line after another
    features: Features

    def joined(self, other: "Candidates") -> "Candidates":
        features = {
            name: np.append(own, other.features[name]) for name, own in self.features.items()
        }
        numbers, counts, names = map(np.append, self[:3], other[:3])
        return Candidates(numbers, counts, names, features)


def shortlist(
    around: LineContext, lines: Array, chunk_scores: Tally, among: Tally | None = None
) -> Candidates:
    """The best of these lines by the prescore; with `among`, the others are only neighbours."""
    current, index = around.file, around.file.index
    pool = _Pool(around, lines)
    lines, files = pool.lines, pool.files
    tokens, counts = index.tokens_of(lines)
    alike, near = _name_matches(around, index.take("token_name", tokens), counts)
    facing = np.column_stack([pool.beside(alike[:, at], off) for at, off in enumerate(OFFSETS)])
    keys, ends = index.take("line_key", lines), index.take("line_ends", lines)[:, 1]
    same_above, same_below, same_second_above = (
        pool.beside(keys == words.key(around.neighbour(offset).text), offset)
        for offset in (-1, 1, -2)
    )
    rows, is_own = lines - index.starts("line")[files], files == current.number
    coarse = {
        "neighbours": facing**1.5 @ OFFSET_WEIGHTS,
        "same_above": same_above,
        "same_below": same_below,
        "names_around": pool.around(near),
        "near_names": np.minimum(near, 1),
        "file_likeness": current.related.likeness[files],
        "own_file": is_own,
        "edited": around.edited[lines],
        "cosine": chunk_scores[lines],
    }
    prescore = sum((weight * coarse[name] for name, weight in _PRESCORE.items()), np.array(0.01))
    is_changed = is_own & (rows >= around.changed.start) & (rows < around.changed.stop)
    is_related = current.is_kin[files] | (near > _NEAR_IN_OTHER_LANGUAGE) | (coarse["edited"] > 0)
    is_wanted = is_related & (counts > 0) & ~is_changed & (among is None or among[lines] > 0)
    kept = top_k(prescore * is_wanted, _SHORTLIST)
    end_above = (around.neighbour(-1).text.encode("utf-8", "replace") or b"\0")[-1]
    features = {
        "prescore": prescore,
        "line_above": facing[:, 0],
        "same_above": same_above + same_second_above / 2,
        "end_above": pool.beside(ends == end_above, -1),
        "like_below": alike[:, 3],
        "near_names": np.log1p(near),
        "own_file": is_own,
    }
    features = {name: values[kept] for name, values in features.items()}
    return _described(around, lines[kept], lines[np.maximum(kept - 1, 0)], features)


class _Pool:
    """Lines that are not blank, in order. Those that follow each other in a file are a run."""

    def __init__(self, around: LineContext, lines: Array) -> None:
        index = around.file.index
        lines = distinct(lines[(lines >= 0) & (lines < index.size("line"))])
        files = index.file_of("line", lines)
        runs = np.cumsum((np.diff(lines, prepend=-1) != 1) | (np.diff(files, prepend=-1) != 0))
        is_usable = (index.take("line_width", lines) > 0) & index.live[files]
        self.lines, self.files, self._runs = lines[is_usable], files[is_usable], runs[is_usable]
        self._places = np.arange(len(self.lines))

    def beside(self, values: Array, offset: int) -> Array:
        """The value of each line's neighbour, or 0 if that is not in its run."""
        other = (self._places + offset).clip(0, len(self.lines) - 1)
        is_there = (self._runs[other] == self._runs) & (other - self._places == offset)
        found: Array = values[other] * is_there
        return found

    def around(self, values: Array) -> Array:
        """The logarithms of the sums over the lines before each one, and over those after it."""
        total, runs = np.cumsum(np.append(0, values)), self._runs
        first = np.maximum(self._places - _ROWS_BEFORE, runs.searchsorted(runs))
        end = np.minimum(self._places + 1 + _ROWS_AFTER, runs.searchsorted(runs, "right"))
        sums = np.maximum([total[:-1] - total[first], total[end] - total[1:]], 0)
        found: Array = np.log1p(sums).sum(0)
        return found


def _described(around: LineContext, lines: Array, above: Array, known: Features) -> Candidates:
    """With the features that only the shortlist is worth."""
    current, index = around.file, around.file.index
    tokens, counts = index.tokens_of(lines)
    names, table = index.take("token_name", tokens), index.take("line_words", lines)

    def mean(values: Array) -> Array:
        return np.bincount(owners(counts), values, len(lines)) / counts

    shared_above = around.words.overlap(index.take("line_words", above))[:, ABOVE]
    all_above = around.words.rare.values[:, ABOVE].sum()
    features = {
        "words_above": np.minimum(shared_above / max(all_above, 0.3), 1),
        "near_words": around.words.overlap(table)[:, NEARNESS] / np.maximum((table > 0).sum(1), 1),
        "near_share": mean(around.near[names] > 0),
        "known_names": mean(current.names[names] > 0),
        "related_names": mean(current.related.names[names]),
        "edited_names": mean(around.edited_names[names]),
        "new_phrases": mean(around.phrases_above[pairs_of(names, counts)] == 0),
        "length": np.log1p(counts),
        "width": np.minimum(index.take("line_width", lines), 120) / 40,
        "comment": _IS_COMMENT_MARK[index.take("line_ends", lines)[:, 0]],
    }
    return Candidates(lines, counts, names, known | features)


def _name_matches(around: LineContext, names: Array, counts: Array) -> tuple[Array, Array]:
    """How like each line of OFFSETS a line is by its names, and how near the cursor those stand."""
    found, at = around.names.find(names)
    holders = owners(counts)[found]

    def summed(per_name: Array) -> Array:
        return np.bincount(holders, per_name[at], len(counts))

    alike = []
    for present in around.names.values[:, :-1].T:
        weights = present * around.file.idf(around.name_counts)
        recall = np.minimum(summed(weights) / max(weights.sum(), 0.3), 1)
        alike.append(recall * np.sqrt(summed(present) / np.maximum(counts, 1)))
    return np.column_stack(alike), summed(around.near.values)


def with_typed(cursor: CursorContext, lines: Candidates, following: Tally) -> Features:
    """All the features, with those that change at each key."""
    index, (numbers, counts, names, known) = cursor.file.index, lines
    shared = np.bincount(owners(counts), cursor.names[names], len(numbers))
    typed = np.minimum(shared / max(cursor.names.values.sum(), 0.3), 1)
    follows = following[numbers] > 0
    prescore = known["prescore"] + _PRESCORE_OF_TYPED * typed**1.5 + _PRESCORE_OF_FOLLOWER * follows
    votes = np.column_stack([np.ones(len(numbers)), prescore**3])
    copies = Tally(index.take("line_key", numbers), votes)
    first_name = words.key([*words.names_in(cursor.lead), ""][0])
    return known | {
        "prescore": prescore / max(prescore.max(initial=0), 1e-9),
        "copies": np.log1p(copies.values[copies.places, 0]),
        "copies_prescore": np.log1p(copies.values[copies.places, 1]),
        "typed_names": typed,
        "typed_words": np.log1p(cursor.words.overlap(index.take("line_words", numbers))[:, 0]),
        "follows": follows,
        "same_start": names[starts_of(counts)[:-1]] == first_name,
        "indent": index.take("line_indent", numbers) == cursor.indent,
        "line_is_empty": np.full(len(numbers), not cursor.typed),
    }
