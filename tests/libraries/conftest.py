import pytest

from ifly_ls.libraries.libraries import Libraries
from ifly_ls.syntax.imports import resolve
from ifly_ls.syntax.types import Types
from tests.support.workspace import write
from tests.syntax.memory import MemoryProject

VARIABLES = (
    *("VIRTUAL_ENV", "CONDA_PREFIX", "CONDA_DEFAULT_ENV", "PYENV_ROOT", "PYENV_VERSION"),
    *("GOMODCACHE", "GOPATH", "GOENV", "CARGO_HOME", "GRADLE_USER_HOME", "CPATH"),
    *("XDG_CACHE_HOME", "XDG_CONFIG_HOME"),
)


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A home folder in which nothing is installed yet."""
    for variable in VARIABLES:
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("GOROOT", str(tmp_path / "home/goroot"))
    return tmp_path / "home"


@pytest.fixture
def root(tmp_path):
    return tmp_path / "app"


class Cursor:
    """The `$0` in the last of a project's files."""

    def __init__(self, root, files, libraries=None, waits=True):
        at = write(root, files)["position"]
        self.path = list(files)[-1]
        own = MemoryProject({path: (root / path).read_text("utf-8") for path in files})
        self.outline, self.lines = own.outline(self.path), own.text(self.path).split("\n")
        self.row, self.column = at["line"], at["character"]
        libraries = libraries or Libraries()
        self.project = libraries.project(own, root, self.path, self.outline.language, waits)
        libraries.follow(self.project, self.outline, self.lines, self.row)
        self.dependencies = resolve(self.path, self.outline, self.project)
        self.types = Types(self.path, self.outline, self.project)

    def offered(self):
        receiver = self.types.receiver(self.lines, self.row, self.column)
        return [each.name for each in self.types.offered(receiver, self.row)] if receiver else []

    def doc(self):
        return self.types.doc(self.types.callee(self.lines, self.row, self.column)[0])

    def imported(self):
        return [self.project.shown_path(each.paths[0]) for each in self.dependencies if each.paths]


@pytest.fixture
def at(root, home):
    return lambda files, **options: Cursor(root, files, **options)
