"""The host's histograms of step time and lateness, as figures."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Histogram:
    """A copy of a host_histogram. Times are nanoseconds."""

    total: int
    longest: int
    bins: NDArray[np.int64]

    @classmethod
    def of(cls, memory: bytes) -> Histogram:
        counts = np.frombuffer(memory, np.int64)
        return cls(int(counts[0]), int(counts[1]), counts[2:])

    @property
    def count(self) -> int:
        return int(self.bins.sum())

    def since(self, earlier: Histogram) -> Histogram:
        """Return what was added after an earlier copy. Its longest time is that of a bin."""
        bins = self.bins - earlier.bins
        longest = min(self.longest, int(_start(int(bins.nonzero()[0].max(initial=-1)) + 1)))
        return Histogram(self.total - earlier.total, longest, bins)

    def quantile(self, share: float) -> float:
        """Return the middle of the bin in which this share of the times has been reached."""
        if not self.count:
            return 0.0
        index = int(np.searchsorted(self.bins.cumsum(), share * self.count))
        return min((_start(index) + _start(index + 1) - 1) / 2, self.longest)

    def microseconds(self) -> dict[str, float]:
        figures = {"median": self.quantile(0.5), "p99": self.quantile(0.99), "max": self.longest}
        return {name: round(time / 1000, 4) for name, time in figures.items()}


def _start(index: int) -> float:
    return float(index if index < 64 else (64 + index % 64) << (index // 64 - 1))
