"""A scene: frames that variables move, and the shapes and the cameras on them.

Each number in a scene is a constant or the name of a variable. A built model keeps its scene in
`scene.json`, beside copies of its meshes. web/src/scene/types.ts has the same terms.
"""

from __future__ import annotations

import dataclasses
import json
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

from om2rt._description import Variable
from om2rt._errors import Error

FILE_NAME = "scene.json"
FORMAT = 1
CARRIER = "om2rtScene"  # the parameter of a Modelica class whose description is a scene
WORLD = -1  # in the place of a frame's number
MOST_PARTS = 50_000  # frames, shapes and cameras together

Value = float | str
Values = tuple[Value, ...]
Direction = tuple[float, ...]

USUAL_CAMERAS = ("Orbit", "Follow", "Driver")  # which a page adds to a scene's own
ZERO: Values = (0.0, 0.0, 0.0)
Z_UP: Direction = (0.0, 0.0, 1.0)

# How a frame is turned in its parent, with the count of the numbers that say so.
TURNS = {
    "none": 0,
    "matrix": 9,  # by rows; its columns are the frame's axes
    "angles": 3,  # about the parent's x, then its y, then its z
    "quaternion": 4,  # w, x, y, z
    "axes": 6,  # the x axis, and a vector on the side of the y axis
    "like": 0,  # it has the axes of the frame `target`
    "toward": 0,  # the x axis points at the origin of the frame `target`
}
# A shape's `size` is its extent along x, y and z, and those that are round are so about x.
KINDS = (
    "box",
    "sphere",
    "cylinder",  # with `extra` above zero, it has a mark that shows it turning
    "cone",  # `extra` is its far diameter over its near one
    "pipe",  # `extra` is its inner diameter over its outer one
    "beam",  # a box with round ends
    "gearwheel",  # `extra` is the number of teeth
    "spring",  # `extra` is the number of turns, and the size along z is that of the wire
    "arrow",  # `extra` is the number of heads
    "torus",
    "tyre",  # `extra` is the number of lugs, and `points` has its inner diameter over its outer one
    "prism",  # `points` are its outline in x and z, and it has a size along y alone
    "road",  # `points` are its middle line, smoothed unless its size along x is 0; `extra` lanes
    "terrain",  # of a rig alone; a page gets a grid of corners in `points`, with `extra` columns
    "mesh",  # its size is a scale
)


@dataclass(frozen=True)
class Frame:
    """Its parent and its target come before it."""

    parent: int = WORLD
    position: Values = ZERO
    turn: str = "none"
    by: Values = ()
    target: int = WORLD
    scale: float = 1.0  # of the position
    name: str = ""
    aside: bool = False  # what it carries is shown in a corner of the view


@dataclass(frozen=True)
class Shape:
    kind: str
    frame: int
    size: Values
    color: Values = (0.55, 0.6, 0.68)  # in units of `full`
    full: float = 1.0
    opacity: float = 1.0
    extra: Value = 0.0
    centred: bool = True  # or else it begins at the origin, and extends along x
    reaches: bool = False  # its length is the distance to its frame's target
    points: tuple[float, ...] = ()
    file: str = ""
    colors: dict[str, list[float]] = field(default_factory=dict)  # of a mesh's own materials
    name: str = ""


@dataclass(frozen=True)
class Camera:
    """Its position and the point that it looks at are in its frame. Without them it finds some."""

    name: str
    kind: str  # "orbit", "follow" or "eye"
    frame: int = WORLD
    position: Direction = ()
    look: Direction = ()
    angle: float = 0.0  # of view, from the top to the bottom, in degrees


_Part = TypeVar("_Part", Frame, Shape, Camera)


@dataclass
class Scene:
    frames: list[Frame] = field(default_factory=list)
    shapes: list[Shape] = field(default_factory=list)
    cameras: list[Camera] = field(default_factory=list)
    up: Direction = Z_UP
    ground: float | str = "auto"  # a height, "auto" or "none"
    ground_color: Direction = ()  # which only a config gives

    def add_frame(self, parent: int, position: Values = ZERO, **more: Any) -> int:
        """Add a frame, and return its number."""
        self.frames.append(Frame(parent, position, **more))
        return len(self.frames) - 1

    def along(self, frame: int, axis: str) -> int:
        """Return a frame whose x axis is the x, the y or the z axis of another."""
        turned = {"y": (0.0, 1.0, 0.0, 0.0, 0.0, 1.0), "z": (0.0, 0.0, 1.0, 1.0, 0.0, 0.0)}
        return self.add_frame(frame, turn="axes", by=turned[axis]) if axis in turned else frame

    def aimed(self, start: int, end: int) -> int:
        """Return a frame at the origin of one, whose x axis points at that of another."""
        return self.add_frame(start, turn="toward", target=end)

    def renamed(self, new: Callable[[str], Value]) -> Scene:
        """Return a copy with other names, or with numbers, for its variables."""

        def each(values: Values) -> Values:
            return tuple(new(value) if isinstance(value, str) else value for value in values)

        frames = [replace(f, position=each(f.position), by=each(f.by)) for f in self.frames]
        shapes = [
            replace(s, size=each(s.size), color=each(s.color), extra=each((s.extra,))[0])
            for s in self.shapes
        ]
        return replace(self, frames=frames, shapes=shapes, cameras=list(self.cameras))

    def variables(self) -> list[str]:
        """Return the names that it uses, once each."""
        return list(dict.fromkeys(value for value in self._values() if isinstance(value, str)))

    def _values(self) -> Iterator[Value]:
        for frame in self.frames:
            yield from (*frame.position, *frame.by)
        for shape in self.shapes:
            yield from (*shape.size, *shape.color, shape.extra)

    def take(self, other: Scene, prefix: str = "", parent: int = WORLD) -> None:
        """Add another scene, with its world at a frame and a prefix to all of its names."""
        first, other = len(self.frames), other.renamed(lambda name: prefix + name)
        self._append(other, lambda frame: parent if frame == WORLD else first + frame, prefix)

    def _append(self, other: Scene, moved: Callable[[int], int], prefix: str = "") -> None:
        self.frames += [
            replace(
                f, parent=moved(f.parent), target=moved(f.target), name=f.name and prefix + f.name
            )
            for f in other.frames
        ]
        self.shapes += [
            replace(s, frame=moved(s.frame), name=s.name and prefix + s.name) for s in other.shapes
        ]
        self.cameras += [replace(c, frame=moved(c.frame)) for c in other.cameras]

    def reordered(self, order: list[int]) -> Scene:
        """Return a copy whose frames are those with these numbers."""
        numbers = {WORLD: WORLD} | {old: new for new, old in enumerate(order)}
        copy = replace(self, frames=[], shapes=[], cameras=[])
        copy._append(replace(self, frames=[self.frames[i] for i in order]), numbers.__getitem__)
        return copy


