"""Imports lead into what is installed. Python's, Node's and C's libraries here are real ones."""

import shutil
import sys
import zipfile
from pathlib import Path

import pytest

from tests.support.tools import missing
from tests.support.workspace import write

SITE = ".venv/lib/python3.12/site-packages"


@pytest.mark.parametrize(
    ("source", "member"),
    [
        ("import httpx\nreply = httpx.get(url)\nreply.$0", "raise_for_status"),
        ("import httpx\nwith httpx.Client() as client:\n    client.get(url).url.$0", "copy_with"),
        (
            "from cachetools import TTLCache\nclass A(TTLCache):\n  def f(self):\n    self.$0",
            "expire",
        ),
        ("from pathlib import Path\ndef f(file: Path):\n    file.$0", "read_text"),
        ("import logging\nlogging.getLogger().$0", "warning"),
        ("import os\nos.path.$0", "splitext"),
        ("import numpy as np\nnp.zeros(3).$0", "reshape"),
        ("from concurrent.futures import ThreadPoolExecutor as Pool\nPool().$0", "submit"),
    ],
)
def test_the_packages_and_standard_library_of_this_very_environment(
    at, monkeypatch, source, member
):
    monkeypatch.setenv("VIRTUAL_ENV", sys.prefix)
    assert member in at({"a.py": source}).offered()


def test_a_librarys_collection_still_gives_the_projects_type(at, monkeypatch):
    monkeypatch.setenv("VIRTUAL_ENV", sys.prefix)
    start = "from collections import deque\nfrom typing import List\nclass Job:\n    name = 1\n"
    for written, element in (("deque[Job]", ".pop()"), ("List[Job]", "[0]")):
        source = f"{start}def f(queue: {written}):\n    queue{element}.$0"
        assert at({"a.py": source}).offered() == ["name"]


def test_stubs_come_before_sources_and_the_project_before_both(at, root):
    names = ("a/__init__.py", "a/__init__.pyi", "b/__init__.py", "b-stubs/__init__.pyi", "c.py")
    write(root / SITE, dict.fromkeys(names, ""))
    cursor = at({"c.py": "", "src/main.py": "import a, b, c, absent$0"})
    assert cursor.imported() == ["a/__init__.pyi", "b-stubs/__init__.pyi", "c.py"]


@pytest.mark.parametrize(
    ("source", "member"),
    [
        ("import * as vscode from 'vscode'\nvscode.Uri.parse(text).$0", "fsPath"),
        ("import fs from 'node:fs'\nfs.$0", "readFileSync"),
        ("import http from 'http'\nhttp.createServer((a, b) => b.$0)", "writeHead"),
        ("const path = require('path')\npath.$0", "join"),
    ],
)
def test_the_declarations_that_our_own_extension_is_built_with(at, root, source, member):
    installed = Path(__file__).parents[2] / "editors/vscode/node_modules/@types"
    if not installed.is_dir():
        missing("The VS Code extension's node_modules", "scripts/install-tools")
    for package in ("vscode", "node"):
        shutil.copytree(installed / package, root / "node_modules/@types" / package)
    assert member in at({"src/a.ts": source}).offered()


def test_pnpms_links_and_declarations_before_javascript(at, root):
    store = root / "node_modules/.pnpm"
    write(
        store,
        {
            "web@1/node_modules/web/package.json": '{"exports": {"require": "./dist/web.cjs"}}',
            "web@1/node_modules/web/dist/web.cjs": "exports.untyped = 1",
            "web@1/node_modules/web/dist/web.d.cts": """\
                import { Reply } from 'reply'
                declare function web(): Reply
                declare namespace web { const version: string }
                export = web
            """,
            "reply@2/node_modules/reply/package.json": '{"types": "types/main.d.ts"}',
            "reply@2/node_modules/reply/types/main.d.ts": "export class Reply { status: number }",
        },
    )
    (store / "web@1/node_modules/reply").symlink_to("../../reply@2/node_modules/reply")
    (root / "node_modules/web").symlink_to(".pnpm/web@1/node_modules/web")
    cursor = at({"a.js": "const web = require('web')\nweb().$0"})
    assert (cursor.offered(), cursor.imported()) == (["status"], ["web/dist/web.d.cts"])
    assert at({"a.js": "const web = require('web')\nweb.$0"}).offered() == ["version"]


def test_an_interface_that_is_spread_over_referred_files(at, root):
    index = '/// <reference path="./more.d.ts" />\nexport = _\ndeclare const _: _.All\n'
    files = {
        "package.json": "{}",
        "index.d.ts": index + "declare namespace _ { interface All {} }",
        "more.d.ts": 'declare module "./index" { interface All { twice(): void } }',
    }
    write(root / "node_modules/@types/tools", files)
    assert at({"a.ts": "import _ from 'tools'\n_.$0"}).offered() == ["twice", "All"]


