"""A robot's URDF file as a mechanism."""

from __future__ import annotations

import math
import os
import re
import unicodedata
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal

import numpy as np

from om2rt._errors import Error, nearest
from om2rt._files.atomic import StrPath
from om2rt._files.signals import Floats
from om2rt._mbs import given, urdf_loads
from om2rt._mbs import parts as p
from om2rt._mbs.mechanism import Mechanism
from om2rt._mbs.urdf_file import Element, UrdfFile
from om2rt._mbs.urdf_loads import Mechanics

MOST_LINKS = 5000
_MESHES = (".stl", ".obj", ".dae")

_SINGLE = {"revolute": "R", "continuous": "R", "prismatic": "T"}
_TYPES = (*_SINGLE, "fixed", "floating", "planar", "spherical")
_DRIVES = ("input", "flange", None)
_DUST = 1e-15  # kg m2 for each kg: what rounding has left of a point mass's inertia
_NONE = [0.0, 0.0, 0.0]


def load_urdf(
    path: StrPath,
    *,
    floating: bool = False,
    drives: Literal["input", "flange"] | None = "input",
    stops: bool = True,
    mend_inertias: bool = False,
    packages: Mapping[str, StrPath] | None = None,
) -> Mechanism:
    """Read a robot. docs/urdf.md says what becomes of each element.

    Its root is fixed to the world, unless it is `floating`. Each joint that can be driven gets an
    input JOINT_effort, a flange JOINT_flange, or neither. `stops` keeps joints within their limits.
    `mend_inertias` raises principal moments that no body can have, which are otherwise refused.
    `packages` gives the folders of package:// names that are not found by themselves.
    """
    if drives not in _DRIVES:
        raise Error(f'drives must be "input", "flange" or None, not {drives!r:.60}.')
    if not isinstance(packages, Mapping | None):
        raise Error('packages must map names to folders, as in {"arm_description": "../arm"}.')
    robot = _Robot(UrdfFile(path, packages or {}), Path(path).stem, mend_inertias)
    robot.add_tree(floating)
    if robot.mended:
        warnings.warn(f"The inertia was mended for {', '.join(robot.mended)}.", stacklevel=2)
    robot.add_loads(drives, stops)
    robot.add_shapes()
    return robot.mechanism


def _identifier(name: str, kind: str) -> str:
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    plain = re.sub(r"[^A-Za-z0-9_]+", "_", plain)[:70]
    is_usable = plain[:1].isalpha() and plain not in ("time", p.WORLD) and plain[:4] != "mbs_"
    return plain if is_usable else f"{kind}_{plain.lstrip('_')}".rstrip("_")


