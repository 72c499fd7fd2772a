"""Does `ifly.references` agree with the language's own server?

The labels are those of gopls, pyright, tsserver and jdtls; label_references.py makes them. Half
of the definitions are drawn from all, and half from those whose name is mostly used for something
else. The figures are means over definitions, in percent.

precision: of the rows given as sure, the share that the language's server lists too.
recall:    of the rows that it lists, the share given as sure.
clean, reach: the same two, with the rows that are marked `"sure": false`.
The baseline is a search for the whole word.
"""

from __future__ import annotations

import argparse
import json
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import clones
from client import Client, serve

Row = tuple[str, int]


def matches(client: Client, command: str, **argument: Any) -> Iterator[dict[str, Any]]:
    for page in range(1, 100):
        answer = client.command(command, currentPage=page, **argument)
        yield from answer["matches"]
        if not answer["matches"] or page * 100 >= answer["total"]:
            return


def score(label: dict[str, Any], given: list[dict[str, Any]]) -> dict[str, float]:
    """Left aside: definitions, uses under another name, and files that the server did not read."""
    neutral = {(path, row) for path, row in label["definitions"]}
    truth = {(path, row) for path, row in label["uses"]} - neutral
    rows: dict[Row, bool] = {
        (match["filePath"], match["row"]): match.get("sure", True)
        for match in given
        if match["filePath"].startswith(tuple(label["folders"]))
        and match["filePath"].endswith(Path(label["path"]).suffix)
        and label["name"] in match["text"]
    }
    listed = rows.keys() - neutral
    sure = {row for row, is_sure in rows.items() if is_sure} - neutral
    return {
        "precision": 100 * len(sure & truth) / len(sure) if sure else 100,
        "recall": 100 * len(sure & truth) / len(truth),
        "clean": 100 * len(listed & truth) / len(listed) if listed else 100,
        "reach": 100 * len(truth & rows.keys()) / len(truth),
    }


def run(labels: list[dict[str, Any]], waits: list[float], show: bool) -> dict[str, float]:
    figures = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        root, commit = Path(folder), labels[0]["commit"]
        clones.check_out(clones.find(labels[0]["repository"], commit), commit, root)
        with serve(root) as client:
            client.command("ifly.reindex")
            for label in labels:
                at = {"uri": (root / label["path"]).as_uri(), "position": label["position"]}
                began = time.perf_counter()
                ours = list(matches(client, "ifly.references", **at))
                waits.append(1000 * (time.perf_counter() - began))
                words = list(matches(client, "ifly.grep", pattern=label["name"], word=True))
                scores = {"ifly": score(label, ours), "word": score(label, words)}
                for method, values in scores.items():
                    for key, value in values.items():
                        figures[f"{key}.{method}"].append(value)
                if show and min(scores["ifly"].values()) < 100:
                    rounded = {key: round(value) for key, value in scores["ifly"].items()}
                    print(
                        f"  {label['path']}:{label['position']['line'] + 1}", label["name"], rounded
                    )
    return {key: statistics.mean(values) for key, values in figures.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--labels", type=Path, required=True)
    parser.add_argument(
        "--misses", action="store_true", help="list each definition that falls short"
    )
    options = parser.parse_args()

    by_repository = defaultdict(list)
    for line in options.labels.read_text("utf-8").splitlines():
        label = json.loads(line)
        by_repository[label["repository"]].append(label)
    results, waits = defaultdict(list), list[float]()
    for repository, labels in by_repository.items():
        figures = run(labels, waits, options.misses)
        print(
            f"{repository:20}",
            *(f"{key} {value:5.1f}" for key, value in figures.items()),
            flush=True,
        )
        for key, value in figures.items():
            results[key].append(value)
    means = {key: round(statistics.mean(values), 1) for key, values in results.items()}
    print(json.dumps(means | {"p95Ms.ifly": round(statistics.quantiles(waits, n=20)[-1], 1)}))


if __name__ == "__main__":
    main()
