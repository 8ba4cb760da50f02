"""The tree of a mechanism, and its poses, velocities and accelerations.

Bodies that are fixed to each other make one link. A link's frame is its joint's frame on the child.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from om2rt._errors import Error
from om2rt._mbs import algebra as al
from om2rt._mbs import parts as p
from om2rt._mbs.algebra import Mat, Pose, Vec
from om2rt._mbs.description import Description
from om2rt._mbs.expressions import Scalar, lower
from om2rt._mbs.graph import Value, call


@dataclass(eq=False)
class Link:
    joint: p.Joint
    parent: Link | None  # None for the world
    mount: Pose = field(default_factory=Pose)  # of the joint, in the parent
    depth: int = 0
    freedoms: range = range(0)
    bodies: list[p.Body] = field(default_factory=list)


@dataclass(frozen=True)
class Freedom:
    """One way to move. Freedoms are numbered from the root outward."""

    link: Link
    kind: str  # "T", "R" or "ball"
    q: str  # for a ball, the component of the quaternion along the same axis
    v: str
    a: str
    start: p.Start


class Tree:
    def __init__(self, description: Description, parameter: Callable[[str], Value]) -> None:
        self.description = description
        self._parameter = parameter
        self.world = Link(p.Joint(p.WORLD, p.Frame(p.WORLD), p.Frame(p.WORLD)), None)
        self.links: list[Link] = []  # parents first, without the world
        self.freedoms: list[Freedom] = []
        self.balls: dict[int, list[str]] = {}  # by its first freedom: a quaternion's names
        self._places: dict[str, tuple[Link, Pose]] = {p.WORLD: (self.world, Pose())}
        self.children: dict[str, list[p.Joint]] = {}
        for joint in description.all(p.Joint):
            self.children.setdefault(joint.parent.body, []).append(joint)
        pending = self.children.get(p.WORLD, [])[::-1]
        while pending:
            joint = pending.pop()
            self._attach(joint)
            pending += self.children.get(joint.child.body, [])[::-1]
        if loose := [b.name for b in description.all(p.Body) if b.name not in self._places]:
            first = next((name for name in loose if name not in description.joint_of), loose[0])
            raise Error(
                f"The body {first} is not connected to the world. Make it the child of a joint "
                "whose parent is: a fixed one, or a free one if it flies."
            )

    def _attach(self, joint: p.Joint) -> None:
        link, mount = self.place(joint.parent)
        if joint.moves:
            first, kinds = len(self.freedoms), p.freedom_kinds(joint)
            link = Link(joint, link, mount, link.depth + 1, range(first, first + len(kinds)))
            self.links.append(link)
            mount = Pose()
            qs, vs, accelerations = (p.joint_names(joint, letter) for letter in "qva")
            if "ball" in kinds:
                self.balls[first + len(kinds) - 3] = qs[-4:]
                del qs[-4]
            for names in zip(kinds, qs, vs, accelerations, joint.starts, strict=True):
                self.freedoms.append(Freedom(link, *names))
        link.bodies.append(self.description.find(p.Body, joint.child.body, joint.name))
        self._places[joint.child.body] = link, mount @ self._own_pose(joint.child).inverted()

    def value(self, scalar: Scalar) -> Value:
        return lower(scalar, self._parameter)

    def vector(self, scalars: Iterable[Scalar]) -> Vec:
        return tuple(map(self.value, scalars))

    def _own_pose(self, frame: p.Frame) -> Pose:
        return Pose(self.vector(frame.position), tuple(map(self.vector, frame.rotation)))

    def place(self, frame: p.Frame) -> tuple[Link, Pose]:
        """Return the link that a frame is on, and where."""
        link, pose = self._places[frame.body]
        return link, pose @ self._own_pose(frame)

    def link(self, frame: p.Frame) -> Link:
        return self._places[frame.body][0]

    def index(self, freedom: p.Freedom) -> int:
        joint = self.description.find(p.Joint, freedom.joint, "")
        return self.link(joint.child).freedoms[freedom.index]

    def inertia(self, body: p.Body) -> Mat:
        """Return a body's spatial inertia in the frame of its link."""
        centre = self.place(p.Frame(body.name, body.centre))[1]
        return al.rigid_inertia(
            self.value(body.mass), centre, tuple(map(self.vector, body.inertia))
        )

    def paths(self, a: p.Frame, b: p.Frame) -> tuple[Link, list[Link], list[Link]]:
        """Return the last link that two frames share, and the links from there to each."""
        ends: list[Any] = [self.link(a), self.link(b)]
        sides: tuple[list[Link], list[Link]] = ([], [])
        while ends[0] is not ends[1]:
            deeper = int(ends[1].depth > ends[0].depth)
            sides[deeper].append(ends[deeper])
            ends[deeper] = ends[deeper].parent
        return ends[0], sides[0][::-1], sides[1][::-1]

    def between(self, a: p.Frame, b: p.Frame) -> list[int]:
        """Return the freedoms that move one frame against another."""
        _, first, second = self.paths(a, b)
        return [k for link in first + second for k in link.freedoms]

    def coordinates(self, freedoms: Iterable[int] | None = None) -> list[str]:
        """Return the names of the coordinates of some freedoms, or of all."""
        chosen = range(len(self.freedoms)) if freedoms is None else freedoms
        return [name for k in chosen for name in (*self.balls.get(k, [])[:1], self.freedoms[k].q)]

    def guess(self) -> list[float]:
        """Return the given or guessed start of each freedom."""
        starts = (freedom.start for freedom in self.freedoms)
        return [s.guess if s.q is None else self.description.number(s.q) for s in starts]

    def placed(self, x: Any) -> dict[str, Value]:
        """Return the coordinates for a number for each freedom. A ball's are a rotation vector."""
        q: dict[str, Value] = {f.q: float(each) for f, each in zip(self.freedoms, x, strict=True)}
        for k, names in self.balls.items():
            turned = al.quaternion_of_vector(tuple(map(float, x[k : k + 3])))
            q.update(zip(names, turned, strict=True))
        return q

    def rates(self, q: Mapping[str, Value], v: Mapping[int, Value]) -> dict[str, Value]:
        """Return the rates of the coordinates that go with some speeds."""
        found = {self.freedoms[k].q: speed for k, speed in v.items()}
        for first, names in self.balls.items():
            if any(k in v for k in range(first, first + 3)):
                spin = tuple(v.get(k, 0.0) for k in range(first, first + 3))
                quaternion = tuple(q[name] for name in names)
                found.update(zip(names, al.quaternion_rate(quaternion, spin), strict=True))
        return found


