"""The type of an object literal, whose keys then name that type's fields."""

import re

from ifly_ls.syntax.inference import calls, expressions
from ifly_ls.syntax.inference.evaluation import Evaluator
from ifly_ls.syntax.inference.sites import Site
from ifly_ls.syntax.inference.values import FOREIGN, UNKNOWN, Value
from ifly_ls.syntax.outline import Kind

_REACH = 200
_TYPE_BEFORE = re.compile(r"(?:\[[\w.]*\]|map|\*)*[\w.:]+(?:\[[\w, .*]+\])?(?:\(\))?\Z")
_KEY_BEFORE = re.compile(r"([\w$]+):\s*\Z")
_ASSIGNED = re.compile(r"(?:: *(?P<type>[^=;\n]+?))?\s*(?<![=!<>])=\s*\Z")
_RETURNED = re.compile(r"\breturn\s*\(?\Z")
_AFTER = re.compile(
    r"\s*(?:(?:as|satisfies) (?P<type>[\w.<>]+)|=(?![=>])(?P<value>)|: *(?P<of>[\w.<>]+))"
)


def holder_of_key(evaluator: Evaluator, key: Site) -> Value:
    """What a key, a keyword argument or a name in a destructuring pattern is a member of."""
    opener = key.code.brackets.around(key.offset)
    if opener < 0:
        return UNKNOWN
    if key.code.text[opener] == "(":  # only a constructor's keywords may name fields
        called = evaluator.callee(key.at(opener))[0]
        is_own = called and not calls.constructors(evaluator.names, called)
        is_type = all(evaluator.names.symbol(e).kind == Kind.CLASS for e in called.definitions)
        return Value(called) if is_own and is_type else FOREIGN
    return _expected(evaluator, key.at(opener))


def _expected(evaluator: Evaluator, literal: Site) -> Value:
    """The type that the place of the literal which opens at the site asks for."""
    code, values, at = literal.code, evaluator.values, literal.offset
    end = code.brackets.partner[at] + 1
    before = code.text[max(at - _REACH, 0) : at]
    if not code.table.untyped and (named := _TYPE_BEFORE.search(before.rstrip())):
        return values.written(named[0], literal.scope)
    if (after := _AFTER.match(code.text, end)) and after["type"] != "const":
        if after["value"] is not None:
            return evaluator.evaluate(literal.at(after.end()), code.statement_end(after.end()))
        if after["type"] or before.rstrip().endswith(("(", ",")):
            return values.written(after["type"] or after["of"], literal.scope)
    if assigned := _ASSIGNED.search(before):
        if assigned["type"]:
            return values.written(assigned["type"], literal.scope)
        return evaluator.before(literal.at(at - len(assigned[0]))).only_written()
    if _RETURNED.search(before):
        return (
            evaluator.type_of(literal.scope).only_written()
            if literal.scope.symbol >= 0
            else UNKNOWN
        )
    outer = code.brackets.around(at)
    if outer < 0 or not before.rstrip().endswith(("(", "[", "{", ",", ":")):
        return UNKNOWN
    if code.text[outer] == "(":
        return (
            calls.parameter_at(evaluator, literal)
            if expressions.call_around(code, at) == outer
            else UNKNOWN
        )
    holder = _expected(evaluator, literal.at(outer))
    key = _KEY_BEFORE.search(before)
    field = evaluator.member(holder, key[1]) if key and holder.meaning else UNKNOWN
    return field or values.element(holder)
