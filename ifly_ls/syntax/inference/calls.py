"""What a call fits: one of a function's overloads, and the types that its arguments must have."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ifly_ls.syntax import signatures, typenames
from ifly_ls.syntax.inference.names import Meaning, Names
from ifly_ls.syntax.inference.sites import Site
from ifly_ls.syntax.inference.values import FOREIGN, UNKNOWN, Value
from ifly_ls.syntax.outline import Kind
from ifly_ls.syntax.project import Definition
from ifly_ls.syntax.scopes import Local

if TYPE_CHECKING:
    from ifly_ls.syntax.inference.evaluation import Evaluator

_CONSTRUCTORS = ("__init__", "constructor")  # besides the name of the type itself
_MAX_OVERLOADS = 16  # that are compared; some libraries have hundreds
_LONGEST_COMMENT = 3000
_KEYWORD_ARGUMENT = re.compile(r"\s*(\w+) ?=(?![=>])")
_OPTIONAL = re.compile(r"=|^[*/]|\.\.\.|\w\?|^params |^vararg |^this ")
_VARIADIC = re.compile(r"^\*|\.\.\.|^params |^vararg ")
_NUMBERS = ("int", "long", "short", "byte", "char", "float", "double", "Integer", "Long", "size_t")
_TEXTS = ("String", "string", "CharSequence", "char")


def by_fit(
    evaluator: "Evaluator", namesakes: list[Definition], call: Site | None
) -> list[Definition]:
    """The likeliest first, for this call, or for a use that is no call."""
    if len(namesakes) < 2:
        return namesakes
    return sorted(namesakes[:_MAX_OVERLOADS], key=lambda each: _misfit(evaluator, each, call))


def fitting(
    evaluator: "Evaluator", overloads: Sequence[Definition], call: Site | None
) -> list[Definition]:
    """Those that no other fits better."""
    misfits = {each: _misfit(evaluator, each, call)[:-1] for each in overloads}
    return [each for each, misfit in misfits.items() if misfit == min(misfits.values())]


def constructors(names: Names, of: Meaning) -> Meaning:
    built = [s.name for s in map(names.symbol, of.definitions) if s.kind == Kind.CLASS]
    makers = (names.member(of, name) for own in built for name in (*_CONSTRUCTORS, own))
    return next(filter(None, makers), Meaning())


def callable_part(names: Names, of: Meaning) -> Meaning:
    """What makes a type's values callable."""
    return names.member(of, "__call__") or names.member(of, signatures.CALL)


def parameter_at(evaluator: "Evaluator", argument: Site) -> Value:
    """The type of the parameter that an argument is given to."""
    names, opener = evaluator.names, argument.code.brackets.around(argument.offset)
    call = argument.at(opener)
    position = sum(end < argument.offset for _, end in argument.code.arguments(opener))
    callee, receiver, name = evaluator.callee(call)
    if not callee.definitions:
        return UNKNOWN if names.project.defining(name) and not receiver.foreign else FOREIGN
    maker = constructors(names, callee)
    if not maker and names.symbol(callee.definitions[0]).kind != Kind.FUNCTION:
        maker = callable_part(names, evaluator.held(callee).meaning)
    called = list((maker or callee).definitions)
    for each in by_fit(evaluator, called, call):
        declared = signatures.declared(names.symbol(each), names.table)
        for parameter in declared[min(position, len(declared) - 1) :][:1]:
            written = signatures.parameter_type(*parameter)
            value = evaluator.values.substituted(evaluator.values.written(written, each), receiver)
            return FOREIGN if written in ("", "any", "unknown") else value
    return UNKNOWN


def documented_type(name: str, local: Local, site: Site) -> str:
    """That of a local or a parameter, from the doc comment above it."""
    if not site.code.table.documented:
        return ""
    raw = site.code.raw
    if local.value and (
        value := raw[local.at : local.value[0] + 200].partition("=")[2].lstrip()
    ).startswith("/**"):
        return typenames.documented(value.partition("*/")[0], site.code.table.documented)
    row = raw.rfind("\n", 0, local.scope[0] if local.kind == "parameter" else local.at)
    comment = raw[max(row - _LONGEST_COMMENT, 0) : max(row, 0)].rstrip()
    if not comment.endswith("*/"):
        return ""
    tag = (
        rf"@param \{{(?=.*\}} \[?{re.escape(name)}\b)" if local.kind == "parameter" else r"@type \{"
    )
    return typenames.documented(comment, tag)


def _misfit(evaluator: "Evaluator", definition: Definition, call: Site | None) -> tuple[int, ...]:
    names = evaluator.names
    symbol = names.symbol(definition)
    is_function = symbol.kind == Kind.FUNCTION
    if call is None or not is_function:
        return is_function != (call is not None), 0, 0, 0, 0
    spans, declared = call.code.arguments(call.offset), signatures.declared(symbol, names.table)
    named = (_KEYWORD_ARGUMENT.match(call.code.text, *span) for span in spans)
    keywords = [each[1] for each in named if each]
    rest = declared[len(spans) - len(keywords) :]
    lacks = any(name not in keywords and not _OPTIONAL.search(text) for name, text in rest)
    is_variadic = any(_VARIADIC.search(text) for _, text in declared)
    is_wrong_count = lacks or (len(spans) > len(declared) and not is_variadic)
    distance = 0
    if names.table.overloads and not is_wrong_count:
        for (start, end), parameter in zip(spans, declared, strict=False):
            wanted = evaluator.values.written(signatures.parameter_type(*parameter), definition)
            distance += _distance(names, evaluator.evaluate(call.at(start), end), wanted)
    return False, is_wrong_count, distance, is_variadic, symbol.type in typenames.parameters(symbol)


def _distance(names: Names, given: Value, wanted: Value) -> int:
    """From 0 for the very type, over ancestors and likely ones, to 100 for one that cannot fit."""
    if not (given.meaning or given.foreign):
        return 0
    lineage = names.lineage(given.meaning.definitions)
    for steps, ancestor in enumerate(lineage):
        if ancestor in wanted.meaning.definitions:
            return steps
    if wanted.meaning:
        return 100
    one, other = (typenames.bare(each.written, names.table) for each in (given, wanted))
    if one == other and typenames.is_list(given.written) == typenames.is_list(wanted.written):
        return 0
    if any({one, other} <= set(kin) for kin in (_NUMBERS, _TEXTS)):
        return 5
    # The result of a library's method has that method's name, which says nothing.
    is_named = given.meaning or one[:1].isupper() or one in _NUMBERS
    if not is_named:
        return 0
    return 100 if {one, other} & {*_NUMBERS, "String", "boolean"} and other != "Object" else 30
