"""Text to names, names to words, and words to the terms that the index stores.

A *name* is an identifier as written (`parseHTTPHeaders`), a *word* one of its lower-case parts
(`headers`), a *term* a word's stem (`header`). All are stored as 32-bit hashes, which need no
shared vocabulary between workers.
"""

import re
import threading
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from zlib import crc32

import numpy as np
import Stemmer

from ifly_ls.core.names import WORD
from ifly_ls.index.arrays import Array

HAN = "\u3400-\u9fff"
# Han, kana, Thai, Lao, Myanmar and Khmer have no spaces, and Korean joins particles to its words.
_UNSPACED = f"{HAN}\u3041-\u30fa\u30fc\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\uac00-\ud7a3"
_VOWEL_SIGNS = "\u0900-\u0963\u0966-\u0dff"  # of India's scripts; `\w` leaves them out
_FOREIGN_WORD = re.compile(rf"([{_UNSPACED}]+)|((?:[^\W_{_UNSPACED}]|[{_VOWEL_SIGNS}])+)")
# Accents, the optional vowels of Hebrew and Arabic, and invisible hyphens and joiners.
_OPTIONAL_MARK = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0670\u00ad\u200c\u200d]")
_LONGEST_WORD = 40
_NAME_BYTES = b"_$0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
# Keeps the bytes of names, those outside ASCII too, and blanks the rest.
NAMES_ONLY = bytes(byte if byte in _NAME_BYTES or byte > 127 else 32 for byte in range(256))
# By the script of a word's first letter.
_STEMMERS = {
    script: Stemmer.Stemmer(language, 0)
    for script, language in (
        ("LATIN", "english"),
        ("CYRILLIC", "russian"),
        ("GREEK", "greek"),
        ("ARABIC", "arabic"),
        ("DEVANAGARI", "hindi"),
    )
}
_stemming = threading.Lock()


def key(text: str) -> int:
    return crc32(text.encode("utf-8", "replace"))


def keys(texts: Iterable[str]) -> Array:
    return np.fromiter(map(key, texts), np.uint32)


def names_in(text: str) -> list[str]:
    return list(map(bytes.decode, text.encode("utf-8", "replace").translate(NAMES_ONLY).split()))


def name_keys_in(text: str) -> list[int]:
    return list(map(crc32, text.encode("utf-8", "replace").translate(NAMES_ONLY).split()))


def normalized(text: str) -> str:
    """One spelling for full-width letters, ligatures, and letters with or without accents."""
    if text.isascii():
        return text
    bare = _OPTIONAL_MARK.sub("", unicodedata.normalize("NFKD", text))
    return unicodedata.normalize("NFC", bare)


@lru_cache(maxsize=10_000)
def words_of(name: str) -> tuple[str, ...]:
    """A run of a script without spaces gives each character and each pair."""
    words: list[str] = []
    for run, part in [("", name)] if name.isascii() else _FOREIGN_WORD.findall(normalized(name)):
        if run:
            words += [*run, *(run[i : i + 2] for i in range(len(run) - 1))]
        elif part.isascii():
            words += (found := WORD.findall(part))
            if found[1:] and not name.isascii():  # `OAuth认证` is no term as a whole, so `OAuth` is
                words.append(part)
        else:
            humps = [i for i in range(1, len(part)) if part[i].isupper() and part[i - 1].islower()]
            words += [part[first:end] for first, end in pairwise([0, *humps, len(part)])]
    return tuple(w.casefold() for w in words if len(w) <= _LONGEST_WORD and (w[1:] or w > "z"))


def words_in(text: str) -> list[str]:
    return [word for name in names_in(text) for word in words_of(name)]


def stems(words: list[str]) -> list[str]:
    with _stemming:
        stemmed: list[str] = _STEMMERS["LATIN"].stemWords(words)
        for at, word in enumerate(words):
            if word > "\u036f" and (stemmer := _STEMMERS.get(_script(word[0]))):
                stemmed[at] = stemmer.stemWord(word)
    return stemmed


def _script(letter: str) -> str:
    return unicodedata.name(letter, "").partition(" ")[0]


def term_keys(words: list[str]) -> Array:
    return keys(stems(words))


def whole(name: str) -> str:
    """A name as one word, the same for `max_size` and `MaxSize`."""
    return normalized(name).replace("_", "").lower()


def short_keys(terms: Array) -> Array:
    """16-bit keys, small enough to index a table with. 0 is kept for "no word"."""
    return np.maximum(terms.astype(np.uint16), 1)


def head_key(name: str) -> int:
    """A name's first four bytes as a number, so that a typed beginning is a range of keys."""
    return int.from_bytes(name.lower().encode("utf-8", "replace")[:4].ljust(4, b"\0"))


def head_range(beginning: str) -> tuple[Array, Array]:
    low, free_bytes = head_key(beginning), max(4 - len(beginning.encode("utf-8", "replace")), 0)
    return np.array([low], np.uint32), np.array([low + 256**free_bytes - 1], np.uint32)
