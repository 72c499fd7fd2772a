"""What kind of question was asked, in English or Chinese. Its phrases are in the TOML file."""

import re
import tomllib
from functools import cache
from importlib.resources import files

from ifly_ls.core.stop_words import STOP_WORDS
from ifly_ls.index.words import HAN, normalized, stems
from ifly_ls.knowledge.answers.intent import intent_of

_LONGEST = 300  # characters of a question's start and of its end; between them is pasted text
_RULED_OUT = 0.01  # the chance below which a phrase has matched by accident
_SOURCES = {"about": "overview", "build": "overview", "changes": "gitDiff", "history": "gitHistory"}
_GENERAL = ("about", "build", "changes")  # the kinds that need not name anything
# A plain word: not a part of a name or a path. Or else Chinese, where words are not set apart.
_PLAIN_WORD = re.compile(r"(?<![\w./])[A-Za-z][a-z]*(?![\w/(]|\.\w)|\b(CI|PR|WIP|HEAD|DR)\b", re.A)
_TOPIC = re.compile(rf"[{HAN}]{{2}}|[^\W\d{HAN}]{{2}}")


def sources_for(question: str, has_selection: bool) -> list[str]:
    """Those of `overview`, `gitDiff` and `gitHistory` that the question calls for."""
    if not has_selection and intent_of(question).other < _RULED_OUT:
        return []
    return list(dict.fromkeys(_SOURCES[kind] for kind in kinds_of(question, has_selection)))


def kinds_of(question: str, has_selection: bool) -> list[str]:
    if asks("where", question):
        return []
    kinds = [kind for kind in _SOURCES if asks(kind, question)]
    if has_selection:  # then "this" is the selection
        kinds += ["history"] * asks("history_of_selection", question)
        return [k for k in kinds if _SOURCES[k] != "overview" or asks("project", question)]
    if kinds or not is_general(question):
        return kinds
    # The kind whose words make up most of it.
    shares = {
        kind: len(_plain(question)) - len(_without_words(question, kind)) for kind in _GENERAL
    }
    shares["changes"] *= not asks("how_it_works", question)  # "how are branches merged?"
    if any(shares.values()):
        return [max(shares, key=shares.__getitem__)]
    return ["changes"] if asks("mine", question) else ["about"] * asks("the_whole", question)


def is_general(question: str) -> bool:
    """Whether it names nothing that could be searched for."""
    return not _has_topic(_without_words(question, "filler", "neutral", *_GENERAL))


def topic_of(question: str) -> str:
    """The question without the words that only frame it; empty for "what changed lately?"."""
    topic = _without_words(question, "filler", *["neutral"] * asks("recent", question))
    return topic if _has_topic(topic) else ""


def asks(phrase: str, question: str) -> bool:
    return bool(_phrase(phrase).search(" ".join(_plain(question).lower().split())))


def without(phrase: str, text: str) -> str:
    return _phrase(phrase, re.IGNORECASE).sub(" ", _plain(text))


def _has_topic(text: str) -> bool:
    return bool(_TOPIC.search(without("particles", text)))


def _without_words(text: str, *lists: str) -> str:
    english, chinese = _words(lists)

    def kept(word: re.Match[str]) -> str:
        return "" if stems([word[0].lower()])[0] in english else word[0]

    return _PLAIN_WORD.sub(kept, chinese.sub(" ", _plain(text)))


def _plain(question: str) -> str:
    if len(question) > 2 * _LONGEST:
        question = f"{question[:_LONGEST]} {question[-_LONGEST:]}"
    return normalized(question).replace("’", "'")


@cache
def _words(lists: tuple[str, ...]) -> tuple[set[str], re.Pattern[str]]:
    words = [word for name in lists for word in _table()["words"][name].split()]
    english = [*filter(str.isascii, words), *(STOP_WORDS if "filler" in lists else ())]
    chinese = sorted((word for word in words if not word.isascii()), key=len, reverse=True)
    return set(stems(english)), re.compile("|".join(chinese))


@cache
def _phrase(name: str, flags: int = 0) -> re.Pattern[str]:
    return re.compile(_expanded(name), re.ASCII | flags)  # so a Chinese character ends a word


def _expanded(name: str) -> str:
    lines = "|".join(_table()["phrases"][name].strip("\n").split("\n"))
    return re.sub(r"<(\w+)>", lambda part: f"(?:{_expanded(part[1])})", lines)


@cache
def _table() -> dict[str, dict[str, str]]:
    return tomllib.loads((files(__package__) / "question_kinds.toml").read_text("utf-8"))
