"""What a mechanism consists of, as plain data that knows no formalism.

Parts refer to each other by name. Lengths are in metres and angles in radians.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from om2rt._mbs import given
from om2rt._mbs.expressions import Scalar, symbol
from om2rt._mbs.given import IDENTITY, ORIGIN, Matrix, Vector

WORLD = "world"

SensorKind: TypeAlias = Literal[
    "position",
    "velocity",
    "acceleration",
    "rotation",
    "angles",
    "quaternion",
    "angular_velocity",
    "angular_acceleration",
    "distance",
    "distance_rate",
    "force",
    "torque",
    "energy",
    "kinetic_energy",
    "potential_energy",
    "centre_of_mass",
]
# The unit and the size of each kind.
SENSORS: dict[str, tuple[str, tuple[int, ...]]] = {
    "position": ("m", (3,)),
    "velocity": ("m/s", (3,)),
    "acceleration": ("m/s2", (3,)),
    "rotation": ("1", (3, 3)),
    "angles": ("rad", (3,)),
    "quaternion": ("1", (4,)),
    "angular_velocity": ("rad/s", (3,)),
    "angular_acceleration": ("rad/s2", (3,)),
    "distance": ("m", ()),
    "distance_rate": ("m/s", ()),
    "force": ("N", (3,)),
    "torque": ("N.m", (3,)),
    "energy": ("J", ()),
    "kinetic_energy": ("J", ()),
    "potential_energy": ("J", ()),
    "centre_of_mass": ("m", (3,)),
}
LoopKind: TypeAlias = Literal[
    "spherical", "revolute", "prismatic", "cylindrical", "universal", "planar", "fixed", "rod"
]
ShapeKind: TypeAlias = Literal["box", "cylinder", "sphere", "spring", "arrow", "mesh"]


def elements(name: str, size: tuple[int, ...]) -> list[str]:
    """Return the names of a variable's scalars, by rows, as Modelica writes them."""
    if len(size) == 2:
        return [f"{name}[{i + 1},{j + 1}]" for i in range(size[0]) for j in range(size[1])]
    return [f"{name}[{i + 1}]" for i in range(size[0])] if size else [name]


@dataclass(frozen=True)
class Parameter:
    name: str
    value: Scalar  # a number is in `unit`; an expression, like every symbol, is in SI units
    unit: str = ""
    description: str = ""


@dataclass(frozen=True)
class Input:
    name: str
    unit: str = ""
    description: str = ""
    size: int = 0  # of a vector, or zero for a scalar
    nominal: float = 0.0  # how far its slider goes, or zero


@dataclass(frozen=True)
class Frame:
    """A point and axes that are fixed to a body. The columns of `rotation` are the axes."""

    body: str
    position: Vector = ORIGIN
    rotation: Matrix = IDENTITY

    def frame(self, position: Any = ORIGIN, rotation: Any = IDENTITY) -> Frame:
        """Return a frame that is given in this one."""
        what = f"of a frame on {self.body}"
        offset = given.turned(self.rotation, given.vector(position, f"The position {what}"))
        return Frame(
            self.body,
            given.vector([a + b for a, b in zip(self.position, offset, strict=True)], what),
            given.product(self.rotation, given.matrix(rotation, f"The rotation {what}")),
        )


@dataclass(frozen=True)
class Body:
    """A rigid body. Where a frame is wanted, it stands for its own."""

    name: str
    mass: Scalar = 0.0
    centre: Vector = ORIGIN
    inertia: Matrix = (ORIGIN, ORIGIN, ORIGIN)  # about the centre, in the body's axes

    def frame(self, position: Any = ORIGIN, rotation: Any = IDENTITY) -> Frame:
        """Return a frame on the body."""
        return Frame(self.name).frame(position, rotation)


@dataclass(frozen=True)
class Move:
    """A translation along an axis, a rotation about one, or any rotation about a point."""

    kind: Literal["T", "R", "ball"]
    axis: Vector = ORIGIN  # in the frame that the moves before it have reached


@dataclass(frozen=True)
class Start:
    """The start of one freedom. A ball's three are a rotation vector and an angular velocity."""

    q: Scalar | None = None  # kept when loops are closed
    v: Scalar | None = None
    guess: float = 0.0  # for `q`, which loops may change
    limits: tuple[float, float] | None = None  # of its slider


@dataclass(frozen=True)
class Joint:
    """A sequence of moves that takes the parent's frame to the child's."""

    name: str
    parent: Frame
    child: Frame
    moves: tuple[Move, ...] = ()
    starts: tuple[Start, ...] = ()  # one for each freedom

    @property
    def q(self) -> Any:
        """The symbol of its coordinate, or a tuple of them. A ball has a quaternion."""
        return self._symbols("q")

    @property
    def v(self) -> Any:
        """The symbol of its speed, or a tuple of them."""
        return self._symbols("v")

    @property
    def a(self) -> Any:
        """The symbol of its acceleration, or a tuple of them."""
        return self._symbols("a")

    def _symbols(self, letter: str) -> Any:
        symbols = tuple(map(symbol, joint_names(self, letter)))
        return symbols[0] if len(symbols) == 1 else symbols


