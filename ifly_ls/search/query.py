"""A sentence, a name, a piece of code or a whole bug report, as what to look for."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, TypeVar

import numpy as np

from ifly_ls.core.stop_words import STOP_WORDS
from ifly_ls.embedding.model import EmbeddingModel
from ifly_ls.embedding.vectors import quantized
from ifly_ls.index import words
from ifly_ls.index.arrays import Array, starts_of
from ifly_ls.index.pictures import without_pictures
from ifly_ls.search import glossary

SHORT = 24  # concepts; a longer query says enough as it is, and gets no related words
_MOST_CONCEPTS = 1500  # of each kind, half from each end
_MOST_CHINESE = 2000  # characters, likewise
_HEADLINE_WORDS = 20
_NEIGHBOURS = 12
_SYNONYMS_IN_VECTOR = 0.7  # together, beside the word itself
# Stems of words with which people ask about code, and which say little about what it does.
_FRAMING = frozenset(words.stems("implement logic code work use like class via such".split()))  # noqa: SIM905
_FRAMING_WEIGHT = 0.3
_EVERYDAY_WEIGHT = 0.5  # of a Chinese word that is no term: the dictionary's meaning is often wrong
_HAN_RUN = re.compile(f"[{words.HAN}]+")
_NAME = re.compile(r"(?:([\w$]+)(?:\.|::|#|->|\\))*([\w$]+)[?!]?(?:\(\))?")
# Written as code is: quoted, called, after a dot, or with a capital inside a sentence.
_AS_CODE = re.compile(r"(?:[`.]|::|, in )(\w{3,})|\b(\w{3,})[(`]|(?<=[a-z,] )([A-Z]\w{2,})")
# What a bug report has because its form asks for it: hints, headings and lists of versions.
_FORM = re.compile(
    r"<!--(?:[^<-]|-(?!->))*+-->|^#{2,4} [\w /]{1,40}\??\s*?$|^\*\*[\w /]{1,40}[:?]?\*\*:?\s*?$"
    r"|^[-* \t]*+[\w.-]++(?:[: \t]++|==)(?:v?\d+\.\d\S*|None)\s*?$",
    re.MULTILINE,
)

Item = TypeVar("Item")


class ConceptKind(IntEnum):
    WORD = 0  # or a Chinese word, with its meanings
    COMPOUND = 1  # a name of several words, as a whole
    PIECE = 2  # one or two Chinese characters, as the index has them


class Relation(IntEnum):
    """How a term stands to the concept that it may show."""

    SAME = 0
    SYNONYM = 1
    NEIGHBOUR = 2  # in the embedding model
    ABBREVIATION = 3


class Term(NamedTuple):
    key: int
    concept: int
    sureness: float
    relation: Relation
    stem: str


@dataclass(frozen=True)
class Query:
    text: str
    concepts: list[dict[int, float]]  # per concept, the keys of its own terms with their sureness
    terms: list[Term]  # those, and then the related ones
    kinds: Array  # per concept
    emphasis: Array  # per concept: more for what is said again and again
    in_headline: Array  # per concept: whether it is in the title or the closing question
    vectors: Array | None  # per concept of the kind WORD, which come first
    names: list[str]  # those that are written as code
    name: str  # the name that the whole query is, if it is one
    owner: str  # the `Order` of `Order.total`
    english: str  # with Chinese words glossed

    @cached_property
    def word_count(self) -> int:
        return int(np.count_nonzero(self.kinds == ConceptKind.WORD))

    @cached_property
    def vector(self) -> Array | None:
        """In int8, like a chunk's. A search weighs the words by their rarity instead."""
        return None if self.vectors is None else quantized(self.vectors.sum(0))


def parse_query(text: str, model: EmbeddingModel | None) -> Query:
    text = text.strip()
    title, end, body = without_pictures(words.normalized(text)).partition("\n")
    plain = (title + end + _FORM.sub("", body)).rstrip()
    names = Counter(words.names_in(_HAN_RUN.sub(" ", plain)))
    spoken = [word for name in names.elements() for word in words.words_of(name)]
    telling = [word for word in spoken if word not in STOP_WORDS] or spoken
    spellings = dict(zip(words.stems(telling)[::-1], telling[::-1], strict=True))
    stems = Counter(words.stems(telling))
    runs = _HAN_RUN.findall("".join(_ends(list(" ".join(_HAN_RUN.findall(plain))), _MOST_CHINESE)))
    chinese = Counter(word for run in runs for word in glossary.segment(run))
    compounds = [name for name in names if name.isascii() and words.words_of(name)[1:]]
    pieces = Counter(piece for run in runs for piece in words.words_of(run))

    # Each concept's kind, what stands for it in the text, how often, and its words.
    word, compound, piece = ConceptKind
    groups = [
        [(word, stem, count, {spellings[stem]: 1.0}) for stem, count in stems.items()],
        [(word, w, count, glossary.meanings(w) | {w[:2]: 1.0}) for w, count in chinese.items()],
        [(compound, words.whole(n), names[n], {words.whole(n): 1.0}) for n in compounds],
        [(piece, p, count, {p: 1.0 if p[1:] else 0.3}) for p, count in pieces.items()],
    ]
    found = [concept for group in groups for concept in _ends(group, _MOST_CONCEPTS)]
    meanings = [meaning for kind, _, _, meaning in found if kind == word]
    terms = [term for n, c in enumerate(found) for term in _terms(n, c[3], stemmed=c[0] == word)]
    concepts: list[dict[int, float]] = [{} for _ in found]
    for term in terms:
        concepts[term.concept][term.key] = term.sureness
    headline = _headline(plain)
    stressed = {*words.stems(words.words_in(headline)), *map(words.whole, words.names_in(headline))}
    in_headline = [
        label in stressed or (label > "z" and label in headline) for _, label, *_ in found
    ]
    # A Chinese word's likeliest English meaning, if it has one.
    leading = [max(m.items(), key=lambda each: (each[0].isascii(), each[1]))[0] for m in meanings]
    if len(meanings) <= SHORT:
        related = _related(leading, leading if chinese else spoken, model)
        terms += {t[:2]: t for t in related if t.key not in concepts[t.concept]}.values()

    name = _NAME.fullmatch(plain) if len(plain) < 300 else None
    as_code = ("".join(groups) for groups in _AS_CODE.findall(plain))
    return Query(
        text,
        concepts,
        terms,
        np.array([kind for kind, *_ in found], np.uint8),
        np.array([_emphasis(kind, label, count) for kind, label, count, _ in found]),
        np.array(in_headline, bool),
        _vectors(meanings, leading, model) if model and meanings else None,
        list(dict.fromkeys([*compounds, *as_code])),
        name[2] if name else "",
        name[1] or "" if name else "",
        " ".join(filter(str.isascii, leading)) if chinese else text,
    )


