"""A question over four sources, as a multiple of its slowest source alone. Through LSP.

The sources: a corpus as the workspace, its comments as documents, a PostgreSQL database of 300
tables (six in a file, where all are to be quick), and a page on loopback.
"""

import argparse
import html
import json
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import corpora
import psycopg
from client import Client, serve

sys.path.append(str(Path(__file__).parents[2]))
from tests.knowledge.schema import statements
from tests.support import web
from tests.support.databases import postgres

QUESTIONS = [
    "How is a password reset token validated, and which table holds the customers?",
    "Where are orders cached, and when does the cache expire?",
    "How does a migration rename the products table?",
    "会话过期后如何清理客户的订单？",
]
ROUNDS = 4


def prose(root: Path) -> list[tuple[str, str]]:
    """The 300 files with the most comments, each as its path and those comments."""
    comments = {
        path: "\n".join(s.strip("#/ ") for s in text.split("\n") if s.lstrip()[:2] in ("# ", "//"))
        for path, text in corpora.read_sources(root).items()
    }
    return sorted(comments.items(), key=lambda item: -len(item[1]))[:300]


def measure(client: Client, sources: dict[str, str]) -> dict[str, float]:
    """Alone and together in turns, so that a busy moment weighs on both."""
    runs = {name: [source] for name, source in sources.items()} | {"all": list(sources.values())}
    times: dict[str, list[float]] = {name: [] for name in runs}
    for question in QUESTIONS * (ROUNDS + 1):
        for name, wanted in runs.items():
            started = time.perf_counter()
            result = client.command(
                "ifly.knowledge", question=question, assistant="iFlyDBA", sources=wanted
            )
            times[name].append((time.perf_counter() - started) * 1000)
            assert len({item["source"] for item in result["items"]}) == len(wanted), result
    medians = {name: statistics.median(found[len(QUESTIONS) :]) for name, found in times.items()}
    ratio = medians["all"] / max(medians[name] for name in sources)
    return {f"{name}_ms": round(ms) for name, ms in medians.items()} | {"ratio": round(ratio, 2)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="?", default="django")
    parser.add_argument("--delay-ms", type=int, default=500, help="of the slow page")
    options = parser.parse_args()
    root = corpora.load()[options.corpus].root()
    texts = prose(root)
    page = web.article("Manual", *((path, html.escape(text)) for path, text in texts[100:130]))
    with tempfile.TemporaryDirectory() as scratch, postgres() as database, web.Site() as site:
        for name in ("DATA", "CONFIG"):
            os.environ[f"IFLY_LS_{name}"] = str(Path(scratch, name))
        for number, (path, text) in enumerate(texts):
            Path(scratch, f"{number}.md").write_text(f"# {path}\n\n{text}", "utf-8")
        Path(scratch, "small.sql").write_text(";".join(statements().split(";")[:6]), "utf-8")
        with psycopg.connect(database.url) as connection:
            connection.execute(statements())
        with serve(root) as client:
            client.command("ifly.reindex")
            documents = {"name": "comments", "paths": [scratch]}
            client.request(
                "workspace/executeCommand", command="ifly.docs.add", arguments=[documents]
            )
            for name, (delay, tables) in {
                "slow page": (options.delay_ms, database.url),
                "slow database": (0, database.url),
                "all quick": (0, str(Path(scratch, "small.sql"))),
            }.items():
                site.routes["/"] = web.delayed(delay / 1000, web.page(page))
                sources = {
                    "workspace": "localRepo",
                    "documents": "docKnowledge",
                    "database": f"database:{tables}",
                    "page": f"webDoc:{site.url}/",
                }
                print(json.dumps({"case": name} | measure(client, sources)), flush=True)


if __name__ == "__main__":
    main()
