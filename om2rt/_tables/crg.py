"""The surface that an OpenCRG file describes, with its options and modifiers."""

from __future__ import annotations

import cmath
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

from om2rt._errors import Error
from om2rt._files.signals import Floats
from om2rt._tables.crg_file import Content, read_content
from om2rt._tables.surface import KEPT, MIRRORED, Surface

_SECTION = re.compile(r"long section (?:at v ?= ?([-+]?[\d.]+(?:e[-+]?\d+)?)|\d+) ?(?:, ?m)?")
_OF_LINE = re.compile(r"reference line (phi|slope|banking|x|y|z|u)\b.*")
_USUAL_MODIFIERS = {"refpoint_x": 0.0}  # The line starts at the origin, along x.
_PLACING = ("x", "y", "z", "phi", "u", "v", "u_fraction", "v_fraction")
_HIGHEST = 1e9


def read_crg(path: Path) -> Surface:
    return _Reader(read_content(path)).surface()


class _Reader:
    def __init__(self, content: Content) -> None:
        self._path, self._names = content.path, content.channels
        self._road = content.sections.get("ROAD_CRG", {})
        self._options = content.sections.get("ROAD_CRG_OPTS", {})
        self._modifiers = content.sections.get("ROAD_CRG_MODS", _USUAL_MODIFIERS)
        self._cells = content.numbers()
        self._step = self._road["reference_line_increment"] * self._scale("length")

    def _scale(self, what: str) -> float:
        return self._modifiers.get(f"scale_{what}", 1.0)

    def _of_line(self, key: str) -> float:
        return self._road.get(f"reference_line_{key}", 0.0)

    def surface(self) -> Surface:
        if not (self._step > 1e-6 and self._scale("width") > 0):
            raise Error(f"{self._path} has no length or no width. Check its increment and scales.")
        across, columns = self._columns()
        heights = self._filled(self._cells[:, columns] * self._scale("z_grid"))
        middle = heights[:, len(columns) // 2].astype(np.float64)  # which keeps the floats small
        line, level = self._line(), self._level()
        bank = self._channel("banking", "start_b", 0) * self._scale("banking")
        # The ramps at the ends fade everything to the line's level there.
        stations, total = self._step * np.arange(len(line)), level + middle
        heights = (heights - middle[:, None]).astype(np.float32)
        for key, way, end in (("ubeg", stations, 0), ("uend", stations[::-1], -1)):
            if (ramp := self._options.get(f"border_smooth_{key}", 0)) > 0:
                share = np.minimum(way, ramp) / ramp
                total, bank = level[end] + share * (total - level[end]), share * bank
                heights *= share[:, None]
        modes = [int(self._options.get(f"border_mode_{each}", 0)) or KEPT for each in "uv"]
        if not all(0 < mode <= MIRRORED for mode in modes):
            raise Error(f"{self._path} has a BORDER_MODE that is not from 0 to 4. Correct it.")
        offsets = [self._options.get(f"border_offset_{each}", 0.0) for each in "uv"]
        borders = (modes[0], modes[1]), (offsets[0], offsets[1])
        return self._placed(Surface(line, self._step, across, heights, total, bank, *borders, True))

    def _columns(self) -> tuple[Floats, list[int]]:
        """Return how far to the left each long section is, rising, and its channel."""
        for name in self._names:
            if not (_SECTION.fullmatch(name) or _OF_LINE.fullmatch(name)):
                raise Error(
                    f"{self._path} has the channel {name!r:.60}, which is neither of the reference "
                    "line nor a long section in m. Correct it."
                )
        found = {i: m[1] for i, name in enumerate(self._names) if (m := _SECTION.fullmatch(name))}
        right = self._road.get("long_section_v_right", 0.0)
        if found and all(found.values()):
            try:
                across = np.array([*found.values()], dtype=np.float64)
            except ValueError:
                across = np.zeros(0)
        elif "long_section_v_left" in self._road:
            across = np.linspace(right, self._road["long_section_v_left"], len(found))
        else:
            across = right + self._road.get("long_section_v_increment", 0.0) * np.arange(len(found))
        order = np.argsort(across)
        across = across[order] * self._scale("width")
        if len(across) < 2 or not abs(across).max() < _HIGHEST or np.diff(across).min() < 1e-9:
            raise Error(
                f"{self._path} needs two or more long sections, each at a v of its own. Give them "
                "one, or give LONG_SECTION_V_RIGHT and LONG_SECTION_V_LEFT."
            )
        return across, np.array([*found])[order].tolist()

    def _filled(self, heights: npt.NDArray[Any]) -> npt.NDArray[Any]:
        """Give a missing height that of the nearest on its right, or else on its left."""
        gaps, offset = np.isnan(heights), self._modifiers.get("grid_nan_offset", 0.0)
        if self._modifiers.get("grid_nan_mode") == 1:
            heights[gaps] = offset
        elif gaps.any():
            for row in gaps.all(axis=1).nonzero()[0][:1]:
                raise Error(
                    f"{self._path} has no height in row {row + 1} of its data. Fill it, or set "
                    "GRID_NAN_MODE = 1 in $ROAD_CRG_MODS."
                )
            first = gaps.argmin(axis=1).astype(np.int32)[:, None]
            known = np.where(gaps, first, np.arange(gaps.shape[1], dtype=np.int32))
            heights = np.take_along_axis(heights, np.maximum.accumulate(known, axis=1), axis=1)
            heights[gaps] += offset
        if not -_HIGHEST < heights.min() <= heights.max() < _HIGHEST:
            raise Error(f"{self._path} has a height beyond all measure. Check its format.")
        return heights

    def _channel(self, name: str, key: str, first: int) -> Floats:
        """Return a channel from a row on. Without one, the value at the start holds all along."""
        for column, each in enumerate(self._names):
            if each.startswith(f"reference line {name}"):
                values = self._cells[first:, column].astype(np.float64)
                for row in (~(abs(values) < _HIGHEST)).nonzero()[0][:1]:
                    raise Error(
                        f"{self._path} lacks the {name} in row {first + row + 1} of its data. "
                        "Give it one."
                    )
                return values
        return np.full(len(self._cells) - first, self._of_line(key))

    def _summed(self, start: complex, steps: npt.NDArray[Any], end: complex | None) -> Any:
        """Add steps up. What they miss of a given end is spread evenly."""
        sums = start + np.append(0, np.cumsum(steps))
        return sums if end is None else sums + np.linspace(0, 1, len(sums)) * (end - sums[-1])

    def _line(self) -> npt.NDArray[np.complex128]:
        """A row's heading is that of the way which leads to it."""
        headings, bending = (
            np.unwrap(self._channel("phi", "start_phi", 1)),
            self._scale("curvature"),
        )
        headings = headings[0] + bending * (headings - headings[0])
        start, end = (
            complex(self._of_line(f"{at}_x"), self._of_line(f"{at}_y")) for at in ("start", "end")
        )
        has_end = {"reference_line_end_x", "reference_line_end_y"} <= self._road.keys()
        has_end &= bending == self._scale("length") == 1
        steps = self._step * np.exp(1j * headings)
        if has_end and abs(start + steps.sum() - end) > 0.1 * self._step * len(steps):
            raise Error(
                f"The headings in {self._path} do not lead to its REFERENCE_LINE_END_X and _Y. "
                "Correct those, or remove them."
            )
        if len(steps) > 1 and abs(np.diff(headings)).max() > 1.5:
            raise Error(f"The line of {self._path} turns back on itself. Are its headings in rad?")
        line: npt.NDArray[np.complex128] = self._summed(start, steps, end if has_end else None)
        return line

    def _level(self) -> Floats:
        rises = self._step * self._scale("slope") * self._channel("slope", "start_s", 1)
        has_end = rises.any() and self._scale("slope") == self._scale("length") == 1
        end = self._road.get("reference_line_end_z") if has_end else None
        level: Floats = self._summed(self._of_line("start_z"), rises, end)
        return level

    def _placed(self, surface: Surface) -> Surface:
        """Move a point of the road to where the modifiers say, or move it by their offsets."""
        given, stations, across = self._modifiers, surface.stations, surface.across

        def vector(prefix: str, usual: complex = 0) -> complex:
            return complex(
                given.get(f"{prefix}_x", usual.real), given.get(f"{prefix}_y", usual.imag)
            )

        if not any(f"refpoint_{key}" in given for key in _PLACING):
            pivot = vector("refline_rotcenter", surface.line[0])
            turn = cmath.rect(1, given.get("refline_offset_phi", 0))
            target, lift = pivot + vector("refline_offset"), given.get("refline_offset_z", 0)
        else:
            start = self._of_line("start_u")
            u, v = given.get("refpoint_u", start) - start, given.get("refpoint_v", 0.0)
            if "refpoint_u_fraction" in given:
                u = given["refpoint_u_fraction"] * stations[-1] + given.get("refpoint_u_offset", 0)
            if "refpoint_v_fraction" in given:
                v = across[0] + given["refpoint_v_fraction"] * np.ptp(across)
                v += given.get("refpoint_v_offset", 0)
            pivot, target = complex(*surface.places(np.array(u), np.array(v))), vector("refpoint")
            heading = cmath.phase(np.interp(u, stations, surface.tangents))
            turn = cmath.rect(1, given.get("refpoint_phi", 0) - heading)
            row = int(np.clip(u / surface.step, 0, len(stations) - 2))
            ends = [
                surface.level[i]
                + np.interp(v, across, surface.heights[i] + surface.bank[i] * across)
                for i in (row, row + 1)
            ]
            lift = given.get("refpoint_z", 0) - float(np.interp(u, stations[row : row + 2], ends))
        line = target + turn * (surface.line - pivot)
        return replace(surface, line=line, level=surface.level + lift)
