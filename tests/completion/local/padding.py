"""Unrelated code that brings a small project to a real size.

An idiom that holds in a small project must hold among this much text too.
"""

import random
from pathlib import PurePosixPath

from tests.support.workspace import CURSOR

FILES = 4
FUNCTIONS = 40  # in each file
VERBS = ["weigh", "polish", "sort", "carve", "bake", "fold", "paint", "stack", "trim", "wash"]
NOUNS = ["apple", "brick", "kettle", "violin", "pebble", "walnut", "zipper", "jacket", "onion"]
INDENTED = """def {verb}_{a}({a}, {b}):
    {c} = {other}_{b}({b}, {number})
    if {c} > {a}.{d}:
        {a}.{other}({c})
    return {c}
"""
BRACED = """{head} {verb}{A}({a}, {b}) {{
    {c} = {other}{B}({b}, {number});
    if ({c} > {a}.{d}) {{
        {a}.{other}({c});
    }}
    return {c};
}}
"""
HEADS = {".go": "func", ".js": "function", ".ts": "function", ".sh": "function"}


def padding_for(path):
    """Files beside this one, with its suffix. Each has a cursor, since open files are all read."""
    file, chance = PurePosixPath(path), random.Random(0)
    return {
        str(file.with_stem(f"workshop{number}")): CURSOR
        + "\n".join(_function(file.suffix, chance) for _ in range(FUNCTIONS))
        for number in range(FILES)
    }


def _function(suffix, chance):
    (verb, other), (a, b, c, d) = chance.sample(VERBS, 2), chance.sample(NOUNS, 4)
    names = {"verb": verb, "other": other, "a": a, "b": b, "c": c, "d": d}
    template = INDENTED if suffix in (".py", ".rb", ".yml", ".txt") else BRACED
    head, number = HEADS.get(suffix, "int"), chance.randrange(100)
    return template.format(**names, A=a.title(), B=b.title(), head=head, number=number)
