"""The calls with which users describe a mechanism. Each adds plain data to its description."""

from __future__ import annotations

import inspect
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Unpack

import sympy

from om2rt._errors import Error, nearest
from om2rt._files.atomic import StrPath
from om2rt._mbs import given, storage
from om2rt._mbs import parts as p
from om2rt._mbs.arguments import (
    Starts,
    applied,
    as_frame,
    as_move,
    as_number,
    as_range,
    as_starts,
    one_of,
    symbols_of,
    two_axes,
)
from om2rt._mbs.description import Description
from om2rt._mbs.expressions import Scalar, scalar, symbol, table

Place = p.Frame | p.Body


class Mechanism:
    """Bodies, and what joins, loads and measures them. docs/multibody.md is the manual."""

    def __init__(self, name: str, gravity: Any = (0, 0, -9.81), description: str = "") -> None:
        self._data = Description(name, gravity, description)
        self.world = p.Frame(p.WORLD)

    def __repr__(self) -> str:
        return f"<om2rt.mbs.Mechanism {self.name} with {len(self._data.all(p.Body))} bodies>"

    def __getitem__(self, name: str) -> Any:
        """Return a body, a joint or another part by its name, as after `load`."""
        if name not in self._data.named:
            raise Error(f"{self.name} has no part {name}.{nearest(str(name), self._data.named)}")
        part = self._data.named[name]
        if isinstance(part, p.Input):
            return symbols_of(name, (part.size,) if part.size else ())
        if isinstance(part, p.Sensor):
            return symbols_of(name, p.SENSORS[part.kind][1])
        return symbol(name) if isinstance(part, p.Parameter | p.Output) else part

    @property
    def name(self) -> str:
        return self._data.name

    @property
    def gravity(self) -> given.Vector:
        """The acceleration of free fall, in the world's axes. It may use parameters."""
        return self._data.gravity

    @gravity.setter
    def gravity(self, value: Any) -> None:
        self._data.gravity = value

    def experiment(
        self,
        stop: float | None = None,
        interval: float | None = None,
        tolerance: float | None = None,
    ) -> None:
        """Set the defaults of a run."""
        for key, value in zip(storage.EXPERIMENT, (stop, interval, tolerance), strict=True):
            if value is not None:
                if not as_number(value, f"The {key} of the experiment") > 0:
                    raise Error(f"The {key} of the experiment must be above zero.")
                self._data.experiment[key] = float(value)

    # Symbols

    def parameter(self, name: str, value: Scalar, unit: str = "", description: str = "") -> Any:
        """Return the symbol of a value that can be set without a new build. It is in SI units."""
        value = scalar(value, f"The value of {name}")
        self._data.add(p.Parameter(name, value, str(unit), str(description)))
        return self[name]

    def input(self, name: str, unit: str = "", description: str = "", *, size: int = 0) -> Any:
        """Return the symbol of a signal from outside, or with `size` a column of them."""
        size = int(as_number(size, f"The size of {name}"))
        self._data.add(p.Input(name, str(unit), str(description), size))
        return self[name]

    def output(self, name: str, value: Scalar, unit: str = "", description: str = "") -> Any:
        """Make an expression an output of the model, and return its symbol."""
        value = scalar(value, f"The output {name}")
        self._data.add(p.Output(name, value, str(unit), str(description)))
        return self[name]

    # Bodies and joints

    def body(
        self, name: str, mass: Scalar = 0, centre: Any = given.ORIGIN, inertia: Any = 0
    ) -> p.Body:
        """Add a rigid body. Its inertia is about the centre of mass, in the body's axes."""
        return self._data.add(
            p.Body(
                name,
                scalar(mass, f"The mass of {name}"),
                given.vector(centre, f"The centre of {name}"),
                given.inertia(inertia, f"The inertia of {name}"),
            )
        )

    def joint(
        self, name: str, parent: Place, child: Place, moves: Any, **starts: Unpack[Starts]
    ) -> p.Joint:
        """Join by a sequence of moves: "Tx Ty Rz", or [("T", (1, 1, 0)), "Rz"]."""
        listed = moves.replace(",", " ").split() if isinstance(moves, str) else given.items(moves)
        read = tuple(as_move(move, name) for move in ([moves] if listed is None else listed))
        joint = p.Joint(name, as_frame(parent, name), as_frame(child, name), read)
        return self._data.add(
            p.Joint(name, joint.parent, joint.child, read, as_starts(joint, starts))
        )

    def fixed(self, name: str, parent: Place, child: Place) -> p.Joint:
        return self.joint(name, parent, child, "")

    def revolute(
        self, name: str, parent: Place, child: Place, axis: Any = "z", **starts: Unpack[Starts]
    ) -> p.Joint:
        return self.joint(name, parent, child, [("R", axis)], **starts)

    def prismatic(
        self, name: str, parent: Place, child: Place, axis: Any = "x", **starts: Unpack[Starts]
    ) -> p.Joint:
        return self.joint(name, parent, child, [("T", axis)], **starts)

    def universal(
        self, name: str, parent: Place, child: Place, axes: Any = "xy", **starts: Unpack[Starts]
    ) -> p.Joint:
        """The first axis is fixed in the parent, and the second in the child."""
        return self.joint(name, parent, child, [("R", a) for a in two_axes(axes, name)], **starts)

    def spherical(
        self, name: str, parent: Place, child: Place, **starts: Unpack[Starts]
    ) -> p.Joint:
        """Its coordinates are a quaternion. Its start is a rotation vector."""
        return self.joint(name, parent, child, "ball", **starts)

    def free(self, name: str, parent: Place, child: Place, **starts: Unpack[Starts]) -> p.Joint:
        """Three translations in the parent's axes, then a spherical joint."""
        return self.joint(name, parent, child, "Tx Ty Tz ball", **starts)

    # Loads

    def joint_load(self, joint: Any, value: Any) -> None:
        """Drive a coordinate with a force or torque, or a whole joint with one for each freedom."""
        if isinstance(joint, p.Joint) and (values := given.items(value)) is not None:
            if len(values) != len(joint.starts):
                raise Error(f"The joint {joint.name} takes {len(joint.starts)} loads.")
            loads = [(p.Freedom(joint.name, i), each) for i, each in enumerate(values)]
        else:
            loads = [(self._freedom(joint, "a joint load"), value)]
        for along, each in loads:
            self._data.add(p.Effort(along, scalar(each, f"The load on {along.joint}")))

    def line_force(self, a: Place, b: Place, value: Scalar) -> None:
        """Push two points apart."""
        line = p.Line(as_frame(a, "a line force"), as_frame(b, "a line force"))
        self._data.add(p.Effort(line, scalar(value, "A line force")))

    def force(
        self, at: Place, value: Any, *, axes: Place | None = None, reaction: Place | None = None
    ) -> None:
        """Apply a force whose components are in the world's axes, or in those of `axes`."""
        self._load("force", at, value, axes, reaction)

    def torque(
        self, on: Place, value: Any, *, axes: Place | None = None, reaction: Place | None = None
    ) -> None:
        """Apply a torque. The body of `reaction` bears the opposite one."""
        self._load("torque", on, value, axes, reaction)

    def _load(self, kind: Any, at: Any, value: Any, axes: Any, reaction: Any) -> None:
        on, along, back = (
            as_frame(f, f"a {kind}") for f in (at, self._or(axes), self._or(reaction))
        )
        components = given.vector(value, f"The {kind} on {on.body}")
        self._data.add(p.Load(kind, on, components, along, back.body))

    def spring(
        self,
        name: str,
        a: Any,
        b: Place | None = None,
        *,
        stiffness: Any = 0,
        damping: Any = 0,
        length: Scalar = 0,
    ) -> p.Spring:
        """Put a spring and a damper between two points, or on the coordinate `a`.

        Each is a coefficient, a function that gives the tension for an extension or a rate, or a
        table of that, as two lists. `length` is where the extension is zero.
        """
        laws = []
        for law, x in ((stiffness, symbol(f"{name}.x")), (damping, symbol(f"{name}.v"))):
            if (lists := given.items(law)) is not None:
                if len(lists) != 2:
                    raise Error(f"A table of the spring {name} must be two lists, the x and the y.")
                laws.append(table(x, *lists))
            elif callable(law) and not hasattr(law, "free_symbols"):
                laws.append(scalar(applied(law, x, name), f"The law of {name}"))
            else:
                laws.append(scalar(scalar(law, f"A coefficient of {name}") * x, name))
        free = scalar(length, f"The length of {name}")
        return self._data.add(p.Spring(name, self._along(a, b, name), free, *laws))

    def flange(self, name: str, a: Any, b: Place | None = None) -> None:
        """Offer a coordinate, or the distance between two points, to Modelica's 1D components."""
        self._data.add(p.Flange(name, self._along(a, b, name)))

    def port(self, name: str, at: Place) -> None:
        """Let Modelica load a frame, as a tyre does. All is in the world's axes.

        It reads NAME_r, NAME_R, NAME_v and NAME_w, and gives the force NAME_f and torque NAME_t.
        """
        kinds: Any = {"r": "position", "R": "rotation", "v": "velocity", "w": "angular_velocity"}
        for letter, kind in kinds.items():
            self._data.add(p.Sensor(f"{name}_{letter}", kind, as_frame(at, name), is_output=False))
        self.force(at, self.input(f"{name}_f", "N", f"Force at {name}", size=3))
        self.torque(at, self.input(f"{name}_t", "N.m", f"Torque at {name}", size=3))

    # Sensors and shapes

    def sensor(
        self,
        name: str,
        kind: str,
        of: Any = None,
        relative_to: Place | None = None,
        *,
        axes: Place | None = None,
        output: bool = True,
    ) -> Any:
        """Measure a frame, the reaction in a joint or a loop, or the whole. Return the symbols."""
        if isinstance(of, p.Joint | p.Loop | p.Rolling):
            of = of.name
        elif of is not None:
            of = as_frame(of, name)
        along = None if axes is None else as_frame(axes, name)
        base = as_frame(self._or(relative_to), name)
        self._data.add(p.Sensor(name, one_of(kind, p.SensorKind), of, base, along, bool(output)))
        return self[name]

    def shape(
        self,
        kind: str,
        frame: Place,
        size: Any = None,
        *,
        to: Place | None = None,
        vector: Any = None,
        axes: Place | None = None,
        file: StrPath = "",
        colour: Any = None,
    ) -> None:
        """Add something to see. A relative `file` is found from the calling script."""
        who = f"a {one_of(kind, p.ShapeKind)}"
        if size is None and kind != "mesh":
            raise Error(f"Give the size of the {kind}.")
        sizes = given.items(size) or [1 if size is None else size]
        if len(sizes) == 1:
            sizes = sizes * 3 if kind in ("box", "mesh") else sizes + [8] * (kind == "spring")
        script = inspect.stack(0)[1].frame.f_globals.get("__file__", "") if file else ""
        self._data.add(
            p.Shape(
                one_of(kind, p.ShapeKind),
                as_frame(frame, who),
                tuple(scalar(value, f"The size of {who}") for value in sizes),
                given.colour(colour),
                None if to is None else as_frame(to, who),
                None if vector is None else given.vector(vector, "The vector of an arrow"),
                as_frame(self._or(axes), who),
                os.path.abspath(Path(script).parent / file) if file else "",
            )
        )

    # Loops

    def loop(
        self,
        name: str,
        a: Place,
        b: Place,
        kind: str = "spherical",
        axis: Any = None,
        *,
        solve: Any = (),
    ) -> p.Loop:
        """Close a loop with a joint. It is a constraint, unless `solve` names the coordinates
        that follow from it in closed form."""
        axes = [] if axis is None else two_axes(axis, name) if kind == "universal" else [axis, axis]
        return self._data.add(
            p.Loop(
                name,
                one_of(kind, p.LoopKind),
                as_frame(a, name),
                as_frame(b, name),
                tuple(given.axis(each, f"The axis of {name}") for each in axes),
                solve=self._freedoms(solve, name),
            )
        )

    def rod(self, name: str, a: Place, b: Place, length: Scalar, *, solve: Any = ()) -> p.Loop:
        """Close a loop with a massless rod between two ball joints."""
        ends, length = (
            (as_frame(a, name), as_frame(b, name)),
            scalar(length, f"The length of {name}"),
        )
        return self._data.add(p.Loop(name, "rod", *ends, (), length, self._freedoms(solve, name)))

    def cylinder(
        self,
        name: str,
        a: Place,
        b: Place,
        axis: Any = None,
        *,
        barrel: Mapping[str, Any] | None = None,
        rod: Mapping[str, Any] | None = None,
    ) -> p.Joint:
        """Put a barrel at `a` and a rod at `b`, solved in closed form, with the flange `name`.

        It swings about `axis` of `a`, or with none in any direction. `barrel` and `rod` are the
        keywords of `body`, with x from `a` to `b`. The coordinate of the result is the length.
        """
        from om2rt._mbs.cylinders import add_cylinder

        return add_cylinder(self, name, as_frame(a, name), as_frame(b, name), axis, barrel, rod)

    def transmission(self, name: str, follower: Any, value: Scalar) -> None:
        """Make a coordinate follow an expression of others, or of time: a gear, a rack, a cam."""
        value = scalar(value, f"The transmission {name}")
        self._data.add(p.Transmission(name, self._freedom(follower, name), value))

    def rolling(
        self,
        name: str,
        wheel: Place,
        radius: Scalar,
        axis: Any = None,
        *,
        ground: Place | None = None,
        normal: Any = "z",
    ) -> p.Rolling:
        """Let a thin disc with an `axis`, or else a ball, roll on a plane without slip."""
        return self._data.add(
            p.Rolling(
                name,
                as_frame(wheel, name),
                scalar(radius, f"The radius of {name}"),
                None if axis is None else given.axis(axis, f"The axis of {name}"),
                as_frame(self._or(ground), name),
                given.axis(normal, f"The normal of {name}"),
            )
        )

    def tabulate(
        self, name: str, loops: Sequence[p.Loop], over: Mapping[Any, Any], tolerance: float = 1e-6
    ) -> None:
        """Solve loops beforehand, over a (low, high) range of each coordinate that stays free."""
        listed = given.items(loops) or [loops]
        if not all(isinstance(loop, p.Loop) for loop in listed) or not isinstance(over, Mapping):
            raise Error(f"{name} needs a list of loops, and {{coordinate: (low, high)}}.")
        ranges = (p.Range(self._freedom(c, name), *as_range(s, name)) for c, s in over.items())
        limit = as_number(tolerance, f"The tolerance of {name}")
        self._data.add(p.Tabulation(name, tuple(x.name for x in listed), tuple(ranges), limit))

    # Results

    def save(self, path: StrPath) -> None:
        """Write the description as JSON, which `load` reads."""
        storage.save(self._data, path)

    def write(self, *paths: StrPath, formalism: str = "recursive") -> dict[str, float]:
        """Write a partial Modelica model (.mo), or functions for NumPy (.py) or MATLAB (.m).

        The other formalism is "explicit". Returns the error of each tabulated coordinate.
        """
        from om2rt._mbs.writing import write

        return write(self._data, paths, formalism)

    def _or(self, place: Place | None) -> Place:
        return self.world if place is None else place

    def _along(self, a: Any, b: Place | None, user: str) -> p.Freedom | p.Line:
        return self._freedom(a, user) if b is None else p.Line(as_frame(a, user), as_frame(b, user))

    def _freedoms(self, listed: Any, user: str) -> tuple[p.Freedom, ...]:
        found = []
        for item in each if (each := given.items(listed)) is not None else [listed]:
            if isinstance(item, p.Joint):
                found += [p.Freedom(item.name, i) for i in range(len(item.starts))]
            else:
                found.append(self._freedom(item, user))
        return tuple(found)

    def _freedom(self, item: Any, user: str) -> p.Freedom:
        if isinstance(item, p.Joint) and len(item.starts) == 1:
            return p.Freedom(item.name)
        name = item.name if isinstance(item, sympy.Symbol) else ""
        if found := re.fullmatch(r"(\w+)\.q(?:\[(\d+)\])?", name):
            joint, index = self._data.find(p.Joint, found[1], user), int(found[2] or 1) - 1
            if p.freedom_kinds(joint)[index : index + 1] in (["T"], ["R"]):
                return p.Freedom(joint.name, index)
        raise Error(
            f"Give {user} one coordinate: a joint with one freedom, or joint.q[i] along or about "
            f"an axis. {getattr(item, 'name', item)!s:.60} is neither."
        )


def load(path: StrPath) -> Mechanism:
    """Read a description that `Mechanism.save` has written, or a .urdf file."""
    if str(path).lower().endswith(".urdf"):
        from om2rt._mbs.urdf import load_urdf

        return load_urdf(path)
    mechanism = Mechanism("loaded")
    mechanism._data = storage.load(path, Description)
    return mechanism
