"""A renamed definition leads to its sure uses, and to nothing else."""

import json
import random
import re

import pytest

from tests.completion.next_edit.person import SHOP
from tests.support.fuzzing import ROUNDS
from tests.support.lsp import position
from tests.support.workspace import archive


def test_a_renamed_method_is_followed_here_first_and_never_to_a_namesake(project):
    person = project(SHOP)
    assert person.edit("order.py", "def total", "def amount") == [
        "order.py: return 2 * self.amount()",
        "order.py: return order.amount()",
        'report.py: print("💶", order.amount())',
    ]
    person.accept(), person.accept()
    assert person.accept() == []


def test_a_renamed_function_is_followed_through_imports(project):
    person = project("""-- tax.ts --
export function rate(land: string) {
  return 1;
}
-- bill.ts --
import { rate } from './tax';
export const due = 10 * rate('de');
-- speed.ts --
function rate() {}
rate();
""")
    assert (
        person.edit("tax.ts", "rate", "taxRate")[0] == "bill.ts: import { taxRate } from './tax';"
    )
    assert person.accept() == ["bill.ts: export const due = 10 * taxRate('de');"]
    assert person.accept() == []


def test_a_renamed_variable_is_followed_only_in_its_function(project):
    person = project("""-- sums.py --
def first(self, items):
    count = len(items)
    self.count = count
    return count


def second(items):
    count = len(items)
    return count
""")
    offers = person.edit("sums.py", "count", "size")
    assert offers == ["sums.py: self.count = size", "sums.py: return size"]
    person.accept()
    assert person.accept() == []


def test_a_renamed_variable_is_left_alone_once_its_function_is_being_rewritten(project):
    person = project("-- a.py --\ndef f(rows):\n    n = len(rows)\n    print(1)\n    return n\n")
    assert person.edit("a.py", "n = ", "size = ") == ["a.py: return size"]
    assert person.edit("a.py", "print(1)", "rows.sort()") == []


# In each, `total` is a method of Order and of Cart, and the last file calls both.
CALLERS = {
    "go": """-- order.go --
package shop
type Order struct{}
func (o *Order) total(net int, rate int) int { return 1 }
type Cart struct{}
func (c *Cart) total(net int, rate int) int { return 2 }
-- bill.go --
package shop
func bill(cart *Cart, order *Order) {
\tcart.total(1, 2)
\torder.total(3, 4)
}
""",
    "java": """-- Order.java --
class Order {
    int total(int net, int rate) { return 1; }
}
-- Cart.java --
class Cart {
    int total(int net, int rate) { return 2; }
}
-- Bill.java --
class Bill {
    void bill(Cart cart, Order order) {
        cart.total(1, 2);
        order.total(3, 4);
    }
}
""",
    "typescript": """-- order.ts --
export class Order {
  total(net: number, rate: number) { return 1; }
}
export class Cart {
  total(net: number, rate: number) { return 2; }
}
-- bill.ts --
import { Cart, Order } from './order';
function bill(cart: Cart, order: Order) {
  cart.total(1, 2);
  order.total(3, 4);
}
""",
    "rust": """-- src/order.rs --
pub struct Order;
impl Order {
    pub fn total(&self, net: i32, rate: i32) -> i32 { 1 }
}
pub struct Cart;
impl Cart {
    pub fn total(&self, net: i32, rate: i32) -> i32 { 2 }
}
-- src/lib.rs --
mod order;
use crate::order::{Cart, Order};
fn bill(cart: &Cart, order: &Order) {
    cart.total(1, 2);
    order.total(3, 4);
}
""",
    "cpp": """-- order.h --
struct Order {
  int total(int net, int rate) { return 1; }
};
struct Cart {
  int total(int net, int rate) { return 2; }
};
-- bill.cc --
#include "order.h"
void bill(Cart cart, Order order) {
  cart.total(1, 2);
  order.total(3, 4);
}
""",
}
CALLERS["csharp"] = CALLERS["java"].replace(".java", ".cs").replace("int total", "public int total")


@pytest.mark.parametrize("text", CALLERS.values(), ids=CALLERS)
@pytest.mark.parametrize(
    ("pattern", "new", "call"),
    [("total", "amount", "order.amount(3, 4)"), (r", (int )?rate[^)]*", "", "order.total(3)")],
    ids=["renamed", "one parameter less"],
)
def test_only_the_methods_own_callers_follow(project, text, pattern, new, call):
    person = project(text)
    first, *_, last = person.texts
    offers = person.edit(first, re.search(pattern, person.texts[first])[0], new)
    assert [offer.rstrip(";") for offer in offers] == [f"{last}: {call}"]


def test_no_offer_holds_a_credential_that_stands_beside_a_renamed_name(project):
    person = project("""-- client.py --
def connect(password): ...
connect(password="hunter2-Zq81xkw") or connect(ask())
connect(ask())
""")
    assert person.edit("client.py", "connect", "log_in") == ["client.py: log_in(ask())"]


