"""Locals and the roles of names, as a parse leaves them. Offsets count characters."""

from typing import Literal

from msgspec import Struct

Range = tuple[int, int]
Role = Literal["name", "member", "key", "shorthand", "import", "declaration"]
FILE = -1  # the start of the outermost scope


class Local(Struct, frozen=True, array_like=True, gc=False):
    """One place where a variable is bound, assigned or narrowed, and what that says of its type."""

    at: int
    scope: Range
    first: int  # from where it is visible
    kind: Literal["local", "parameter", "definition", "field", "narrowed"] = "local"
    type: str = ""  # as written
    value: Range | None = None
    # It is not the value itself but each of its elements, what `with` gives, a part or a field.
    step: Literal["", "each", "entered", "parts", "field"] = ""
    position: int = 0  # among the parts, or among the parameters
    field: str = ""


class Scopes(Struct, frozen=True, array_like=True):
    locals: dict[str, list[Local]] = {}  # in source order
    roles: dict[int, Role] = {}  # those that the text before a name does not show
    functions: list[Range] = []
    classes: list[tuple[int, int, str]] = []  # the bodies of those in functions, and their bases
    imports: list[Range] = []
    texts: list[Range] = []  # what reads like code and is none, as JSX's text
    quoted: list[Range] = []  # strings that hold code, as Python's annotations
    errors: int = 0

    def function_at(self, offset: int) -> Range | None:
        """The innermost."""
        return max((each for each in self.functions if each[0] <= offset < each[1]), default=None)

    def bindings(self, name: str, offset: int) -> list[Local]:
        """Those that a name sees there, all of one scope."""
        visible = [each for each in self.locals.get(name, ()) if self._shows(each, offset)]
        scope = max((each.scope[0] for each in visible), default=FILE)
        return [each for each in visible if each.scope[0] == scope]

    def _shows(self, local: Local, offset: int) -> bool:
        if local.kind == "narrowed":
            return False
        if local.at == offset:
            return True
        if not local.first <= offset < local.scope[1]:
            return False
        if local.step == "each" and local.value and local.value[0] <= offset < local.value[1]:
            return False  # `[row for row in row]` runs over the outer one
        # A class's body is no scope for the functions in it.
        return local.kind != "field" or (self.function_at(offset) or (FILE,))[0] < local.scope[0]
