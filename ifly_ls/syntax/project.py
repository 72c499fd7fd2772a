"""What import resolution and type inference may ask about the files around them."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, Protocol

from ifly_ls.syntax.outline import Outline, Symbol


class Definition(NamedTuple):
    path: str
    symbol: int  # index into that file's outline


class Library(NamedTuple):
    """A folder, or an archive, of installed source files."""

    folder: str
    name: str = ""  # what imports call it, if it holds one library and not many


class LibrarySymbols(NamedTuple):
    by_name: Mapping[str, Sequence[Definition]] = {}
    by_owner: Mapping[str, Sequence[Definition]] = {}


def is_library(path: str) -> bool:
    """The files of installed libraries have absolute paths."""
    return path.startswith("/") or path[1:3] == ":/"


class Project(Protocol):
    """One folder's files. Paths are relative to it, with `/`; its own folder is "".

    The first four methods also take the paths of libraries; the look-ups by name leave those out.
    """

    def exists(self, path: str) -> bool: ...

    def text(self, path: str) -> str | None: ...

    def outline(self, path: str) -> Outline | None: ...

    def in_folder(self, folder: str) -> Sequence[str]:
        """The files directly in a folder."""

    def named(self, file_name: str) -> Sequence[str]:
        """The files with this last component, anywhere."""

    def in_namespace(self, namespace: str) -> Sequence[str]:
        """The files whose outline has this namespace."""

    def defining(self, name: str) -> Sequence[Definition]:
        """Every symbol with this name."""

    def members_of(self, owner: str) -> Sequence[Definition]:
        """Every symbol with this owner."""

    def libraries(self, path: str) -> Sequence[Library]:
        """Where a file's imports lead when they leave the project, in the order of the search."""
        return ()

    def library_symbols(self, paths: tuple[str, ...]) -> LibrarySymbols:
        """Those of some files of a library, and of the headers that they include."""
        return LibrarySymbols()


class Overlay(Project):
    """A project with other outlines, and perhaps other texts, for some of its files."""

    def __init__(
        self, project: Project, outlines: Mapping[str, Outline], texts: Mapping[str, str] = {}
    ) -> None:
        self._project, self._outlines, self._texts = project, outlines, texts

    def exists(self, path: str) -> bool:
        return path in self._outlines or self._project.exists(path)

    def text(self, path: str) -> str | None:
        return self._texts[path] if path in self._texts else self._project.text(path)

    def outline(self, path: str) -> Outline | None:
        return self._outlines.get(path) or self._project.outline(path)

    def in_folder(self, folder: str) -> Sequence[str]:
        own = [path for path in self._outlines if path.rpartition("/")[0] == folder]
        return sorted({*self._project.in_folder(folder), *own})

    def named(self, file_name: str) -> Sequence[str]:
        own = [path for path in self._outlines if path.rpartition("/")[2] == file_name]
        return sorted({*self._project.named(file_name), *own})

    def in_namespace(self, namespace: str) -> Sequence[str]:
        own = [path for path, outline in self._outlines.items() if outline.namespace == namespace]
        return sorted({*self._project.in_namespace(namespace), *own})

    def defining(self, name: str) -> Sequence[Definition]:
        return self._with_own(self._project.defining(name), lambda each: each.name == name)

    def members_of(self, owner: str) -> Sequence[Definition]:
        return self._with_own(self._project.members_of(owner), lambda each: each.owner == owner)

    def libraries(self, path: str) -> Sequence[Library]:
        return self._project.libraries(path)

    def library_symbols(self, paths: tuple[str, ...]) -> LibrarySymbols:
        return self._project.library_symbols(paths)

    def _with_own(
        self, found: Sequence[Definition], is_wanted: Callable[[Symbol], bool]
    ) -> list[Definition]:
        return [each for each in found if each.path not in self._outlines] + [
            Definition(path, number)
            for path, outline in self._outlines.items()
            for number, symbol in enumerate(outline.symbols)
            if is_wanted(symbol)
        ]
