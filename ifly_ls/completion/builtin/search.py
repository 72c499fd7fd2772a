"""From a model's chances for pieces of text to chances for the next token of the line.

The model's pieces do not end where names and operators do, nor where the person has stopped
typing. So the last pieces are chosen anew, and the likeliest paths are followed until a token is
whole. This runs in the model's worker.
"""

import time
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache
from tokenizers import Tokenizer

from ifly_ls.completion.builtin.questions import Chances, Question
from ifly_ls.completion.local.tokens import first_token, runs_on
from ifly_ls.transformer.config import TOKENIZER, WINDOW
from ifly_ls.transformer.runtime import BATCH, Array, Transformer

Pieces = tuple[int, ...]  # pieces after those of the prompt
_ROOM_FOR_LINE = 256  # pieces
_REREAD = 8  # pieces at the prompt's end, which the line may join
_CHOSEN_ANEW = 4  # pieces at the end of what is typed
_BRANCHES = 16  # after each piece
_MOST_PASSES = 6  # for one token
_WORTH_A_PASS = 0.15  # the share of all chances that a path must have
_WORTH_CHECKING = 0.002  # the same for a path to the repository's best token
_MOST_DRAFTED = 14  # pieces in one pass
_CACHED_ROWS = 64


class _Branch(NamedTuple):
    chance: float
    path: Pieces
    text: str  # of the pieces that were chosen anew


def read(folder: str, threads: int, prompt: str) -> tuple[bool, float]:
    """One batch more. Whether the prompt is now read, and the processor's seconds for a piece."""
    return _search(folder, threads).read(prompt)


def next_token(folder: str, threads: int, question: Question) -> Chances:
    return _search(folder, threads).next_token(question)


@lru_cache(maxsize=1)
def _search(folder: str, threads: int) -> "_Search":
    return _Search(Path(folder), threads)


