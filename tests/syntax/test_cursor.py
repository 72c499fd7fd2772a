"""What is called at the cursor, what may be used there, and what its doc comment says."""

import pytest

from ifly_ls.syntax import catalogue, signatures
from ifly_ls.syntax.project import Definition
from ifly_ls.syntax.types import Types
from tests.syntax.memory import MemoryProject


class At:
    """The `$0` in the last of some files."""

    def __init__(self, files):
        path, marked = list(files.items())[-1]
        self.project = MemoryProject(files | {path: marked.replace("$0", "")})
        above = marked.partition("$0")[0].split("\n")
        self.row = len(above) - 1
        self.cursor = self.project.text(path).split("\n"), self.row, len(above[-1])
        outline = self.project.outline(path)
        self.types = Types(path, outline, self.project)

    def offered(self):
        receiver = self.types.receiver(*self.cursor)
        return [s.name for s in self.types.offered(receiver, self.row)] if receiver else []

    def callee(self):
        return [self.project.outline(p).symbols[i] for p, i in self.types.callee(*self.cursor)]


REQUEST = """export class Request {
  #body = 1
  private raw = 2
  protected route = 3
  constructor() {}
  header() {}
}
"""
IMPORT = "import { Request } from './request'\n"
BASE = "class Base:\n    def _hook(self): ...\n    def run(self): ...\n"
TASK = "package jobs\ntype Task struct { id int; Name string }\n"
ROOM = "class Room {\n int secret;\n protected:\n int key;\n public:\n Room();\n int door;\n};\n"


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"request.ts": REQUEST, "a.ts": IMPORT + "new Request().$0"}, "header"),
        (
            {
                "request.ts": REQUEST,
                "a.ts": IMPORT + "class A extends Request {\n f() { this.$0 }}",
            },
            "f route header",
        ),
        ({"a.ts": REQUEST.replace("header() {}", "f() { this.$0 }")}, "#body raw route f"),
        ({"base.py": BASE, "a.py": "from base import Base\nBase().$0"}, "run"),
        (
            {
                "base.py": BASE,
                "a.py": "import base\nclass A(base.Base):\n  def f(self):\n    self.$0",
            },
            "f _hook run",
        ),
        ({"t.go": TASK, "a.go": "package jobs\nfunc f(t Task) {\n\tt.$0\n}"}, "id Name"),
        (
            {
                "go.mod": "module m",
                "jobs/t.go": TASK,
                "a.go": 'package a\nimport "m/jobs"\nfunc f(t jobs.Task) {\n\tt.$0\n}',
            },
            "Name",
        ),
        ({"room.hpp": ROOM, "a.cpp": '#include "room.hpp"\nvoid f(Room r) {\n r.$0\n}'}, "door"),
        (
            {
                "Book.java": "@Data class Book { private String title; }",
                "A.java": "class A { void f(Book book) {\n book.$0\n} }",
            },
            "getTitle setTitle",
        ),
        (
            {
                "shop/__init__.py": "from .cart import Cart as Basket\nfrom .tax import *\n",
                "shop/cart.py": "class Cart: ...\nclass Hidden: ...\n",
                "shop/tax.py": "def vat(): ...\ndef _round(): ...\n",
                "a.py": "import shop\nshop.$0",
            },
            "vat Basket",
        ),
        (
            {
                "m.ts": "function a() {}\nexport { a as b }",
                "a.ts": "import * as m from './m'\nm.$0",
            },
            "b",
        ),
    ],
)
def test_only_what_the_cursor_may_use_is_offered(files, expected):
    assert At(files).offered() == expected.split()


BOX = """
from typing import Generic, TypeAlias, overload
class Book:
    title = ""
class Pages:
    count = 0
class Box(Generic[T]):
    def take(self) -> T: ...
    def all(self) -> list[T]: ...
    def __enter__(self) -> T: ...
    def same(self):
        return self._copy()
    def _copy(self):
        return self
class Crate(Box[U], Generic[U]): ...
class Shelf(Crate[Book]): ...
Books = Box[Book]
Volume: TypeAlias = Book
def lend() -> Books: ...
def both() -> tuple[Pages, Volume]: ...
@overload
def read(path, *, chunks: int) -> Pages: ...
@overload
def read(path, *, sep=",") -> Book: ...
"""
WEB = """
interface Request { url: string }
interface Reply { send(): void }
interface Handler { (req: Request, res: Reply): void }
type Hook = (res: Reply) => Request
interface Route { <P>(path: string, ...handlers: Array<Handler>): Reply }
interface App {
  get: Route
  hook: Hook
  after(hook: Hook): void
  use(each: (req: Request) => void): void
  on(event: "close", each: (req: Request) => void): void
}
declare const app: App
"""
PIPE = """
pub struct Pipe { name: Name }
pub struct Name { pub text: u8 }
pub struct End { pub fd: u8 }
impl Pipe { pub fn name(self) -> End {} pub fn wait(self) -> impl Future<Output = Result<End>> {} }
pub fn open() -> Result<(Name, End)> {}
pub trait Read {}
pub trait ReadExt: Read { fn all(&self) {} }
impl Read for Name {}
"""


