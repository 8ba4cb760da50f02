"""The list of a mechanism's parts, which takes only those that fit what it has already."""

from __future__ import annotations

import dataclasses
import math
import re
from collections.abc import Iterator
from typing import Any, TypeVar

import numpy as np

from om2rt._errors import Error, nearest
from om2rt._mbs import given
from om2rt._mbs import parts as p
from om2rt._mbs.expressions import Scalar, lower, names_in

P = TypeVar("P", bound=p.Part)

MOST_PARTS = 100_000
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,99}")
_SHAPE_SIZES = {"box": 3, "sphere": 1, "cylinder": 2, "spring": 2, "arrow": 1, "mesh": 3}
# The fields in which more than parameters may appear.
_CHANGING = {
    p.Body: ("mass", "centre", "inertia"),
    p.Effort: ("value",),
    p.Load: ("value",),
    p.Spring: ("length", "elastic", "viscous"),
    p.Output: ("value",),
    p.Transmission: ("value",),
    p.Shape: ("vector",),
}


def check_name(name: object, what: str) -> None:
    if not isinstance(name, str) or not _NAME.fullmatch(name):
        raise Error(
            f"{name!r:.120} cannot name {what}. Use up to 100 letters, digits and underscores, "
            "with a letter first."
        )
    if name in ("time", p.WORLD) or name.startswith("mbs_"):
        raise Error(f"{name} cannot name {what}: time, world and mbs_... are taken.")


def label(part: p.Part) -> str:
    """Return words for a part, such as "the joint knee"."""
    kind = "load" if isinstance(part, p.Effort) else type(part).__name__.lower()
    return f"the {kind} {part.name}" if hasattr(part, "name") else f"a {kind}"


def contents(item: Any) -> Iterator[Any]:
    """Go through an item and all that is nested in it."""
    yield item
    if dataclasses.is_dataclass(item):
        item = tuple(vars(item).values())
    for inner in item if isinstance(item, tuple) else ():
        yield from contents(inner)


