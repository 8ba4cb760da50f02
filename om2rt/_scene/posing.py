"""A mechanism whose coordinates are set by hand, with its loops kept closed."""

from __future__ import annotations

import dataclasses
import math
import secrets
import threading
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np

from om2rt._build.inputs import stamp
from om2rt._description import Storage, Variable
from om2rt._errors import Error
from om2rt._mbs import parts as p
from om2rt._mbs.assembly import Assembler
from om2rt._mbs.description import Description
from om2rt._mbs.expressions import Scalar
from om2rt._scene import meshes
from om2rt._scene.binding import Binding, Json
from om2rt._scene.format import Value
from om2rt._scene.mechanism import number_at, pose_names, scene_of
from om2rt._text_values import parse_scalar

_HALVINGS = 10  # of a move, to come close to where a loop ends


def with_settings(description: Description, settings: Mapping[str, str]) -> Description:
    """Return a mechanism with other values of its parameters, as `--set` gives them."""
    if not settings:
        return description
    for name in settings:
        description.find(p.Parameter, name, "--set")
    changed = Description(description.name, description.gravity, description.description)
    for part in description.parts:
        if isinstance(part, p.Parameter) and part.name in settings:
            variable = Variable(part.name, "Real", "parameter", Storage("held", 0), unit=part.unit)
            value = float(parse_scalar(part.name, settings[part.name], variable))
            part = dataclasses.replace(part, value=value)
        changed.add(part)
    return changed


class Posing:
    """All pages share the pose. When the file is saved, it is read again."""

    def __init__(
        self, path: Path, read: Callable[[], Description], warn: Callable[[str], None]
    ) -> None:
        self._path, self._read, self._warn = path, read, warn
        self._lock = threading.Lock()
        self._stamp = stamp(path)
        self._figure = _Figure(read(), warn)
        self._unreadable = ""

    def current(self) -> tuple[str, Binding, Json]:
        with self._lock:
            if (now := stamp(self._path)) != self._stamp:
                self._stamp = now
                try:
                    old, self._figure = self._figure, _Figure(self._read(), self._warn)
                    self._figure.resume(old)
                    self._unreadable = ""
                except Error as error:
                    self._unreadable = f"{error}\nThis is the mechanism as it was before."
            return self._figure.revision, self._figure.binding, self._figure.head

    def pose(self, request: Json) -> Json:
        with self._lock:
            if request.get("reset"):
                self._figure.reset()
            for name, value in request.get("set", {}).items():
                self._figure.move(name, float(value))
            pose = self._figure.shown
            return pose | {"problem": self._unreadable} if self._unreadable else pose


class _Figure:
    def __init__(self, description: Description, warn: Callable[[str], None]) -> None:
        self._description, self._assembler = description, Assembler(description)
        self._changing: dict[str, Scalar] = {}
        scene = scene_of(description, self._variable)
        meshes.keep_usable(scene, warn)
        self.revision, self.binding = secrets.token_hex(8), Binding(scene, lambda name: False)
        self._coordinates = {each.name: each for each in self._assembler.coordinates}
        self._start = self._assembler.pose({})
        distances = (math.hypot(*position) for position, _ in self._start.bodies.values())
        reach = max([*distances, _size(description)])
        sliders = []
        for name, each in self._coordinates.items():
            is_angle, start = each.unit == "rad", self._start.coordinates[name]
            half = math.pi if is_angle else float(f"{reach or 1:.1g}")
            middle = 0.0 if abs(start) <= half else float(f"{start:.2g}")
            low, high = each.limits or (middle - half, middle + half)
            unit, scale = ("deg", 180 / math.pi) if is_angle else (each.unit, 1.0)
            ends = {"min": low * scale, "max": high * scale, "follows": not each.independent}
            sliders.append({"name": name, "unit": unit, "scale": scale, **ends})
        self.head: Json = {"mode": "mechanism", "title": description.name, "coordinates": sliders}
        self.reset()

    def _variable(self, value: Scalar) -> Value:
        if all(symbol.name in self._description.defaults for symbol in value.free_symbols):
            return self._description.number(value)
        self._changing[key := f"={len(self._changing)}"] = value
        return key

    def reset(self) -> None:
        self._pose, self._set = self._start, dict[str, float]()
        self._show(None)

    def resume(self, old: _Figure) -> None:
        """Set what the user had set on an earlier version."""
        for name, value in old._set.items():
            if name in self._coordinates:
                self.move(name, value)

    def move(self, name: str, goal: float) -> None:
        """Go toward a value as far as the loops allow."""
        if name not in self._coordinates:
            raise Error(f"The mechanism has no coordinate {name[:100]}. Reload the page.")
        if not math.isfinite(goal):
            raise Error(f"{name} must be a finite number.")
        trial, beyond, problem = goal, goal, None
        for _ in range(_HALVINGS):
            try:
                self._pose = self._assembler.pose({name: trial}, near=self._pose)
            except Error as error:
                beyond, problem = trial, str(error)
            if not problem:
                break
            trial = (self._pose.coordinates[name] + beyond) / 2
        self._set[name] = self._pose.coordinates[name]
        self._show(problem and f"{name} goes no further. {problem}")

    def _show(self, problem: str | None) -> None:
        known: dict[str, float] = {}
        for body, (position, matrix) in self._pose.bodies.items():
            known |= zip(pose_names(body), np.append(position, matrix), strict=True)
        coordinates: Mapping[str, float] = self._pose.coordinates
        for key, value in self._changing.items():
            known[key] = number_at(self._description, value, dict(coordinates))
        self.shown: Json = {
            "revision": self.revision,
            "time": 0.0,
            "values": np.array([known[name] for name in self.binding.signals], dtype=np.float64),
            "coordinates": [float(coordinates[name]) for name in self._coordinates],
            "problem": problem,
        }


def _size(description: Description) -> float:
    """Return the furthest that a joint or a centre of mass is from its body's origin."""
    points = [end.position for j in description.all(p.Joint) for end in (j.parent, j.child)]
    points += [body.centre for body in description.all(p.Body)]
    return max((float(np.linalg.norm(description.numbers(point))) for point in points), default=0)
