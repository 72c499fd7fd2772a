"""What some lines would add to a prompt: the phrases of the missing line that it still lacks."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from ifly_ls.completion.context.phrases import pairs_of, phrases_in
from ifly_ls.completion.retrieval.retriever import RetrievalResult
from ifly_ls.index import words
from ifly_ls.index.arrays import Array, Tally, owners, top_k

# Worths, where a rare name that the missing line has is 1.
NEAR_COPY = 2.0
DEFINITION = 3.0
PAIR = 1.2
LAST_EDIT = 0.03  # it tells what the person is doing, even if no word of it comes again
_OWN_FILE = 0.015  # added to the chance of its phrases: a file's names come again wherever they are
_MOST_PHRASES = 800  # that are kept track of


class MarginalGain:
    def __init__(self, retrieved: RetrievalResult, shown: str) -> None:
        current, lines, symbols = retrieved.cursor.file, retrieved.lines, retrieved.symbols
        numbers, counts, names, _ = lines.candidates
        holders, keys = owners(counts), current.index.take("line_key", numbers)
        chances = lines.reused + _OWN_FILE * lines.features["own_file"]
        reused = chances[holders] * current.idf(current.index.count("token_name", names))
        # Each phrase of each candidate line, with the line that it is from.
        phrases = np.concatenate([names, pairs_of(names, counts), keys])
        edited = retrieved.cursor.line.edited[numbers]
        wholes = NEAR_COPY * lines.near_copy + LAST_EDIT * edited**3
        worths = np.concatenate([reused, PAIR * reused, wholes])
        holders = np.concatenate([holders, holders, np.arange(len(keys))])
        seen = Tally(np.array([k for line in shown.split("\n") for k in _keys(line)], np.uint32))
        worths *= seen[phrases] == 0
        self.of_symbols: Array = DEFINITION * symbols.needed * (seen[symbols.names] == 0)
        needed = Tally(symbols.names, self.of_symbols, np.maximum)
        self.of_lines: Array = np.bincount(holders, worths + needed[phrases], len(keys))

        best = Tally(phrases, worths, np.maximum)
        total = Tally(np.append(best.keys, needed.keys), np.append(best.values, needed.values))
        kept = top_k(total.values, _MOST_PHRASES)
        self._worths: dict[int, float] = dict(
            zip(total.keys[kept].tolist(), total.values[kept].tolist(), strict=True)
        )

    def of(self, lines: Iterable[str]) -> float:
        keys = {key for line in lines for key in _keys(line)}
        return sum(map(self._worths.__getitem__, self._worths.keys() & keys))

    def of_name(self, name: str) -> float:
        return self._worths.get(words.key(name), 0.0)

    def take(self, lines: Iterable[str]) -> None:
        """These have gone into the prompt."""
        for line in lines:
            for key in _keys(line):
                self._worths.pop(key, None)


@lru_cache(maxsize=4000)  # the next keystroke meets the same lines
def _keys(line: str) -> tuple[int, ...]:
    """A line's phrases, and the line as a whole."""
    return (*phrases_in(line), words.key(line.strip()))
