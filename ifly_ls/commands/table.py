"""The table of commands. Each module of this folder adds its own with `@command`."""

import importlib
import pkgutil
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import Any, TypeVar

from msgspec.structs import fields

from ifly_ls import commands
from ifly_ls.commands.session import Session
from ifly_ls.core.errors import InputError
from ifly_ls.core.positions import Encoding
from ifly_ls.core.progress import Report, unreported
from ifly_ls.core.records import Record, nearest, parse, plain
from ifly_ls.workspace.snapshot import Snapshot
from ifly_ls.workspace.view import WorkspaceView

Handler = TypeVar("Handler", bound=Callable[..., Record])


@dataclass(frozen=True)
class Call:
    """One request: what it sees, how it counts columns, and how it talks back."""

    session: Session
    view: WorkspaceView  # its snapshot, and the notices so far
    encoding: Encoding = Encoding.UTF32
    cancelled: threading.Event = field(default_factory=threading.Event)
    report: Report = unreported
    stream: Callable[[str], None] | None = None  # takes an answer's text as it comes

    @property
    def snapshot(self) -> Snapshot:
        return self.view.snapshot


@dataclass(frozen=True)
class Command:
    name: str
    arguments: type[Record]
    run: Callable[[Call, Any], Record]
    bare: str | None  # the field that a bare string fills

    def parse(self, argument: Any) -> Record:
        if isinstance(argument, str) and self.bare:
            argument = {self.bare: argument}
        elif argument is None or argument == []:  # Lua writes an empty table as a list
            argument = {}
        if not isinstance(argument, dict):
            raise InputError(f"The argument of {self.name} must be an object.")
        known = [field.encode_name for field in fields(self.arguments)]
        for key in argument:
            if key not in known:
                hint = f"did you mean {nearest(key, known)}?" if known else "it takes none."
                raise InputError(f"{key}: no such argument of {self.name}; {hint}")
        return parse({k: v for k, v in argument.items() if v is not None}, self.arguments)


class NoArguments(Record, frozen=True):
    pass


_REGISTERED: dict[str, Command] = {}
_MODULES = {module.name for module in pkgutil.iter_modules(commands.__path__)}


def command(
    name: str, arguments: type[Record] = NoArguments, bare: str | None = None
) -> Callable[[Handler], Handler]:
    def register(run: Handler) -> Handler:
        _REGISTERED[name] = Command(name, arguments, run, bare)
        return run

    return register


@cache
def table() -> dict[str, Command]:
    for module in sorted(_MODULES):
        importlib.import_module(f"{commands.__name__}.{module}")
    return dict(sorted(_REGISTERED.items()))


def named(name: str) -> Command:
    # Most have a module of their own name, and importing the others would slow a shell.
    for module in _MODULES.intersection([name.removeprefix("ifly.")]):
        importlib.import_module(f"{commands.__name__}.{module}")
    if name not in _REGISTERED and name not in table():
        raise InputError(f"There is no command {name}; did you mean {nearest(name, table())}?")
    return _REGISTERED[name]


def execute(call: Call, name: str, argument: Any = None) -> Any:
    """Run a command on JSON values and give JSON values back."""
    chosen = named(name)
    return plain(chosen.run(call, chosen.parse(argument)))
