"""Draw docs/images/benchmarks.svg from the first table of docs/benchmarks.md."""

import re
from pathlib import Path

import matplotlib.pyplot as plot

DOCS = Path(__file__).parents[2] / "docs"
ROW = re.compile(r"^\| (\S+) \| ([^|]+) \|" + r" ([\d.]+) \|" * 4 + "$", re.MULTILINE)
TITLES = ("api: the needed name is in the prompt", "line: a near copy of the line is in it")


def main() -> None:
    rows = ROW.findall((DOCS / "benchmarks.md").read_text("utf-8"))[:10]
    labels = [f"{name} ({language})" for name, language, *_ in rows]
    plot.rcParams |= {"svg.fonttype": "none", "svg.hashsalt": "ifly-ls", "font.size": 9}
    figure, panels = plot.subplots(1, 2, sharey=True, figsize=(9, 3.6), layout="constrained")
    for panel, title, column in zip(panels, TITLES, (2, 4), strict=True):
        ours, theirs = ([float(row[at]) for row in rows] for at in (column, column + 1))
        panel.hlines(labels, theirs, ours, color="#cbd5e1", linewidth=3, zorder=1)
        panel.scatter(ours, labels, color="#0f766e", label="ifly-ls")
        panel.scatter(theirs, labels, color="#64748b", marker="s", s=22, label="BM25 windows")
        panel.set(title=title, xlim=(0, 100), xlabel="% of holes")
        panel.spines[["top", "right"]].set_visible(False)
    panels[0].invert_yaxis()
    panels[1].legend(loc="lower left", frameon=False)
    figure.savefig(DOCS / "images/benchmarks.svg", metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
