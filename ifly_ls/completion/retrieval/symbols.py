"""Which definitions the line about to be written is likely to use."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ifly_ls.completion.retrieval.lines import Lines, as_table
from ifly_ls.completion.retrieval.scorer import likelihoods
from ifly_ls.completion.retrieval.site import Site
from ifly_ls.index import words
from ifly_ls.index.arrays import Array, Tally, best, distinct, rarest
from ifly_ls.syntax.outline import Kind
from ifly_ls.syntax.project import Definition

_MOST_FROM_FILES = 4000
_SHORTLIST = 1500
_KINDS = np.array([Kind.CLASS, Kind.FUNCTION, Kind.FIELD, Kind.VARIABLE, Kind.MACRO])


@dataclass(frozen=True)
class Symbols:
    """A shortlist. Each array has a value for each symbol."""

    numbers: Array
    files: Array
    names: Array
    features: Array
    fitting: Array  # a factor for how the name goes with the part of it that is typed

    @cached_property
    def needed(self) -> Array:
        needed: Array = likelihoods("symbols", self.features)[:, 0]
        odds = needed / (1.001 - needed) * self.fitting
        return odds / (1 + odds)


class _Clues:
    """What points at a definition, gathered once and then looked up by name, owner and file."""

    def __init__(self, site: Site, lines: Lines) -> None:
        scene, shards = site.scene, site.scene.shards
        votes = np.column_stack([lines.near, lines.telling])[lines.holders]
        self.votes, self.top_vote = Tally(lines.names, votes), Tally(lines.names, votes, np.maximum)
        files = shards.file_of("token", site.followers)
        following = shards.take("token_name", site.followers)
        self.following = Tally(
            following, np.column_stack([np.ones(len(files)), scene.likeness[files]])
        )
        self.near_files, self.near_owners = scene.defining(site.near)
        # An object whose type is not declared is known by the members that it is asked for.
        asked = Tally(following, (1 + 9.0 * (files == scene.file)) * site.is_member, np.maximum)
        asked.values /= max(asked.values.sum(), 1)
        self.duck_files, self.duck_owners = scene.defining(asked)
        voted = Tally(
            self.votes.keys, self.votes.values[:, 1] * (scene.names[self.votes.keys] == 0)
        )
        self.voted_files, self.voted_owners = scene.defining(Tally(*_top(voted, 100)))

        receiver = site.receiver
        typed = [
            receiver.types if receiver else [],
            site.parents,
            scene.types.nearby(site.lines, site.cursor.line),
        ]
        self.types = [_weighted(site, definitions) for definitions in typed]
        self.module = np.zeros(shards.size("file"), np.float32)
        self.module[scene.numbers(receiver.files if receiver else [])] = 1
        namesakes, _ = shards.holding(
            "symbol_folded", words.keys([words.whole(site.previous) or " "])
        )
        self.namesakes = Tally(shards.take("symbol_name", namesakes), 1.0, np.maximum)
        self.declared = Tally(shards.take("symbol_type", namesakes))
        self.declared.values *= (self.declared.keys != 0) / max(len(namesakes), 1)


def shortlist(site: Site, lines: Lines) -> Symbols:
    scene, shards = site.scene, site.scene.shards
    clues = _Clues(site, lines)
    numbers = _candidates(site, clues)
    files = shards.file_of("symbol", numbers)
    names, owner = shards.take("symbol_name", numbers), shards.take("symbol_owner", numbers)
    table = shards.take("symbol_words", numbers)
    overlap = site.word_overlap(table)
    signs = as_table(
        [
            np.log1p(clues.votes[names] * 100) / 3,
            np.log1p(clues.following[names]),
            np.sqrt(scene.relatives_names[names]),
            *(np.maximum(of[owner], 0.4 * within[files]) for of, within in clues.types),
            clues.module[files],
            clues.namesakes[owner],
            np.sqrt(clues.declared[owner]),
            *(np.sqrt(by[files]) for by in (clues.near_files, clues.duck_files, clues.voted_files)),
            *(
                np.sqrt(by[owner])
                for by in (clues.near_owners, clues.duck_owners, clues.voted_owners)
            ),
            overlap,
        ]
    )
    fitting = _fitting(site, numbers)
    rough = np.minimum(signs, 2).sum(1) + 0.3 * np.minimum(scene.visibility[files], 2) + 0.01
    kept = best(rough * np.sqrt(fitting) * ((files != scene.file) + 0.7), _SHORTLIST)
    numbers, files, names, owner, table = (a[kept] for a in (numbers, files, names, owner, table))

    # Definitions that stand together are used together.
    beside = shards.take(
        "symbol_name",
        np.clip(numbers + np.array([[-2], [-1], [1], [2]]), 0, shards.size("symbol") - 1).ravel(),
    )
    result, times = shards.take("symbol_type", numbers), scene.names[names]
    uses = np.maximum(shards.count("token_name", names) - times, 0)
    definitions = shards.count("symbol_name", names)
    word_count = np.maximum((table > 0).sum(1), 1)
    features = [
        signs[kept],
        rough[kept] / max(rough.max(initial=0), 1e-9),
        np.log1p(clues.top_vote[names] * 100) / 3,
        clues.following[names][:, 0] / max(len(site.followers), 1),
        overlap[kept][:, [0, 4, 6]] / word_count[:, None],
        *_novelty(site, table),
        word_count / 3,
        scene.file_traits[files],
        np.log1p(shards.column("file_symbol")[files]) / 4,
        np.log1p(scene.suppliers[1][owner]),
        np.log1p(shards.count("symbol_owner", owner)) / 4,
        *(
            t[key] > 0
            for t in (scene.names, scene.imported_names)
            for key in (owner, result, names)
        ),
        *(site.names[key][:, [0, -1]] for key in (owner, result)),
        site.near[beside].reshape(4, -1).T,
        (scene.names[beside] > 0).reshape(4, -1).mean(0),
        np.log1p(times),
        np.log1p(np.maximum(uses - definitions, 0)) / 2,
        np.log1p(definitions),
        shards.take("symbol_kind", numbers)[:, None] == _KINDS,
        shards.take("symbol_private", numbers),
        shards.take("symbol_bodied", numbers),
        owner != 0,
        np.tile(np.float32([*site.traits, *_certainty(site)]), (len(kept), 1)),
    ]
    return Symbols(numbers, files, names, as_table(features), fitting[kept])


def _candidates(site: Site, clues: _Clues) -> Array:
    scene, shards = site.scene, site.scene.shards

    def having(column: str, keys: Array, most: int) -> Array:
        return shards.holding(column, keys[rarest(shards.count(column, keys), most)])[0]

    pull = (
        0.3 * np.minimum(scene.visibility, 2.5)
        + np.log1p(scene.suppliers[0])
        + 2 * np.sqrt(clues.near_files + clues.duck_files + clues.voted_files)
        + 3 * (clues.module + sum(within for _, within in clues.types))
    )
    pull[scene.file] = 1
    sizes = shards.column("file_symbol")
    files = best(pull, 300)
    files = files[np.argsort(-pull[files] / (sizes[files] + 20.0) ** 0.3, kind="stable")]
    files = files[np.cumsum(sizes[files]) <= _MOST_FROM_FILES]
    voted = Tally(clues.votes.keys, clues.votes.values.sum(1)).top(300)
    followed = Tally(clues.following.keys, clues.following.values.sum(1)).top(200)
    by_owner = (clues.duck_owners, clues.near_owners, clues.namesakes, clues.declared)
    owners = [tally.top(8) for tally in (*by_owner, *(of for of, _ in clues.types))]
    pulling = Tally(site.words.keys, site.words.values.sum(1)).top(24)
    found = [
        shards.items_of("symbol", files),
        having(
            "symbol_name",
            distinct(np.concatenate([voted, followed, scene.relatives_names.top(500)])),
            2000,
        ),
        having("symbol_owner", distinct(np.concatenate(owners)), 1500),
        having("symbol_words", pulling.astype(np.uint32), 1500),
    ]
    if len(site.partial) > 1:
        found.append(shards.holding("symbol_head", *_head_range(site.partial))[0][:2000])
    return distinct(np.concatenate(found))


def _weighted(site: Site, definitions: list[Definition]) -> tuple[Tally, Array]:
    """Types in order of their claim, as weights of owners and of files."""
    scene, names = site.scene, []
    files = np.zeros(scene.shards.size("file"), np.float32)
    weights = 0.5 + 0.5 * 0.6 ** np.arange(len(definitions))
    for definition, weight in zip(definitions, weights, strict=True):
        for file in scene.numbers([definition.path]):
            files[file] = max(files[file], weight)
        outline = scene.project.outline(definition.path)
        names.append(outline.symbols[definition.symbol].name if outline else " ")
    return Tally(words.keys(names), weights, np.maximum), files


def _novelty(site: Site, table: Array) -> list[Array]:
    """A name is unlikely if it has a word that this file never uses."""
    unknown = (table > 0) & ~site.scene.known_words[table]
    return [unknown.sum(1) / 2, unknown[:, 0]]


def _certainty(site: Site) -> list[float]:
    receiver = site.receiver
    return [
        bool(receiver and receiver.types),
        bool(receiver and receiver.files),
        bool(receiver and receiver.guessed),
        np.log1p(len(site.followers)) / 4,
    ]


def _fitting(site: Site, numbers: Array) -> Array:
    if not site.partial:
        return np.ones(len(numbers), np.float32)
    heads, (low, high) = site.scene.shards.take("symbol_head", numbers), _head_range(site.partial)
    return np.where((low <= heads) & (heads <= high), 4.0 ** min(len(site.partial), 4), 0.2)


def _head_range(partial: str) -> tuple[Array, Array]:
    low, free_bytes = words.head_key(partial), max(4 - len(partial.encode("utf-8", "replace")), 0)
    return np.array([low], np.uint32), np.array([low + 256**free_bytes - 1], np.uint32)


def _top(tally: Tally, count: int) -> tuple[Array, Array]:
    kept = best(tally.values, count)
    return tally.keys[kept], tally.values[kept]
