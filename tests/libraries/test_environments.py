"""Environments as their tools lay them out."""

import base64
import hashlib

import pytest

from tests.support.workspace import cli_json, write

PACKAGE = {"lib/python3.12/site-packages/webby.py": "def send(): ...\n"}
MAIN = {"main.py": "import webby$0"}


@pytest.mark.parametrize("folder", ["env", ".conda", ".pixi/envs/default"])
def test_one_in_the_project(at, root, folder):
    write(root / folder, PACKAGE)
    assert at(MAIN).imported() == ["webby.py"]


def test_conda_by_its_name_before_the_base_that_every_shell_has(at, home, monkeypatch):
    write(home / "conda/envs/shop", PACKAGE)
    write(home, {"conda/lib/python3.12/site-packages/other.py": ""})
    write(home, {".conda/environments.txt": f"{home}/conda\n{home}/conda/envs/shop\n"})
    monkeypatch.setenv("CONDA_PREFIX", str(home / "conda"))
    monkeypatch.setenv("CONDA_DEFAULT_ENV", "base")
    assert at({"main.py": "import webby, other$0"}).imported() == ["other.py"]
    assert at({"environment.yml": "name: shop\n"} | MAIN).imported() == ["webby.py"]


def test_poetrys_own_folder(at, root, home):
    mark = base64.urlsafe_b64encode(hashlib.sha256(bytes(root)).digest()).decode()[:8]
    write(home / f".cache/pypoetry/virtualenvs/shop-{mark}-py3.12", PACKAGE)
    assert at(MAIN).imported() == ["webby.py"]


@pytest.mark.parametrize(("version", "found"), [("3.12", ["webby.py"]), ("../versions/3.12.4", [])])
def test_pyenvs_version(at, home, version, found):
    write(home / ".pyenv/versions/3.12.4", PACKAGE)
    assert at({".python-version": f"{version}\n"} | MAIN).imported() == found


def test_the_standard_library_of_homebrews_python(at, root, home):
    framework = home / "brew/Frameworks/Python.framework/Versions/3.12"
    write(framework, {"bin/python3.12": "", "lib/python3.12/os.py": ""})
    (home / "brew/bin").mkdir()
    (home / "brew/bin/python3.12").symlink_to(framework / "bin/python3.12")
    write(root / ".venv", PACKAGE | {"pyvenv.cfg": f"home = {home}/brew/bin\n"})
    assert at({"main.py": "import os$0"}).imported() == ["python/os.py"]


def test_the_module_cache_that_go_has_stored(at, home):
    write(home, {".config/go/env": f"GOMODCACHE={home}/modules\n"})
    write(home, {"modules/example.com/web@v1.0.0/web.go": "package web\n"})
    manifest = {"go.mod": "module shop\nrequire example.com/web v1.0.0\n"}
    cursor = at(manifest | {"main.go": 'package main\nimport "example.com/web"$0'})
    assert cursor.imported() == ["example.com/web/web.go"]


def test_doctor_names_each_environment_or_the_way_to_one(root):
    write(root / "venv", PACKAGE | {"pyvenv.cfg": ""})
    write(root, {"main.py": "import webby\n", "main.rs": "fn main() {}\n"})
    checks = cli_json("doctor", "--root", root)["checks"]
    assert [each["finding"] for each in checks if each["name"] == "libraries"] == [
        "cargo: none; run `cargo fetch`",
        f"python: {root}/venv/lib/python3.12/site-packages",
    ]
