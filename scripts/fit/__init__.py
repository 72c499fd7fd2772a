"""Fitting of the small models that the package ships. Run each as `python -m scripts.fit.NAME`."""

import sys
from pathlib import Path

BENCH = Path(__file__).parents[1] / "bench"
sys.path.append(str(BENCH))  # the benchmarks are scripts, which import each other by name
