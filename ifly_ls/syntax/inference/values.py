"""What an expression gives, from a type as it is written: its elements and its type arguments."""

import re
from typing import NamedTuple

from ifly_ls.syntax import typenames
from ifly_ls.syntax.inference.names import TYPES, Meaning, Names
from ifly_ls.syntax.outline import Kind
from ifly_ls.syntax.project import Definition

SELF = "Self"  # as the written type of a member that gives its receiver, be that an heir
_WORD = re.compile(r"\w+")
_VAGUE = ("any", "Any", "unknown", "object", "dynamic", "ReturnType", "Awaited", "Parameters", "")
_INDEXED = re.compile(r"""([\w.]+(?:<.*>|\[.*\])?)\[["'](\w+)["']\]>*$""")
_TYPE_PARAMETER = re.compile(r"_?[A-Z]\d?|T[A-Z][a-z]\w*")


class Value(NamedTuple):
    """Without a meaning it is either foreign, as a library's or a built-in type is, or unknown."""

    meaning: Meaning = Meaning()
    written: str = ""  # its type as written
    at: Definition = Definition("", -1)  # where that text stands
    foreign: bool = False

    def __bool__(self) -> bool:
        return bool(self.meaning or self.written or self.foreign)

    @property
    def is_sure(self) -> bool:
        return bool(self.meaning) and not self.meaning.guessed

    def as_guess(self) -> "Value":
        return self._replace(meaning=self.meaning._replace(guessed=True), foreign=False)


UNKNOWN = Value()
FOREIGN = Value(foreign=True)


class Values:
    def __init__(self, names: Names) -> None:
        self.names, self._table = names, names.table

    def written(self, written: str, at: Definition, only_types: bool = False) -> Value:
        names = self.names
        if typenames.is_list(written) or typenames.is_anonymous(written):
            return Value(Meaning(), written, at, foreign=True)
        indexed = _INDEXED.search(written) if self._table.indexed_types else None
        holder = written[: indexed.start()].partition("<")[0] if indexed else ""
        # As an argument of one of the project's types, it is not what the value is.
        if indexed and not (holder and self._is_class(holder, at)):
            members = names.member(self.written(indexed[1], at).meaning, indexed[2]).definitions
            typed = ((names.symbol(each), each) for each in members if each != at)
            return next((self.written(s.annotation or s.type, each) for s, each in typed), UNKNOWN)
        options = [names.type(each, *at) for each in typenames.alternatives(written)]
        found = (each for option in options for each in option.definitions)
        if types := tuple(each for each in found if names.symbol(each).kind in TYPES):
            return Value(Meaning(types, guessed=any(o.guessed for o in options)), written, at)
        bare = typenames.bare(written, self._table)
        if bare in _VAGUE or written.startswith(("infer ", "keyof ")):
            return UNKNOWN
        other = names.lookup(bare, *at, (Kind.VARIABLE,))
        if other.definitions and not other.guessed and not only_types:
            return self._of_variable(other.definitions[0], written, at)
        around = [names.symbol(Definition(at.path, index)) for index in names.enclosing(*at)]
        bound = next(filter(None, (typenames.bound(bare, each) for each in around)), "")
        is_parameter = _TYPE_PARAMETER.fullmatch(written) or any(
            bare in typenames.parameters(each) for each in around
        )
        return Value(names.type(bound, *at), written, at, foreign=not (is_parameter or bound))

    def _is_class(self, name: str, at: Definition) -> bool:
        found = self.names.type(name, *at).definitions
        return any(self.names.symbol(each).kind == Kind.CLASS for each in found)

    def element(self, of: Value) -> Value:
        """What a collection holds."""
        sources = [(of.written, of.at)]
        for each in self.names.lineage(of.meaning.definitions):
            symbol = self.names.symbol(each)
            if symbol.kind == Kind.ALIAS:
                sources.append((symbol.annotation, each))
            elif symbol.bases and not self._table.pointers:  # `class Rows extends List<Row>`
                for base in symbol.bases:
                    sources.append((base + symbol.signature.rpartition(base)[2], each))
        for written, at in sources:
            if inner := typenames.element(written, self._table):
                return self.substituted(self.written(inner, at), of)
        return of if of.meaning and self._table.pointers else UNKNOWN

    def may_hold_ours(self, value: Value) -> bool:
        """Whether a foreign type is generic, and so may give out one of the project's."""
        if self._table.structural:
            return False
        inner = typenames.element(value.written, self._table)
        return bool(inner) or value.written in ("list", "dict") or "<" in value.written

    def base_argument(self, of: Value, name: str) -> Value:
        """`props` in a `Component<Props, State>`."""
        position = self._table.inherited_members.index(name)
        for each in self.names.lineage(of.meaning.definitions):
            symbol = self.names.symbol(each)
            for base in symbol.bases[:1]:
                if given := typenames.arguments(symbol.signature, base)[position:]:
                    return self.written(given[0], each)
        return UNKNOWN

    def substituted(self, value: Value, of: Value) -> Value:
        """A member of `Box<Foo>` that is declared as a T is a Foo."""
        if value.written == SELF and of.meaning.definitions:
            return of
        lineage = self.names.lineage(of.meaning.definitions)
        heirs = [(self.names.symbol(each), each) for each in lineage]
        while heirs:  # from the farthest ancestor on, since each may be given its heir's parameter
            owner, place = heirs.pop()
            if place.path == value.at.path and (parameters := typenames.parameters(owner)):
                texts = [(heir.signature, at) for heir, at in heirs if heir.name != owner.name]
                texts = [*reversed(texts), (of.written, of.at)]
                for text, at in texts:
                    if given := typenames.arguments(text, owner.name):
                        value = self._filled(value, dict(zip(parameters, given, strict=False)), at)
                        break
        return value

    def _filled(self, value: Value, arguments: dict[str, str], at: Definition) -> Value:
        """With the arguments that are written at a place, for the parameters that they name."""
        if arguments.keys().isdisjoint(_WORD.findall(value.written)):
            return value
        written = _WORD.sub(lambda word: arguments.get(word[0], word[0]), value.written)
        if typenames.bare(value.written, self._table) in arguments:
            filled = self.written(written, at)
            return filled if filled.meaning or not value.meaning else value
        return value._replace(written=written, at=at)

    def _of_variable(self, variable: Definition, written: str, at: Definition) -> Value:
        """As in `typeof config`, or Python's `T = TypeVar("T", bound=Base)`."""
        symbol = self.names.symbol(variable)
        if symbol.body:
            return Value(Meaning((variable,)), written, at)
        bound = re.search(r"bound=\W?([\w.]+)", symbol.signature)
        return Value(self.names.type(bound[1] if bound else symbol.type, *variable), written, at)
