"""Which definitions the line about to be written is likely to use."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ifly_ls.completion.context.cursor import CursorContext
from ifly_ls.completion.context.file import FileContext
from ifly_ls.completion.context.line import NEARNESS
from ifly_ls.completion.context.related import Prior
from ifly_ls.completion.retrieval.lines import ScoredLines
from ifly_ls.index import words
from ifly_ls.index.arrays import Array, Tally, distinct, owners, rarest, top_k
from ifly_ls.index.reader import IndexReader
from ifly_ls.ranking.network import Features, Network
from ifly_ls.syntax.outline import Kind
from ifly_ls.syntax.project import Definition

FEATURES = {
    "votes": "How likely the lines that use its name are, together.",
    "top_vote": "How likely the best of those is.",
    "follows": "How often its name follows the last typed one elsewhere.",
    "receiver": "It is a member of the receiver's type or module.",
    "asked_owner": "Its type has the members that are asked of this receiver elsewhere.",
    "asked_file": "The same for its file.",
    "near_file": "Its file defines names that stand near the cursor.",
    "supplier_file": "Its file defines names that the cursor's file uses.",
    "imported": "How directly its file is imported.",
    "related_use": "How much related files use its name.",
    "in_file": "How often the cursor's file has its name.",
    "siblings_used": "The share of the definitions beside it that the cursor's file uses.",
    "typed_words": "The share of its words that are typed on the cursor's line.",
    "near_words": "How many of its words stand near the cursor.",
    "unknown_words": "How many of its words the cursor's file lacks.",
    "word_count": "How many words its name has.",
    "definitions": "How many definitions have its name.",
    "file_size": "How many definitions its file has.",
    "is_function": "It is a function or a macro.",
    "is_private": "It is private.",
    "after_dot": "A member is being typed.",
    "receiver_known": "The receiver's type is known, not guessed.",
    "line_is_empty": "Nothing is typed on the cursor's line.",
}
NETWORK = Network(Path(__file__).with_name("fitted") / "symbols.npz", FEATURES)
_BESIDE = np.array([[-2], [-1], [1], [2]])
_OWN_USE = 10  # a member that this very file asks of the receiver, beside one asked elsewhere
# The most candidates that come by each way, so that a prompt takes as long in any repository.
_BY_FILE, _BY_NAME, _BY_OWNER, _BY_WORD, _BY_BEGINNING = 2000, 1200, 800, 800, 600


@dataclass(frozen=True)
class ScoredSymbols:
    numbers: Array
    names: Array
    features: Features
    fitting: Array  # a factor on the odds, for how the name goes with what is typed of it

    @cached_property
    def needed(self) -> Array:
        likely = NETWORK.probabilities(self.features)[0]
        odds = likely / (1.001 - likely) * self.fitting
        needed: Array = odds / (1 + odds)
        return needed


class _Priors(NamedTuple):
    """What the cursor and the likely lines say about names, types and files."""

    votes: Tally  # per name, from the lines that use it
    top_vote: Tally
    following: Tally  # per name, how often it follows the last typed one
    asked: Prior  # those that define the members asked of this receiver elsewhere
    receiver: Prior  # its inferred types
    module: Array  # per file, whether it is the receiver


def find(cursor: CursorContext, lines: ScoredLines, chunk_scores: Tally) -> ScoredSymbols:
    index, priors = cursor.file.index, _priors(cursor, lines)
    numbers = _candidates(cursor, priors, _file_weights(cursor, priors, chunk_scores))
    files, names = index.file_of("symbol", numbers), index.take("symbol_name", numbers)
    features = _features(cursor, priors, numbers, files, names)
    return ScoredSymbols(numbers, names, features, _fitting(cursor, numbers))


def _priors(cursor: CursorContext, lines: ScoredLines) -> _Priors:
    current, index, receiver = cursor.file, cursor.file.index, cursor.receiver
    reused = lines.reused[owners(lines.candidates.counts)]
    files = index.file_of("token", cursor.followers)
    after = index.take("token_name", cursor.followers)
    asked = Tally(after[: len(after) * cursor.is_member], 1.0, np.maximum)
    asked.values[asked.find(after[files == current.number])[1]] = _OWN_USE
    asked.values /= max(asked.values.sum(), 1)
    module = np.zeros(index.size("file"), np.float32)
    module[current.numbers(receiver.files if receiver else [])] = 1
    return _Priors(
        Tally(lines.candidates.names, reused),
        Tally(lines.candidates.names, reused, np.maximum),
        Tally(after, 0.3 + current.related.likeness[files]),
        current.related.defining(asked, 1000),
        _prior(current, receiver.types if receiver else []),
        module,
    )


def _file_weights(cursor: CursorContext, priors: _Priors, chunk_scores: Tally) -> Array:
    """A rough guess at which files define what is needed. It only chooses candidates."""
    current, around = cursor.file, cursor.line
    new_votes = priors.votes.values * (current.names[priors.votes.keys] == 0)
    best = top_k(new_votes, 60)
    voted = current.related.defining(Tally(priors.votes.keys[best], new_votes[best]), 600)
    weights: Array = 0.3 * np.minimum(current.visibility, 2.5)
    weights += np.log1p(current.related.suppliers.files)
    weights += 2 * np.sqrt(around.suppliers.files + priors.asked.files + voted.files)
    weights += 2 * sum(_prior(current, t).files for t in (around.parents, around.variable_types))
    weights += 3 * (priors.module + priors.receiver.files)
    weights[current.number] = 1
    weights[distinct(current.index.file_of("line", chunk_scores.keys))] += 0.3
    return weights


def _candidates(cursor: CursorContext, priors: _Priors, file_weights: Array) -> Array:
    current, index, around = cursor.file, cursor.file.index, cursor.line
    names = [priors.votes.top(200), priors.following.top(200), current.related.names.top(300)]
    namesakes, _ = index.holding("symbol_folded", words.keys([words.whole(cursor.previous) or " "]))
    declared = index.take("symbol_type", namesakes)
    types = [
        Tally(index.take("symbol_name", namesakes)),
        Tally(declared[declared != 0]),
        *(prior.owners for prior in (priors.asked, priors.receiver, around.suppliers)),
        *(_prior(current, each).owners for each in (around.parents, around.variable_types)),
    ]
    near = around.words.rare
    near_words = near.keys[top_k(near.values.sum(1), 24)]
    found = [
        _of_files(index, file_weights, _BY_FILE),
        _having(index, "name", [*names, around.edited_names.keys], _BY_NAME),
        _having(index, "owner", [each.top(6) for each in types], _BY_OWNER),
        _having(index, "words", [cursor.words.rare.keys, near_words], _BY_WORD),
    ]
    if len(cursor.partial) > 1:
        symbols, _ = index.holding("symbol_head", *words.head_range(cursor.partial))
        best = top_k(file_weights[index.file_of("symbol", symbols)] + 1e-3, _BY_BEGINNING)
        found.append(symbols[best[: 2 * _BY_BEGINNING]])  # ties may make them many more
    numbers = distinct(np.concatenate(found))
    return numbers[current.is_kin[index.file_of("symbol", numbers)]]


def _features(
    cursor: CursorContext, priors: _Priors, numbers: Array, files: Array, names: Array
) -> Features:
    current, index, around = cursor.file, cursor.file.index, cursor.line
    owner, table, kind = (index.take(f"symbol_{c}", numbers) for c in ("owner", "words", "kind"))
    size, word_count = len(numbers), np.maximum((table > 0).sum(1), 1)
    beside = (numbers + _BESIDE).clip(0, index.size("symbol") - 1).ravel()
    is_sibling_used = current.names[index.take("symbol_name", beside)] > 0
    return {
        "votes": np.log1p(priors.votes[names] * 100) / 3,
        "top_vote": np.log1p(priors.top_vote[names] * 100) / 3,
        "follows": np.log1p(priors.following[names]),
        "receiver": np.maximum(priors.receiver.on_members(owner, files), priors.module[files]),
        "asked_owner": np.sqrt(priors.asked.owners[owner]),
        "asked_file": np.sqrt(priors.asked.files[files]),
        "near_file": np.sqrt(around.suppliers.files[files]),
        "supplier_file": np.log1p(current.related.suppliers.files[files]),
        "imported": current.visibility[files] / 3,
        "related_use": np.sqrt(current.related.names[names]),
        "in_file": np.log1p(current.names[names]),
        "siblings_used": is_sibling_used.reshape(len(_BESIDE), size).mean(0),
        "typed_words": cursor.words.overlap(table)[:, 0] / word_count,
        "near_words": around.words.overlap(table)[:, NEARNESS],
        "unknown_words": ((table > 0) & ~current.known_words.take(table)).sum(1) / 2,
        "word_count": word_count / 3,
        "definitions": np.log1p(index.count("symbol_name", names)),
        "file_size": np.log1p(index.column("file_symbol")[files]) / 4,
        "is_function": (kind == Kind.FUNCTION) | (kind == Kind.MACRO),
        "is_private": index.take("symbol_private", numbers),
        "after_dot": np.full(size, cursor.is_member),
        "receiver_known": np.full(size, bool(cursor.receiver and not cursor.receiver.guessed)),
        "line_is_empty": np.full(size, not cursor.typed),
    }


def _fitting(cursor: CursorContext, numbers: Array) -> Array:
    if not cursor.partial:
        return np.ones(len(numbers), np.float32)
    heads = cursor.file.index.take("symbol_head", numbers)
    low, high = words.head_range(cursor.partial)
    return np.where((low <= heads) & (heads <= high), 4.0 ** min(len(cursor.partial), 4), 0.2)


def _prior(current: FileContext, types: list[Definition]) -> Prior:
    """Of types, the likeliest first."""
    files, names = np.zeros(current.index.size("file"), np.float32), []
    weights = 0.5 + 0.5 * 0.6 ** np.arange(len(types))
    for definition, weight in zip(types, weights, strict=True):
        for file in current.numbers([definition.path]):
            files[file] = max(files[file], weight)
        outline = current.project.outline(definition.path)
        names.append(outline.symbols[definition.symbol].name if outline else " ")
    return Prior(files, Tally(words.keys(names), weights, np.maximum))


def _of_files(index: IndexReader, weights: Array, most: int) -> Array:
    """The symbols of the files that weigh most for their size."""
    files, sizes = top_k(weights, 300), index.column("file_symbol")
    files = files[np.argsort(-weights[files] / (sizes[files] + 20.0) ** 0.3, kind="stable")]
    files = files[sizes[files] <= most]
    return index.items_of("symbol", files[np.cumsum(sizes[files]) <= most])


def _having(index: IndexReader, column: str, keys: list[Array], most: int) -> Array:
    """The symbols with one of these values in a column, the rarest values first."""
    column, wanted = f"symbol_{column}", distinct(np.concatenate(keys))
    return index.holding(column, wanted[rarest(index.count(column, wanted), most)])[0]