def freedom_kinds(joint: Joint) -> list[str]:
    """Return the kind of move that each freedom belongs to."""
    return [move.kind for move in joint.moves for _ in range(3 if move.kind == "ball" else 1)]


def joint_names(joint: Joint, letter: str) -> list[str]:
    kinds = freedom_kinds(joint)
    count = len(kinds) + (letter == "q" and "ball" in kinds)
    return elements(f"{joint.name}.{letter}", () if count == 1 else (count,))


@dataclass(frozen=True)
class Freedom:
    joint: str
    index: int = 0


@dataclass(frozen=True)
class Line:
    """The distance between two points, as a coordinate."""

    a: Frame
    b: Frame


@dataclass(frozen=True)
class Effort:
    """A force or torque that drives a coordinate up."""

    along: Freedom | Line
    value: Scalar


@dataclass(frozen=True)
class Load:
    """A force or a torque by its components."""

    kind: Literal["force", "torque"]
    at: Frame
    value: Vector
    axes: Frame = Frame(WORLD)
    reaction: str = WORLD  # the body that bears the opposite load, on the same line


@dataclass(frozen=True)
class Spring:
    """The tension `elastic + viscous`, in the symbols NAME.x (extension) and NAME.v (its rate)."""

    name: str
    along: Freedom | Line
    length: Scalar = 0.0
    elastic: Scalar = 0.0
    viscous: Scalar = 0.0

    @property
    def x(self) -> Any:
        """The symbol of its extension."""
        return symbol(f"{self.name}.x")

    @property
    def v(self) -> Any:
        """The symbol of its rate of extension."""
        return symbol(f"{self.name}.v")


@dataclass(frozen=True)
class Flange:
    name: str
    along: Freedom | Line


@dataclass(frozen=True)
class Sensor:
    name: str
    kind: SensorKind
    of: Frame | str | None = None  # a frame, or the name of a joint or a loop
    relative_to: Frame = Frame(WORLD)
    axes: Frame | None = None
    is_output: bool = True


@dataclass(frozen=True)
class Output:
    name: str
    value: Scalar
    unit: str = ""
    description: str = ""


@dataclass(frozen=True)
class Loop:
    """A joint or a massless rod that closes a loop. With `solve`, it is solved in closed form."""

    name: str
    kind: LoopKind
    a: Frame
    b: Frame
    axes: tuple[Vector, ...] = ()  # one in `a`, and one in `b`
    length: Scalar = 0.0  # of a rod
    solve: tuple[Freedom, ...] = ()


@dataclass(frozen=True)
class Transmission:
    """A coordinate that follows others, or time."""

    name: str
    follower: Freedom
    value: Scalar


@dataclass(frozen=True)
class Rolling:
    """A thin disc, or without an axis a ball, that rolls on a plane."""

    name: str
    wheel: Frame
    radius: Scalar
    axis: Vector | None
    ground: Frame
    normal: Vector


@dataclass(frozen=True)
class Range:
    freedom: Freedom
    low: float
    high: float


@dataclass(frozen=True)
class Tabulation:
    """Loops whose other coordinates are worked out beforehand, over the ranges of some."""

    name: str
    loops: tuple[str, ...]
    ranges: tuple[Range, ...]
    tolerance: float = 1e-6


@dataclass(frozen=True)
class Shape:
    """Something to see. It has no mass and touches nothing.

    | kind     | `size`                | where                                             |
    | box      | the edges             | centred on `frame`                                |
    | sphere   | radius                | centred on `frame`                                |
    | cylinder | radius, length        | centred on `frame`, along its z                   |
    | cylinder | radius                | from `frame` to `to`                              |
    | spring   | radius, turns         | from `frame` to `to`                              |
    | arrow    | radius                | from `frame` by `vector`, which is in `axes`      |
    | mesh     | scale along each axis | `file` (STL or OBJ), with its origin at `frame`   |
    """

    kind: ShapeKind
    frame: Frame
    size: tuple[Scalar, ...]
    colour: tuple[float, float, float, float] | None = None  # red, green, blue, opacity; 0 to 1
    to: Frame | None = None
    vector: Vector | None = None
    axes: Frame = Frame(WORLD)
    file: str = ""


Part: TypeAlias = (
    Parameter
    | Input
    | Body
    | Joint
    | Effort
    | Load
    | Spring
    | Flange
    | Sensor
    | Output
    | Loop
    | Transmission
    | Rolling
    | Tabulation
    | Shape
)
