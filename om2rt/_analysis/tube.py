"""The comparison of a signal with a reference, by a tube around the reference.

A point is inside when some point of the reference's curve is within the tube's half-width in
time and its half-height in value. The curve is the straight lines between the reference's rows.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from om2rt._files.signals import Floats

RELATIVE_WIDTH = 0.002
RELATIVE_HEIGHT = 0.002
SMALLEST_SCALE = 0.001


def last_rows(time: Floats) -> NDArray[np.bool_]:
    """Mark the last row of each time."""
    keep = np.ones(len(time), dtype=bool)
    keep[:-1] = time[1:] != time[:-1]
    return keep


def scale(values: Floats) -> float:
    """Return the size of a signal: its range or its largest magnitude, whichever is more."""
    return max(float(np.ptp(values)), float(np.abs(values).max()), SMALLEST_SCALE)


@dataclass(frozen=True)
class Miss:
    """How a signal leaves a tube."""

    first_time: float
    worst_time: float
    distance: float  # from the reference at the worst time, in half-heights; the edge is at 1
    share: float  # of the points


class Tube:
    """The tube around a reference, whose times do not decrease and whose values are finite."""

    def __init__(self, time: Floats, values: Floats) -> None:
        keep = last_rows(time)
        self.time, self.values = time[keep], values[keep]
        self.width = RELATIVE_WIDTH * float(time[-1] - time[0])
        self.height = RELATIVE_HEIGHT * scale(self.values)

    def reaches(self, end: float) -> bool:
        """Tell whether a run that ends at this time covers the reference."""
        return bool(end >= self.time[-1] - self.width)

    def edges(self, time: Floats) -> tuple[Floats, Floats]:
        """Return the lower and the upper edge at some times."""
        low, high = self._extremes(time)
        return low - self.height, high + self.height

    def distances(self, time: Floats, values: Floats) -> Floats:
        """Return how far each point is from the reference, in half-heights."""
        low, high = self._extremes(time)
        with np.errstate(over="ignore"):
            distance = np.maximum(np.maximum(low - values, values - high), 0) / self.height
        return np.where(np.isnan(distance), np.inf, distance)

    def miss(self, time: Floats, values: Floats) -> Miss | None:
        """Return how a signal leaves the tube, or None if it matches."""
        keep = last_rows(time)
        time = time[keep]
        distances = self.distances(time, values[keep])
        outside = distances > 1
        if not outside.any():
            return None
        worst = distances.argmax()
        first = outside.argmax()
        return Miss(
            float(time[first]), float(time[worst]), float(distances[worst]), float(outside.mean())
        )

    def _extremes(self, time: Floats) -> tuple[Floats, Floats]:
        """Return the least and the greatest value of the curve within the width of each time."""
        before, after = time - self.width, time + self.width
        left = np.interp(before, self.time, self.values)
        right = np.interp(after, self.time, self.values)
        low, high = np.minimum(left, right), np.maximum(left, right)

        # The rows inside a window are covered by two runs whose length is a power of two.
        first = np.searchsorted(self.time, before, "left")
        count = np.searchsorted(self.time, after, "right") - first
        least = greatest = self.values  # over the `length` rows from each row on
        length = 1
        while length <= count.max(initial=0):
            fits = (count >= length) & (count < 2 * length)
            head = first[fits]
            tail = head + count[fits] - length
            low[fits] = np.minimum(low[fits], np.minimum(least[head], least[tail]))
            high[fits] = np.maximum(high[fits], np.maximum(greatest[head], greatest[tail]))
            least = np.minimum(least[:-length], least[length:])
            greatest = np.maximum(greatest[:-length], greatest[length:])
            length *= 2
        return low, high
