"""The tables of an extended model: the functions of its formulas, and the points of its blocks."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from om2rt._config.reading import Node as Element
from om2rt._description import Scalar, Variable
from om2rt._errors import Error, nearest
from om2rt._extension.graph import CONTINUOUS, DISCRETE, Node
from om2rt._extension.lowering import Function, Value
from om2rt._extension.scope import Scope
from om2rt._files import units
from om2rt._formulas.arrays import FUNCTIONS
from om2rt._tables.points import EXTRAPOLATIONS, METHODS, Points

OWN = "own"  # the literal for a block's own points

# By parameter: its default or its literals, and its description.
_PARAMETERS: dict[str, tuple[float | tuple[str, ...], str]] = {
    "method": (METHODS, "From point to point"),
    "extrapolation": (EXTRAPOLATIONS, "Beyond the points"),
    "value": (1.0, "The constant, or the coefficient"),
    "scale": (1.0, "Multiplies the result"),
    "offset": (0.0, "Is then added to it"),
    "shift": (0.0, "Is taken from the input"),
    "stretch": (1.0, "Then divides the input"),
    "extrapolation2": (EXTRAPOLATIONS, "Beyond the points of u2"),
    "shift2": (0.0, "Is taken from u2"),
    "stretch2": (1.0, "Then divides u2"),
}
SETTINGS = ("data", *_PARAMETERS)
# The attribute for the unit of each column, and those that may make another unit of it.
_COLUMNS = (
    ("input-unit", "shift", "stretch"),
    ("input2-unit", "shift2", "stretch2"),
    ("unit", "scale", "offset"),
)
_STEP = METHODS.index("step") + 1
_LINE = Points(np.array([[0.0, 0.0], [1.0, 1.0]]), ("", ""))


@dataclass(frozen=True)
class Table:
    """Its parameters are `prefix` and a key of _PARAMETERS, and `prefix` and "data"."""

    prefix: str
    inputs: int
    is_block: bool


def blocks_in(variables: Mapping[str, Variable]) -> dict[str, Table]:
    """Return the blocks of OM2RT.Tables in a model, by name."""
    found = {}
    for name in (name for name in variables if name.endswith(".stretch")):
        prefix = name.removesuffix("stretch")
        if all(prefix + own in variables for own in ("data", "method", "shift", "table[1,1]")):
            found[prefix[:-1]] = Table(prefix, 1 + (f"{name}2" in variables), True)
    return found


class Lookups:
    """Takes the <lookup> elements one by one, and then is closed."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self.tables = blocks_in(scope.names)
        self.points: dict[str, Points] = {}
        self._elements: dict[str, Element] = {}

    def add(self, element: Element, points: Points | None, prefix: str | None = None) -> None:
        name, scope = element["name"], self._scope
        if not (table := self.tables.get(name)):
            if not points and element["method"] not in ("constant", "coefficient"):
                hint = nearest(name, self.tables) or " Give it a source, points or a formula."
                raise Error(f"The model has no table {name}, and this one has no points.{hint}")
            if name in (*FUNCTIONS, "der", "sample", OWN):
                raise Error(f"{name} cannot be the name of a table. Choose another.")
            points = points or _LINE
            table = Table(f"{name}." if prefix is None else prefix, points.inputs, False)
            self._declare(table)
        elif points and points.inputs != table.inputs:
            raise Error(
                f"The table {name} has {table.inputs} input(s), and these points have "
                f"{points.inputs}. Check their layout."
            )
        self.tables[name], self._elements[name] = table, element
        self.points |= {name: points} if points else {}
        for key, (default, _) in _PARAMETERS.items():
            value: Scalar | None = element[key] if key in element.texts else None
            if value is None:
                continue
            if table.prefix + key not in scope.names:
                raise Error(f"The table {name} has one input, so {key} has no effect. Remove it.")
            if isinstance(default, tuple):
                value = default.index(str(value).replace("constant", "const")) + 1
            elif key.startswith("stretch") and not value:
                raise Error(f"{key} divides the input, so it cannot be zero.")
            self._preset(table.prefix + key, value)
        if points and table.is_block:
            self._preset(table.prefix + "data", 1)
            self._check_block(name)

    def _check_block(self, name: str) -> None:
        """A block's connectors have no units, but what they are tied to may."""
        scope, table = self._scope, self.tables[name]
        for column, end in enumerate(("u", "y") if table.inputs == 1 else ("u1", "u2", "y")):
            if connector := scope.inner.get(table.prefix + end):
                target = scope.target(connector).name
                for tied in (v for v in scope.inner.values() if target in (v.name, v.alias_of)):
                    self._check_unit(name, column, tied)

    def _check_unit(self, name: str, column: int, variable: Variable) -> None:
        """Refuse a variable that is not in the unit which a column has been converted to."""
        points, element = self.points[name], self._elements[name]
        given = points.units[column]
        key, *factors = _COLUMNS[-1 if column == points.inputs else column]
        if given in ("", "1") or not variable.unit or element.texts.keys() & factors:
            return
        kept = units.si_unit(given)
        if units.conversion(variable.unit, kept) != (1, 0) and units.is_known(variable.unit):
            raise Error(
                f"{variable.name} is in {variable.unit}, but the table {name} has {given} for it, "
                f'and so works in {kept}. Correct that unit, or give the table {key}="1" to take '
                "its numbers as they stand."
            )

    def _declare(self, table: Table) -> None:
        self._scope.stored(table.prefix + "data", "parameter", "Enumeration", 1)
        for key, (default, about) in _PARAMETERS.items():
            name = table.prefix + key
            if key.endswith("2") and table.inputs == 1:
                continue
            if isinstance(default, float):
                self._scope.stored(name, "parameter", "Real", default, description=about)
                continue
            start = 1 if default is EXTRAPOLATIONS else METHODS.index("linear") + 1
            self._scope.stored(name, "parameter", "Enumeration", start, description=about)
            self._scope.change(name, literals=default, min=1, max=len(default))

    def _preset(self, name: str, value: Scalar) -> None:
        variable = self._scope.names[name]
        if variable.settable == "never":
            raise Error(f"{name} cannot be set: {variable._why_not}")
        self._scope.preset(name, value)

    def named(self, inputs: int) -> list[str]:
        """Return the tables with so many inputs that have points, in the order of their numbers."""
        return [name for name, points in self.points.items() if points.inputs == inputs]

    def close(self) -> None:
        """Let each table choose among the points of all that have as many inputs."""
        for name, table in self.tables.items():
            literals = (*[OWN] * table.is_block, *self.named(table.inputs))
            about = {"description": "The points in use", "literals": literals, "max": len(literals)}
            self._scope.change(table.prefix + "data", type="Enumeration", min=1, **about)
            if name in self.points:
                self._scope.preset(table.prefix + "data", literals.index(name) + 1)
                apply = functools.partial(self._look_up, name)
                self._scope.functions[name] = Function(table.inputs, apply)

    def _look_up(self, name: str, args: list[Node], active: Node | None) -> Value:
        g, table = self._scope.graph, self.tables[name]
        for column, arg in enumerate(args):
            if variable := self._scope.read_as.get(arg):
                self._check_unit(name, column, variable)

        def own(key: str) -> Node:
            return self._scope.value(table.prefix + key).node

        first = (table.inputs - 1) * len(self.named(1)) - 1 - table.is_block
        code = g.make("+", own("data"), g.constant(first))
        if table.is_block:  # whose own points only the model has
            code = g.select(g.make("<", g.one, own("data")), code, g.constant(-1))
        ends = ("", "2")[: table.inputs]
        for size, key in ((16, "method"), (8, "extrapolation"), (8, f"extrapolation{ends[-1]}")):
            code = g.make("+", g.make("*", code, g.constant(size)), own(key))
        args = [
            g.make("/", g.make("-", arg, own(f"shift{end}")), own(f"stretch{end}"))
            for arg, end in zip(args, ends, strict=True)
        ]
        if active and table.inputs == 1 and args[0].rate == CONTINUOUS:
            is_step = g.make("==", own("method"), g.constant(_STEP))
            held = g.make("copy", args[0], rate=DISCRETE)
            low, high = (g.make(f"tread_{end}", held, code) for end in ("low", "high"))
            g.keep_between(args[0], low, high, g.all_of(active, is_step))
            args = [g.select(is_step, held, args[0])]
        has_points = g.make("<=", g.constant(_STEP), own("method"))
        gain = g.select(has_points, own("scale"), g.make("*", own("scale"), own("value")))
        plain = g.make("look_up", args[0], args[-1], code)
        return Value(g.make("+", g.make("*", gain, plain), own("offset")))