class _Robot:
    def __init__(self, file: UrdfFile, stem: str, mends: bool) -> None:
        self._file = file
        self.mended: list[str] | None = [] if mends else None
        self.mechanism = Mechanism(_identifier(file.robot.get("name") or stem, "Robot"))
        self._links, self._joints = self._by_name("link"), self._by_name("joint")
        if not 1 <= len(self._links) <= MOST_LINKS:
            problem = (
                f"A robot needs from 1 to {MOST_LINKS} links, and this has {len(self._links)}."
            )
            raise file.error(file.robot, problem)
        # Names that need no change keep them, and the joints' come first.
        self._taken: set[str] = set()
        self._names: dict[tuple[str, str], str] = {}
        keys = [*(("joint", n) for n in self._joints), *(("link", n) for n in self._links)]
        for kind, name in sorted(keys, key=lambda key: _identifier(key[1], key[0]) != key[1]):
            self._names[kind, name] = self._unique(_identifier(name, kind), f"_{kind}")
        self._frames: dict[str, p.Frame] = {}  # by the file's names, as are these:
        self._single: dict[str, tuple[p.Joint, Mechanics]] = {}

    def _by_name(self, tag: str) -> dict[str, Element]:
        found: dict[str, Element] = {}
        for element in self._file.robot.iterchildren(tag):
            name = self._file.text(element, "name")
            if (first := found.setdefault(name, element)) is not element:
                problem = f"Line {first.sourceline} has a {tag} named {name[:100]} too. Rename one."
                raise self._file.error(element, problem)
        return found

    def _unique(self, name: str, suffix: str = "") -> str:
        numbered = (f"{name}{suffix}{n if n > 1 else ''}" for n in range(1, 10**6))
        free = (
            name if name not in self._taken else next(n for n in numbered if n not in self._taken)
        )
        self._taken.add(free)
        return free

    def _origin(self, frame: p.Frame, element: Element) -> p.Frame:
        origin = element.find("origin")
        roll, pitch, yaw = self._file.numbers(origin, "rpy", 3, _NONE)
        turned = given.rotation("z", yaw, "y", pitch, "x", roll)
        return frame.frame(self._file.numbers(origin, "xyz", 3, _NONE), turned)

    # Links and joints

    def _end(self, joint: Element, tag: str) -> str:
        element = self._file.child(joint, tag)
        if (name := self._file.text(element, "link")) not in self._links and name != p.WORLD:
            hint = nearest(name, self._links) or " Add it."
            raise self._file.error(element, f"There is no link {name[:100]}.{hint}")
        return name

    def _tree(self) -> tuple[str, list[str]]:
        """Return the root link, and the joints, each after those that carry it."""
        file, carriers = self._file, dict[str, str]()
        below: dict[str, list[str]] = {}
        for name, joint in self._joints.items():
            below.setdefault(self._end(joint, "parent"), []).append(name)
            if (first := carriers.setdefault(child := self._end(joint, "child"), name)) != name:
                problem = (
                    f"The link {child} is the child of both {first} and {name}, and URDF is a tree."
                )
                raise file.error(joint, f"{problem} Remove one, and close the loop with loop().")
        roots = [name for name in dict.fromkeys([*self._links, *below]) if name not in carriers]
        if len(roots) > 1:
            element = self._links.get(roots[1], file.robot)
            raise file.error(
                element, f"No joints join the links {roots[0]} and {roots[1]}. Add one."
            )
        order: list[str] = []
        pending = below.get(roots[0], [])[::-1] if roots else []
        while pending:
            order.append(pending.pop())
            pending += below.get(self._end(self._joints[order[-1]], "child"), [])[::-1]
        for name in sorted(self._joints.keys() - order):
            problem = (
                f"The joint {name} is in or on a ring of links that nothing holds. Open the ring."
            )
            raise file.error(self._joints[name], problem)
        return roots[0], order

    def add_tree(self, floating: bool) -> None:
        mechanism, (root, order) = self.mechanism, self._tree()
        if root == p.WORLD and floating:
            raise Error("The robot's root is the world, which cannot float. Use a floating joint.")
        if root == p.WORLD:
            self._frames[root] = mechanism.world
        else:
            join = mechanism.free if floating else mechanism.fixed
            join(self._unique("root", "_joint"), mechanism.world, self._add_link(root))
        for name in order:
            with self._file.at(self._joints[name]):
                self._add_joint(name, self._joints[name])
        for name, element in self._joints.items():
            if name in self._single and (mimic := element.find("mimic")) is not None:
                with self._file.at(mimic):
                    self._add_mimic(name)

    def _add_link(self, name: str) -> p.Frame:
        file, own = self._file, self._names["link", name]
        if (inertial := self._links[name].find("inertial")) is None:
            self.mechanism.body(own)
        else:
            mass, tensor = (
                file.number(file.child(inertial, "mass"), "value"),
                inertial.find("inertia"),
            )
            keys = ("ixx", "iyy", "izz", "ixy", "ixz", "iyz")
            moments = [
                file.number(tensor, k, None if k in keys[:3] and tensor is not None else 0)
                for k in keys
            ]
            with file.at(inertial):
                centre = self._origin(p.Frame(own), inertial)
                axes: Floats = np.array(centre.rotation)
                inertia = axes @ np.array(given.inertia(moments, "The inertia")) @ axes.T
                inertia = (inertia + inertia.T) / 2 * (abs(inertia).max() > _DUST * mass)
                self._add_body(own, mass, centre.position, inertia)
        self._frames[name] = p.Frame(own)
        return self._frames[name]

    def _add_body(self, name: str, mass: float, centre: given.Vector, inertia: Floats) -> None:
        try:
            self.mechanism.body(name, mass, centre, inertia)
        except Error as error:
            if mass < 0:
                raise
            if self.mended is None:
                raise Error(
                    f"{error} load_urdf with mend_inertias=True raises such moments."
                ) from None
            moments, axes = np.linalg.eigh(inertia)
            moments = np.maximum(moments, 0)
            moments[:2] += max(0, moments[2] - moments[:2].sum()) / 2
            self.mechanism.body(name, mass, centre, axes * moments @ axes.T)
            self.mended.append(name)

    def _add_joint(self, name: str, element: Element) -> None:
        file, own = self._file, self._names["joint", name]
        if (kind := file.text(element, "type")) not in _TYPES:
            hint = nearest(kind, _TYPES) or f" There are {', '.join(_TYPES)}."
            raise Error(f"There is no type of joint {kind[:60]}.{hint}")
        if self._end(element, "child") not in self._links:
            raise Error("The world cannot be a joint's child. Swap the parent and the child.")
        parent = self._origin(self._frames[self._end(element, "parent")], element)
        child = self._add_link(self._end(element, "child"))
        if kind not in (*_SINGLE, "planar"):
            moves = {"fixed": "", "floating": "Tx Ty Tz ball", "spherical": "ball"}[kind]
            self.mechanism.joint(own, parent, child, moves)
            return
        written = file.numbers(element.find("axis"), "xyz", 3, [1.0, 0.0, 0.0])
        axis = np.array(given.axis(written, f"The axis of {name}"))
        if kind == "planar":
            first = np.eye(3)[(np.argmax(abs(axis)) + 1) % 3]
            first = first - (first @ axis) * axis
            plane = [("T", first), ("T", np.cross(axis, first)), ("R", axis)]
            self.mechanism.joint(own, parent, child, plane)
            return
        mechanics = self._mechanics(element, kind)
        starts: dict[str, Any] = {"limits": mechanics.limits}
        if mechanics.limits and element.find("mimic") is None:
            starts["q"] = float(np.clip(0.0, *mechanics.limits)) or None
        joint = self.mechanism.joint(own, parent, child, [(_SINGLE[kind], axis)], **starts)
        self._single[name] = joint, mechanics

    def _mechanics(self, joint: Element, kind: str) -> Mechanics:
        file, limit, dynamics = self._file, joint.find("limit"), joint.find("dynamics")
        low, high = (
            (0, 0) if kind == "continuous" else (file.bound(limit, e) for e in ("lower", "upper"))
        )
        if low > high:
            raise Error(f"The lower limit, {low:g}, is above the upper one, {high:g}. Swap them.")
        if math.isinf(low) and math.isinf(high):
            low = high = 0
        if math.isinf(low) or math.isinf(high):
            raise Error("One limit is infinite. Give a number that the joint does not reach.")
        damping, friction = (file.number(dynamics, key, 0) for key in ("damping", "friction"))
        if min(damping, friction) < 0:
            raise Error("Damping and friction cannot be negative. Correct <dynamics>.")
        # Exporters write zeros, or an effort of -1, for limits that were not given.
        effort = most if 0 < (most := file.bound(limit, "effort")) < math.inf else 0.0
        return Mechanics((low, high) if low < high else None, effort, damping, friction)

    def _add_mimic(self, name: str) -> None:
        file, leader, factor, offset, seen = self._file, name, 1.0, 0.0, {name}
        while (mimic := self._joints[leader].find("mimic")) is not None:
            offset += factor * file.number(mimic, "offset", 0)
            factor *= file.number(mimic, "multiplier", 1)
            if (leader := file.text(mimic, "joint")) not in self._single:
                hint = nearest(leader, self._single) or " Name a revolute or a prismatic one."
                raise file.error(mimic, f"There is no joint {leader[:100]} to mimic.{hint}")
            if leader in seen:
                raise Error(f"The joint {leader} mimics itself in the end. Let one joint be free.")
            seen.add(leader)
        follower, value = self._single[name][0], factor * self._single[leader][0].q + offset
        self.mechanism.transmission(self._unique(f"{follower.name}_mimic"), follower, value)

    # Loads

    def add_loads(self, drives: str | None, stops: bool) -> None:
        inertias = urdf_loads.felt_inertias(self.mechanism._data)
        for name, (joint, mechanics) in self._single.items():
            is_free = self._joints[name].find("mimic") is None
            inertia = inertias.get(joint.name, 0.0)
            with self._file.at(self._joints[name]):
                loads = self._loads(
                    joint, mechanics, inertia, drives if is_free else None, stops and is_free
                )
                for load in loads:
                    self.mechanism.joint_load(joint, load)

    def _loads(
        self, joint: p.Joint, mechanics: Mechanics, inertia: float, drive: str | None, stops: bool
    ) -> Iterator[Any]:
        mechanism = self.mechanism
        effort, way = ("N", "m") if joint.moves[0].kind == "T" else ("N.m", "rad")

        def parameter(word: str, value: float, unit: str, meaning: str) -> Any:
            name = self._unique(f"{joint.name}_{word}")
            return mechanism.parameter(name, value, unit, f"{meaning} of {joint.name}")

        if drive == "input":
            name = self._unique(f"{joint.name}_effort")
            mechanism._data.add(
                p.Input(name, effort, f"Drives {joint.name}", nominal=mechanics.effort)
            )
            yield urdf_loads.limited(mechanism[name], mechanics.effort)
        elif drive == "flange":
            mechanism.flange(self._unique(f"{joint.name}_flange"), joint)
        if mechanics.damping:
            yield -parameter("damping", mechanics.damping, f"{effort}.s/{way}", "Damping") * joint.v
        if mechanics.friction:
            force = parameter("friction", mechanics.friction, effort, "Dry friction")
            yield urdf_loads.friction(joint, force, mechanics.friction, inertia)
        if stops and mechanics.limits and inertia:
            value, unit = urdf_loads.stop_stiffness(inertia), f"{effort}/{way}"
            stiffness = parameter("stop", value, unit, "Stiffness of the end stops")
            yield urdf_loads.stops(joint, mechanics.limits, stiffness)

    # Shapes

    def add_shapes(self) -> None:
        file, robot = self._file, self._file.robot
        colours = {
            material.get("name"): material.find("color")
            for material in reversed(
                [*robot.iterfind("material"), *robot.iterfind("link/visual/material")]
            )
            if material.find("color") is not None
        }
        tag = "visual" if robot.find("link/visual") is not None else "collision"
        lost: list[str] = []
        for name, link in self._links.items():
            for visual in link.iterchildren(tag):
                if (colour := visual.find("material/color")) is None:
                    named = visual.find("material")
                    colour = None if named is None else colours.get(named.get("name"))
                rgba = None if colour is None else np.clip(file.numbers(colour, "rgba", 4), 0, 1)
                with file.at(visual):
                    lost += self._add_shape(visual, self._origin(self._frames[name], visual), rgba)
        if lost:
            more = f", nor can {len(lost) - 1} more" if len(lost) > 1 else ""
            warnings.warn(
                f"The mesh {lost[0][:300]} cannot be shown{more}. A mesh must be an STL, OBJ or "
                "DAE "
                "file. For a package that lies elsewhere, set ROS_PACKAGE_PATH.",
                stacklevel=3,
            )

    def _add_shape(self, visual: Element, frame: p.Frame, rgba: Any) -> list[str]:
        """Return the name of a mesh that is not found."""
        file, geometry = self._file, self._file.child(visual, "geometry")
        if (form := geometry.find("*")) is None:
            raise file.error(
                geometry, "<geometry> needs a box, a cylinder, a sphere or a mesh in it."
            )

        def add(kind: str, size: Any, along: float = 0, **more: Any) -> None:
            self.mechanism.shape(kind, frame.frame((0, 0, along)), size, colour=rgba, **more)

        if form.tag == "box":
            add("box", file.numbers(form, "size", 3))
        elif form.tag == "sphere":
            add("sphere", file.number(form, "radius"))
        elif form.tag in ("cylinder", "capsule"):
            radius, length = file.number(form, "radius"), file.number(form, "length")
            add("cylinder", (radius, length))
            for end in (-length / 2, length / 2) if form.tag == "capsule" else ():
                add("sphere", radius, end)
        elif form.tag == "mesh":
            path, count = (
                file.mesh(form),
                3 if re.search(r"\S[\s,]+\S", form.get("scale", "")) else 1,
            )
            if path.suffix.lower() in _MESHES:
                add("mesh", file.numbers(form, "scale", count, [1.0]), file=path)
            if path.suffix.lower() not in _MESHES or not os.path.isfile(path):
                return [file.text(form, "filename")]
        else:
            problem = f"There is no geometry <{form.tag[:60]}>. Use box, cylinder, sphere or mesh."
            raise file.error(form, problem)
        return []
