"""Where each ecosystem keeps what is installed. Only files are read: nothing is run.

A module has `installed(folders, importer)`. `folders` are the edited file's and those above it in
its project, nearest first; `importer` is the folder of the file whose imports are being resolved.

A file is read only if its real path starts with a library's folder. So a folder that a project
controls is named as it should be, without following links, and text from a project's manifest is
joined as text: a link or a `..` then leads to no file.
"""

from collections.abc import Callable
from pathlib import Path

from ifly_ls.libraries.ecosystems import cargo, go, headers, maven, node, python
from ifly_ls.syntax.project import Library

ECOSYSTEMS: dict[str, Callable[[tuple[Path, ...], Path], list[Library]]] = {
    "cargo": cargo.installed,
    "go": go.installed,
    "headers": headers.installed,
    "maven": maven.installed,
    "node": node.installed,
    "python": python.installed,
}
NESTED = ("cargo", "node")  # each library has its own dependencies, so the importer matters
ADVICE = {  # for a project that has none
    "cargo": "run `cargo fetch`",
    "go": "put go on PATH, and run `go mod download`",
    "headers": "install a compiler's headers, or name their folders in CPATH or INCLUDE",
    "maven": "run `mvn dependency:sources`",
    "node": "run `npm install`",
    "python": "make a .venv in the project, or start the editor in an active environment",
}
