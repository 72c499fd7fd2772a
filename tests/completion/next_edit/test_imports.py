"""A name that was just used gets its import."""

import pytest

from tests.support.workspace import archive

IMPORTS = {
    "python, from the project": (
        """-- shop/money.py --
class Money: ...
-- shop/__init__.py --
-- shop/bill.py --
import os

from shop.address import Address
+from shop.money import Money
from shop.tax import rate

due = $0
""",
        "Money()",
    ),
    "python, into a list": (
        """-- tax.py --
def rate(): ...
def exempt(): ...
-- bill.py --
-from tax import rate
+from tax import exempt, rate

due = $0
""",
        "exempt()",
    ),
    "python, as other files do": (
        '''-- a.py --
import numpy as np
np.ones(1)
-- b.py --
"""Heading."""
+
+import numpy as np

due = $0
''',
        "np.zeros(1)",
    ),
    "typescript": (
        """-- lib/money.ts --
export class Money {}
-- app/bill.ts --
import {Address} from "../lib/address"
+import {Money} from "../lib/money"
import {rate} from "../lib/tax"

const due = $0
""",
        "new Money()",
    ),
    "commonjs": (
        """-- money.js --
function toCents() {}
module.exports = { toCents };
-- bill.js --
const fs = require('node:fs');
+const { toCents } = require('./money');

const due = $0;
""",
        "toCents(1)",
    ),
    "java": (
        """-- shop/money/Money.java --
package shop.money;
public class Money {}
-- shop/Bill.java --
package shop;

import java.util.List;
+import shop.money.Money;
import shop.tax.Rate;

class Bill {
    Object due = $0;
}
""",
        "new Money()",
    ),
    "csharp": (
        """-- Money.cs --
namespace Shop.Cash;
public class Money {}
-- Bill.cs --
using System;
+using Shop.Cash;
using Shop.Tax;

namespace Shop.Billing;
class Bill {
    object due = $0;
}
""",
        "new Money()",
    ),
    "c": (
        """-- money.h --
int to_cents(int);
-- money.c --
#include "money.h"
int to_cents(int euros) { return 100 * euros; }
-- bill.c --
#include <stdio.h>

#include "bill.h"
+#include "money.h"

int due(void) {
    return $0;
}
""",
        "to_cents(1)",
    ),
    "go": (
        """-- a.go --
package shop
import "sort"
var a = sort.Ints
-- b.go --
package shop

import (
\t"fmt"
+\t"sort"
\t"strings"
)

var due = $0
""",
        "sort.Strings",
    ),
    "below __future__": (
        """-- money.py --
class Money: ...
-- bill.py --
# Heading
from __future__ import annotations
+
+from money import Money

due = $0
""",
        "Money()",
    ),
    "below a backslash": (
        """-- money.py --
class Money: ...
-- bill.py --
from cash import a, \\
    b
+from money import Money

due = $0
""",
        "Money()",
    ),
    "outside a condition, and above the use": (
        """-- money.py --
class Money: ...
-- bill.py --
#!/usr/bin/env python
+
+from money import Money
if TYPE_CHECKING:
    from money import Cents
due = $0
import late
""",
        "Money()",
    ),
    "that another file lacks too": (
        """-- money.py --
class Money: ...
-- cart.py --
total = Money()
-- bill.py --
+from money import Money
+
# What is due
due = $0
""",
        "Money()",
    ),
    "into a list over several lines": (
        """-- money.py --
class Money: ...
-- bill.py --
from money import (
    Cents,
+    Money,
    Rate,
)
due = $0
""",
        "Money()",
    ),
    "below PHP's declare": (
        """-- Money.php --
<?php
namespace Cash;
class Money {}
-- bill.php --
<?php

declare(strict_types=1);
+
+use Cash\\Money;

$due = $0;
""",
        "new Money()",
    ),
    "outside #ifdef, and inside a guard": (
        """-- money.h --
int to_cents(int);
-- bill.h --
#ifndef BILL_H
#define BILL_H
+
+#include "money.h"
#ifdef _WIN32
#include "io.h"
#endif
static int due(void) { return $0; }
#endif
""",
        "to_cents(1)",
    ),
    "inside Vue's script": (
        """-- money.ts --
export class Money {}
-- Bill.vue --
<template><p>{{ due }}</p></template>
<script setup lang="ts">
+import { Money } from './money'
const due = $0
</script>
""",
        "new Money()",
    ),
}


@pytest.mark.parametrize(("text", "typed"), IMPORTS.values(), ids=IMPORTS)
def test_a_name_just_used_gets_its_import_in_the_files_style_and_order(project, text, typed):
    def version(kept, dropped):
        lines = (line for line in text.split("\n") if line[:1] != dropped or line[:3] == "-- ")
        return "\n".join(line if line[:3] == "-- " else line.removeprefix(kept) for line in lines)

    person = project(version("-", "+").replace("$0", "0"))
    path, wanted = list(archive(version("+", "-").replace("$0", typed)).items())[-1]
    assert len(person.rewrite(path, archive(version("-", "+"))[path].replace("$0", typed))) == 1
    assert person.accept() == []
    assert person.texts[path] == wanted


@pytest.mark.parametrize(
    "line", ["return order", "return filter(a, b)", 'return "Money"', "return a.Money"]
)
def test_no_import_for_a_parameter_a_builtin_a_string_or_a_member(project, line):
    person = project("""-- lib.py --
order = 1
class Money: ...
def filter(): ...
-- user.py --
filter(None, [])
-- bill.py --
def due(order):
    pass
""")
    assert person.edit("bill.py", "pass", line) == []


def test_no_import_for_a_class_of_the_same_package_that_has_a_namesake(project):
    person = project("""-- shop/Collector.java --
package shop;
public class Collector { static void run() {} }
-- other/Sums.java --
package other;
import java.util.stream.Collector;
class Sums { Collector all; }
-- shop/Bill.java --
package shop;
class Bill {
    void pay() { return; }
}
""")
    assert person.edit("shop/Bill.java", "return;", "Collector.run();") == []


def test_no_import_for_a_word_in_a_docstring(project):
    person = project('-- lib.py --\ndef build(): ...\n-- a.py --\n"""One.\n\nTwo.\n"""\n')
    assert person.edit("a.py", "Two.", "We build it.") == []


@pytest.mark.parametrize(
    ("path", "typed"),
    [
        ("store/more.go", "package store"),
        ("web/b.ts", "import {\n  rate,"),
        ("web/b.ts", "export function rate<"),
    ],
)
def test_a_name_that_is_being_declared_gets_no_import(project, path, typed):
    person = project(f"""-- go.mod --
module shop
-- store/store.go --
package store
func Open() {{}}
-- main.go --
package main
import "shop/store"
func main() {{ store.Open() }}
-- web/tax.ts --
export function rate() {{}}
-- web/a.ts --
import {{ rate }} from './tax';
rate();
-- {path} --
// new
""")
    assert person.edit(path, "// new", f"// new\n{typed}") == []
