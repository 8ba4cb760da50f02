"""A signal in its tube, as a small SVG picture. A report has hundreds, too many for matplotlib."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

WIDTH, HEIGHT = 540, 220
LEFT, RIGHT, TOP, BOTTOM = 72, WIDTH - 24, 10, HEIGHT - 24

Curve = Sequence[float | None]


@dataclass(frozen=True)
class Chart:
    """Coordinates in the picture, for the report's template."""

    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    tube: str
    reference: str
    result: str
    outside: str  # a dot for each point outside the tube


@dataclass(frozen=True)
class _Axis:
    low: float
    high: float
    first: float  # the coordinate of `low`
    last: float

    def place(self, value: float) -> float:
        share = (min(max(value, self.low), self.high) - self.low) / (self.high - self.low)
        return round(self.first + share * (self.last - self.first), 1)

    def ticks(self) -> list[tuple[float, str]]:
        rough = (self.high - self.low) / 6
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(power * factor for factor in (1, 2, 5, 10, 20) if power * factor >= rough)
        counts = range(math.ceil(self.low / step), math.floor(self.high / step + 1e-9) + 1)
        return [(self.place(count * step), f"{count * step:.7g}") for count in counts]


def _axis(curves: Sequence[Curve], margin: float, first: float, last: float) -> _Axis:
    values = [min(max(v, -1e300), 1e300) for curve in curves for v in curve if v is not None]
    low, high = min(values), max(values)
    pad = margin * (high - low) if high > low else abs(low) / 10 or 1
    return _Axis(low - pad, high + pad, first, last)


def chart(view: Mapping[str, Curve]) -> Chart:
    """Lay out one view of a difference."""
    time, lower, upper, result = view["time"], view["lower"], view["upper"], view["result"]
    x = _axis([time], 0, LEFT, RIGHT)
    y = _axis([lower, upper, result], 0.06, BOTTOM, TOP)

    def points(times: Curve, values: Curve) -> list[str]:
        pairs = zip(times, values, strict=True)
        return [f"{x.place(t)},{y.place(v)}" for t, v in pairs if t is not None and v is not None]

    outside = [
        value if value is not None and not (low or 0) <= value <= (high or 0) else None
        for low, high, value in zip(lower, upper, result, strict=True)
    ]
    return Chart(
        x.ticks(),
        y.ticks(),
        " ".join(points(time, lower) + points(time, upper)[::-1]),
        " ".join(points(time, view["reference"])),
        " ".join(points(time, result)),
        "".join(f"M{point}h0" for point in points(time, outside)),
    )