@pytest.mark.parametrize(
    ("path", "typed", "expected"),
    [
        ("a.py", "read(p).", "title"),
        ("a.py", "read(p, sep=';').", "title"),
        ("a.py", "read(p, chunks=2).", "count"),
        ("a.py", "Shelf().take().", "title"),
        ("a.py", "Shelf().same().take().", "title"),
        ("a.py", "for one in Shelf().all():\n    one.", "title"),
        ("a.py", "with lend() as one:\n    one.", "title"),
        ("a.py", "one, other = both()\nother.", "title"),
        ("a.ts", "app.get('/', check, async (a, b) => {\n  b.", "send"),
        ("a.ts", "app.get(\n  '/',\n  function (a, b) {\n    a.", "url"),
        ("a.ts", "app.after(a => a.", "send"),
        ("a.ts", "app.use((a) => a.", "url"),
        ("a.ts", "app.on('error', (a) => a.", ""),
        ("a.ts", "app.get('/').", "send"),
        ("a.ts", "app.hook(a).", "url"),
        ("a.rs", "p.name().", "fd"),
        ("a.rs", "p.wait().await?.", "fd"),
        ("a.rs", "let (a, mut b) = pipe::open()?;\n b.", "fd"),
        ("a.rs", "let (a, b) = pipe::open()?;\n a.", "text all"),
    ],
)
def test_types_through_overloads_generics_tuples_and_callbacks(path, typed, expected):
    start = "mod pipe;\nuse pipe::{Pipe, ReadExt};\nfn f(p: Pipe) {\n "
    start = {"a.py": BOX, "a.ts": WEB, "a.rs": start}[path]
    path = path.replace("a.rs", "main.rs")
    assert At({"pipe.rs": PIPE, path: f"{start}{typed}$0"}).offered() == expected.split()


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"m.py": "a = _b = 1", "x.py": "from m import $0"}, ["a"]),
        ({"m.py": "a = 1", "x.py": "from m import (\n    b,\n    $0\n)"}, ["a"]),
        ({"m.py": "a = 1", "x.py": "from m import (a)\nf(a, $0"}, []),
        ({"m.ts": "export let a\nlet b", "x.ts": "import { c, $0 } from './m'"}, ["a"]),
        ({"m.rs": "pub fn a() {}\nfn b() {}", "lib.rs": "mod m;\nuse m::{c, $0};"}, ["a"]),
    ],
)
def test_an_import_is_offered_the_modules_names(files, expected):
    at = At(files)
    module = at.types.imported_from(*at.cursor)
    assert [each.name for each in (at.types.offered(module, 0) if module else [])] == expected


CART = "class Cart:\n    def __init__(self, owner): ...\n    def add(self, item, *, count=1): ...\n"


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("Cart($0", ["Cart", "__init__"]),
        ("cart = Cart(1)\ncart.add(len(x), count=$0)", ["add"]),
        ("Cart(1).add(\n    [(1, 2), (3, $0", ["add"]),
        ("Cart(1).add(')', $0", ["add"]),
        ("Cart(1).add(unknown($0", []),
        ("Cart(1).add(2) + $0", []),
    ],
)
def test_the_callee_is_that_of_the_open_bracket(typed, expected):
    found = At({"cart.py": CART, "a.py": f"from cart import Cart\n{typed}"}).callee()
    assert [each.name for each in found] == expected


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("a.py", "def f(self, a: dict[str, int] = {}, *, b=',', **c): ..."),
        ("a.ts", "function f<T>(a?: Map<K, V>, b: (x: T) => void = g, ...c: T[]) {}"),
        ("a.go", "package a\nfunc (r *R) f(a, b int, c ...string) (n int) {}"),
        ("a.c", "int f(const char *a, int b[4], struct x *c);"),
        ("a.cpp", "void f(const std::map<K, V> &a, std::string b = {}, int c = 1);"),
        ("A.java", "class A { void f(final Map<K, V> a, int[] b, String... c) {} }"),
        ("a.rs", "fn f(&mut self, a: &'x str, mut b: Vec<u8>, c: impl Fn(u8) -> u8) {}"),
    ],
)
def test_parameters(path, source):
    outline = MemoryProject({path: source}).outline(path)
    table = catalogue.table(outline.language)
    assert signatures.parameters(outline.symbols[-1], table) == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("a.py", '@cache\ndef f():\n    """\n    Lends a\n    book. More.\n    """'),
        ("a.py", "def f(): 'Lends a book.'"),
        ("a.py", "# Lends a book.\nLIMIT = 1"),
        ("a.ts", "// eslint-disable\n/**\n * Lends a {@link book}.\n * @param a b\n */\nlet f"),
        ("a.go", "package a\n// Lends a\n// book. More.\n//go:noinline\nfunc f() {}"),
        ("a.rs", "/// Lends a book.\n///\n/// More.\n#[inline]\nfn f() {}"),
        ("a.c", "/** @brief Lends a book. */\nint f(void);"),
        ("A.java", "/** <p>Lends a {@code book}.</p> */\n@Deprecated\nclass A {}"),
        ("A.cs", '/// <summary>\n/// Lends a <see cref="book"/>.\n/// </summary>\nclass A {}'),
    ],
)
def test_the_first_sentence_of_a_doc_comment(path, source):
    assert At({path: source + "$0"}).types.doc(Definition(path, 0)) == "Lends a book."


def test_tags_and_code_are_no_sentence():
    at = At({"a.js": "/** @param {string} a */\nfunction f(a) {}\nfunction g() { 'use strict' }$0"})
    assert [at.types.doc(Definition("a.js", index)) for index in (0, 1)] == ["", ""]
