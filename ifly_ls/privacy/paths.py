"""What a path says about its file."""

import re
from functools import lru_cache

_SOURCE = re.compile(
    r"\.(py[iwx]?|ipynb|[cm]?[jt]sx?|vue|svelte|astro|java|kts?|scala|groovy|gradle|go|rs|rb|php"
    r"|[ch](c|h|pp|xx)?|cs|fs|vb|mm?|swift|dart|exs?|erl|hs|ml|clj|lua|p[lm]|r|jl|zig|nim|s"
    r"|proto|tf|s?css)$"
)
_PROSE = re.compile(r"\.(mdx?|markdown|rst|adoc|tex|html?|pdf|docx)$")
# Not any two letters: `db.properties` and `values-qa.yaml` are settings.
_LANGUAGE = "ca|cs|da|de|en|es|et|fi|fr|hr|hu|id|it|lt|lv|ms|nb|nl|no|pl|pt|ro|sk|sl|sv|sw|tr|vi"
_TRANSLATION = re.compile(
    r"(^|/)(locales?|i18n|l10n|translations?|langs?/[a-z]{2}([_-]\w+)?)[/.]|/values-[a-z]{2}\b.*/"
    rf"|(^|/|messages[_.])({_LANGUAGE})([_-][a-z]{{2}})?\.(json|ya?ml|properties|[jt]s|php)$"
    r"|\.(pot?|arb|xli?ff?|resx|strings)$"
)
# What editors, file managers and scripts add to a copy's name.
_BACKUP = re.compile(
    r"(~+|#|[._ -](bak|backup|bkp|old|orig|save|sw[a-p]|te?mp|copy|new|rej|disabled)"
    r"|[._ -]\(?\d[\dtz:_-]*\)?)$"
)


@lru_cache(maxsize=64)
def original_name(path: str) -> str:
    """In lower case, and without a backup's ending."""
    name = path.lower().rpartition("/")[2].lstrip("#")
    while backup := _BACKUP.search(name, 1):
        name = name[: backup.start()]
    return name


@lru_cache(maxsize=64)
def is_source(path: str) -> bool:
    return bool(_SOURCE.search(original_name(path)))


def is_prose(path: str) -> bool:
    return bool(_PROSE.search(original_name(path)))


def is_translation(path: str) -> bool:
    return bool(_TRANSLATION.search(path.lower()))
