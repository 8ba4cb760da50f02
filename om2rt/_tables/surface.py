"""Heights on a grid that follows a curved line. wrappers/support/surface.h has the same terms."""

from __future__ import annotations

import functools
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import numpy.typing as npt

from om2rt._errors import Error
from om2rt._files.signals import Floats

LARGEST_FILE = 256 << 20
MOST_HEIGHTS = 64_000_000
MOST_ROWS = 4_000_000
LEVEL, KEPT, REPEATED, MIRRORED = 1, 2, 3, 4  # what lies beyond a border

_MOST_GUIDES = 2_000_000


def read_bytes(path: Path) -> bytes:
    """Return the content of a file of heights."""
    try:
        if path.exists() and not path.is_file():
            raise Error(f"{path} is not an ordinary file. Name one.")
        if path.stat().st_size > LARGEST_FILE:
            raise Error(f"{path} is larger than {LARGEST_FILE >> 20} MiB. Thin it out or cut it.")
        return path.read_bytes()
    except OSError as error:
        raise Error(f"Cannot read {path}: {error.strerror}.") from None


def check_size(path: Path, rows: float, columns: int) -> None:
    if rows > MOST_ROWS or rows * columns > MOST_HEIGHTS:
        raise Error(
            f"{path} has {rows:.0f} by {columns} heights. The limits are {MOST_HEIGHTS} in all and "
            f"{MOST_ROWS} along it. Thin it out or cut it."
        )


@dataclass(frozen=True, eq=False)
class Surface:
    """The height is that of `heights`, plus the row's `level`, plus its `bank` times `across`."""

    line: npt.NDArray[np.complex128]  # x + iy of each row
    step: float  # from row to row
    across: Floats  # of each column, to the left of the line
    heights: npt.NDArray[np.float32]
    level: Floats
    bank: Floats
    borders: tuple[int, int] = (KEPT, KEPT)  # along the line, and across it
    border_offsets: tuple[float, float] = (0.0, 0.0)
    is_road: bool = False  # or else it is a piece of land

    @property
    def stations(self) -> Floats:
        return self.step * np.arange(len(self.line), dtype=np.float64)

    @functools.cached_property
    def tangents(self) -> npt.NDArray[np.complex128]:
        """Each cut is at right angles to the chord between its neighbours."""
        chords: npt.NDArray[np.complex128] = np.gradient(self.line)
        return chords / abs(chords)

    def places(self, u: Floats, v: Floats) -> tuple[Floats, Floats]:
        """Return x and y of points that lie u along the line and v to its left."""
        stations = self.stations
        inside = np.clip(u, 0, stations[-1])
        tangent = np.interp(inside, stations, self.tangents)
        place = np.interp(inside, stations, self.line) + (u - inside + 1j * v) * tangent
        return place.real, place.imag

    @functools.cached_property
    def packed(self) -> bytes:
        line, tangents = self.line, self.tangents
        origin, size, guides = self._guides()
        is_closed = abs(line[-1] - line[0]) < 2 * size + np.ptp(self.across) < self.stations[-1] / 2
        head = [np.nan, *self.heights.shape, self.step, is_closed, *self.borders]
        head += [*self.border_offsets, *origin, *guides.shape, size]
        rows = [line.real, line.imag, tangents.real, tangents.imag, self.level, self.bank]
        parts = (np.array(head, np.float64), np.stack(rows, axis=-1), self.across, guides)
        return b"".join(np.ascontiguousarray(part).data for part in (*parts, self.heights))

    def _guides(self) -> tuple[Floats, float, npt.NDArray[np.uint32]]:
        """Return a grid over x and y, with a near row for each cell, and its origin and spacing."""
        if abs(self.tangents - self.tangents[0]).max() < 1e-9:
            return np.zeros(2), self.stations[-1], np.zeros((1, 1), np.uint32)
        from scipy.ndimage import distance_transform_edt

        points = np.stack([self.line.real, self.line.imag], axis=-1)
        margin = 2 * abs(self.across).max()
        origin, extent = points.min(axis=0) - margin, np.ptp(points, axis=0) + 2 * margin
        coarsest = max(np.sqrt(extent.prod() / _MOST_GUIDES), extent.max() / _MOST_GUIDES)
        size = float(max(np.ptp(self.across) / 8, coarsest))
        rows = np.full((extent // size).astype(int) + 1, -1, np.int32)
        rows[tuple(((points - origin) // size).astype(int).T)] = np.arange(len(points))
        nearest = distance_transform_edt(rows < 0, return_distances=False, return_indices=True)
        return origin, size, rows[tuple(nearest)].astype(np.uint32)
