"""The shape of `languages/<id>/language.toml`: all that differs between languages.

Patterns are regular expressions in which `^` and `$` match at every line. An empty one never does.
"""

import re
from functools import cache
from typing import Literal

from msgspec import Struct

_NEVER = r"\A(?!)"  # anchored, so that a search ends at once


class Dialect(Struct, frozen=True, forbid_unknown_fields=True):
    """How the files that match a pattern are parsed instead."""

    when: str
    grammar: str
    queries: tuple[str, ...]
    hidden: tuple[str, ...] = ()  # besides the language's
    unread: str = ""  # whole lines that are no code
    functions: str = ""  # keywords that are read as `function`


class Generated(Struct, frozen=True, forbid_unknown_fields=True):
    """A member that an annotation generates from a definition.

    The templates take `{name}`, `{Name}`, `{type}` and `{owner}` from the definition.
    """

    by: str  # the annotation, on the definition or on its owner
    name: str
    signature: str  # `{member}` is the new member's type and name
    type: str = "{type}"
    on: Literal["field", "function", "class"] = "field"
    unless: str = ""  # in the definition, before its name
    drop: str = ""  # from the definition's name


class Language(Struct, frozen=True, eq=False, forbid_unknown_fields=True):
    id: str
    title: str
    extensions: tuple[str, ...] = ()  # in lower case; whole file names too
    aliases: tuple[str, ...] = ()  # what editors and `#!` lines call it
    telltale: str = ""  # text that claims a file whose extension is another language's too
    inherits: str = ""  # the language whose table fills the gaps in this one
    comment: str = "//"

    # Parsing
    grammar: str = ""  # its name in tree-sitter-language-pack
    dialects: tuple[Dialect, ...] = ()
    queries: tuple[str, ...] = ()  # the folders whose queries apply; by default its own
    embedded: str = ""  # if set, only the group `code` of each match is parsed
    hidden: tuple[str, ...] = ()  # the groups of each match are blanked for the grammar
    blocks: Literal["braces", "indentation", "words"] = "braces"
    terminator: str = ";"  # ends a statement
    comments: str = r"//.*|/\*[\s\S]*?\*/"
    strings: str = r""""(?:\\[\s\S]|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
    runs_on: str = ""  # a half-typed line that the grammar joins to the next without an error
    directives: str = ""  # lines that stand outside the nesting of brackets

    interpolating: str = ""  # matches at the start of a string that may hold code
    interpolation: str = ""  # that code, as a group
    name: str = r"(?!\d)[\w$]+"
    prologue: str = ""  # what any excerpt needs above it to be parsed
    enclosure: str = ""  # and what a method needs

    # Scopes
    hoists: bool = False  # a local is visible in all of its scope, not only after its declaration
    shadows: bool = False  # a second declaration in one scope makes a new variable
    overloads: bool = False  # functions of one name are told apart by their arguments
    imports_each_name: bool = False  # nothing of another file is visible without an import
    runtime: str = ""  # the language whose names it can use without a binding
    builtin_types: tuple[str, ...] = ()  # those in lower case that can be called
    instantiates: str = ""  # the member of a class that makes an instance
    indexed_types: bool = False  # `Options["name"]` is the type of that field
    universal_members: str = ""  # if set, a type has no others than these and its declared ones
    structural: bool = False  # a type with an interface's methods implements it

    # Outlines
    preamble: tuple[str, ...] = ("comment",)  # node types that belong to the next definition
    inner: str = ""  # ends where a field or an import starts, inside a function
    noise: str = ""  # left out of signatures
    private_name: str = ""
    private_words: str = ""  # in the signature, before the name
    public_words: str = ""  # if set, a signature that does not start so is private
    internal: str = ""  # the signatures that a library keeps to itself
    private_to_type: bool = True  # else the resolver says which files share a private member
    docstrings: bool = False  # a string that opens a body documents it
    generated: tuple[Generated, ...] = ()
    explicit_exports: bool = False  # what a file does not export is private
    namespace: Literal["declared", "path", "none"] = "declared"
    separator: str = "."  # between the parts of a namespace
    documented: str = ""  # a type in a doc comment: the text after the match, up to its `}`
    constructed: str = r"new\s+([\w.:]+)"  # the type of an initialiser
    qualifiers: tuple[str, ...] = ()  # words in a type that do not name it
    wrappers: tuple[str, ...] = ()  # generic types that stand for their argument

    # Imports
    resolver: str = ""  # its name in imports.py
    importing: str = ""  # an import's list of names, with § for the cursor and a group `module`
    ecosystem: str = ""  # the module in libraries/ecosystems/ that finds what is installed

    # Types
    parameter: str = r"([\w$]+)(?:\[\w*\])*\?? ?(?::(?!:)|=|$)"  # its name, in its declaration
    selves: tuple[str, ...] = ("this",)
    supers: tuple[str, ...] = ("super",)
    implicit_self: bool = False  # members can be named without it
    reopens: str = ""  # the signature of a block that adds to a type: `impl Foo`
    pointers: bool = False  # indexing a value gives its own type
    inherited_members: tuple[str, ...] = ()  # whose types are a base's type arguments, in order
    untyped: bool = False  # declarations may leave types out
    extension_files: str = ""  # the paths in which extension methods are looked for
    extended_type: str = ""  # in such a method's signature
    extending_type: str = ""  # the signature of a type that, once imported, adds to its bases
    accessors: tuple[str, ...] = ()  # members of the standard collections that give an element
    iterators: tuple[str, ...] = ()  # those that give each element to a callback
    views: tuple[str, ...] = ()  # those that give a collection of the same elements


@cache
def pattern(source: str) -> re.Pattern[str]:
    return re.compile(source or _NEVER, re.MULTILINE)


@cache
def byte_pattern(source: str) -> re.Pattern[bytes]:
    return re.compile((source or _NEVER).encode(), re.MULTILINE)


@cache
def literals(table: Language) -> re.Pattern[str]:
    """Comments, and strings as the group `string`."""
    return pattern(f"(?P<string>{table.strings})|{table.comments}")
