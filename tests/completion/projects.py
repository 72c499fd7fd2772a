"""Projects for the prompt's tests. `$0` is the cursor."""

from pathlib import Path

from tests.support.workspace import archive, indexed, write

PROMPTS = Path(__file__).with_name("prompt") / "expected"


def project(name):
    return archive((PROMPTS / f"{name}.txt").read_text("utf-8"))


def context(root, files, settings=None, **arguments):
    """`ifly.context` at the files' cursor, with these settings under `context`."""
    cursor = write(root, files)
    with indexed(root, context=settings or {}) as ask:
        return ask("ifly.context", **cursor, **arguments)


def crowded():
    """More imports, members and similar code than any budget holds."""
    things = [
        f"{a}_{b}"
        for a in ("red", "blue", "tall", "old", "dry")
        for b in ("cat", "van", "oak", "map")
    ]
    verbs = ("load", "store", "count", "merge", "split", "check", "render", "drop")
    files = {}
    for thing in things:
        methods = "".join(
            f"    def {verb}_{thing}(self, first_value: int, second_value: str = 'x') -> list:\n"
            f"        parts = self.source.{verb}(first_value, second_value)\n"
            f"        return [str(part) for part in parts if part != '{thing}']\n\n"
            for verb in verbs
        )
        files[f"app/{thing}.py"] = f"class {thing.title().replace('_', '')}:\n{methods}"
    imports = "".join(f"from app.{t} import {t.title().replace('_', '')}\n" for t in things)
    filler = "".join(
        f"def step_{n}(value):\n    return value * {n} + len('中文😀')\n\n\n" for n in range(150)
    )
    body = (
        "class Runner(DryMap):\n    def run(self, subject: TallOak):\n        found = subject.$0\n"
    )
    return files | {
        "app/main.py": f"{imports}\n\n{filler}{body}\n\n{filler.replace('step', 'late')}"
    }
