"""The scene of a rig: those of its models, and the frames, shapes and cameras of its configs."""

from __future__ import annotations

import graphlib
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from om2rt._config.reading import Known, Node, Problems
from om2rt._errors import Error, nearest
from om2rt._rig import motion
from om2rt._rig.plan import Plan
from om2rt._scene import format as scenes
from om2rt._scene import meshes, platform
from om2rt._scene.binding import Binding
from om2rt._scene.format import (
    MOST_PARTS,
    WORLD,
    Z_UP,
    Camera,
    Direction,
    Frame,
    Scene,
    Shape,
    Values,
)
from om2rt._scene.quantities import Quantities, constant
from om2rt._scene.terrain import Terrain

_TURNS = {"rotation": "angles", "matrix": "matrix", "quaternion": "quaternion"}


def compose(plan: Plan, problems: Problems) -> Binding | None:
    """Return what a rig shows in 3D, or None if it has no shape."""
    own: dict[str, Scene] = {}
    for name, module in plan.modules.items():
        with problems.at(module.node.place):
            if module.model and (scene := scenes.read(module.model.path)):
                for variable in scene.variables():
                    module.select(variable)
                own[f"{name}."] = scene
    own |= {f"{module.name}.": platform.scene_of(module) for module in motion.modules_of(plan)}
    if not own and not plan.scene_nodes:
        return None
    composer = _Composer(plan, problems)
    scene = composer.compose(own)
    if not scene.shapes:
        return None

    def is_steady(name: str) -> bool:
        signal = plan.signals[name]
        variable = signal.module.names.get(signal.variable.alias_of or "", signal.variable)
        return scenes.is_steady(variable) if signal.module.model else variable.kind == "parameter"

    return Binding(scene, is_steady, composer.quantities.computed, composer.terrains)


def _alignment(own: Direction, outer: Direction) -> Values:
    """Return the quaternion of the shortest turn that takes one upward direction to another."""
    a, b = (np.array(each) / np.linalg.norm(each) for each in (own, outer))
    if a @ b < 1e-9 - 1:
        return (0.0, *map(float, np.cross(a, np.eye(3)[np.argmin(abs(a))])))
    return (float(1 + a @ b), *map(float, np.cross(a, b)))