def dumps(scene: Scene) -> str:
    """Return a scene as JSON, without what is as by default."""
    parts = {key: list(map(_row, getattr(scene, key))) for key in ("frames", "shapes", "cameras")}
    document = {"format": FORMAT, "up": scene.up, "ground": scene.ground, **parts}
    return json.dumps(document, separators=(",", ":"), allow_nan=False)


def _row(part: Frame | Shape | Camera) -> dict[str, Any]:
    pairs = ((f.name, getattr(part, f.name), f.default) for f in dataclasses.fields(part))
    return {name: value for name, value, default in pairs if value not in (default, {})}


def loads(text: str | bytes, origin: object, remedy: str) -> Scene:
    """Read a scene. `origin` and `remedy` are for the errors."""
    try:
        document = json.loads(text)
        if (version := document["format"]) != FORMAT:
            raise Error(
                f"{origin} has scene format {version!s:.20}, and this om2rt reads format {FORMAT}. "
                "Upgrade om2rt."
            )
        scene = Scene(
            [_part(Frame, row) for row in document["frames"]],
            [_part(Shape, row) for row in document["shapes"]],
            [_part(Camera, row) for row in document["cameras"]],
            tuple(map(float, document["up"])),
            document["ground"],
        )
        _check(scene)
    except (
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        ArithmeticError,
        RecursionError,
    ) as e:
        raise Error(f"{origin} is damaged ({e!s:.100}). {remedy}") from None
    return scene


def _part(kind: type[_Part], row: dict[str, Any]) -> _Part:
    fields: dict[str, Any] = {k: tuple(x) if isinstance(x, list) else x for k, x in row.items()}
    return kind(**fields)


def _check(scene: Scene) -> None:
    def demand(holds: bool, what: str) -> None:
        if not holds:
            raise ValueError(what)

    count = len(scene.frames)
    demand(count + len(scene.shapes) + len(scene.cameras) <= MOST_PARTS, "it is too large")
    demand(len(scene.up) == 3 and 0 < math.hypot(*scene.up) < math.inf, "no direction is up")
    for number, frame in enumerate(scene.frames):
        known = range(WORLD, number)
        demand(frame.parent in known and frame.target in known, "its frames are out of order")
        demand((len(frame.position), len(frame.by)) == (3, TURNS[frame.turn]), "a frame's numbers")
        demand(isinstance(frame.name, str), "a frame's name")
    for shape in scene.shapes:
        demand(
            shape.kind in KINDS and shape.frame in range(WORLD, count), "a shape's kind or frame"
        )
        demand(len(shape.size) == len(shape.color) == 3, "a shape's numbers")
        demand(isinstance(shape.name, str) and isinstance(shape.file, str), "a shape's name")
    demand(all(c.frame in range(WORLD, count) for c in scene.cameras), "a camera's frame")
    demand(all(isinstance(v, str) or math.isfinite(v) for v in scene._values()), "not a number")


def is_steady(variable: Variable) -> bool:
    """Tell whether a model's variable, which is no alias, follows from parameters alone."""
    is_computed = variable.kind == "algebraic" and not variable.discrete
    return variable.kind == "parameter" or (is_computed and variable._storage.stage == "held")


def has_scene(module: Path) -> bool:
    return (module / FILE_NAME).is_file()


def read(module: Path) -> Scene | None:
    """Return the scene of a built module, if it has one, with the whole paths of its meshes."""
    path, remedy = module / FILE_NAME, "Build the model again."
    try:
        scene = loads(path.read_bytes(), path, remedy)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise Error(f"Cannot read {path}: {error.strerror}. {remedy}") from None
    for number, shape in enumerate(scene.shapes):
        if shape.file:
            file = (module / shape.file).resolve()
            if not file.is_relative_to(module.resolve()):
                raise Error(f"{path} names a mesh outside its module. {remedy}")
            scene.shapes[number] = replace(shape, file=str(file))
    return scene