class Posture:
    """The poses for some coordinates. It reads a coordinate when it first needs it."""

    def __init__(self, tree: Tree, q: Mapping[str, Value]) -> None:
        self.tree, self.q = tree, q
        self._joints: dict[Link, tuple[Pose, list[Vec]]] = {}
        self._within: dict[tuple[Link, Link], Pose] = {}

    def local(self, link: Link) -> Pose:
        """Return the pose of a link in its parent."""
        return self._joint(link)[0]

    def columns(self, link: Link) -> list[Vec]:
        """Return the motion that each freedom gives a link at unit speed, in the link's frame."""
        return self._joint(link)[1]

    def _joint(self, link: Link) -> tuple[Pose, list[Vec]]:
        if link not in self._joints:
            rest = Pose()
            columns: list[Vec] = []
            for k, move in reversed(list(zip(link.freedoms, link.joint.moves, strict=False))):
                axis, q = self.tree.vector(move.axis), self.q[self.tree.freedoms[k].q]
                if move.kind == "ball":
                    quaternion = tuple(self.q[name] for name in self.tree.balls[k])
                    own = [row + al.ZERO for row in al.UNIT]
                    step = Pose(axes=al.from_quaternion(quaternion))
                elif move.kind == "R":
                    own = [axis + al.ZERO]
                    step = Pose(axes=al.turn(axis, call("sin", q), call("cos", q)))
                else:
                    own, step = [al.ZERO + axis], Pose(al.scale(axis, q))
                columns[:0] = map(rest.motion_inward, own)
                rest = step @ rest
            self._joints[link] = link.mount @ rest, columns
        return self._joints[link]

    def within(self, base: Link, link: Link) -> Pose:
        """Return the pose of a link in one that carries it."""
        path = []
        while link is not base and (base, link) not in self._within:
            path.append(link)
            assert link.parent
            link = link.parent
        pose = self._within.get((base, link), Pose())
        for step in reversed(path):
            pose = self._within[base, step] = pose @ self.local(step)
        return pose

    def pose(self, frame: p.Frame, base: Link | None = None) -> Pose:
        link, offset = self.tree.place(frame)
        return self.within(base or self.tree.world, link) @ offset

    def link_in_link(self, inner: p.Frame, outer: p.Frame) -> Pose:
        """Return the pose of one frame's link in that of another's."""
        base = self.tree.paths(inner, outer)[0]
        first, second = (self.within(base, self.tree.link(frame)) for frame in (inner, outer))
        return first.relative_to(second)

    def relative(self, frame: p.Frame, to: p.Frame) -> Pose:
        pose = self.link_in_link(frame, to) @ self.tree.place(frame)[1]
        return pose.relative_to(self.tree.place(to)[1])

    def span(self, a: p.Frame, b: p.Frame) -> tuple[Link, Vec]:
        """Return the link that carries two points, and in its axes the way from `a` to `b`."""
        base = self.tree.paths(a, b)[0]
        return base, al.sub(self.pose(b, base).origin, self.pose(a, base).origin)


class Motion:
    """The velocity and the acceleration of each link, in its own frame."""

    def __init__(
        self, posture: Posture, v: Sequence[Value], a: Sequence[Value], lift: Vec = al.ZERO
    ) -> None:
        """`lift` is the acceleration of the world. Against gravity, it stands in for that."""
        self.posture = posture
        tree = posture.tree
        self.velocity = {tree.world: al.STILL}
        self.acceleration = {tree.world: al.ZERO + lift}
        for link in tree.links:
            assert link.parent
            local = posture.local(link)
            velocity = local.motion_inward(self.velocity[link.parent])
            acceleration = local.motion_inward(self.acceleration[link.parent])
            before = velocity  # that of the frame in which the next axis is fixed
            for k, column in zip(link.freedoms, posture.columns(link), strict=True):
                if tree.freedoms[k].kind != "ball" or k in tree.balls:
                    before = velocity
                own = al.scale(column, v[k])
                change = al.add(al.scale(column, a[k]), al.cross_motion(before, own))
                velocity, acceleration = al.add(velocity, own), al.add(acceleration, change)
            self.velocity[link], self.acceleration[link] = velocity, acceleration

    def relative(self, frame: p.Frame, to: p.Frame) -> tuple[Vec, Vec]:
        """Return the velocity and the acceleration of one frame's link, as seen from another's."""
        own, other = self.posture.tree.link(frame), self.posture.tree.link(to)
        pose = self.posture.link_in_link(frame, to)
        carried = pose.motion_inward(self.velocity[other])
        velocity = al.sub(self.velocity[own], carried)
        change = al.sub(self.acceleration[own], pose.motion_inward(self.acceleration[other]))
        return velocity, al.sub(change, al.cross_motion(carried, velocity))
