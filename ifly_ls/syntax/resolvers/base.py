"""What every resolver answers, with the rules that most languages share."""

from collections.abc import Sequence
from typing import NamedTuple

from ifly_ls.syntax.outline import Import, Outline
from ifly_ls.syntax.project import Definition, Project


class Dependency(NamedTuple):
    module: str
    paths: tuple[str, ...]  # the best first; none if it is not found
    names: tuple[str, ...] = ()  # what it binds here
    implicit: bool = False  # visible without an import


class Target(NamedTuple):
    """What an imported name stands for: a name in some files or, without a name, their module."""

    paths: tuple[str, ...]
    name: str = ""


class Resolver:
    """Remembers what it finds, so it serves one state of a project. By itself it finds no file."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self._located: dict[tuple[str, str], tuple[str, ...]] = {}
        self._bound: dict[str, dict[str, tuple[Import, str]]] = {}

    # The rules that a language may replace

    def find(self, path: str, module: str) -> Sequence[str]:
        """The files of a module that a file imports, the best first."""
        return ()

    def implicit(self, path: str, outline: Outline) -> dict[str, list[str]]:
        """The named groups of files that are visible without an import."""
        return {}

    def included(self, path: str, outline: Outline) -> list[str]:
        """The files that are visible because an imported file imports them."""
        return []

    def may_see(self, path: str, other: str) -> bool:
        """Whether a name that a file does not import may be defined in the other file."""
        return True

    def unbound(self, path: str, outline: Outline, name: str) -> Target | None:
        """What a name stands for that no import binds, and that `may_see` did not lead to."""
        return None

    def members_of(self, path: str, owner: str) -> list[Definition]:
        """The members that any file adds to a type of this one."""
        return []

    def shares_private(self, path: str, other: str) -> bool:
        """Whether a file may use what is private to the other."""
        return other == path

    def names(self, path: str, statement: Import) -> dict[str, str]:
        """The names that an import binds, each with its name there; "" for the module itself."""
        names = {here: there for there, here in statement.names if there != "*"}
        return names | {statement.alias: ""} if statement.alias else names

    def target(self, path: str, statement: Import, there: str) -> Target:
        return Target(self.locate(path, statement.module), there)

    def member(self, files: tuple[str, ...], name: str) -> Target:
        """What `module.name` stands for."""
        return Target(files, name)

    def files(self, path: str, statement: Import) -> list[str]:
        """What an import depends on: the files that define its names, then its module's."""
        names = filter(None, self.names(path, statement).values())
        defining = [file for there in names for file in self.target(path, statement, there).paths]
        return [*defining, *self.locate(path, statement.module)]

    def behind(self, path: str) -> list[str]:
        """A module's file, and the files that define what it offers."""
        return [path]

    def offers(self, files: tuple[str, ...]) -> tuple[Sequence[str], dict[str, Target]]:
        """What a module offers: all that some files define, and some names from others."""
        return files, {}

    # What follows from them

    def locate(self, path: str, module: str) -> tuple[str, ...]:
        if (path, module) not in self._located:
            self._located[path, module] = ()  # finding a module may lead back to it
            self._located[path, module] = tuple(self.find(path, module))
        return self._located[path, module]

    def dependencies(self, path: str, outline: Outline) -> list[Dependency]:
        def others(files: list[str]) -> tuple[str, ...]:
            return tuple(file for file in dict.fromkeys(files) if file != path)

        return [
            Dependency(each.module, others(self.files(path, each)), tuple(self.names(path, each)))
            for each in outline.imports
        ] + [
            Dependency(name, others(files), implicit=True)
            for name, files in self.implicit(path, outline).items()
            if others(files)
        ]

    def bound(self, path: str, outline: Outline) -> dict[str, tuple[Import, str]]:
        """Every name that a file imports, with its import and its name there."""
        if path not in self._bound:
            self._bound[path] = {
                here: (statement, there)
                for statement in reversed(outline.imports)
                for here, there in self.names(path, statement).items()
            }
        return self._bound[path]

    def imports(self, path: str) -> Sequence[Import]:
        outline = self.project.outline(path)
        return outline.imports if outline else ()