# `§` is the name that is renamed, in its first place by hand. `[a|b]` reads a before and b after.
RENAMES = {
    "a Go local beside a key": """-- a.go --
package a
type T struct{ total int }
func f() T {
\t§ := 1
\tm := map[int]int{§: 2}
\treturn T{total: § + m[0]}
}
""",
    "a Go field beside a local": """-- a.go --
package a
type T struct{ § int }
func f(total int) int {
\tt := T{§: total}
\treturn t.§
}
""",
    "a shorthand": """-- a.js --
function f(order) {
  const § = order.total;
  send({ [total|total: amount] });
  send({ total: §, other: [§] }, { [total|total: amount] });
}
""",
    "a shorthand in Rust": """-- src/lib.rs --
struct T { total: i32 }
fn f() -> T {
    let § = 1;
    T { [total|total: amount] }
}
""",
    "a CommonJS export": """-- a.js --
function §() {}
module.exports = { § };
-- b.js --
const { § } = require('./a');
§();
""",
    "other letter cases and longer names": """-- a.ts --
export const § = (): Total => TOTAL + subtotal;
export type Total = number;
-- b.ts --
import { § as sum, Total } from './a';
const totals: Total = sum();
""",
    "uses on the definition's own line": """-- a.js --
for (let § = 0; § < 9; §++) log(§);
""",
    "an override, its base and its sibling": """-- a.py --
class Cart(Base):
    def §(self): ...
class Base:
    def §(self): ...
class Order(Base):
    def §(self):
        return super().§()
class Other:
    def total(self): ...
""",
    "a prototype": """-- a.c --
#include "a.h"
int §(void) { return 1; }
-- a.h --
int §(void);
-- b.c --
#include "a.h"
int twice(void) { return 2 * §(); }
""",
    "a parameter that is given by name": """-- a.py --
def due(§, rate):
    return § * rate
-- b.py --
from a import due
due(§=1, rate=2)
dict(total=1)
""",
}


@pytest.mark.parametrize("text", RENAMES.values(), ids=RENAMES)
def test_accepting_every_offer_completes_a_rename(project, text):
    before, after = (re.sub(r"\[([\w: ]+)\|([\w: ]+)\]", side, text) for side in (r"\1", r"\2"))
    person = project(before.replace("§", "total"))
    path, marked = next(iter(archive(before).items()))
    row = marked.count("\n", 0, marked.index("§"))
    person.rewrite(path, marked.replace("§", "amount", 1).replace("§", "total"), row)
    assert person.accept_all() == archive(after.replace("§", "amount"))


@pytest.mark.parametrize(
    ("old", "new"),
    [("out, err", "_, err"), ("out, err = read()", "size, err = stat()"), ("a, b", "c, a")],
)
def test_a_variable_that_is_dropped_replaced_or_moved_is_not_renamed(project, old, new):
    person = project("-- a.py --\ndef f(a, b):\n    out, err = read()\n    return out[a]\n")
    assert person.edit("a.py", old, new) == []


def test_a_pasted_copy_that_gets_its_own_name_leaves_the_uses_alone(project):
    original = "def total():\n    return 1\n"
    person = project(f"-- a.py --\n{original}print(total())\n")
    person.edit("a.py", "print", f"{original}print")
    assert person.edit("a.py", "1\ndef total", "1\ndef amount") == []


def test_a_rename_is_followed_in_a_notebooks_next_cell(editor, tmp_path):
    editor.add(tmp_path, {"lab.ipynb": json.dumps({"cells": []})})
    first, second = (f"vscode-notebook-cell:{tmp_path}/lab.ipynb#W{n}sZmlsZQ%3D%3D" for n in "01")
    editor.open(first, "import os\ndef total(): ...", "python")
    editor.open(second, "x = 1\nprint(total())", "python")
    editor.change(first, "import os\ndef amount(): ...")
    (edit,) = editor.ask("ifly.nextEdit", uri=first, position=position(1, 0))["edits"]
    assert (edit["uri"].partition("#")[2], edit["newText"]) == (second.partition("#")[2], "amount")
    assert edit["range"] == {"start": position(1, 6), "end": position(1, 11)}


def test_a_closed_notebook_gets_no_offer(project):
    cells = json.dumps({"cells": [{"source": "from tax import rate\nrate()"}]})
    person = project(f"-- tax.py --\ndef rate(): ...\nrate()\n-- lab.ipynb --\n{cells}\n")
    assert person.edit("tax.py", "rate", "tax_rate") == ["tax.py: tax_rate()"]


NAMES = ("alpha", "beta", "gamma")


def random_function(rng, name, depth=1):
    """Its parameters, locals, members, keys and inner functions all share a few names."""
    lines = [f"def {name}({', '.join(rng.sample(NAMES, rng.randint(1, 2)))}):"]
    for number in range(rng.randint(2, 5)):
        a, b, c = (rng.choice(NAMES) for _ in range(3))
        statements = [
            f"{a} = {b} + 1",
            f"print({a}.{b}, '{c}', {c})  # {a}",
            f"dict({a}={b})",
            f"print([{a} for {a} in {b}], f'{{{c}}}')",
            f"print(lambda {a}: {a} + {b})",
        ]
        if depth and rng.random() < 0.3:
            lines += (f"    {line}" for line in random_function(rng, f"inner_{number}", depth - 1))
        else:
            lines.append(f"    {rng.choice(statements)}")
    return lines


def bindings(code):
    """The compiler's view: instructions name variables by number, so a sound rename keeps them."""
    inner = [bindings(each) if hasattr(each, "co_code") else each for each in code.co_consts]
    return code.co_code, code.co_names, inner


@pytest.mark.parametrize("seed", range(3 * ROUNDS))
def test_accepting_every_offer_keeps_the_bindings(project, seed):
    rng = random.Random(seed)
    lines = [line for n in range(3) for line in random_function(rng, f"outer_{n}")]
    row = rng.choice([row for row, line in enumerate(lines) if "def " in line])
    old = re.search(r"\((\w+)", lines[row])[1]
    before = "\n".join(lines) + "\n"
    person = project(f"-- a.py --\n{before}")
    # A new name that sorts as the old one did, since the compiler numbers some variables so.
    lines[row] = lines[row].replace(old, f"{old}_new")
    person.rewrite("a.py", "\n".join(lines) + "\n", row)
    after = person.accept_all()["a.py"]
    assert after.replace("_new", "") == before
    assert bindings(compile(after, "a.py", "exec")) == bindings(compile(before, "a.py", "exec"))
