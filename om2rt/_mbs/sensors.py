"""What sensors measure, and the forces that joints and loops transmit."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING

from om2rt._mbs import algebra as al
from om2rt._mbs import parts as p
from om2rt._mbs.algebra import Vec
from om2rt._mbs.expressions import lower
from om2rt._mbs.formalisms import Sparse, accumulate
from om2rt._mbs.graph import Substitution, Value, call, gradient, total
from om2rt._mbs.rows import Row, ends
from om2rt._mbs.tolerant import TolerantSolver, find_groups, gram
from om2rt._mbs.tree import Motion
from om2rt._mbs.work import work

if TYPE_CHECKING:
    from om2rt._mbs.equations import Equations

_WORLD = p.Frame(p.WORLD)


class Sensors:
    def __init__(self, equations: Equations) -> None:
        self._equations = equations
        self._tree, self._posture = equations.tree, equations.posture

    @functools.cached_property
    def _motion(self) -> Motion:
        return Motion(self._posture, self._equations.coordinates.v, self._equations.accelerations)

    def measure(self, sensor: p.Sensor) -> Vec:
        """Return the scalars of a sensor, by rows."""
        kind, frame, base = sensor.kind, sensor.of, sensor.relative_to
        if kind.endswith("energy"):
            kinetic = 0.0 if kind == "potential_energy" else self._kinetic()
            return (kinetic + (0.0 if kind == "kinetic_energy" else self._potential()),)
        if kind == "centre_of_mass":
            mass = total(self._tree.value(body.mass) for body in self._tree.description.all(p.Body))
            centre = al.scale(self._first_moment(), al.inverse(mass))
            return self._in_axes(sensor, _WORLD, al.sub(centre, self._posture.pose(base).origin))
        if not isinstance(frame, p.Frame):
            point, load = self._reaction(str(frame))
            torque = al.sub(load[:3], al.cross(point, load[3:]))
            return self._in_axes(sensor, _WORLD, load[3:] if kind == "force" else torque)
        if kind.startswith("distance"):
            return (self._equations.along(p.Line(base, frame))[kind == "distance_rate"],)
        if kind == "position":
            origin = (self._posture.link_in_link(frame, base) @ self._tree.place(frame)[1]).origin
            return self._in_axes(sensor, base, al.sub(origin, self._tree.place(base)[1].origin))
        if kind in ("rotation", "angles", "quaternion"):
            return _orientation(kind, self._posture.relative(frame, base).axes)
        velocity, acceleration = self._motion.relative(frame, base)
        point = self._tree.place(frame)[1].origin
        speed = al.at_point(velocity, point)
        vectors = {
            "velocity": speed,
            "acceleration": al.add(al.at_point(acceleration, point), al.cross(velocity[:3], speed)),
            "angular_velocity": velocity[:3],
            "angular_acceleration": acceleration[:3],
        }
        return self._in_axes(sensor, frame, vectors[kind])

    def _in_axes(self, sensor: p.Sensor, on: p.Frame, vector: Vec) -> Vec:
        """Turn a vector from the axes of a frame's link to those that a sensor asks for."""
        axes = sensor.axes or sensor.relative_to
        turned = self._posture.link_in_link(on, axes).outward(vector)
        return self._tree.place(axes)[1].inward(turned)

    def _kinetic(self) -> Value:
        pairs = ((self._motion.velocity[x], b) for x in self._tree.links for b in x.bodies)
        return 0.5 * total(al.dot(v, al.times(self._tree.inertia(body), v)) for v, body in pairs)

    def _first_moment(self) -> Vec:
        moment = al.ZERO
        for body in self._tree.description.all(p.Body):
            centre = self._posture.pose(p.Frame(body.name, body.centre)).origin
            moment = al.add(moment, al.scale(centre, self._tree.value(body.mass)))
        return moment

    def _potential(self) -> Value:
        description = self._tree.description
        energy = -al.dot(self._tree.vector(description.gravity), self._first_moment())
        for spring in description.all(p.Spring):
            energy = energy + work(spring.elastic, f"{spring.name}.x", self._equations.lookup)
        return energy

    # Reactions. All forces here are in the world's frame.

    @functools.cached_property
    def _lacking(self) -> dict[str, Vec]:
        """What each body needs for its motion, beyond its weight and its loads."""
        tree, found = self._tree, {}
        gravity = al.ZERO + tree.vector(tree.description.gravity)
        for body in tree.description.all(p.Body):
            link = tree.link(body.frame())
            pose = self._posture.within(tree.world, link)
            felt = al.sub(self._motion.acceleration[link], pose.motion_inward(gravity))
            needed = al.inertial_force(tree.inertia(body), self._motion.velocity[link], felt)
            found[body.name] = pose.force_outward(
                al.sub(needed, self._equations.forces.get(body.name, al.STILL))
            )
        return found

    def _carried(self, forces: dict[str, Vec]) -> dict[str, Vec]:
        """Add to each body's force those of all the bodies beyond it."""
        order, sums = [p.WORLD], dict(forces)
        for name in order:
            order += [joint.child.body for joint in self._tree.children.get(name, ())]
        for name in order[:0:-1]:
            parent = self._tree.description.joint_of[name].parent.body
            sums[parent] = al.add(sums.get(parent, al.STILL), sums[name])
        return sums

    def _efforts(self, freedoms: list[int], force: Vec) -> Sparse:
        found: Sparse = {}
        for k in freedoms:
            link = self._tree.freedoms[k].link
            local = self._posture.within(self._tree.world, link).inverted().force_outward(force)
            column = self._posture.columns(link)[k - link.freedoms[0]]
            accumulate(found, {k: al.dot(column, local)})
        return found

    def _wrench(self, row: Row) -> Vec:
        base = self._posture.within(self._tree.world, row.base)
        return base.force_outward(al.wrench(row.point, row.force, row.torque))

    @functools.cached_property
    def _loop_forces(self) -> dict[str, Vec]:
        """Find the forces in all loops, however they are solved, from what the tree lacks."""
        tree, equations = self._tree, self._equations
        rows = equations.dynamics.rows
        if not rows:
            return {}
        jacobian = []
        for row in rows:
            _, first, second = tree.paths(*ends(row.part))
            against, along = ([k for x in side for k in x.freedoms] for side in (first, second))
            jacobian.append(self._efforts(along, self._wrench(row)))
            accumulate(jacobian[-1], self._efforts(against, self._wrench(row)), -1.0)
        jacobian += map(self._gearing, tree.description.all(p.Transmission))
        carried = self._carried(self._lacking)
        lacking: Sparse = {}
        for link in tree.links:
            lacking |= self._efforts(list(link.freedoms), carried[link.joint.child.body])
        accumulate(lacking, equations.efforts, -1.0)
        groups = find_groups(equations.dynamics.matrices(jacobian, equations.dynamics.samples))
        weights: Sparse = dict(enumerate((equations.assembler.closure.scales**2).tolist()))
        solver = TolerantSolver(gram(jacobian, weights), groups, [1e-14] * len(jacobian))
        sizes = solver.solve(
            [
                total(x * weights[k] * lacking.get(k, 0.0) for k, x in row.items())
                for row in jacobian
            ]
        )
        found = dict.fromkeys((row.part.name for row in rows), al.STILL)
        for i, row in enumerate(rows):
            share = al.scale(self._wrench(row), sizes.get(i, 0.0))
            found[row.part.name] = al.add(found[row.part.name], share)
        return found

    def _gearing(self, part: p.Transmission) -> Sparse:
        tree, equations = self._tree, self._equations
        own = {name: equations.graph.leaf(f"{name} alone") for name in tree.coordinates()}
        actual = Substitution({leaf: equations.coordinates.q[name] for name, leaf in own.items()})
        value = lower(part.value, lambda name: own.get(name) or equations.lookup(name))
        slopes = gradient(value, own.values())
        found: Sparse = {tree.index(part.follower): 1.0}
        for k in range(len(tree.freedoms)):
            rates = tree.rates(own, {k: 1.0})
            ratio = total(slopes.get(own[name], 0.0) * rate for name, rate in rates.items())
            accumulate(found, {k: actual(ratio)}, -1.0)
        return found

    @functools.cached_property
    def _joint_forces(self) -> dict[str, Vec]:
        forces = {p.WORLD: al.STILL, **self._lacking}
        for row in {row.part.name: row for row in self._equations.dynamics.rows}.values():
            a, b = (frame.body for frame in ends(row.part))
            forces[a] = al.add(forces[a], self._loop_forces[row.part.name])
            forces[b] = al.sub(forces[b], self._loop_forces[row.part.name])
        return self._carried(forces)

    def _reaction(self, name: str) -> tuple[Vec, Vec]:
        """Return the place of a joint or a loop, and its force on the child or second body."""
        part = self._tree.description.named[name]
        if isinstance(part, p.Joint):
            return self._posture.pose(part.child).origin, self._joint_forces[part.child.body]
        row = next(row for row in self._equations.dynamics.rows if row.part is part)
        point = self._posture.within(self._tree.world, row.base).point(row.point)
        return point, self._loop_forces[name]


def _orientation(kind: str, m: al.Mat) -> Vec:
    if kind == "angles":
        pitch = call("atan2", -m[2][0], al.norm((m[0][0], m[1][0])))
        return call("atan2", m[2][1], m[2][2]), pitch, call("atan2", m[1][0], m[0][0])
    return al.to_quaternion(m) if kind == "quaternion" else m[0] + m[1] + m[2]
