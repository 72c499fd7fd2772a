"""What a call fits: a constructor, or one of a function's overloads."""

import re
from collections.abc import Callable

from ifly_ls.syntax import signatures, typenames
from ifly_ls.syntax.inference.names import Meaning, Names
from ifly_ls.syntax.inference.sites import Site
from ifly_ls.syntax.inference.values import Value, Values
from ifly_ls.syntax.outline import Kind
from ifly_ls.syntax.project import Definition
from ifly_ls.syntax.scopes import Local

Evaluate = Callable[[Site, int], Value]  # the expression from a site up to an offset

_CONSTRUCTORS = ("__init__", "constructor")  # besides the name of the type itself
_LONGEST_COMMENT = 3000
_KEYWORD_ARGUMENT = re.compile(r"\s*(\w+) ?=(?![=>])")
_OPTIONAL = re.compile(r"=|^[*/]|\.\.\.|\w\?|^params |^vararg |^this ")
_VARIADIC = re.compile(r"^\*|\.\.\.|^params |^vararg ")
_NUMBERS = ("int", "long", "short", "byte", "char", "float", "double", "Integer", "Long", "size_t")
_TEXTS = ("String", "string", "CharSequence", "char")


def constructors(names: Names, of: Meaning) -> Meaning:
    built = [s.name for s in map(names.symbol, of.definitions) if s.kind == Kind.CLASS]
    makers = (names.member(of, name) for own in built for name in (*_CONSTRUCTORS, own))
    return next(filter(None, makers), Meaning())


def callable_part(names: Names, of: Meaning) -> Meaning:
    """What makes a type's values callable."""
    return names.member(of, "__call__") or names.member(of, signatures.CALL)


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


def misfit(
    values: Values, evaluate: Evaluate, call: Site | None, definition: Definition
) -> tuple[int, ...]:
    """Least for the likeliest definition of a name, in this call or in a use that is no call."""
    names = values.names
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
            wanted = values.written(signatures.parameter_type(*parameter), definition)
            distance += _distance(names, evaluate(call.at(start), end), wanted)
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