def test_go_modules_at_their_versions_and_the_standard_library(at, home):
    old, new = (f"go/pkg/mod/example.com/!acme/queue@{each}" for each in ("v1.0.0", "v1.2.0"))
    start = 'package queue\nimport "sync"\n'
    write(
        home,
        {
            f"{old}/queue.go": start + "type Queue struct { Old int }\nfunc New() *Queue {}",
            f"{new}/queue.go": start + "func New() *Queue {}",
            f"{new}/types.go": start + "type Queue struct { sync.Mutex; items []int }",
            f"{new}/push.go": start + "func (q *Queue) Push() {}",
            f"{new}/push_windows.go": start + "func (q *Queue) Handle() {}",
            "goroot/src/sync/mutex.go": "package sync\ntype Mutex int\nfunc (*Mutex) Lock() {}",
        },
    )
    source = 'package a\nimport "example.com/Acme/queue"\nfunc f() {\n\tqueue.New().$0\n}'
    manifest = "module a\nrequire (\n\texample.com/Acme/queue v1.0.0 // indirect\n)\n"
    assert at({"go.mod": manifest, "a.go": source}).offered() == ["Old"]
    manifest += "replace example.com/Acme/queue => example.com/Acme/queue v1.2.0\n"
    assert at({"go.mod": manifest, "a.go": source}).offered() == ["Mutex", "Push", "Lock"]


def test_crates_at_the_version_that_the_package_is_locked_to(at, home):
    write(
        home / ".cargo/registry/src/index-1",
        {
            "web-client-1.0.0/src/lib.rs": "pub struct Client { pub old: u8 }",
            "web-client-2.0.0/Cargo.toml": '[lib]\npath = "lib.rs"',
            "web-client-2.0.0/lib.rs": """\
                pub mod prelude { pub use crate::Client; }
                if_net! {
                    mod client;
                    pub use client::Client;
                }
            """,
            "web-client-2.0.0/client.rs": """\
                pub struct Client { pool: u8 }
                impl Client {
                    pub fn new() -> Result<Self, Error> { todo!() }
                    pub(crate) fn reset(&self) {}
                    pub fn send(&self) {}
                }
            """,
        },
    )
    files = {
        "Cargo.toml": '[package]\nname = "app"\nversion = "0.1.0"',
        "Cargo.lock": """package = [
            { name = "app", version = "0.1.0", dependencies = ["web-client 2.0.0"] },
            { name = "web-client", version = "1.0.0" },
            { name = "web-client", version = "2.0.0" },
        ]""",
        "src/main.rs": "use web_client::Client;\nfn main() {\n    Client::new()?.$0\n}",
    }
    assert at(files).offered() == ["new", "send"]


POM = """<project xmlns="http://maven.apache.org/POM/4.0.0">
  <properties><web.version>1.9</web.version></properties>
  <dependencies><dependency>
    <groupId>org.acme</groupId><artifactId>web</artifactId>{}
  </dependency></dependencies>
</project>"""
CATALOG = '[versions]\nw = "1.9"\n[libraries]\nweb = { module = "org.acme:web", version.ref = "w" }'
MAVEN, GRADLE = (
    ".m2/repository/org/acme/web/{}",
    ".gradle/caches/modules-2/files-2.1/org.acme/web/{}/0f",
)


@pytest.mark.parametrize(
    ("cache", "build", "expected"),
    [
        (MAVEN, {"pom.xml": POM.format("<version>${web.version}</version>")}, ["since1_9"]),
        (MAVEN, {"pom.xml": POM.format("")}, ["since1_10"]),
        (GRADLE, {"build.gradle": "implementation 'org.acme:web:1.9'"}, ["since1_9"]),
        (GRADLE, {"build.gradle.kts": 'val v = "1.9"\napi("org.acme:web:$v")'}, ["since1_9"]),
        (GRADLE, {"gradle/libs.versions.toml": CATALOG}, ["since1_9"]),
        (MAVEN, {"pom.xml": POM.replace(">web<", ">other<").format("")}, []),
        (MAVEN, {"pom.xml": "<project>"}, []),
    ],
)
def test_source_jars_of_the_dependencies_that_the_build_names(at, home, cache, build, expected):
    for version in ("1.9", "1.10"):
        (folder := home / cache.format(version)).mkdir(parents=True)
        members = f"public int since{version.replace('.', '_')}(); void reset() {{}}"
        with zipfile.ZipFile(folder / f"web-{version}-sources.jar", "w") as jar:
            jar.writestr("org/acme/Web.java", "public class Web { public static Reply get() {} }")
            jar.writestr("org/acme/Reply.java", f"public abstract class Reply {{ {members} }}")
    source = "import org.acme.*;\nclass A { void f() {\n  Web.get().$0\n} }"
    assert at(build | {"src/A.java": source}).offered() == expected


def test_the_systems_headers(at):
    if not Path("/usr/include/stdio.h").exists():
        missing("/usr/include", "apt-get install libc6-dev")
    source = "#include <time.h>\nvoid f(void) {\n  localtime(&now)->$0\n}"
    assert "tm_year" in at({"a.c": source}).offered()
    cursor = at({"a.c": source.replace("localtime(&now)->", "strftime(")})
    path, number = cursor.types.callee(cursor.lines, cursor.row, cursor.column)[0]
    assert cursor.project.outline(path).symbols[number].name == "strftime"
    assert "struct tm" in at({"a.c": source.replace("&now)->", "")}).doc()
