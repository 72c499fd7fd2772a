"""The system's include folders."""

from pathlib import Path

from ifly_ls.libraries.ecosystems.places import named_by, newest_first, real
from ifly_ls.syntax.project import Library

_VARIABLES = ("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "INCLUDE")
# C++'s come last, since their stdlib.h and math.h only wrap those of C.
_FOLDERS = (
    "usr/local/include",
    "opt/homebrew/include",
    "opt/homebrew/Cellar",  # where the links in Homebrew's include folder lead
    "usr/include/*-linux-*",
    "usr/include",
    "Library/Developer/CommandLineTools/SDKs/MacOSX.sdk/usr/include",
    "usr/include/c++/*",
    "Library/Developer/CommandLineTools/SDKs/MacOSX.sdk/usr/include/c++/v1",
)


def installed(folders: tuple[Path, ...], importer: Path) -> list[Library]:
    chosen = [folder for variable in _VARIABLES for folder in named_by(variable)]
    standard = [
        real(each) for pattern in _FOLDERS for each in newest_first(Path("/").glob(pattern))
    ]
    return [Library(folder.as_posix()) for folder in chosen + standard]
