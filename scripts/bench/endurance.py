"""A long day of editing, through LSP: do memory and the cache stay flat, and is idling free?"""

from __future__ import annotations

import argparse
import json
import random
import shutil
import tempfile
import time
from collections import Counter
from pathlib import Path

import corpora
import psutil
from client import Client, serve
from speed import memory_mb

from ifly_ls.core.progress import unreported
from ifly_ls.transformer import store

TYPED = "value = self.items.get(name, default) or fallback\n"
KEYS_PER_PAUSE = 10
IDLE_SECONDS = 20


def edit_and_save(client: Client, file: Path, rng: random.Random) -> Counter[str]:
    """One line is typed into the file as it first was, so that the repository does not grow.

    Gives the number of answers from each provider.
    """
    providers = Counter[str]()
    rows = [row for row in file.read_text("utf-8").split("\n") if row != TYPED.strip()]
    uri, line = file.as_uri(), rng.randrange(len(rows))
    client.open(uri, corpora.LANGUAGE_OF[file.suffix], "\n".join(rows))
    for column, key in enumerate(TYPED):
        at = {"uri": uri, "position": {"line": line, "character": column}}
        providers[client.command("ifly.complete", **at)["provider"]] += 1
        if column % KEYS_PER_PAUSE == 0:
            client.command("ifly.context", **at)
            client.command("ifly.nextEdit", **at)
        client.insert(uri, column + 2, line, column, key)
    file.write_text("\n".join([*rows[:line], TYPED.strip(), *rows[line:]]), "utf-8")
    client.notify("textDocument/didSave", textDocument={"uri": uri})
    client.close(uri)
    return providers


def processor_seconds(client: Client) -> float:
    server = psutil.Process(client.process.pid)
    return sum(sum(p.cpu_times()[:2]) for p in [server, *server.children(recursive=True)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="?", default="django")
    parser.add_argument("--saves", type=int, default=1000, help="each after 50 keystrokes")
    parser.add_argument("--provider", choices=["builtin", "repository"], default="builtin")
    options = parser.parse_args()

    if options.provider == "builtin":
        store.folder_for("", unreported)  # the server would go on without it while it comes
    settings, providers = {"completion": {"provider": options.provider}}, Counter()

    rng, memory, cache_sizes = random.Random(1), [], []
    with tempfile.TemporaryDirectory() as scratch:
        root = shutil.copytree(corpora.load()[options.corpus].root(), Path(scratch, "root"))
        cache = Path(scratch, "cache")
        files = [root / p for p, text in corpora.read_sources(root).items() if len(text) > 1000]
        with serve(root, cache, settings) as client:
            client.command("ifly.reindex")
            for _ in range(5):
                for _ in range(options.saves // 5):
                    providers += edit_and_save(client, rng.choice(files), rng)
                client.command("ifly.reindex")
                time.sleep(4)  # the index workers leave
                memory.append(round(memory_mb(client)))
                stored = sum(file.stat().st_size for file in cache.rglob("*") if file.is_file())
                cache_sizes.append(round(stored / 1e6, 1))
            before = processor_seconds(client)
            time.sleep(IDLE_SECONDS)
            idle = 100 * (processor_seconds(client) - before) / IDLE_SECONDS
    figures = {"keystrokes": options.saves * len(TYPED), "saves": options.saves, "by": providers}
    measured = {"memory_mb": memory, "cache_mb": cache_sizes, "idle_cpu_percent": round(idle, 2)}
    print(json.dumps(figures | measured))


if __name__ == "__main__":
    main()
