"""All the equations of a mechanism as one graph, for the writers of Modelica and of scripts.

A leaf is named as in Modelica. It is a parameter, an input, time, a state, the effort at a flange,
or one of the accelerations and reactions, which are also among the `variables`.
"""

from __future__ import annotations

import functools
from collections.abc import Iterator

from om2rt._errors import Error, nearest
from om2rt._mbs import algebra as al
from om2rt._mbs import given
from om2rt._mbs import parts as p
from om2rt._mbs.algebra import Vec
from om2rt._mbs.assembly import Assembler
from om2rt._mbs.coordinates import Coordinates
from om2rt._mbs.description import Description
from om2rt._mbs.dynamics import Dynamics
from om2rt._mbs.expressions import Scalar, lower
from om2rt._mbs.formalisms import FORMALISMS, Sparse, accumulate
from om2rt._mbs.graph import Graph, Value, total
from om2rt._mbs.sensors import Sensors
from om2rt._mbs.tabulation import fixed_parameters
from om2rt._mbs.tree import Posture, Tree


class Equations:
    def __init__(self, description: Description, formalism: str = "recursive") -> None:
        if not isinstance(formalism, str) or formalism not in FORMALISMS:
            raise Error(
                f"There is no formalism {formalism!r:.60}."
                + (nearest(str(formalism), FORMALISMS) or f" Use {' or '.join(FORMALISMS)}.")
            )
        for component in description.gravity:
            description.check_symbols(component, "Gravity", changing=False)
        self.description, self.formalism, self.graph = description, formalism, Graph()
        self.assembler = Assembler(description)
        self.fixed = fixed_parameters(self.assembler.tree)  # the parameters that tables depend on
        self._known: dict[str, Value] = {"time": self.graph.leaf("time")}
        self._pending: set[str] = set()
        self.tree = tree = Tree(description, self.lookup)
        self.coordinates = coordinates = Coordinates(tree, self.assembler, self.graph, self.lookup)
        self.posture = Posture(tree, coordinates.q)
        self.accelerations = [
            bias + total(x * self.graph.leaf(tree.freedoms[i].a) for i, x in ratios.items())
            for ratios, bias in zip(coordinates.ratios, coordinates.bias, strict=True)
        ]
        self._known |= coordinates.q
        for freedom, v, a in zip(tree.freedoms, coordinates.v, self.accelerations, strict=True):
            self._known |= {freedom.v: v, freedom.a: a}

        speeds, held_speeds = self.assembler.speeds()
        held = self.assembler.independent(self.assembler.given)
        held = [k for k in held if k in self.assembler.given]
        self.starts = self._starts(speeds.tolist(), held, held_speeds)
        self.dynamics = Dynamics(
            coordinates, self.posture, self.assembler, self.graph, (held, held_speeds), formalism
        )
        self.sensors = Sensors(self)
        self.efforts: Sparse = {}  # on any freedom
        self.forces: dict[str, Vec] = {}  # on each body, in the frame of its link
        for part in description.parts:
            self._apply(part)
        found = self.dynamics.accelerations(self.efforts, self.forces)
        self.solved = {tree.freedoms[k].a: found[k] for k in coordinates.independent}
        self.projection = self.dynamics.projection()

    def value(self, scalar: Scalar) -> Value:
        return lower(scalar, self.lookup)

    def lookup(self, name: str) -> Value:
        """Return the value of a symbol, in SI units."""
        if name not in self._known:
            part = self.description.named[name.partition("[")[0].partition(".")[0]]
            if name in self._pending:
                raise Error(
                    f"{name} depends on itself, through the energy of a spring whose law uses it. "
                    "Take it out of that law."
                )
            self._pending.add(name)
            self._known.update(self._define(part, name))
        return self._known[name]

    def _define(self, part: p.Part, name: str) -> Iterator[tuple[str, Value]]:
        if name in self.fixed:
            yield name, self.description.defaults[name]
        elif isinstance(part, p.Parameter | p.Input):
            yield name, self.graph.leaf(name) * factor(part)
        elif isinstance(part, p.Output):
            yield name, self.value(part.value)
        elif isinstance(part, p.Spring):
            if name.endswith(".f"):
                yield name, self.value(part.elastic) + self.value(part.viscous)
            elif name.endswith(".x"):
                yield name, self.along(part.along)[0] - self.value(part.length)
            else:
                yield name, self.along(part.along)[1]
        elif isinstance(part, p.Sensor):
            names = p.elements(part.name, p.SENSORS[part.kind][1])
            values = (
                map(self.graph.leaf, names) if is_reaction(part) else self.sensors.measure(part)
            )
            yield from zip(names, values, strict=True)

    def along(self, coordinate: p.Freedom | p.Line) -> tuple[Value, Value]:
        """Return a coordinate and its rate."""
        if isinstance(coordinate, p.Freedom):
            k = self.tree.index(coordinate)
            return self.coordinates.q[self.tree.freedoms[k].q], self.coordinates.v[k]
        gap = self.posture.span(coordinate.a, coordinate.b)[1]
        distance = al.norm(gap)
        return distance, al.dot(gap, tuple(map(self.coordinates.rate, gap))) / distance

    def turns(self, coordinate: p.Freedom | p.Line) -> bool:
        is_freedom = isinstance(coordinate, p.Freedom)
        return is_freedom and self.tree.freedoms[self.tree.index(coordinate)].kind != "T"  # type: ignore[arg-type]

    def flange_names(self, flange: p.Flange) -> list[str]:
        """Return the names of its position, speed and effort."""
        letters = ("phi", "w", "tau") if self.turns(flange.along) else ("s", "v", "f")
        return [f"{flange.name}.{letter}" for letter in letters]

    def _apply(self, part: p.Part) -> None:
        if isinstance(part, p.Effort):
            self._drive(part.along, self.value(part.value))
        elif isinstance(part, p.Spring):
            self._drive(part.along, -self.lookup(f"{part.name}.f"))
        elif isinstance(part, p.Flange):
            self._drive(part.along, self.graph.leaf(self.flange_names(part)[2]))
        elif isinstance(part, p.Load):
            own = self.tree.place(part.axes)[1].outward(tuple(map(self.value, part.value)))
            vector = self.posture.link_in_link(part.axes, part.at).outward(own)
            point = self.tree.place(part.at)[1].origin
            load = al.wrench(point, vector) if part.kind == "force" else vector + al.ZERO
            self._load(part.at.body, load)
            if part.reaction != p.WORLD:
                pose = self.posture.link_in_link(part.at, p.Frame(part.reaction))
                self._load(part.reaction, al.scale(pose.force_outward(load), -1.0))

    def _drive(self, coordinate: p.Freedom | p.Line, effort: Value) -> None:
        if isinstance(coordinate, p.Freedom):
            accumulate(self.efforts, {self.tree.index(coordinate): effort})
            return
        base, gap = self.posture.span(coordinate.a, coordinate.b)
        force = al.scale(gap, effort / al.norm(gap))
        for frame, sign in ((coordinate.a, -1.0), (coordinate.b, 1.0)):
            link, place = self.tree.place(frame)
            local = self.posture.within(base, link).inward(al.scale(force, sign))
            self._load(frame.body, al.wrench(place.origin, local))

    def _load(self, body: str, load: Vec) -> None:
        self.forces[body] = al.add(self.forces.get(body, al.STILL), load)

    def _starts(
        self, speeds: list[float], held: list[int], held_speeds: list[int]
    ) -> dict[str, Value]:
        """Return the start of each state. One that was given keeps its parameters."""
        q: dict[str, Value] = {}
        v: dict[str, Value] = {}
        for k in self.coordinates.independent:
            freedom = self.tree.freedoms[k]
            start, keeps_speed = freedom.start, k in held_speeds and freedom.start.v is not None
            q[freedom.q] = self.value(start.q) if k in held else float(self.assembler.start[k])
            v[freedom.v] = self.value(start.v) if keeps_speed else speeds[k]
        for names in self.tree.balls.values():
            vector = tuple(q[name] for name in names[1:])
            turned = (1.0, *al.ZERO) if al.is_null(vector) else al.quaternion_of_vector(vector)
            q.update(zip(names, turned, strict=True))
        return {name: q[name] for name in self.coordinates.states} | v

    @functools.cached_property
    def rates(self) -> dict[str, Value]:
        """The derivative of each state."""
        rates = dict(self.coordinates.rates)
        for names in self.tree.balls.values():
            # No rotation depends on a quaternion's length. This only keeps that near one.
            quaternion = tuple(self.coordinates.q[name] for name in names)
            pull = al.inverse(al.dot(quaternion, quaternion)) - 1.0
            rates |= {n: rates[n] + pull * x for n, x in zip(names, quaternion, strict=True)}
        freedoms = [self.tree.freedoms[k] for k in self.coordinates.independent]
        rates |= {freedom.v: self.graph.leaf(freedom.a) for freedom in freedoms}
        return {name: rates[name] for name in self.starts}

    def variables(self, part: p.Part) -> dict[str, Value]:
        """Return what a part shows, in its declared units. States and inputs are left out."""
        if isinstance(part, p.Joint):
            names = [name for letter in "qva" for name in p.joint_names(part, letter)]
            return {n: self.solved.get(n, self.lookup(n)) for n in names if n not in self.starts}
        if isinstance(part, p.Body):
            pose = self.posture.pose(part.frame())
            names = p.elements(f"{part.name}.r", (3,)) + p.elements(f"{part.name}.R", (3, 3))
            return dict(zip(names, sum(pose.axes, pose.origin), strict=True))
        if isinstance(part, p.Sensor):
            names = p.elements(part.name, p.SENSORS[part.kind][1])
            return dict(zip(names, self.sensors.measure(part), strict=True))
        if isinstance(part, p.Output):
            return {part.name: self.lookup(part.name) / factor(part)}
        if isinstance(part, p.Spring):
            return {f"{part.name}.{x}": self.lookup(f"{part.name}.{x}") for x in "xvf"}
        if isinstance(part, p.Flange):
            return dict(zip(self.flange_names(part), self.along(part.along), strict=False))
        if isinstance(part, p.Loop | p.Rolling):
            rows = [row for row in self.dynamics.rows if row.part is part]
            length = self.assembler.closure.length
            found = {}
            for i, row in enumerate(rows, 1):
                unit = length if al.is_null(row.torque) else 1.0
                if row.error is not None:
                    found[f"{part.name}.error[{i}]"] = row.error * unit
                found[f"{part.name}.rate[{i}]"] = row.rate * unit
            return found
        return {}


def factor(part: p.Parameter | p.Input | p.Output) -> float:
    return given.si_factor(part.unit) or 1.0


def is_reaction(part: p.Part) -> bool:
    return isinstance(part, p.Sensor) and part.kind in ("force", "torque")