def _emphasis(kind: ConceptKind, label: str, count: int) -> float:
    if label in _FRAMING:
        return _FRAMING_WEIGHT
    is_everyday = kind == ConceptKind.WORD and _HAN_RUN.match(label) and not glossary.is_term(label)
    return (_EVERYDAY_WEIGHT if is_everyday else 1) * (1 + math.log(count))


def _ends(items: list[Item], most: int) -> list[Item]:
    return items if len(items) <= most else items[: most // 2] + items[-most // 2 :]


def _headline(text: str) -> str:
    """What a long text is about: its first line, and its last one if that is a sentence."""
    first, last = text.partition("\n")[0].split(), text.rpartition("\n")[2].split()
    last = last[-_HEADLINE_WORDS:]
    is_sentence = text.endswith(("?", "？")) or len(STOP_WORDS.intersection(last)) > 1
    is_error = bool(last) and last[0].endswith(("Error:", "Exception:"))
    is_kept = is_sentence or is_error or _HAN_RUN.search("".join(last))
    return " ".join(first[:_HEADLINE_WORDS] + (last if is_kept else []))


def _terms(
    concept: int,
    meaning: dict[str, float],
    relation: Relation = Relation.SAME,
    stemmed: bool = True,
) -> list[Term]:
    stems = words.stems(list(meaning)) if stemmed else list(meaning)
    sureness = dict(sorted(zip(stems, meaning.values(), strict=True), key=lambda item: item[1]))
    return [Term(words.key(stem), concept, sure, relation, stem) for stem, sure in sureness.items()]


def _related(leading: list[str], spoken: list[str], model: EmbeddingModel | None) -> list[Term]:
    """Code says things in other words. Of two terms with one key, the later is the surer."""
    near = model.neighbours(leading, _NEIGHBOURS) if model else [{} for _ in leading]
    terms = []
    for concept, (word, stem) in enumerate(zip(leading, words.stems(leading), strict=True)):
        if not word.isascii():
            continue
        beginnings = {word[:size]: 1.0 for size in range(3, min(len(word) - 1, 7))}
        terms += _terms(concept, beginnings, Relation.ABBREVIATION, stemmed=False)
        # By rank, since each model has its own range of cosines.
        ranked = sorted(near[concept], key=lambda other: -near[concept][other])
        by_rank = {other: 1 / (1 + rank / _NEIGHBOURS) for rank, other in enumerate(ranked)}
        terms += _terms(concept, by_rank, Relation.NEIGHBOUR)
        joined = ["".join(pair) for pair in pairwise(spoken) if word in pair]  # as in `hardlink`
        alike = dict.fromkeys([*glossary.synonyms(stem), *joined], 1.0)
        terms += _terms(concept, alike, Relation.SYNONYM)
    return terms


def _vectors(meanings: list[dict[str, float]], leading: list[str], model: EmbeddingModel) -> Array:
    """A model of everyday English does not know that `fetch` is `get`, so synonyms join in."""
    bags = []
    for meaning, stem in zip(meanings, words.stems(leading), strict=True):
        # A Chinese word is known by its English meanings, if it has any.
        own = {w: sure for w, sure in meaning.items() if not _HAN_RUN.match(w)} or meaning
        alike = [word for word in glossary.synonyms(stem) if word not in own]
        bag = {word: sure / sum(own.values()) for word, sure in own.items()}
        bags.append(bag | {word: _SYNONYMS_IN_VECTOR / len(alike) for word in alike})
    weights = np.array([weight for bag in bags for weight in bag.values()], np.float32)
    vectors = model.word_vectors([word for bag in bags for word in bag]) * weights[:, None]
    sums: Array = np.add.reduceat(vectors, starts_of(np.array(list(map(len, bags))))[:-1])
    return sums
