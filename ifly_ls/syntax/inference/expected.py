"""The type that a place asks for. It types an object literal's keys and a callback's parameters."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from ifly_ls.syntax import signatures, typenames
from ifly_ls.syntax.code import Code
from ifly_ls.syntax.inference import calls
from ifly_ls.syntax.inference.evaluation import Evaluator
from ifly_ls.syntax.inference.names import Meaning, Names
from ifly_ls.syntax.inference.sites import Site
from ifly_ls.syntax.inference.values import FOREIGN, UNKNOWN, Value
from ifly_ls.syntax.outline import Kind
from ifly_ls.syntax.project import Definition

_REACH = 200
_MAX_CALLBACKS = 24  # in a callee's overloads, that are compared
_MAX_HOPS = 4  # from a callee's type to its call signature, a handler's type and that one's
_TYPE_BEFORE = re.compile(r"(?:\[[\w.]*\]|map|\*)*[\w.:]+(?:\[[\w, .*]+\])?(?:\(\))?\Z")
_KEY_BEFORE = re.compile(r"([\w$]+):\Z")
_ASSIGNED = re.compile(
    r"(?:(?P<new>const|let|var) [\w$]+(?:: *(?P<type>[^=;]+?))?)? *(?<![=!<>])=\Z"
)
_RETURNED = re.compile(r"(?:\breturn|=>) *\(?\Z")
_RESULT = re.compile(r"\): *([^={]+?) *(?:=>|\{)")
_AFTER = re.compile(r" *(?:(?:as|satisfies|:) (?!const)(?P<type>[\w.<>]+)|=(?![=>]))")
_FOR_ONE_EVENT = re.compile(r"""\(\w+: ["']""")
_TYPE_NAME = re.compile(r"(?<![\w.])(?:\w+\.)*[A-Z]\w*")


def holder_of_key(evaluator: Evaluator, key: Site) -> Value:
    """What a key, a keyword argument or a name in a destructuring pattern is a member of."""
    code, names = key.code, evaluator.names
    if (opener := code.brackets.around(key.offset)) < 0:
        return UNKNOWN
    if code.text[opener] == "(":  # a keyword names a field only where that makes the constructor
        called = evaluator.callee(key.at(opener))[0]
        is_type = all(names.symbol(each).kind == Kind.CLASS for each in called.definitions)
        takes_fields = called and is_type and not calls.constructors(names, called)
        return Value(called) if takes_fields else FOREIGN
    if code.text.endswith(") ", 0, opener) and code.table.overloads:  # `switch (kind) { case A`
        return evaluator.evaluate(key.at(code.brackets.partner[opener - 2]), opener - 1)
    return _of_literal(evaluator, key.at(opener))


def callback_parameter(evaluator: Evaluator, function: Site, position: int) -> Value:
    """The type of a parameter that a function leaves to its place."""
    names, values, code = evaluator.names, evaluator.values, function.code
    opener = code.brackets.around(function.offset)
    if opener <= 0 or code.text[opener] != "(":
        wanted = _wanted(evaluator, function)
        return _commonest(
            evaluator, _of_type(names, wanted.written, wanted.at, _MAX_HOPS), position
        )
    callee, receiver, name = evaluator.callee(function.at(opener))
    element = values.element(receiver) if not position else UNKNOWN
    if name == "then":
        return receiver
    if element and (name in names.table.iterators or not (callee or receiver.meaning)):
        return element
    if not names.table.overloads:
        key = callee, position
        if key not in evaluator.known:
            evaluator.known[key] = _commonest(evaluator, _callbacks(names, callee), position)
        return evaluator.known[key]
    # An interface of one method, the project's own or such as `Consumer<Row>`.
    interface = _parameter_at(evaluator, function)
    for holder in interface.meaning.definitions[:1]:
        for method in [each for each in names.members(holder) if not names.symbol(each).body][:1]:
            for each in signatures.declared(names.symbol(method), names.table)[position:][:1]:
                value = values.written(signatures.parameter_type(*each), method)
                return values.substituted(value, interface)
    given = typenames.arguments(interface.written, typenames.bare(interface.written, names.table))
    return values.written(given[position], interface.at) if position < len(given) else element


def _of_literal(evaluator: Evaluator, literal: Site) -> Value:
    code, at = literal.code, literal.offset
    before = code.text[max(at - _REACH, 0) : at].rstrip()
    if not code.table.untyped and (named := _TYPE_BEFORE.search(before)):
        return evaluator.values.written(named[0], literal.scope)
    if after := _AFTER.match(code.text, code.brackets.partner[at] + 1):
        if not after["type"]:  # a pattern that takes a value apart
            return evaluator.evaluate(literal.at(after.end()), code.statement_end(after.end()))
        if not before.endswith("?"):
            return evaluator.values.written(after["type"], literal.scope)
    return _wanted(evaluator, literal)


def _wanted(evaluator: Evaluator, site: Site) -> Value:
    """Foreign if nothing asks for a type, since the expression then has one of its own."""
    code, values, at = site.code, evaluator.values, site.offset
    before = code.text[max(at - _REACH, 0) : at].rstrip()
    if assigned := _ASSIGNED.search(before):
        if assigned["new"]:
            return values.written(assigned["type"], site.scope) if assigned["type"] else FOREIGN
        return evaluator.before(site.at(code.text.rfind("=", 0, at)))
    if _RETURNED.search(before):
        result = _result_type(code, at)
        return values.written(result, site.scope) if result else UNKNOWN
    outer = code.brackets.around(at)
    if outer < 0 or not before.endswith(("(", "[", "{", ",", ":")):
        return UNKNOWN
    if code.text[outer] == "(":
        return _parameter_at(evaluator, site)
    holder = _of_literal(evaluator, site.at(outer))
    key = _KEY_BEFORE.search(before)
    field = (
        evaluator.member(holder, key[1]) if key and (holder.meaning or holder.written) else UNKNOWN
    )
    if field and (holder.meaning or typenames.is_anonymous(holder.written)):
        return field
    return values.element(holder) or (FOREIGN if holder.foreign else UNKNOWN)


def _parameter_at(evaluator: Evaluator, argument: Site) -> Value:
    """The type of the parameter that an argument is given to."""
    names, opener = evaluator.names, argument.code.brackets.around(argument.offset)
    call = argument.at(opener)
    position = sum(end < argument.offset for _, end in argument.code.arguments(opener))
    callee, receiver, name = evaluator.callee(call)
    if not callee.definitions:
        return UNKNOWN if names.project.defining(name) and not receiver.foreign else FOREIGN
    maker = calls.constructors(names, callee)
    if not maker and names.symbol(callee.definitions[0]).kind != Kind.FUNCTION:
        maker = calls.callable_part(names, evaluator.held(callee).meaning)
    for each in evaluator.by_fit(list((maker or callee).definitions), call):
        declared = signatures.declared(names.symbol(each), names.table)
        for parameter in declared[min(position, len(declared) - 1) :][:1]:
            written = signatures.parameter_type(*parameter)
            value = evaluator.values.substituted(evaluator.values.written(written, each), receiver)
            return FOREIGN if written in ("", "any", "unknown") else value
    return UNKNOWN


def _result_type(code: Code, at: int) -> str:
    """Of the function around an offset. Its type parameters may hold brackets of their own."""
    closer = start = (code.scopes.function_at(at - 1) or (0,))[0]
    while (opener := code.text.find("(", closer, at)) >= 0:
        closer = code.brackets.partner.get(opener, at)
        if code.brackets.around(opener) < start and (found := _RESULT.match(code.text, closer, at)):
            return found[1]
    return ""


def _commonest(
    evaluator: Evaluator, callbacks: Iterator[tuple[str, Definition]], position: int
) -> Value:
    """Of the types that the callbacks have for one parameter."""
    found = [
        evaluator.values.written(parameter.partition(":")[2].strip(), at)
        for callback, at in islice(callbacks, _MAX_CALLBACKS)
        for parameter in signatures.in_brackets(callback)[position : position + 1]
    ]
    found = [each for each in found if each.meaning and len(each.written) > 1]
    votes = Counter(each.meaning for each in found)
    return max(found, key=lambda each: votes[each.meaning], default=UNKNOWN)


def _callbacks(names: Names, callee: Meaning) -> Iterator[tuple[str, Definition]]:
    """The signatures of those that a callee takes, and where each is written."""
    for signature, at in _signatures(names, callee.definitions[:_MAX_CALLBACKS], _MAX_HOPS):
        if _FOR_ONE_EVENT.search(signature):
            continue  # strings are blanked before a call is read, so its event is unknown
        for parameter in reversed(signatures.in_brackets(signature)):
            yield from _of_type(names, parameter.partition(":")[2].strip(), at, _MAX_HOPS)


def _signatures(
    names: Names, definitions: tuple[Definition, ...], hops: int
) -> Iterator[tuple[str, Definition]]:
    """Of functions, and of values and types that can be called."""
    for each in definitions if hops else ():
        symbol = names.symbol(each)
        if symbol.kind == Kind.CLASS:
            yield from _signatures(
                names, calls.callable_part(names, Meaning((each,))).definitions, hops
            )
            continue
        yield symbol.signature, each
        if symbol.kind != Kind.FUNCTION:
            written = symbol.annotation or symbol.type or symbol.signature.partition(": ")[2]
            yield from _of_type(names, written, each, hops - 1)


def _of_type(
    names: Names, written: str, at: Definition, hops: int
) -> Iterator[tuple[str, Definition]]:
    if "=>" in written:
        yield written, at
    for name in _TYPE_NAME.findall(written)[:_MAX_HOPS]:
        yield from _signatures(names, names.type(name, *at).definitions, hops)
