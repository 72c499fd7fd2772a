"""What the text around a value claims that it is: by a name, a flag, a call or a sentence."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ifly_ls.privacy import labels
from ifly_ls.privacy.labels import Claim, claim_of
from ifly_ls.privacy.literals import Literal

ROWS_ABOVE = 4
_REACH = 200  # characters on each side
_NEAR_WORDS = 10
_WRAPPERS = 3

OPEN_END = re.compile(r"(?:[=:：(\[{,\\+]|[|>][-+]?|\bdo|^\s*- -[\w-]+)\s*$")
CONTINUES = re.compile(
    r"""(?i)\s*(?:["']?(?:\w+:)?(?:value|default)\b|<(?:string|value|td)>|(?:\w+\.)?send(?:line)?\b)"""
)

_FENCE = re.compile(r"\s*(?:```\w*\s*)?")  # or a blank row, between a label and its value
_NAME = re.compile(r"[^\W\u2e80-\ud7ff]+(?:[.-]+[^\W\u2e80-\ud7ff]+)*|[^\W\x00-\u2e7f]+")
_ASIDE = re.compile(
    r"</\w+>|\{ ?get;[^{}]*\}|\[\d*\]|\s\([^()\"']*\)(?=\s?:)|（.*?）|\w+:(?=value=)"
)
# Types, wrappers and small words, which may stand between a name and its value.
_BETWEEN = re.compile(
    r"(?i)[bruflne]|br|u8|static|new|(secret)?str(ing)?(\.\w+)?|bytes?|char|buffer\.from|optional"
    r"|none|some|secret\.\w+|value|default(value)?|content|or|noop|basic|td|code|strong|type|fill"
    r"|from|(\w+\.)?send(_?keys|line)?|is|to|be|as|was|now|still|set|ist|lautet|es|est|は|为|是"
    r"|currently|has|been|changed|updated|rotated"
)
_ASSIGNS = re.compile(r"(?<!:):(?!:)|：|=|<-|(?<!-)>|\?\?")
_ENDS_STATEMENT = re.compile(r"""["']?\s*(?:;|[)}](?!\s*[=|?o.{])|\.\s)""")
_ENDS_CLAUSE = re.compile(r"""["'`*]*\s*(?:$|[,;&)}\]<|\\#，。；）]|//|[\w-]+=)""")
_NAMES_ITSELF = re.compile(r"""["']?\s*(?:=(?!=)|:(?:\s|$))""")
_SHORT_FLAG = re.compile(r"""(?:^|\s)["']?-[pPwak]\s*["']?$""")
_LOGS_IN = re.compile(r"(?:^|\s)(?:-[uUDh]|--user)|login|sshpass|redis-cli|mysql|zip\b|7z")
_AFTER_USER = re.compile(r"""(?:^|[\s"'`：:=])(?!\d+:)[\w.@\\-]+(?:[:,%]["']?|`?\s?/\s?["'`]?)$""")
_TAKES_PAIR = re.compile(r"(?:^|\s)(?:-[uU]|--user|-?-?auth)[\s=]|chpasswd")
_AMBIGUOUS = re.compile(r"(?i)pass|pw|.*token|credentials?")  # as a word in a sentence
_AFTER_STRING = re.compile(r"""(?:["']|(?:crypt|sign|verify)\(\w+),\s*[bN]?["']$""")
_AFTER_HOST = re.compile(r"""["'](?:localhost|[\w-]+(?:\.[\w-]+){2,})["'],\s*["']$""")

_IDENTIFIED_BY = re.compile(r"""(?i)identified (with \w+ )?by ["']$""")
# After a command's user, in a secure string, in `redis.auth("…")`, or what signs an address.
_PASSWORDS_PLACE = re.compile(
    r"(?i)(?:(?:net user |add_user |change_password |/user:)\S+|-securestring(?: -string)?)"
    r""" ["']?$|[.:>]auth\(["']$|&sig=$"""
)
_PIPED_TO_LOGIN = re.compile(
    r"""["']? ?\| ?(?:sudo -S|(?:sudo )?passwd|kinit|.*-stdin|.* secret )"""
)
# As in "the key for the sandbox is", where the name stands at the head of a phrase.
_PHRASE = re.compile(
    r"\b((?:\w++ )?\w++) (?:for|of|to|on|de|du|do|da|del|für|от|для) (?:[\w.@'-]+ ){0,4}[\w.@-]+"
    r"""(?: is| est| ist| es|\*{0,2}:)[*\s]+["'`]?$"""
)
_IS_PUBLIC = re.compile(r"""<(?:[A-Z]\w*|li|tr|div) key=["']$|\bsigningkey = $""")  # React's, git's
_OTHER_FLAG = re.compile(r"\b(?:mysql|mariadb|psql|compose)\w* (?:\S+ )*-[pw] $")  # before a name
# `kubectl get secret db2` and `get_password("shop2")` name what they fetch.
_FETCHES = re.compile(
    r"""(?i)\b(?:get|show|describe|delete|fetch)(?: secrets? |[_-]?(?:secret|password)\(["'])$"""
)
_NAMED_AFTER = re.compile(  # as in `forKey: "password"` and "… as the password"
    r"""["'],? for\w+: ?@?"([\w.-]+)["]|["'`*]+ (?:as|is) (?:the|your) (password|\w+ key|token)"""
)
_PASSWORD_TYPE = re.compile(labels.PASSWORD_TYPE)
_REFERS = re.compile(r"\s![A-Za-z_]+ $")  # a tag of YAML, as in `!secret wifi2`
_ENDS_ITEM = re.compile(r""",|["']>""")
_NEXT_ARGUMENT = re.compile(r"""["']?\s*,(?!.*(?i:value|default))""", re.DOTALL)
_OPENS_ARGUMENTS = re.compile(r"""\w\s*\(\s*["']\W?$""")
_CLAUSE_START = re.compile(r"[,;{}\[\n]|\w: ")
_READS = re.compile(r"(?i)get|read|fetch|env|input|prompt|find|query|select|load|lookup|^_?t?$|id$")
_CALL = re.compile(r"[\w=]\(")
_LOGIN_WORD = re.compile(
    rf"(?i){labels.LOGIN}|admin|crypt|certificate|jwt|hmac|账号|{labels.PASSWORD_ABROAD}"
)
_PASSWORD_ABROAD = re.compile(labels.PASSWORD_ABROAD)


class _Place(NamedTuple):
    lead: str  # the statement up to the value, which is `start + name + link`
    start: str
    name: str
    link: str
    after: str
    is_quoted: bool
    is_word: bool


def claim_on(literal: Literal, row: str, above: Sequence[str]) -> Claim:
    """`above` are the rows before this one, the nearest last."""
    place = _place(literal, row, above)
    lead, after = place.lead, place.after
    has_name = bool(_ASSIGNS.search(place.link)) and not _ENDS_ITEM.search(place.link)
    if _NAMES_ITSELF.match(after) and (not has_name or "\n" in place.link):
        return Claim.NONE
    if _REFERS.search(lead) or _IS_PUBLIC.search(lead) or _FETCHES.search(lead):
        return Claim.NONE
    if (named := _NAMED_AFTER.match(after)) and (claim := claim_of(named[1] or named[2])):
        return claim
    if _SHORT_FLAG.search(lead):
        logs_in = _LOGS_IN.search(lead + after) and not _OTHER_FLAG.search(lead)
        return Claim.NAMED if logs_in else Claim.HINT
    if _IDENTIFIED_BY.search(lead):
        return Claim.PASSWORD
    if _PASSWORDS_PLACE.search(lead) or _PIPED_TO_LOGIN.match(after):
        return Claim.NAMED
    if claim := _claim_of_name(place):
        return claim
    is_other = labels.is_about_something_else(place.name) and "," not in place.link
    if is_other and place.link.startswith("="):
        return Claim.NONE
    if _follows_password_name(place):
        return Claim.NAMED
    if _PASSWORD_TYPE.match(after):
        return Claim.HINT if has_name else Claim.NAMED
    phrase = place.link.startswith((": ", ":*", "*", " is", " es")) and _PHRASE.search(lead)
    if phrase and (claim := claim_of(phrase[1])):
        return min(claim, Claim.NAMED)
    if _AFTER_USER.search(lead) and _TAKES_PAIR.search(lead + after):
        return Claim.PASSWORD
    if is_other:
        return Claim.NONE
    parent = _parent(row, above)
    if row.lstrip(' "').lower().startswith("default"):  # of `variable "db_password" {`
        return max(map(claim_of, _NAME.findall(parent)), default=Claim.NONE)
    if has_name and not (place.link == ":" and _LOGIN_WORD.search(lead)):  # `admin:hunter2`
        return Claim.HINT if labels.names_a_group(parent.strip(" \t\"':={[")) else Claim.NONE
    return _claim_of_neighbours(place)


def _place(literal: Literal, row: str, above: Sequence[str]) -> _Place:
    lead = row[max(literal.start - _REACH, 0) : literal.start]
    if not row[: literal.start].strip() and not row[literal.end :].strip():
        above = [text for text in above if not _FENCE.fullmatch(text)]
    for earlier in reversed(above):
        if not (OPEN_END.search(earlier[-_REACH:]) or CONTINUES.match(lead)):
            break
        lead = f"{earlier[-_REACH:]}\n{lead}"
    lead, after = _ASIDE.sub(" ", lead[-_REACH:]), row[literal.end : literal.end + _REACH]
    kind = literal.is_quoted, row[literal.start : literal.end].isalpha()
    for name in reversed(list(_NAME.finditer(lead))):
        if not _BETWEEN.fullmatch(name[0]):
            start, link = lead[: name.start()], lead[name.end() :]
            return _Place(lead, start, name[0], link, after, *kind)
    return _Place(lead, "", "", lead, after, *kind)


def _parent(row: str, above: Sequence[str]) -> str:
    """The row that opens this one's block."""
    depth = len(row) - len(row.lstrip())
    return next((text for text in reversed(above) if text[:depth].strip()), "")[:_REACH]


def _claim_of_name(place: _Place) -> Claim:
    """How surely the value is given to the name before it, if that is a credential's."""
    _, start, name, link, after, is_quoted, is_word = place
    claim = claim_of(name)
    if not claim or _ENDS_STATEMENT.match(link) or link.count("\n") > 2:
        return Claim.NONE
    is_constant = name.isupper() and not name.isalpha()
    if _NEXT_ARGUMENT.match(link):
        # `define("DB_PASSWORD", "…")`, but not a list of names
        if not _OPENS_ARGUMENTS.search(start):
            return Claim.NONE
        return claim if is_constant else min(claim, Claim.NAMED)
    is_set = bool(_ASSIGNS.search(link)) and not start.rstrip("\"' ").endswith("?")
    if not is_set and start.endswith(("$", "${")):  # a variable that is read
        return Claim.NONE
    is_set = is_set or is_constant or start.endswith("-")
    is_whole = link == "=" or (is_set and _ENDS_CLAUSE.match(after))
    is_abroad = name.isascii() and _PASSWORD_ABROAD.fullmatch(name.lower())
    if is_abroad and is_whole and is_word and link == ": " and name.istitle():
        return Claim.NAMED  # `Wachtwoord: verplicht`
    if claim is Claim.PASSWORD and (is_quoted or is_whole):
        return claim if is_set or not link.endswith("`") else Claim.NAMED
    if is_abroad and "|" not in link:
        return Claim.HINT  # a sentence of another language, whose words are all rare to us
    is_sure = is_set or "|" in link or not _AMBIGUOUS.fullmatch(name)
    return min(claim, Claim.NAMED if is_sure else Claim.HINT)


def _follows_password_name(place: _Place) -> bool:
    """Past a few wrappers or flags, as in `password = md5("…")` and `rootpw --plaintext …`."""
    clause = _CLAUSE_START.split(place.lead)[-1]
    names = list(_NAME.finditer(clause))[-_WRAPPERS - 1 : -1]
    is_wrapped = place.name and (place.start.endswith("--") or place.is_quoted)
    if not is_wrapped or place.link.endswith("`") or _READS.search(place.name):
        return False
    return any(claim_of(n[0]) is Claim.PASSWORD and not _AMBIGUOUS.fullmatch(n[0]) for n in names)


def _claim_of_neighbours(place: _Place) -> Claim:
    """For a value with no name: an argument, a word of a command, or a word in a sentence."""
    near = " ".join(_NAME.findall(place.lead)[-_NEAR_WORDS:])
    piped = place.after.partition("|")[2] if "echo" in near else ""
    if not labels.takes_credential(f"{near} {piped}"):
        return Claim.NONE
    lead = place.lead
    follows_user = _AFTER_USER.search(lead) and (" " in place.link or place.start[-1:] in " '\"")
    is_argument = _AFTER_STRING.search(lead) and _CALL.search(lead) and not _AFTER_HOST.search(lead)
    is_pair = follows_user or is_argument or place.start.endswith((":", "："))
    return Claim.NAMED if is_pair and _LOGIN_WORD.search(near) else Claim.HINT
