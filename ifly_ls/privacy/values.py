"""How much a value looks like a credential, whatever stands around it."""

import re
from enum import IntEnum
from functools import lru_cache
from itertools import pairwise

from ifly_ls.privacy.labels import PASSWORD_WORD
from ifly_ls.privacy.spelling import is_common, randomness, words


class Look(IntEnum):
    NONE = 0  # a placeholder, a reference, an address, or common words
    POSSIBLE = 1  # `marmalade`, `123456`
    LIKELY = 2  # `hunter2`, `lanternquince`, a digest
    STRONG = 3  # `Lantern2019!`, or made by a generator


_SHORTEST, _LONGEST = 4, 4000
_SHORTEST_GENERATED = 8
_LONG_WORD = 10
_RANDOM_BITS, _SURELY_RANDOM_BITS = 3, 18

_INTERPOLATION = re.compile(
    r"[$#]\{[^{}]*\}|\{\{.*?\}\}|\{[\w.:\[\]]*\}|%\([a-z_]+\)s|<[^<>]*>|^\$\(.*|^%(\w+|[a-z.]+)%$"
)
_VARIABLE = re.compile(r"(?<![\w$])[$@][\w{(]|\\\(|%[sdvq](?!\w)|^[*&!:?#.]+[\w-]+\*?$|^__\w+__$")
_STAND_IN = re.compile(
    r"(?i)x{4}|\*{3}|example|sample|dummy|placeholder|redacted|change[-_ ]?(me|it|this)"
    r"|replace[-_ ]?(me|with)|(?<![a-z])(your|fake|todo|invalid|wrong)(?![a-z])"
)
_OTHER_SYNTAX = re.compile(
    r"""^[a-z+:]*:// | ^//(?![\w+/]{20,}=*$) | \]\(  # addresses; base64 may begin with `//` too
    | ^(arn|urn|data|sha\d+|h1)[:-] | ^sha\d+/  # references, digests
    | ^AAAA[BCE][23] | ^ENC[(\[] | ^\{cipher\} | ^Ag[ABC][\w+/]{60}  # public, encrypted
    | \.{3}$ | (%[89A-F][\dA-F]){3}  # cut short, or a letter escaped for an address
    | \\[dwsbu][+*{\d] | \w-\w.*\][*+{] | \(\?[=:!].*\) | &\#x?\w+;  # patterns and escapes
    | ^[\w.+-]+@[a-z\d-]+(\.[a-z\d-]+)*\.[a-z]{2,}$ | @[~^v]?\d+(\.[\dx]+)+  # mail, packages
    | ^0x([\da-fA-F]{1,16}[uUlL]*|[\da-fA-F]{40})$ | ^\#[\da-fA-F]{3,8}$  # numbers, colours
    | ^(?i:ssh|ecdhe?|aes|rsa|utf|sha)(?=[-\d])([a-z\d-]{1,12}|(-[A-Z\d]{3,8})+)$  # algorithms
    | ^[~^<>=v]*\d+([.:,/T~-]\d+)+([-+.]?[a-zA-Z]+\d*)?$""",
    re.VERBOSE,
)
_GENERATORS_USE = re.compile(r"[\w!@#$%^&*]+|[\w+/-]+=*")
_PEOPLE_USE = re.compile(r"[\w!@#$%^&*?+~.-]+")
_NAME = re.compile(
    r"[*&]?[A-Za-z_][\w-]*(\??[.+][A-Za-z_*][\w-]*|\.\d+)+!?|-.*"
    r"|[A-Z][A-Z\d]*([_-][A-Z\d]+)+|[A-Z]{1,5}\d{1,4}[A-Z]?|[a-z\d]+(_[a-z\d]+){3,}"
)
_DIGEST = re.compile(  # or the id of a key or a record
    r"[\dA-F]{16}|(?i:[\da-f]{40}|[\da-f]{64}|[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12})"
)
_INFLECTED = re.compile(
    r".*(ed|ing|ly|[ai]ble|ive|ion|ous|ent|ant|ity|less|ness|al|ic|ory|ary|izer"
    r"|ori[ao]|[ai]d[ao]|oire|lich|ung|ig)"
)
_SIGN = re.compile(r"[!@#$%^&*]")
_PUNCTUATION = re.compile(r"[^A-Za-z\d!@#$%^&*]")
_CHOSEN_ABROAD = re.compile(r"[^\W\d\u2e80-\ud7ff]{4,}[\d!@#$%^&*]{2,}")
_SPICED = re.compile(r"([A-Za-z]{3,}[_-]?){1,2}[\d!@#$%^&*]{2,}|[A-Za-z\d]+")
_NUMBERED = re.compile(
    r"[A-Za-z_-]+\d?[*?]?|\d\d?[A-Za-z]+|(?=(?:[^a-z]*+[a-z]){3})([A-Z]?[a-z]++\d*+)+"
)
_SLUG = re.compile(r"[a-z]+([_-]([a-z]+|v?\d+))+")
_PHRASE = re.compile(r"[a-z]{3,}( [a-z]{3,})+")