class _Composer:
    """A module or an included config is a unit, and is known by the prefix of its names."""

    def __init__(self, plan: Plan, problems: Problems) -> None:
        self._plan, self._problems = plan, problems
        self.quantities = Quantities(plan)
        self.terrains: list[Terrain] = []
        self._scene = Scene()
        self._mounts: dict[str, int] = {}  # by unit: the frame that <place> moves
        self._worlds = {"": WORLD}  # by unit: the frame of its own coordinates
        self._owners: list[str] = []  # the unit of each shape
        self._hidden: list[str] = []
        self._unplaced = [f"{module.name}." for module in motion.modules_of(plan)]  # platforms
        self._links: dict[int, tuple[str, str, Node]] = {}  # frames whose parents are yet names

    def compose(self, own: dict[str, Scene]) -> Scene:
        scene, nodes = self._scene, self._plan.scene_nodes
        ups = {unit: each.up for unit, each in own.items() if unit not in self._unplaced}
        for unit, node in nodes:
            if axis := node["up"]:
                ups[unit] = tuple(
                    (-1.0 if axis[0] == "-" else 1.0) * (axis[-1] == x) for x in "xyz"
                )
        scene.up = self._up("", ups)
        for unit in [*own, *(unit for unit, _ in nodes)]:
            self._add_unit(unit, ups)
        for unit, each in own.items():
            scene.take(each, unit, self._worlds[unit])
            self._owners += [unit] * len(each.shapes)
        for unit, node in nodes:
            if node["ground"] and not unit:
                with self._problems.at(node.place):
                    scene.ground = self._ground(node["ground"])
            if (color := node["ground-color"]) and not unit:
                with self._problems.at(node.place):
                    scene.ground_color = constant("ground-color", self.quantities.color(color, ""))
            self._add_children(node, unit, self._worlds[unit])
        self._link()
        owned = zip(scene.shapes, self._owners, strict=True)
        scene.shapes = [shape for shape, unit in owned if not unit.startswith(tuple(self._hidden))]
        shown = {unit for unit in self._owners if not unit.startswith(tuple(self._hidden))}
        self._line_up(aside=bool(shown - set(self._unplaced)))
        return self._sorted()

    def _line_up(self, aside: bool) -> None:
        """Stand the motion platforms that no <place> has moved side by side."""
        frames, across = self._scene.frames, 0.0
        for unit in self._unplaced:
            (radius,) = motion.values_of(self._plan.modules[unit[:-1]], "baseRadius")
            across += 1.2 * radius * (unit != self._unplaced[0])
            frames[self._mounts[unit]] = Frame(WORLD, (across, 0.0, 0.0), aside=aside)
            by = _alignment(Z_UP, self._scene.up)
            frames[self._worlds[unit]] = replace(frames[self._worlds[unit]], by=by)
            across += 1.2 * radius

    def _up(self, unit: str, ups: dict[str, Direction]) -> Direction:
        """A config that does not say which way is up follows the first of its parts that does."""
        return ups.get(unit) or next((up for n, up in ups.items() if n.startswith(unit)), Z_UP)

    def _add_unit(self, unit: str, ups: dict[str, Direction]) -> None:
        if unit in self._worlds:
            return
        outer = unit[: unit.rfind(".", 0, -1) + 1]
        self._add_unit(outer, ups)
        mount = self._mounts[unit] = self._scene.add_frame(self._worlds[outer])
        by = _alignment(self._up(unit, ups), self._up(outer, ups))
        self._worlds[unit] = self._scene.add_frame(mount, turn="quaternion", by=by, name=unit[:-1])

    def _ground(self, text: str) -> float | str:
        if text.lower() in ("auto", "none"):
            return text.lower()
        try:
            return self.quantities.constants("ground", text, 1)[0]
        except Error:
            raise Error(f"ground takes a height, auto or none, not {text!r:.60}.") from None

    def _add_children(self, around: Node, unit: str, parent: int) -> None:
        scene = self._scene
        for node in (child for child in around.children if child.is_whole):
            frame = None
            with self._problems.at(node.place):
                if len(scene.frames) + len(scene.shapes) > MOST_PARTS:
                    self._problems.add(around.place, f"A scene has at most {MOST_PARTS} parts.")
                    return
                if node.tag == "frame":
                    frame = scene.add_frame(
                        parent, name=unit + node["name"] if node["name"] else ""
                    )
                    self._pose(frame, node, unit)
                elif node.tag == "place":
                    self._place(node, unit)
                elif node.tag == "camera":
                    self._camera(node, unit, parent)
                else:
                    scene.shapes.append(self._shape(node, unit, parent))
                    self._owners.append(unit)
            if frame is not None:
                self._add_children(node, unit, frame)

    def _carry(self, frame: int, node: Node, attribute: str, unit: str) -> None:
        if node[attribute]:
            self._links[frame] = (unit, node[attribute], node)

    def _pose(self, frame: int, node: Node, unit: str) -> None:
        self._carry(frame, node, "on", unit)
        changes: dict[str, Any] = {}
        if node["position"]:
            changes["position"] = self.quantities.read("position", node["position"], 3, unit)
        given = [name for name in _TURNS if node[name]]
        if len(given) > 1:
            raise Error(f"{' and '.join(given)} say the same. Keep one.")
        for name in given:
            turn = changes["turn"] = _TURNS[name]
            changes["by"] = self.quantities.read(name, node[name], scenes.TURNS[turn], unit)
        self._scene.frames[frame] = replace(self._scene.frames[frame], **changes)

    def _place(self, node: Node, unit: str) -> None:
        name = unit + node["module"]
        if name in self._plan.broken:
            raise Known(name)
        if f"{name}." not in self._mounts:
            known = [each[len(unit) : -1] for each in self._mounts if each.startswith(unit)]
            hint = nearest(node["module"], known) or " Put shapes of your own in a <frame>."
            raise Error(f"{name[:200]} is no module or include that has shapes.{hint}")
        self._pose(self._mounts[f"{name}."], node, unit)
        self._hidden += [f"{name}."] * node["hidden"]
        self._unplaced = [each for each in self._unplaced if each != f"{name}."]

    def _camera(self, node: Node, unit: str, parent: int) -> None:
        name, angle = unit + node["name"], node["angle"]
        if any(camera.name == name for camera in self._scene.cameras):
            raise Error(f"Another camera has the name {name[:200]} too. Change one.")
        frame = self._scene.add_frame(parent)
        self._carry(frame, node, "on", unit)
        self._scene.cameras.append(Camera(name, node["kind"], frame))
        if angle is not None and not 1 <= angle <= 150:
            raise Error(f"angle must lie between 1 and 150 degrees, and {angle:g} does not.")
        position, look = (
            self.quantities.constants(key, node[key], 3) if node[key] else ()
            for key in ("position", "look")
        )
        if position and position == look:
            raise Error("The camera looks at its own position. Move one of the two.")
        self._scene.cameras[-1] = Camera(name, node["kind"], frame, position, look, angle or 0.0)

    def _shape(self, node: Node, unit: str, parent: int) -> Shape:
        scene, kind = self._scene, node.tag

        def read(name: str, count: int = 1, spreads: bool = False) -> Values:
            values = self.quantities.read(name, node[name], count, unit, spreads)
            if name != "scale" and any(not isinstance(x, str) and x <= 0 for x in values):
                raise Error(f"{name} must be more than zero.")
            return values

        frame = scene.add_frame(parent)
        self._pose(frame, node, unit)
        shape = Shape(kind, frame, (1.0, 1.0, 1.0), opacity=node.values.get("opacity", 1.0))
        if not 0 <= shape.opacity <= 1:
            raise Error(f"opacity must lie between 0 and 1, and {shape.opacity:g} does not.")
        if color := node.values.get("color"):
            shape = replace(shape, color=self.quantities.color(color, unit))
        match kind:
            case "box":
                return replace(shape, size=read("size", 3, spreads=True))
            case "sphere":
                return replace(shape, size=read("diameter", 3, spreads=True))
            case "torus":
                size = (*read("thickness"), *read("diameter") * 2)
                return replace(shape, size=size, frame=scene.along(frame, node["axis"]))
            case "tyre":
                if not 0 < node["rim"] < 1:
                    raise Error(f"rim must lie between 0 and 1, and {node['rim']:g} does not.")
                shape = replace(shape, extra=float(node["lugs"]), points=(node["rim"],))
                size = (*read("width"), *read("diameter") * 2)
                return replace(shape, size=size, frame=scene.along(frame, node["axis"]))
            case "prism":
                points = self.quantities.points(node["points"], (2,), 3)
                return replace(shape, size=(1.0, *read("width"), 1.0), points=points)
            case "road" if bool(node["of"]) == bool(node["points"]):
                raise Error("<road> takes either points, or the road of a model in of. Give one.")
            case "road" if node["of"]:
                self.terrains.append(Terrain(self._plan, unit + node["of"]))
                return replace(shape, kind="terrain", extra=float(len(self.terrains) - 1))
            case "road":
                points = self.quantities.points(node["points"], (2, 3), 2)
                size = (float(node["smooth"]), *constant("width", read("width")), 1.0)
                return replace(shape, size=size, points=points, extra=float(node["lanes"]))
            case "mesh":
                shape = replace(shape, size=read("scale", 3, True), file=str(node.path("file")))
                return shape if self._plan.request.replays else meshes.completed(shape)
        (diameter,) = read("diameter")
        extra = next((node[key] for key in ("marked", "tip", "turns") if key in node.values), 1)
        length = read("length") if node["length"] else (0.0,)
        size = (*length, diameter, 0.0 if kind == "spring" else diameter)
        return self._stretched(replace(shape, size=size, extra=float(extra)), node, unit, parent)

    def _stretched(self, shape: Shape, node: Node, unit: str, parent: int) -> Shape:
        """Lay a long shape along its axis, along a vector or toward a point."""
        scene, vector = self._scene, node.values.get("vector")
        if vector and (node["to"] or node["to-on"]):
            raise Error("An arrow has a vector, or a point that it goes to. Keep one.")
        if vector:
            components = self.quantities.read("vector", vector, 3, unit)
            end = scene.add_frame(shape.frame, components, scale=node["scale"])
        elif node["to"] or node["to-on"]:
            end = scene.add_frame(
                parent, self.quantities.read("to", node["to"] or "0 0 0", 3, unit)
            )
            self._carry(end, node, "to-on" if node["to-on"] else "on", unit)
        elif node["length"] and "axis" in node.values:
            return replace(shape, frame=scene.along(shape.frame, node["axis"]))
        else:
            other = "length" if "axis" in node.values else "vector"
            raise Error(f"<{node.tag}> needs the attribute {other}, to or to-on.")
        aimed = scene.aimed(shape.frame, end)
        return replace(shape, frame=aimed, centred=False, reaches=not node["length"])

    def _link(self) -> None:
        frames, named = self._scene.frames, {"world": WORLD}
        for number, frame in enumerate(frames):
            if frame.name and named.setdefault(frame.name, number) != number:
                problem = f"Two frames or modules have the name {frame.name}. Change one."
                self._problems.add(self._plan.place, problem)
        for number, (unit, name, node) in self._links.items():
            with self._problems.at(node.place):
                parent = self._worlds[unit] if name == "world" else named.get(unit + name)
                if parent is None:
                    parent = named[unit + name] = self._connector(unit + name, named)
                frames[number] = replace(frames[number], parent=parent)

    def _connector(self, name: str, named: dict[str, int]) -> int:
        """Return a frame for a connector of the standard library's MultiBody."""
        try:
            position = [signal.name for signal in self._plan.select(f"{name}.r_0")[0]]
            to_body = [signal.name for signal in self._plan.select(f"{name}.R.T")[0]]
            by = tuple(to_body[3 * column + row] for row in range(3) for column in range(3))
        except Known:
            raise
        except (Error, IndexError):
            hint = nearest(name, named) or f" There are {', '.join([*named][:12])}."
            raise Error(f"There is no frame or body {name[:200]}.{hint}") from None
        world = self._worlds.get(f"{self._plan.split(name)[0].name}.", WORLD)
        return self._scene.add_frame(world, tuple(position[:3]), turn="matrix", by=by, name=name)

    def _sorted(self) -> Scene:
        frames = self._scene.frames

        def needs(number: int) -> Iterator[int]:
            return (n for n in (frames[number].parent, frames[number].target) if n != WORLD)

        try:
            order = graphlib.TopologicalSorter({n: needs(n) for n in range(len(frames))})
            return self._scene.reordered(list(order.static_order()))
        except graphlib.CycleError as error:
            _, name, node = next(self._links[n] for n in error.args[1] if n in self._links)
            self._problems.add(node.place, f"It cannot be on {name}, which it carries itself.")
            return Scene()
