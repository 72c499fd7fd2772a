"""What a parse leaves behind: plain values that cross processes and are stored in the index.

Rows and columns count from 0, columns in characters.
"""

from enum import IntEnum

from msgspec import Struct

Span = tuple[int, int, int, int]  # first row, its column, last row, the column after the end


class Unparsable(Exception):
    """The text is past a limit of the parser. The message says which."""


class Kind(IntEnum):
    NAMESPACE = 0
    CLASS = 1  # anything with members: struct, interface, enum, trait, record
    FUNCTION = 2  # a method too, if it has an owner
    FIELD = 3  # property and enum member too
    VARIABLE = 4  # constant too; never a local
    ALIAS = 5
    MACRO = 6


class Symbol(Struct, frozen=True, array_like=True, gc=False):
    name: str
    kind: Kind
    signature: str  # the whole declaration without its body, on one line
    row: int  # where the name stands
    top: int  # the first row of the comments and decorators that belong to it
    span: Span
    body: Span | None = None  # None for a prototype or an abstract method
    parent: int = -1  # index of the symbol that it is nested in
    owner: str = ""  # the type it is a member of, nested in it or not (`func (r *Repo) Get`)
    type: str = ""  # the bare name of its declared or returned type
    bases: tuple[str, ...] = ()
    private: bool = False  # other files cannot use it, or by convention do not
    annotation: str = ""  # the type as written (`[]*git.Remote`), if that says more than `type`
    protected: bool = False  # for its owner's heirs alone
    inherited: bool = False  # it only names a base of its owner, as Go's embedded fields do

    @property
    def qualified_name(self) -> str:
        return f"{self.owner}.{self.name}" if self.owner else self.name


class Import(Struct, frozen=True, array_like=True, gc=False):
    module: str  # as written
    row: int
    names: tuple[tuple[str, str], ...] = ()  # the name there, and the name here; "*" for all
    alias: str = ""  # the name here of the module itself
    exported: bool = False  # passed on to this file's importers


class Outline(Struct, frozen=True, array_like=True, gc=False):
    language: str
    namespace: str = ""
    symbols: tuple[Symbol, ...] = ()  # in source order, parents before their members
    imports: tuple[Import, ...] = ()
    default: str = ""  # the symbol that stands for the whole module (`export default Foo`)
    renamed: tuple[tuple[str, str], ...] = ()  # `export { a as b }`: the name outside, and here


class Chunk(Struct, frozen=True, array_like=True, gc=False):
    first: int
    last: int  # inclusive
    symbol: int = -1  # index of the symbol that it shows or continues
