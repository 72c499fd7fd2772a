"""Counts and timings for `ifly.status`. They never leave the machine."""

import time
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import contextmanager

PARSE = "treeSitter_analyzeFileInfo"
SIMILAR = "similarCode_Calc"
OPEN = "command_ACTION:OPEN_DOCUMENT"
COMPLETE = "command_CODE:COMPLETE"


class Metrics:
    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._recent: dict[str, deque[float]] = {
            name: deque(maxlen=500) for name in (PARSE, SIMILAR)
        }

    def count(self, name: str) -> None:
        self._counts[name] += 1

    @contextmanager
    def timed(self, name: str) -> Iterator[None]:
        started = time.perf_counter()
        try:
            yield
        finally:
            self._recent[name].append(round((time.perf_counter() - started) * 1000, 2))
            self.count(name)

    def report(self) -> dict[str, dict[str, float]]:
        report: dict[str, dict[str, float]] = {
            name: {"count": self._counts[name]} for name in (PARSE, SIMILAR, OPEN, COMPLETE)
        }
        for name, recent in self._recent.items():
            times = list(recent) or [0.0]
            ordered = sorted(times)
            report[name] |= {
                "lastMs": times[-1],
                "p50Ms": ordered[len(ordered) // 2],
                "p95Ms": ordered[len(ordered) * 95 // 100],
            }
        return report
