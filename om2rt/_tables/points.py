"""The points of a table, and the curve that a method draws through them."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass

import numpy as np

from om2rt import _core
from om2rt._errors import Error
from om2rt._files import units
from om2rt._files.signals import Floats
from om2rt._tables.surface import Surface

# The literals of OM2RT.Tables, where "constant" is a keyword.
METHODS = ("const", "coefficient", "step", "linear", "spline", "monotone")
EXTRAPOLATIONS = ("flat", "linear", "periodic")
MOST_POINTS = 1_000_000


@dataclass(frozen=True, eq=False)
class Points:
    """A row for each point: its one or two inputs, and its value. They are sorted, and in SI."""

    rows: Floats
    units: tuple[str, ...]  # of each column, as it was given; "" for none
    surface: Surface | None = None  # then the rows are only a coarse sample of it

    @classmethod
    def of_surface(cls, surface: Surface) -> Points:
        whole = cls(np.zeros((0, 3)), ("", "", ""), surface)
        corners = surface.places(surface.stations[:, None], surface.across[[0, -1]])
        axes = (np.linspace(c.min(), c.max(), n) for c, n in zip(corners, (12, 200), strict=True))
        x, y = (each.ravel() for each in np.meshgrid(*axes, indexing="ij"))
        z = whole.at((METHODS.index("linear") + 1, 1, 1), x, y)
        return dataclasses.replace(whole, rows=np.stack([x, y, z], axis=-1))

    @classmethod
    def of(cls, rows: Floats, given_units: list[str], subject: str) -> Points:
        """Sort and convert some rows. A point that is repeated must have one value."""
        if not 0 < len(rows) <= MOST_POINTS:
            raise Error(f"{subject} has {len(rows)} points. A table takes 1 to {MOST_POINTS}.")
        rows = np.unique(rows + 0.0, axis=0)
        for index in (rows[1:, :-1] == rows[:-1, :-1]).all(axis=1).nonzero()[0][:1]:
            place = ", ".join(f"{number:.15g}" for number in rows[index, :-1])
            raise Error(
                f"{subject} has two values at {place}: {rows[index, -1]:.15g} and "
                f"{rows[index + 1, -1]:.15g}. Remove one. The step method makes jumps."
            )
        for column, unit in enumerate(given_units):
            converted = units.convert(rows[:, column], unit, units.si_unit(unit))
            assert converted is not None
            rows[:, column] = converted
        if not np.isfinite(rows).all():
            raise Error(f"{subject} has a number that is not finite. Correct it.")
        return cls(rows, tuple(given_units))

    @property
    def inputs(self) -> int:
        return int(self.rows.shape[1]) - 1

    @property
    def packed(self) -> bytes:
        """What the C code makes a table from."""
        return self.surface.packed if self.surface else self.rows.tobytes()

    def at(self, way: tuple[int, int, int], u1: Floats, u2: Floats) -> Floats:
        """Return values as a step computes them. `way` has the method and the extrapolations."""
        pairs = np.stack(np.broadcast_arrays(u1, u2), axis=-1).astype(np.float64)
        values = _core.Extension.look_up(self.packed, self.inputs == 2, way, pairs.tobytes())
        return np.frombuffer(values).reshape(pairs.shape[:-1])


def from_grid(cells: Floats) -> Floats:
    """Return the points of a matrix with u1 down its side and u2 along its top. NaN is a gap."""
    u1, u2 = np.meshgrid(cells[1:, 0], cells[0, 1:], indexing="ij")
    rows = np.stack([u1, u2, cells[1:, 1:]], axis=-1).reshape(-1, 3)
    kept: Floats = rows[~np.isnan(rows[:, 2])]
    return kept