class _Search:
    def __init__(self, folder: Path, threads: int) -> None:
        self._model, self._threads = Transformer(folder, threads), threads
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        # After a first piece, since some decoders drop a text's leading space.
        lead = self._encode("a")[-1:]
        pieces = [[*lead, piece] for piece in range(self._tokenizer.get_vocab_size())]
        skipped = len(self._tokenizer.decode(lead))
        self._texts = [text[skipped:] for text in self._tokenizer.decode_batch(pieces)]
        whole = (n for n, text in enumerate(self._texts) if text and "\ufffd" not in text)
        self._by_text = np.array(sorted(whole, key=self._texts.__getitem__))
        self._sorted = [self._texts[piece] for piece in self._by_text]
        self._prompt, self._start, self._end = "", list[int](), ""
        self._rows: LRUCache[Pieces, Array] = LRUCache(_CACHED_ROWS)

    def read(self, prompt: str) -> tuple[bool, float]:
        self._follow(prompt)
        known, started = self._model.known(self._start), time.process_time()
        if known < len(self._start):
            self._model.logits(self._start[: known + BATCH])
        is_batch = known + BATCH <= len(self._start)
        pace = (time.process_time() - started) / self._threads / BATCH if is_batch else 0
        return known + BATCH >= len(self._start), pace

    def next_token(self, question: Question) -> Chances:
        self._follow(question.prompt)
        done = self._end + question.done
        path, known = self._first_branch(done + question.typed)
        if len(path) > _ROOM_FOR_LINE - 2 * _MOST_DRAFTED:
            return Chances({}, {})
        goals = [known + token[len(question.typed) :] for token in question.tokens]
        draft = tuple(self._encode(done + question.draft))
        branches, settled = [_Branch(1.0, path, "")], defaultdict[str, float](float)
        for _ in range(_MOST_PASSES + _CHOSEN_ANEW):
            if not (branch := _worthiest(branches, settled, known, goals[:1])):
                break
            branches.remove(branch)
            for child in self._children(branch, known, goals, draft):
                beyond = child.text[len(known) :]
                if beyond and not question.typed and runs_on(question.done, beyond):
                    continue  # the token before is known to be whole
                if token := first_token(question.typed + beyond) if beyond else "":
                    settled[token] += child.chance
                else:
                    branches.append(child)
        total = sum(settled.values()) + sum(branch.chance for branch in branches) or 1
        begun = defaultdict[str, float](float)
        for branch in branches:
            begun[question.typed + branch.text[len(known) :]] += branch.chance / total
        return Chances({token: chance / total for token, chance in settled.items()}, dict(begun))

    def _follow(self, prompt: str) -> None:
        if prompt != self._prompt:
            encoded = self._tokenizer.encode(prompt)
            cut = max(len(encoded.ids) - _REREAD, 1)
            while cut > 1 and not prompt[encoded.offsets[cut][0] :][:1].isascii():
                cut -= 1  # not inside a character
            self._start = encoded.ids[:cut][_ROOM_FOR_LINE - WINDOW :]
            self._prompt, self._end = prompt, prompt[encoded.offsets[cut - 1][1] :]
            self._rows.clear()

    def _first_branch(self, text: str) -> tuple[Pieces, str]:
        """The pieces that stand, and the end of the text that is to be chosen anew."""
        if text[-1:].isspace():  # the last space belongs to the next word
            pieces = self._encode(f"{text}a")[:-1]
            return tuple(pieces), self._texts[self._encode(f"{text}a")[-1]][:-1]
        pieces = self._encode(text)
        for count in range(min(_CHOSEN_ANEW, len(pieces)), 0, -1):
            end = "".join(self._texts[piece] for piece in pieces[-count:])
            if text.endswith(end) and len(self._beginning_with(end)) > (count == 1):
                return tuple(pieces[:-count]), end
        return tuple(pieces), ""

    def _children(
        self, branch: _Branch, known: str, goals: list[str], draft: Pieces
    ) -> list[_Branch]:
        """The likeliest pieces that agree with what is typed, and those that lead to the goals."""
        chances = self._chances(branch.path, draft)
        fitting = self._beginning_with(known[len(branch.text) :])
        if len(fitting) > _BRANCHES:
            fitting = fitting[np.argpartition(-chances[fitting], _BRANCHES)[:_BRANCHES]]
        pieces = set(fitting.tolist())
        for goal in (known, *goals):
            if len(goal) > len(branch.text) and goal.startswith(branch.text):
                pieces.update(self._encode(goal[len(branch.text) :])[:1])
        children = (
            _Branch(
                branch.chance * float(chances[p]), (*branch.path, p), branch.text + self._texts[p]
            )
            for p in sorted(pieces)
        )
        return [
            c
            for c in children
            if c.text[: len(known)] == known[: len(c.text)] and c.text != branch.text
        ]

    def _chances(self, path: Pieces, draft: Pieces) -> Array:
        """Of the piece after a path. If the draft goes that way, its next pieces are read too."""
        if path not in self._rows:
            ahead = draft[: len(path) + _MOST_DRAFTED - 1] if draft[: len(path)] == path else path
            rows = self._model.logits([*self._start, *ahead], len(ahead) - len(path) + 1)
            rows = np.exp(rows - rows.max(1, keepdims=True))
            rows /= rows.sum(1, keepdims=True)
            for length, row in enumerate(rows, len(path)):
                self._rows[ahead[:length]] = row
        return self._rows[path]

    def _beginning_with(self, text: str) -> Array:
        first, end = bisect_left(self._sorted, text), bisect_left(self._sorted, text + "\U0010ffff")
        return self._by_text[first:end]

    def _encode(self, text: str) -> list[int]:
        pieces: list[int] = self._tokenizer.encode(text, add_special_tokens=False).ids
        return pieces


def _worthiest(
    branches: Sequence[_Branch], settled: dict[str, float], known: str, goals: Sequence[str]
) -> _Branch | None:
    """The one to follow next, if any could still change the answer."""
    best = max(settled.values(), default=0)
    total = sum(settled.values()) + sum(branch.chance for branch in branches)

    def is_worth(branch: _Branch) -> bool:
        if any(goal.startswith(branch.text) for goal in (known, *goals)):
            return branch.chance >= _WORTH_CHECKING * total
        return branch.chance >= max(_WORTH_A_PASS * total, best / 2)

    return max(filter(is_worth, branches), key=lambda branch: branch.chance, default=None)
