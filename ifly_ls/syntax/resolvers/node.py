"""JavaScript and TypeScript modules, as Node, tsc and the bundlers find them."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

from ifly_ls.core.memo import Memo
from ifly_ls.syntax.project import Definition, Project, is_library
from ifly_ls.syntax.resolvers.base import Target
from ifly_ls.syntax.resolvers.manifests import MAX_MANIFESTS, from_json, mapping, strings
from ifly_ls.syntax.resolvers.modules import ModuleResolver
from ifly_ls.syntax.resolvers.node_packages import entries, mapped
from ifly_ls.syntax.resolvers.paths import folder_of, folders_above, join, name_of, nearest_first

_TYPED = (".ts", ".tsx", ".d.ts")
_UNTYPED = (".js", ".jsx", ".mjs", ".cjs", ".vue")
_SOURCES = {
    ".js": _TYPED,
    ".jsx": (".tsx",),
    ".mjs": (".mts", ".d.mts"),
    ".cjs": (".cts", ".d.cts"),
}
_PACKAGE = re.compile(r"((?:@[^/]+/)?[^/]+)/?(.*)", re.DOTALL)
_BUILT = re.compile(r"^(?:\./)?(?:lib|dist|build|out)(?:/(?:esm?|cjs|types|src))?(?=/|$)")
_BUILT_ENDING = re.compile(r"\.(?:d\.[cm]?ts|[cm]?js)$")
_DECLARATIONS = re.compile(r"\.[cm]?ts$")
_REFERENCE = re.compile(r'/// <reference path="([^"]+)"')
_MAX_EXTENDS = 5


class NodeResolver(ModuleResolver):
    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self._json = Memo[str, dict[str, Any]](lambda path: from_json(project.text(path)))
        self._referred: dict[str, tuple[str, ...]] = {}

    def find(self, path: str, module: str) -> list[str]:
        module = module.partition("?")[0]
        if module.startswith("."):
            return self._first(path, [join(folder_of(path), module)])
        found = self._first(path, self._aliased(path, module))
        # An entry of `imports` may name a package, and not a path.
        packages = (each for _, each in self._imports(path, module) if each[:1] not in ".#")
        found = found or [file for each in packages for file in self.locate(path, each)][:1]
        if found or not (parts := _PACKAGE.fullmatch(module)):
            return found
        package, rest = parts.groups()
        # Most packages lie in a folder of their own name, which spares reading every manifest.
        return (
            self._first(path, self._in_workspace(self._likely(path, package), package, rest))
            or self._installed(path, package, rest)
            or self._first(path, self._in_workspace(self._all(path), package, rest))
            or self._first(path, self._unnamed(path, rest))
        )

    def member(self, files: tuple[str, ...], name: str) -> Target:
        """The default export of a library that declares none is the module itself."""
        is_whole = name == "default" and is_library(files[0]) and not self.exported(files[0], name)
        return Target(files) if is_whole else super().member(files, name)

    def members_of(self, path: str, owner: str) -> list[Definition]:
        """Declarations may spread one interface over the files that their index refers to."""
        if not (is_library(path) and name_of(path) == "index.d.ts"):
            return []
        if path not in self._referred:
            names = _REFERENCE.findall(self.project.text(path) or "")
            self._referred[path] = tuple(join(folder_of(path), name) for name in names)
        files = self._referred[path]
        return list(self.project.library_symbols(files).by_owner.get(owner, ())) if files else []

    def _first(self, path: str, stems: Iterable[str]) -> list[str]:
        """The first of some paths that leads to a file, with the endings that it may lack."""
        is_typed = is_library(path) or not path.endswith(_UNTYPED)
        return next(([file] for stem in stems if (file := self._file_at(stem, is_typed))), [])

    def _file_at(self, stem: str, is_typed: bool) -> str | None:
        endings = _TYPED + _UNTYPED if is_typed else _UNTYPED + _TYPED
        base, extension = posixpath.splitext(stem)
        sources = [base + ending for ending in _SOURCES.get(extension, ())]
        candidates = (
            *([*sources, stem] if is_typed else [stem, *sources]),
            *(stem + ending for ending in (*endings, ".json")),
            *(join(stem, f"index{ending}") for ending in endings),
        )
        return next(filter(self.project.exists, candidates), None)

    def _aliased(self, path: str, module: str) -> Iterator[str]:
        """Where the module is if its name is an alias, likeliest first."""
        for folder, target in self._imports(path, module):
            yield from _with_sources(folder, [target])
        if is_library(path):
            return
        for config in self._above(path, "tsconfig.json", "jsconfig.json")[:1]:
            yield from self._configured(config, module)
        module = re.sub(r"^\$lib\b", "@/lib", module)  # SvelteKit's alias is in an ignored file
        if module.startswith(("@/", "~/")):
            above = list(folders_above(path))
            yield from (join(folder, f"src/{module[2:]}") for folder in above)
            yield from (join(folder, module[2:]) for folder in reversed(above))

    def _imports(self, path: str, module: str) -> Iterator[tuple[str, str]]:
        """What the nearest package.json makes of `#name`, each with that file's folder."""
        for manifest in self._above(path, "package.json")[:1] if module.startswith("#") else ():
            for target in mapped(self._json[manifest].get("imports"), module):
                yield folder_of(manifest), target

    def _configured(self, config: str, module: str) -> Iterator[str]:
        options = self._options(config, _MAX_EXTENDS)
        base_url, base_folder = options.get("baseUrl", (None, ""))
        base = join(base_folder, base_url) if isinstance(base_url, str) else None
        aliases, folder = options.get("paths", ({}, ""))
        for target in mapped(aliases, module):
            yield join(folder if base is None else base, target)
        if base is not None:
            yield join(base, module)

    def _options(self, config: str, depth: int) -> dict[str, tuple[Any, str]]:
        """The compiler's options, each with the folder of the file that sets it."""
        content, folder = self._json[config], folder_of(config)
        listed = content.get("references")
        others = [mapping(each).get("path") for each in listed] if type(listed) is list else []
        options: dict[str, tuple[Any, str]] = {}
        for other in (strings(others)[:4] + strings(content.get("extends"))[:4]) if depth else ():
            name = other if other.endswith(".json") else f"{other}.json"
            options |= self._options(join(folder, name), depth // 2)
        own = mapping(content, "compilerOptions")
        return options | {key: (own[key], folder) for key in ("baseUrl", "paths") if key in own}

    def _in_workspace(self, manifests: list[str], package: str, rest: str) -> Iterator[str]:
        for manifest in manifests:
            content, folder = self._json[manifest], folder_of(manifest)
            if content.get("name") == package:
                paths = [*entries(content, rest), join("src", rest)]
                yield from _with_sources(folder, paths)

    def _likely(self, path: str, package: str) -> list[str]:
        ending = f"{name_of(package)}/package.json"
        named = [each for each in self._manifests if each.endswith(ending)]
        return [] if is_library(path) else self._above(path, "package.json") + named

    def _all(self, path: str) -> list[str]:
        return [] if is_library(path) else nearest_first(self._manifests, path)[:MAX_MANIFESTS]

    def _unnamed(self, path: str, rest: str) -> list[str]:
        """Where nothing says what the project is called, the package may be the project."""
        if "/" not in rest or self._above(path, "package.json"):
            return []
        return [join("", rest), join("", _BUILT.sub("src", rest))]

    def _installed(self, path: str, package: str, rest: str) -> list[str]:
        """Declarations come before JavaScript, be they the package's own or those in @types."""
        package = package.removeprefix("node:")
        typings = "@types/" + package.removeprefix("@").replace("/", "__")
        places = [(package, rest), (typings, rest), ("@types/node", join(package, rest))]
        script = []
        for name, inside in places:
            folders = (join(each.folder, name) for each in self.project.libraries(path))
            folder = next((f for f in folders if self.project.exists(f"{f}/package.json")), None)
            for entry in entries(self._json[f"{folder}/package.json"], inside) if folder else ():
                file = self._file_at(join(folder or "", entry), is_typed=True)
                if file and _DECLARATIONS.search(file):
                    return [file]
                script += [file] if file else []
        return script[:1]

    def _above(self, path: str, *names: str) -> list[str]:
        files = (join(folder, name) for folder in folders_above(path) for name in names)
        return list(filter(self.project.exists, files))

    @cached_property
    def _manifests(self) -> list[str]:
        return list(self.project.named("package.json"))


def _with_sources(folder: str, paths: Iterable[str]) -> Iterator[str]:
    """A manifest names what is built, which is seldom indexed: its source comes first."""
    for path in paths:
        if _BUILT.match(path):
            yield join(folder, _BUILT_ENDING.sub("", _BUILT.sub("src", path)))
        yield join(folder, path)
