"""Times a cached `om2rt simulate` beside starting Python and importing NumPy.

docs/benchmarks.md describes the method.
"""

from __future__ import annotations

import sys
import tempfile
import time
from collections.abc import Sequence
from functools import partial
from typing import Any

import harness
import numpy as np
from harness import Case, Column

COLUMNS = (
    Column("om2rt_ms", "om2rt ms", ".0f"),
    Column("numpy_ms", "NumPy ms", ".0f"),
    Column("ratio", "Ratio", ".2f"),
)


def _seconds(what: str, *arguments: str) -> float:
    started = time.perf_counter()
    harness.run(what, [sys.executable, *arguments])
    return time.perf_counter() - started


def _job(case: Case, repeats: int) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        simulate = ["-m", "om2rt", "simulate", *case.arguments(), f"-o{folder}/result.csv"]
        turns = [
            (_seconds("om2rt simulate", *simulate), _seconds("Python", "-c", "import numpy"))
            for _ in range(1 + repeats)
        ]
    ours, theirs = np.min(turns[1:], axis=0)  # the first turn fills the cache
    return {"om2rt_ms": 1e3 * ours, "numpy_ms": 1e3 * theirs, "ratio": ours / theirs}


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the benchmark. The status is 1 if a model could not be measured."""
    options = harness.parse(harness.new_parser(__doc__, repeats=10, models=True), arguments)
    report = harness.Report(
        "A cached om2rt simulate", "time of om2rt / time to start Python and import NumPy", COLUMNS
    )
    for case in harness.cases(options):
        report.measure(case.label, "cached", partial(_job, case, options.repeats))
    return report.finish(options)


if __name__ == "__main__":
    sys.exit(main())
