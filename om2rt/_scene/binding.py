"""A scene as a page gets it: with numbered values, and the signals from which those come."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from om2rt._files.signals import Floats
from om2rt._formulas.arrays import evaluate
from om2rt._formulas.tree import Formula
from om2rt._scene.format import Scene, Shape

if TYPE_CHECKING:
    from om2rt._scene.terrain import Terrain

Json = dict[str, Any]


@dataclass(frozen=True)
class Computed:
    """A formula, with the signal and the factor that each of its names stands for."""

    formula: Formula
    signals: Mapping[str, tuple[str, float]]

    def value(self, time: float, read: Callable[[str], float]) -> float:
        known = {"time": time} | {n: read(s) * factor for n, (s, factor) in self.signals.items()}
        return float(evaluate(self.formula, known.__getitem__))


class Binding:
    """A pose has the values of `signals`, and then those of the formulas."""

    def __init__(
        self,
        scene: Scene,
        is_steady: Callable[[str], bool],
        computed: Mapping[str, Computed] | None = None,
        terrains: Sequence[Terrain] = (),
    ) -> None:
        """`is_steady` tells a parameter, by which a page knows the scenery from what moves."""
        self.scene, names, computed = scene, scene.variables(), computed or {}
        self._formulas = {name: computed[name] for name in names if name in computed}
        inner = (signal for each in self._formulas.values() for signal, _ in each.signals.values())
        self._terrains, ground = terrains, [name for each in terrains for name in each.signals]
        plain = (name for name in names if name not in computed)
        self.signals = list(dict.fromkeys([*plain, *inner, *ground]))
        self._places = {name: i for i, name in enumerate([*self.signals, *self._formulas])}
        self._ground_places = [self._places[name] for name in ground]
        self._steady = list(map(is_steady, self.signals))
        self._steady += [
            "time" not in each.formula.names()
            and all(is_steady(s) for s, _ in each.signals.values())
            for each in self._formulas.values()
        ]
        self.meshes = list(dict.fromkeys(Path(shape.file) for shape in scene.shapes if shape.file))

    def pose(self, time: float, signals: Floats) -> Floats:
        def read(name: str) -> float:
            return float(signals[self._places[name]])

        return np.append(signals, [each.value(time, read) for each in self._formulas.values()])

    def ground_in(self, pose: Floats) -> bytes:
        """Return what changes with the roads' ground, and so with `terrains`."""
        return np.asarray(pose)[self._ground_places].tobytes()

    def terrains(self, pose: Floats | None) -> list[Json]:
        """Return the roads' ground anew, each with its number among the shapes."""
        shapes = ((i, s) for i, s in enumerate(self.scene.shapes) if s.kind == "terrain")
        laid = ((number, self._laid_out(shape, pose)) for number, shape in shapes)
        return [{"number": number, "points": s.points, "extra": s.extra} for number, s in laid]

    def _laid_out(self, shape: Shape, pose: Floats | None) -> Shape:
        if shape.kind != "terrain" or pose is None:
            return shape
        sheet = self._terrains[int(shape.extra)].sheet(
            lambda name: float(pose[self._places[name]]), self.scene.ground_color
        )
        corners = np.nan_to_num(sheet).round(4).ravel().tolist()
        return dataclasses.replace(shape, points=tuple(corners), extra=float(sheet.shape[1]))

    def describe(self, pose: Floats | None = None) -> Json:
        """Return the scene, in which a variable is now the text of its place in a pose."""
        scene = self.scene.renamed(lambda name: str(self._places[name]))
        numbers = {str(path): number for number, path in enumerate(self.meshes)}
        scene.shapes = [
            dataclasses.replace(s, file=f"{numbers[str(Path(s.file))]}/{Path(s.file).name}")
            if s.file
            else self._laid_out(s, pose)
            for s in scene.shapes
        ]
        parts = {
            key: list(map(vars, getattr(scene, key))) for key in ("frames", "shapes", "cameras")
        }
        ground = {"ground": scene.ground, "groundColor": scene.ground_color}
        return parts | ground | {"up": scene.up, "steady": self._steady}