@lru_cache(maxsize=8192)
def look_of(value: str) -> Look:
    if not _SHORTEST <= len(value) <= _LONGEST or not value.isprintable():
        return Look.NONE
    if " " in value:
        return Look.POSSIBLE if _is_passphrase(value) else Look.NONE
    if not value.isascii():  # a word of another language, unless it ends like a password
        return Look.LIKELY if _CHOSEN_ABROAD.fullmatch(value) else Look.NONE
    if _OTHER_SYNTAX.search(value):
        return Look.NONE
    fixed = _INTERPOLATION.sub("", value)
    if _is_generated(fixed):
        is_plain = _GENERATORS_USE.fullmatch(value) and not _DIGEST.fullmatch(value)
        return Look.STRONG if is_plain and len(value) >= _LONG_WORD else Look.LIKELY
    if not _PEOPLE_USE.fullmatch(value) or _NAME.fullmatch(value):
        return Look.NONE
    if fixed != value or _STAND_IN.search(value) or _VARIABLE.search(value):
        return Look.NONE
    return _look_of_chosen(value)


def _is_generated(value: str) -> bool:
    size = len(value)
    if size < _SHORTEST_GENERATED or value.isdigit() or "xxxx" in value.lower():
        return False
    if (bits := randomness(value)) < _RANDOM_BITS or len(set(value)) < 6:
        return False
    # Acronyms, punctuation and alphabets are as surprising, letter by letter.
    parts = words(value)
    in_words = max(_common_length(parts, 4), _common_length(re.split("[_-]", value.lower()), 3))
    in_order = sum(ord(b) - ord(a) == 1 for a, b in pairwise(value))
    if max(in_words, in_order, size - sum(map(len, parts))) > size / 2:
        return False
    is_mixed = not (value.islower() or value.isupper() or _PUNCTUATION.search(value))
    return (is_mixed and in_words < size / 3) or (bits >= _SURELY_RANDOM_BITS and size >= 12)


def _common_length(parts: list[str], shortest: int) -> int:
    return sum(len(part) for part in parts if len(part) >= shortest and is_common(part))


def _look_of_chosen(value: str) -> Look:
    """As a person chooses a password: rare words, or words with digits and signs."""
    parts = words(value)
    letters = [part for part in parts if part.isalpha()]
    if not letters:
        return Look.POSSIBLE if parts and len(set(value)) > 1 else Look.NONE
    if is_common(value.lower()):
        return Look.NONE
    has_digits, has_signs = len(letters) < len(parts), bool(_SIGN.search(value))
    if has_digits and has_signs and len(value) >= 8 and (value[-1] == "!" or not value.islower()):
        return Look.STRONG
    rare = [part for part in letters if not is_common(part) and not PASSWORD_WORD.search(part)]
    is_rare = 2 * len(rare) >= len(letters)
    if has_digits or has_signs:
        # Digits inside a word cut it into scraps, as in `h4rb0ur`; `prod-db-01` has none.
        scraps = [] if _SLUG.fullmatch(value) else [part for part in letters if len(part) < 3]
        is_rare = 2 * sum(part in rare or part in scraps for part in letters) >= len(letters)
        is_spiced = _SPICED.fullmatch(value)
        is_numbered = _NUMBERED.fullmatch(value)
        return Look.LIKELY if is_rare or (is_spiced and not is_numbered) else Look.NONE
    if not is_rare or PASSWORD_WORD.search(value):
        return Look.NONE
    is_long = len(rare) == len(letters) and len(value) >= _LONG_WORD and value.islower()
    return Look.LIKELY if is_long and not _INFLECTED.fullmatch(value) else Look.POSSIBLE


def _is_passphrase(value: str) -> bool:
    """Mostly rare words in lower case, which a message in English never is."""
    if not _PHRASE.fullmatch(value) or PASSWORD_WORD.search(value):
        return False
    parts = value.split()
    return 2 * sum(not is_common(part) for part in parts) >= max(len(parts), 4)
