"""Which types extend or implement which, and so which methods override each other."""

from ifly_ls.syntax import signatures, typenames
from ifly_ls.syntax.inference.names import Meaning, Names
from ifly_ls.syntax.outline import Kind, Symbol
from ifly_ls.syntax.project import Definition


def is_subtype(names: Names, heir: Meaning, base: Meaning) -> bool:
    """By declaration or, in Go, by having an interface's methods."""
    if not (heir.definitions and base.definitions):
        return False
    if names.table.structural:
        methods = _interface_methods(names, base.definitions[0])
        return bool(methods) and all(_has_method(names, heir, each) for each in methods)
    return not set(base.definitions).isdisjoint(names.lineage(heir.definitions))


def owner_of(names: Names, member: Definition) -> Meaning:
    symbol = names.symbol(member)
    if not symbol.owner:
        return Meaning()
    is_type = symbol.kind == Kind.CLASS or (symbol.kind == Kind.VARIABLE and symbol.body)
    owners = names.owners(member.path, symbol.parent if is_type else member.symbol)
    return owners[0] if owners else Meaning()


def overrides(names: Names, member: Definition, other: Definition) -> bool:
    """Whether a member takes the place of the other, which has the same name, in a subtype."""
    one, base = names.symbol(member), names.symbol(other)
    if not may_override(names, one, base):
        return False
    heir, owner = owner_of(names, member), owner_of(names, other)
    return heir != owner and is_subtype(names, heir, owner)


def may_override(names: Names, one: Symbol, base: Symbol) -> bool:
    """By their declarations alone, whatever types they belong to."""
    if Kind.CLASS in (one.kind, base.kind):
        return False
    return not names.table.overloads or (
        not base.private and one.kind == Kind.FUNCTION and _are_alike(names, one, base)
    )


def _are_alike(names: Names, method: Symbol, other: Symbol) -> bool:
    """Whether they take the same types. A type parameter may stand for any."""
    one, base = (_parameter_types(names, each) for each in (method, other))
    is_static = "static " in other.signature
    return (
        not is_static
        and len(one) == len(base)
        and all(a == b or len(b) <= 2 for a, b in zip(one, base, strict=True))
    )


def _parameter_types(names: Names, method: Symbol) -> list[str]:
    declared = signatures.declared(method, names.table)
    return [typenames.bare(signatures.parameter_type(*each), names.table) for each in declared]


def _interface_methods(names: Names, holder: Definition) -> list[Definition]:
    if " interface" not in names.symbol(holder).signature:
        return []
    members = (each for part in names.lineage((holder,)) for each in names.members(part))
    return [each for each in members if names.symbol(each).kind == Kind.FUNCTION]


def _has_method(names: Names, of: Meaning, wanted: Definition) -> bool:
    symbol = names.symbol(wanted)
    shape = len(signatures.declared(symbol, names.table)), symbol.type
    found = map(names.symbol, names.member(of, symbol.name).definitions)
    return any((len(signatures.declared(s, names.table)), s.type) == shape for s in found)
