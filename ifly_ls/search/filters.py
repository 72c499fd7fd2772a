"""Narrowing a search to some languages and paths."""

from dataclasses import dataclass
from functools import cached_property

from pathspec import GitIgnoreSpec

from ifly_ls.core.errors import InputError
from ifly_ls.syntax.catalogue import canonical


@dataclass(frozen=True)
class Filters:
    languages: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()  # globs as in .gitignore; `!` takes away

    def __bool__(self) -> bool:
        return bool(self.languages or self.paths)

    def admit(self, path: str, language: str) -> bool:
        if self.languages and language not in self._languages:
            return False
        return not self.paths or self._globs.match_file(path)

    @cached_property
    def _languages(self) -> set[str]:
        return set(map(canonical, self.languages))

    @cached_property
    def _globs(self) -> GitIgnoreSpec:
        globs = [glob[1:] if glob.startswith("./") else glob for glob in self.paths]
        if all(glob.startswith("!") for glob in globs):
            globs.insert(0, "*")
        try:
            return GitIgnoreSpec.from_lines(globs)
        except ValueError as error:
            raise InputError(f"paths: {error}.") from None
