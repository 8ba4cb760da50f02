"""The ground of an OM2RT.Roads.Road as a page draws it, from the tables that the tyres read."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from om2rt._errors import Error, nearest
from om2rt._files.signals import Floats
from om2rt._rig import curves
from om2rt._rig.plan import Plan, Signal
from om2rt._tables.points import EXTRAPOLATIONS, METHODS, Points
from om2rt._tables.surface import REPEATED, Surface

MOST_CORNERS = 120_000
FAR = 5000.0  # metres beyond a map, up to which the ground is drawn

_MARK = ".height.stretch2"  # of a road among a model's names
_REPEATS = 8  # of a periodic map, after its end
_LIFT = 0.015  # of a tint above a level ground
_LAND, _ASPHALT = (0.62, 0.72, 0.53), (0.42, 0.44, 0.48)
_ICE, _RUBBER = (0.62, 0.84, 0.98), (0.12, 0.12, 0.14)

Read = Callable[[str], float]


@dataclass(frozen=True)
class _Map:
    """A table with its settings as they are now."""

    points: Points
    now: dict[str, Any]

    def at(self, x: Floats, y: Floats) -> Floats:
        now = self.now
        way = (now["method"], now["extrapolation"], now["extrapolation2"])
        gain = now["scale"] * (1 if now["method"] > METHODS.index("step") else now["value"])
        u1, u2 = (x - now["shift"]) / now["stretch"], (y - now["shift2"]) / now["stretch2"]
        values: Floats = gain * self.points.at(way, u1, u2) + now["offset"]
        return values

    @property
    def strip(self) -> Surface | None:
        """Its surface, if that follows a line of its own."""
        surface = self.points.surface
        return surface if surface and surface.is_road else None

    def _placed(self, axis: int, values: Floats) -> Floats:
        end = "2" * axis
        placed: Floats = values * self.now[f"stretch{end}"] + self.now[f"shift{end}"]
        return placed

    def _repeated(self, axis: int, values: Floats) -> Floats:
        surface, beyond = self.points.surface, self.now["extrapolation" + "2" * axis]
        is_own = surface and surface.borders[axis] >= REPEATED
        if not is_own and EXTRAPOLATIONS[beyond - 1] != "periodic":
            return values
        return np.unique(values + np.ptp(values) * np.arange(-1, _REPEATS)[:, None])

    def axis(self, axis: int) -> Floats:
        """Return the x or the y at which it bends."""
        surface, values = self.points.surface, np.unique(self.points.rows[:, axis])
        if self.strip:
            values = np.linspace(values[0], values[-1], MOST_CORNERS // 100)
        elif surface:
            values = self._repeated(axis, (surface.stations, surface.across)[axis])
        elif len(values) > 1:
            if METHODS[self.now["method"] - 1] != "linear":
                values = _divided(values, max(1, 200 // len(values)))
            values = self._repeated(axis, values)
        return self._placed(axis, values) if len(values) > 1 else values[:0]

    def along_strip(self, strip: Surface, is_tinted: bool) -> tuple[Floats, Floats]:
        u, v = self._repeated(0, strip.stations), self._repeated(1, strip.across)
        if abs(strip.line[-1] - strip.line[0]) < strip.step:  # which closes the seam of a ring
            u = np.append(u, u[-1] + strip.step / 2)
        parts = int(min(8, max(1, np.sqrt(MOST_CORNERS / len(u) / len(v))))) if is_tinted else 1
        u, v = _thinned(_divided(u, parts), _divided(v, parts))
        x, y = strip.places(u[:, None], v)
        return self._placed(0, x), self._placed(1, y)


def _divided(values: Floats, parts: int) -> Floats:
    places = np.arange((len(values) - 1) * parts + 1) / parts
    divided: Floats = np.interp(places, np.arange(len(values)), values)
    return divided


def _thinned(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """Leave lines of a grid out until it fits. The shorter side keeps nine."""
    if len(a) < len(b):
        return _thinned(b, a)[::-1]
    share = min(1, np.sqrt(MOST_CORNERS / max(len(a) * len(b), 1)))
    across = min(len(b), max(9, int(share * len(b))))
    along = min(len(a), MOST_CORNERS // max(across, 1))

    def some(values: Floats, count: int) -> Floats:
        kept: Floats = values[np.linspace(0, len(values) - 1, count).round().astype(int)]
        return kept

    return some(a, along), some(b, across)


class Terrain:
    """One road of a rig. What it looks like follows from the values of `signals`."""

    def __init__(self, plan: Plan, name: str) -> None:
        known = [
            f"{module.name}.{own.removesuffix(_MARK)}"
            for module in plan.modules.values()
            for own in module.names
            if own.endswith(_MARK) and own.removesuffix(_MARK) + ".grip" in module.names
        ]
        if name not in known:
            if plan.broken:
                plan.split(name + _MARK)
            hint = nearest(name, known) or f" The rig has {', '.join(known[:12]) or 'none'}."
            raise Error(f"There is no OM2RT.Roads.Road named {name[:200]}.{hint}")
        self._name = name
        self._tables = [curves.find(plan, f"{name}.{each}") for each in ("height", "friction")]
        module = self._tables[0].module
        prefix = name.removeprefix(f"{module.name}.") + "."
        own = (v for v in module.names.values() if v.name.startswith(prefix) and v.type != "String")
        self.signals = [Signal(module, variable).name for variable in own]
        self._patches = [each for each in self.signals if each.startswith(f"{name}.patches[")]

    def _map(self, found: curves.Found, read: Read) -> _Map:
        def read_all(signals: Sequence[Signal]) -> list[Any]:
            kinds = (float if signal.variable.type == "Real" else round for signal in signals)
            return [kind(read(signal.name)) for kind, signal in zip(kinds, signals, strict=True)]

        now = dict(zip(found.settings, read_all([*found.settings.values()]), strict=True))
        return _Map(curves.points_in_use(found, now["data"], read_all), now)

    def sheet(self, read: Read, land: Sequence[float]) -> Floats:
        """Return a grid of corners, each with x, y, z, red, green, blue and opacity.

        A level ground at height zero is the page's own, so then only the friction's tint is there.
        """
        height, friction = (self._map(table, read) for table in self._tables)
        grade = [read(f"{self._name}.grade[{i}]") for i in (1, 2)]
        patches = np.reshape([read(name) for name in self._patches], (-1, 5))
        grip, edge = read(f"{self._name}.grip"), max(read(f"{self._name}.edge"), 1e-3)
        is_bare = len(height.points.rows) == 1 and not any(grade)
        is_bare = is_bare and not height.at(np.zeros(2), np.arange(2.0)).any()

        guide = friction if is_bare else height
        if strip := guide.strip:
            x, y = guide.along_strip(strip, len(patches) + len(friction.points.rows) > 1)
        else:
            axes = _thinned(*(np.union1d(height.axis(i), friction.axis(i)) for i in (0, 1)))
            x, y = np.meshgrid(
                *(_completed(axes[i], patches[:, 2 * i : 2 * i + 2], edge) for i in (0, 1)),
                indexing="ij",
            )
        z = grade[0] * x + grade[1] * y + height.at(x, y)

        felt = grip * friction.at(x, y)
        for x0, x1, y0, y1, value in patches:
            depth = np.minimum(np.minimum(x - x0, x1 - x), np.minimum(y - y0, y1 - y))
            felt += (value - felt) * np.clip(0.5 + depth / edge, 0, 1)
        strength = np.minimum(abs(1 - felt), 0.85)[..., None]
        tint = np.where(felt[..., None] < 1 + 1e-9, _ICE, _RUBBER)
        if is_bare:
            return np.dstack([x, y, z + _LIFT, tint, strength])[: len(x) * strength.any()]
        base = np.array(_ASPHALT if strip else land or _LAND)
        # Daylight alone hardly shows a gentle slope, so one that faces away from it is darkened.
        rise = height.at(x + 0.03, y + 0.04) - height.at(x - 0.03, y - 0.04)
        shade = 0.9 + 0.1 * np.clip(40 * rise, -2, 1)[..., None]
        return np.dstack([x, y, z, shade * (base + strength * (tint - base)), np.ones_like(x)])


def _completed(values: Floats, borders: Floats, edge: float) -> Floats:
    """Add the lines at which patches set in, and some that lead far out."""
    low, high = (values[0], values[-1]) if len(values) else (0.0, 0.0)
    steps = FAR * np.array([0.004, 0.02, 0.1, 0.4, 1])
    ramps = np.add.outer(borders.ravel()[:200], [-edge / 2, edge / 2]).ravel()
    lines = np.concatenate([values, low - steps, high + steps, ramps])
    return np.unique(np.clip(lines, low - FAR, high + FAR))
