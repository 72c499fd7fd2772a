"""Chains such as `a.b(c)[0]->d`, read from masked code, which need not be whole."""

import re
from typing import Literal, NamedTuple

from ifly_ls.syntax.code import Code
from ifly_ls.syntax.lexing import STRING_START

_REACH = 80  # characters, for a name or for type arguments
_NAME = r"#?(?:[^\W\d]|\$)[\w$]*"
_TYPE_ARGUMENTS = r"(?:::)?<(?P<generic>(?:[\w\s.:,;*&|?\[\]«»{}]|<(?:[^<>()]|<[^<>()]*>)*>)*)>"
_PREFIX = re.compile(r"(?:\s+|[&*]|<-|\.\.\.|(?:await|new|yield|mut|async)\b)*")
_LITERAL = re.compile(rf"(?P<text>[a-zA-Z@$]{{0,2}}(?={STRING_START}))|(?P<number>-?\d[\w.]*\b)")
_COLLECTION = re.compile(r"(?:\[[\w.]*\]|map\[[^\]]*\])+\*?(?:(?P<fields>struct ?)|[\w.]+)(?=\{)")
_FIRST = re.compile(_NAME)
_MEMBER = re.compile(rf"\s*(?:[?!]?\.|->|::)\s*(?:<[\w, ]+>)?({_NAME})")
_OPENER = re.compile(rf"(?:{_TYPE_ARGUMENTS})?(?:(?:\??\.)?(?=[(\[])|(?={{)|(?=::))")
_CAST_AFTER = re.compile(r"\s+as\s+(?:unknown as )?([\w.<>\[\]]+)")
_CAST_BEFORE = re.compile(r"\(([\w\s.:<>,?*&\[\]]+)\)[ ]*(?=[\w(&])(?!(?:if|and|or|as|in|for)\b)")
_ENDS_IN_WORD = re.compile(r"(?<![\w$#])[\w$#]+\Z")
_ENDS_IN_GENERIC = re.compile(rf"(?<=\w){_TYPE_ARGUMENTS}\Z")
_KEYWORDS = ("return", "if", "in", "of", "and", "or", "not", "else", "await", "case", "yield")


class Step(NamedTuple):
    what: Literal["name", "call", "index", "cast", "group", "literal"]
    text: str  # the name or the type; of a call, its type arguments; of a literal, its kind
    at: int  # where it begins


def steps(code: Code, start: int, end: int) -> tuple[list[Step], int]:
    """The chain that begins there, and where it ends."""
    text, partner = code.text, code.brackets.partner
    at = prefix.end() if (prefix := _PREFIX.match(text, start, end)) else start
    if cast := _CAST_BEFORE.match(text, at, end):
        return [Step("cast", cast[1], at)], end
    if not code.table.untyped and (collection := _COLLECTION.match(text, at, end)):
        last = partner[collection.end()] + 1 if collection["fields"] else collection.end()
        return [Step("cast", text[at:last].replace("\n", ";"), at)], end
    if literal := _LITERAL.match(text, at, end):
        found = [Step("literal", literal.lastgroup or "", at)]
        at = partner.get(literal.end(), 0) + 1 if literal.lastgroup == "text" else literal.end()
    elif name := _FIRST.match(text, at, end):
        found, at = [Step("name", name[0], at)], name.end()
    elif text[at : at + 1] in ("(", "[", "{"):
        found, at = [Step("group" if text[at] == "(" else "literal", text[at], at)], partner[at] + 1
    else:
        return [], at
    while at < end:
        if member := _MEMBER.match(text, at, end):
            found.append(Step("name", member[1], member.start(1)))
            at = member.end()
        elif cast := _CAST_AFTER.match(text, at, end):
            return ([Step("cast", cast[1], at)] if cast[1] != "const" else found), end
        elif (opener := _OPENER.match(text, at, end)) and opener.end() in partner:
            inside, at = opener.end(), partner[opener.end()] + 1
            if opener[0] == "." and text[inside] == "(":  # Go's `x.(T)`
                found = [Step("cast", text[inside + 1 : at - 1], inside)]
            else:
                what: Literal["index", "call"] = "index" if text[inside] == "[" else "call"
                found.append(Step(what, opener["generic"] or "", inside))
        elif opener and opener[0]:  # `Box::<T>::new`
            at = opener.end()
        elif text[at] in "!?" and not text.startswith(("!=", "??"), at):
            at += 1
        else:
            break
    return found, at


def chain_start(code: Code, end: int) -> int:
    """Where the chain that ends there begins."""
    text = code.text
    at = end = end - _space_before(text, end)
    while at > 0:
        last, reach = text[at - 1], max(at - _REACH, 0)
        if last in ")]}»" and at - 1 in code.brackets.partner:
            at = code.brackets.partner[at - 1]
            if text.endswith("?.", 0, at):
                at -= 1
        elif last == ">" and (generic := _ENDS_IN_GENERIC.search(text, reach, at)):
            at = generic.start()
        elif (last in "!?" and re.match(r"[\w)\]]", text[at - 2])) or text[at - 1 : at + 1] == ".(":
            at -= 1  # an assertion, of presence or of a type
        elif (word := _ENDS_IN_WORD.search(text, reach, at)) and not (
            word[0] in _KEYWORDS and code.access_before(word.start()) < 0
        ):
            if (access := code.access_before(word.start())) < 0:
                return word.start()
            at = access - _space_before(text, access)
        else:
            break
    return at


def call_around(code: Code, offset: int) -> int:
    """The `(` of the innermost call whose arguments an offset is among, or -1."""
    text = code.text
    while (offset := code.brackets.around(offset)) > 0:
        if text[offset] == "(" and not text[offset - 1].isspace():
            if chain_start(code, offset) < offset:
                return offset
        elif text[offset] == "{" and text[:offset].rstrip().endswith((")", "=>", "->")):
            break  # a block: its statements are no arguments
    return -1


def call_after(code: Code, end: int) -> int:
    """The `(` that calls the name which ends there, or -1."""
    at = end + (code.text[end : end + 1] == "!")
    opener = _OPENER.match(code.text, at)
    return opener.end() if opener and code.text[opener.end()] == "(" else -1


def _space_before(text: str, end: int) -> int:
    start = end
    while start and text[start - 1].isspace():
        start -= 1
    return end - start
