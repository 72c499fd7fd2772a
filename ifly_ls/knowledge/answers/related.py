"""The project's own words for a question: `timeout` for "how long before it gives up?"."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from ifly_ls.core.stop_words import STOP_WORDS
from ifly_ls.index import words
from ifly_ls.knowledge.answers.passages import Passage
from ifly_ls.knowledge.request import KnowledgeRequest

_MOST_READ = 1000  # words; each takes the reranker 0.2 ms of a core
_MOST_RELATED = 8


def related_words(request: KnowledgeRequest, passages: Iterable[Passage]) -> list[str]:
    """Of the passages' words, those that the reranker finds closest to the whole question."""
    if not (reranker := request.reranker):
        return []
    counts = Counter(word for p in passages for word in dict.fromkeys(words.words_in(p.text)))
    plain = (w for w, _ in counts.most_common() if w[2:] and w.isascii() and w.isalpha())
    if len(known := [word for word in plain if word not in STOP_WORDS][:_MOST_READ]) < 2:
        return []
    vectors = reranker.word_vectors(known)
    vectors -= vectors.mean(0)  # lone words have much in common that no sentence has
    cosines = vectors @ reranker.vectors([request.sentence])[0] / np.linalg.norm(vectors, axis=1)
    ranked = [known[at] for at in np.argsort(-cosines, kind="stable")[: 4 * _MOST_RELATED]]
    by_stem: dict[str, str] = {}
    for stem, word in zip(words.stems(ranked), ranked, strict=True):
        by_stem.setdefault(stem, word)
    return list(by_stem.values())[:_MOST_RELATED]