class Description:
    def __init__(self, name: str, gravity: Any, description: str) -> None:
        check_name(name, "a mechanism")
        self.name = name
        self.description = str(description)
        self.gravity = gravity
        self.experiment: dict[str, float] = {}
        self.parts: list[p.Part] = []
        self.named: dict[str, p.Part] = {}
        self.defaults: dict[str, float] = {}  # of the parameters, in SI units
        self.symbols = {"time"}
        self.inputs: set[str] = set()  # those of the symbols
        self.joint_of: dict[str, p.Joint] = {}  # by the name of its child

    @property
    def gravity(self) -> given.Vector:
        return self._gravity

    @gravity.setter
    def gravity(self, value: Any) -> None:
        self._gravity = given.vector(value, "Gravity")

    def all(self, kind: type[P]) -> list[P]:
        return [part for part in self.parts if isinstance(part, kind)]

    def find(self, kind: type[P], name: str, user: str) -> P:
        part = self.named.get(name)
        if not isinstance(part, kind):
            near = nearest(name, (n for n, x in self.named.items() if isinstance(x, kind)))
            raise Error(
                f"{self.name} has no {kind.__name__.lower()} {name[:100]}, which {user} names."
                + (near or " Add it first.")
            )
        return part

    def declared_defaults(self) -> dict[str, float]:
        """Return the defaults of the parameters, each in its own unit."""
        return {
            part.name: self.defaults[part.name] / (given.si_factor(part.unit) or 1.0)
            for part in self.all(p.Parameter)
        }

    def number(self, value: Scalar) -> float:
        """Return the value of an expression at the defaults of the parameters, with no input."""
        try:
            result = lower(value, lambda name: self.defaults.get(name, 0.0))
        except ZeroDivisionError:
            return math.nan
        assert isinstance(result, float)
        return result

    def numbers(self, values: Any) -> Any:
        return np.array(
            [self.numbers(v) if isinstance(v, tuple) else self.number(v) for v in values]
        )

    def add(self, part: P) -> P:
        """Add a part, or refuse it and stay as before."""
        who = label(part)
        if len(self.parts) >= MOST_PARTS:
            raise Error(f"{self.name} has over {MOST_PARTS} parts. Split it.")
        name = getattr(part, "name", "")
        if hasattr(part, "name"):
            check_name(name, f"a {type(part).__name__.lower()}")
            if name in self.named:
                raise Error(f"{name} already names {label(self.named[name])}. Choose another name.")
        own = _symbols_of(part)
        for field, value in vars(part).items():
            for item in contents(value):
                self._check_item(item, who)
                if hasattr(item, "free_symbols"):
                    changing = field in _CHANGING.get(type(part), ())
                    inner = own[:2] if isinstance(part, p.Spring) and field != "length" else []
                    self.check_symbols(item, f"The {field} of {who}", changing, inner)
            for item in contents(value):
                if isinstance(item, p.Frame):
                    self._check_rotation(item, who)
        if hasattr(part, "unit") and given.si_factor(part.unit) is None:
            raise Error(
                f"The unit {part.unit[:60]!r} of {who} is no multiple of an SI unit. Write it as "
                'Modelica does, such as "N.m", "kg.m2", "mm" or "deg".'
            )
        getattr(self, f"_check_{type(part).__name__.lower()}", lambda *_: None)(part, who)

        self.parts.append(part)
        self.symbols.update(own)
        if name:
            self.named[name] = part
        if isinstance(part, p.Input):
            self.inputs.update(own)
        if isinstance(part, p.Joint):
            self.joint_of[part.child.body] = part
        if isinstance(part, p.Parameter):
            factor = given.si_factor(part.unit) if isinstance(part.value, float) else 1.0
            self.defaults[name] = self.number(part.value) * (factor or 1.0)
        return part

    def check_symbols(self, value: Scalar, what: str, changing: bool, own: Any = ()) -> None:
        for name in sorted(names_in(value).difference(own)):
            if name not in self.symbols:
                raise Error(
                    f"{what} uses {name[:100]}, which {self.name} does not have."
                    + (nearest(name, self.symbols) or " Declare it with parameter() or input().")
                )
            if not changing and name not in self.defaults:
                raise Error(f"{what} uses {name}, which changes. Only parameters may appear in it.")
        if not changing and not math.isfinite(self.number(value)):
            raise Error(f"{what} has no finite value at the defaults of the parameters.")

    def _check_item(self, item: Any, who: str) -> None:
        if isinstance(item, p.Frame) and item.body != p.WORLD:
            self.find(p.Body, item.body, who)
        if isinstance(item, p.Freedom):
            count = len(self.find(p.Joint, item.joint, who).starts)
            if not 0 <= item.index < count:
                raise Error(f"The joint {item.joint} has no freedom {item.index + 1} for {who}.")
        if isinstance(item, p.Line) and item.a.body == item.b.body:
            raise Error(f"Both ends of {who} are on {item.a.body}. Put them on different bodies.")

    def _check_rotation(self, frame: p.Frame, who: str) -> None:
        if frame.rotation == given.IDENTITY:
            return
        matrix = self.numbers(frame.rotation)
        if not np.abs(matrix.T @ matrix - np.eye(3)).max() < 1e-9 or np.linalg.det(matrix) < 0:
            raise Error(
                f"The frame of {who} on {frame.body} has a matrix that is no rotation: its columns "
                "must be right-handed unit vectors at right angles, to 1e-9. Use mbs.rotation."
            )

    def _check_axes(self, axes: Any, who: str) -> None:
        if any(not abs(np.linalg.norm(self.numbers(axis)) - 1) < 1e-9 for axis in axes):
            raise Error(f"An axis of {who} is not a unit vector.")

    def _check_scalar_freedom(self, along: object, who: str) -> None:
        if isinstance(along, p.Freedom):
            joint = self.find(p.Joint, along.joint, who)
            if p.freedom_kinds(joint)[along.index] == "ball":
                raise Error(
                    f"The joint {joint.name} turns freely, so it has no single angle for {who}. "
                    'Describe it as a sequence of axes, such as "Rz Ry Rx".'
                )

    def _check_input(self, part: p.Input, who: str) -> None:
        if not 0 <= part.size <= 1000:
            raise Error(f"The size of {who} must be from 1 to 1000, or 0 for a scalar.")

    def _check_body(self, body: p.Body, who: str) -> None:
        for value in (body.mass, *body.centre, *sum(body.inertia, ())):
            for name in sorted(names_in(value) - self.defaults.keys() - self.inputs):
                raise Error(f"The body {body.name} uses {name}. It can use parameters and inputs.")
            if not math.isfinite(self.number(value)):
                raise Error(f"The body {body.name} has no finite value at the defaults.")
        mass, inertia = self.number(body.mass), self.numbers(body.inertia)
        if mass < 0:
            raise Error(f"The mass of {who} is negative: {mass:g} kg.")
        size = np.abs(inertia).max()
        if np.abs(inertia - inertia.T).max() > 1e-9 * size:
            raise Error(f"The inertia of {who} is impossible: the matrix is not symmetric.")
        low, middle, high = np.linalg.eigvalsh(inertia)
        # One moment alone is how planar models and rotors are given. Tables round their figures.
        if low < -1e-9 * size or (high > (low + middle) * 1.001 and middle > 1e-9 * size):
            raise Error(
                f"The inertia of {who} is impossible: its principal moments are {low:.6g}, "
                f"{middle:.6g} and {high:.6g}. None can be negative, or more than the sum of the "
                "other two. If only one axis matters, leave the other two at zero."
            )

    def _check_joint(self, joint: p.Joint, who: str) -> None:
        child = joint.child.body
        if child in (p.WORLD, joint.parent.body):
            raise Error(f"The child of {who} must be a body other than its parent and the world.")
        if child in self.joint_of:
            raise Error(
                f"The body {child} is the child of {self.joint_of[child].name} already, so {who} "
                "would close a loop. Use loop() for it, or swap its parent and child."
            )
        kinds = p.freedom_kinds(joint)
        if len(kinds) > 6 or len(kinds) != len(joint.starts):
            raise Error(f"The joint {joint.name} needs up to six freedoms, and a start for each.")
        if any(move.kind == "ball" for move in joint.moves[:-1]):
            raise Error(f"A ball must be the last move of {who}.")
        self._check_axes([move.axis for move in joint.moves if move.kind != "ball"], who)

    def _check_load(self, load: p.Load, who: str) -> None:
        self._check_item(p.Frame(load.reaction), who)

    def _check_spring(self, part: p.Spring | p.Flange, who: str) -> None:
        self._check_scalar_freedom(part.along, who)

    _check_flange = _check_spring

    def _check_sensor(self, sensor: p.Sensor, who: str) -> None:
        if sensor.kind in ("force", "torque"):
            part = self.named.get(sensor.of) if isinstance(sensor.of, str) else None
            if not isinstance(part, p.Joint | p.Loop | p.Rolling):
                raise Error(f"The sensor {sensor.name} needs a joint, a loop or a rolling contact.")
        elif sensor.kind.endswith(("energy", "mass")):
            if sensor.of is not None:
                raise Error(
                    f"The sensor {sensor.name} measures the whole mechanism. Give no frame."
                )
        elif not isinstance(sensor.of, p.Frame):
            raise Error(f"The sensor {sensor.name} needs a body or a frame to measure.")

    def _check_loop(self, loop: p.Loop, who: str) -> None:
        self._check_item(p.Line(loop.a, loop.b), who)
        wanted = 0 if loop.kind in ("spherical", "fixed", "rod") else 2
        if len(loop.axes) != wanted:
            raise Error(f"The {loop.kind} loop {loop.name} takes {'an' if wanted else 'no'} axis.")
        self._check_axes(loop.axes, who)
        if loop.kind == "rod" and not self.number(loop.length) > 0:
            raise Error(f"The rod {loop.name} needs a length above zero.")
        for freedom in loop.solve:
            self._check_scalar_freedom(freedom, who)

    def _check_transmission(self, part: p.Transmission, who: str) -> None:
        self._check_scalar_freedom(part.follower, who)
        for name in sorted(names_in(part.value) - self.defaults.keys() - {"time"}):
            if ".q" not in name:
                raise Error(
                    f"The transmission {part.name} uses {name}. It can follow only coordinates, "
                    "parameters and time. To drive a joint from Modelica, give it a flange."
                )

    def _check_rolling(self, part: p.Rolling, who: str) -> None:
        self._check_item(p.Line(part.wheel, part.ground), who)
        self._check_axes([part.normal, *([part.axis] if part.axis else [])], who)
        if not self.number(part.radius) > 0:
            raise Error(f"The wheel of {part.name} needs a radius above zero.")

    def _check_tabulation(self, part: p.Tabulation, who: str) -> None:
        taken = [name for other in self.all(p.Tabulation) for name in other.loops]
        for name in part.loops:
            if self.find(p.Loop, name, who).solve or name in taken:
                raise Error(f"The loop {name} is solved already, so {who} cannot take it.")
            taken.append(name)
        freedoms = {span.freedom for span in part.ranges}
        if not part.loops or not 1 <= len(freedoms) == len(part.ranges) <= 3:
            raise Error(f"The tabulation {part.name} needs loops, and one to three coordinates.")
        for span in part.ranges:
            self._check_scalar_freedom(span.freedom, who)
            if not span.low < span.high:
                raise Error(f"Each range of {who} must go from a lower to a higher value.")
        if not part.tolerance > 0:
            raise Error(f"The tolerance of {who} must be above zero.")

    def _check_shape(self, shape: p.Shape, who: str) -> None:
        kind = shape.kind
        count = 1 if kind == "cylinder" and shape.to else _SHAPE_SIZES[kind]
        if len(shape.size) != count:
            raise Error(f"The size of this {kind} has {count} values, not {len(shape.size)}.")
        if kind != "mesh" and min(self.numbers(shape.size)) < 0:
            raise Error(f"The size of a {kind} on {shape.frame.body} is negative.")
        needs = {"to": kind == "spring", "vector": kind == "arrow", "file": kind == "mesh"}
        for field, needed in needs.items():
            if needed != bool(getattr(shape, field)) and (kind, field) != ("cylinder", "to"):
                raise Error(f"A shape of the kind {kind} takes {'a' if needed else 'no'} {field}=.")
        if shape.file and not shape.file.lower().endswith((".stl", ".obj", ".dae")):
            raise Error(f"{shape.file[:200]} cannot be shown. Convert it to STL, OBJ or DAE.")


def _symbols_of(part: p.Part) -> list[str]:
    if isinstance(part, p.Parameter | p.Output):
        return [part.name]
    if isinstance(part, p.Input):
        return p.elements(part.name, (min(part.size, 1000),) if part.size else ())
    if isinstance(part, p.Sensor):
        return p.elements(part.name, p.SENSORS[part.kind][1])
    if isinstance(part, p.Joint):
        return [name for letter in "qva" for name in p.joint_names(part, letter)]
    return [f"{part.name}.{letter}" for letter in "xvf"] if isinstance(part, p.Spring) else []
