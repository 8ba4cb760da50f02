"""Writing the equations of a mechanism as functions for NumPy and for MATLAB."""

from __future__ import annotations

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import jinja2

from om2rt._errors import Error
from om2rt._mbs import parts as p
from om2rt._mbs.coordinates import Check
from om2rt._mbs.dynamics import STAGE
from om2rt._mbs.equations import Equations, factor, is_reaction
from om2rt._mbs.graph import Node, Substitution, Value, leaves, total
from om2rt._mbs.modelica import effort_input
from om2rt._mbs.printing import Language, Printer

_NUMPY = Language(
    "s{}",
    {
        "if": "where({}, {}, {})",
        "and": "({} & {})",
        "or": "({} | {})",
        "not": "logical_not({})",
        **{f"a{name}": f"arc{name}({{}})" for name in ("sin", "cos", "tan")},
        "atan2": "arctan2({}, {})",
        "min": "minimum({}, {})",
        "max": "maximum({}, {})",
        "pow": "power({}, {})",
    },
)
_MATLAB = Language(
    "s{}",
    {
        "if": "choose({}, {}, {})",
        "and": "({} && {})",
        "or": "({} || {})",
        "not": "(~{})",
        "pow": "power({}, {})",
    },
)


@dataclass
class _Body:
    steps: list[tuple[str, str]]
    results: list[str]
    checks: list[tuple[str, str]] = field(default_factory=list)  # a positive value, and a message


def script(equations: Equations, name: str, *, matlab: bool) -> str:
    description, graph = equations.description, equations.graph
    tunable = [
        part
        for part in description.all(p.Parameter)
        if isinstance(part.value, float) and part.name not in equations.fixed
    ]
    inputs = {  # by the name of the leaf
        each: each
        for part in description.all(p.Input)
        for each in p.elements(part.name, (part.size,) if part.size else ())
    }
    for flange in description.all(p.Flange):
        inputs[equations.flange_names(flange)[2]] = effort_input(equations, flange)
    outputs: dict[str, Value] = {}
    for part in description.parts:
        if isinstance(part, p.Sensor | p.Output | p.Flange):
            outputs |= equations.variables(part)

    places = {"time": "t", STAGE: "stage"}
    for array, names in (("x", equations.starts), ("u", inputs), ("p", [x.name for x in tunable])):
        for i, each in enumerate(names):
            places[each] = f"{array}({i + 1})" if matlab else f"{array}[{i}]"
    resolved = _resolver(equations, {part.name for part in tunable})
    running = Substitution({graph.leaf(STAGE): 0.0})

    def body(values: Sequence[Value], checks: Sequence[Check] = (), staged: bool = False) -> _Body:
        checks = [
            check for check in checks if isinstance(check.value, Node) and not check.is_warning
        ]
        roots = [resolved(value) for value in (*values, *(check.value for check in checks))]
        roots = roots if staged or not equations.projection else list(map(running, roots))
        printer = Printer(_MATLAB if matlab else _NUMPY, places.__getitem__).prepare(roots)
        texts = list(map(printer, roots))
        messages = zip(texts[len(values) :], (check.message for check in checks), strict=True)
        return _Body(printer.steps, texts[: len(values)], list(messages))

    bodies = {
        "start": body([*equations.starts.values()]),
        "derivatives": body([*equations.rates.values()], equations.coordinates.checks),
        "outputs": body([*outputs.values()], equations.coordinates.checks),
    }
    speeds = equations.coordinates.independent
    if equations.formalism == "explicit":
        matrix, right = equations.dynamics.factors.matrix, equations.dynamics.right_side
        entries = [matrix[max(i, j)].get(min(i, j), 0.0) for i in speeds for j in speeds]
        bodies["mass_matrix"] = body([*entries, *(right.get(k, 0.0) for k in speeds)])
    if projection := equations.projection:
        changes = [projection.changes.get(state, 0.0) for state in equations.starts]
        gap = total(projection.gaps.values())
        bodies["closing"] = body([*changes, projection.size, gap], staged=True)

    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters["wrapped"] = lambda items, end="": f"{end}\n    ".join(
        textwrap.wrap(", ".join(items), 92, break_long_words=False, break_on_hyphens=False)
    )
    templates.filters["quoted"] = lambda names: [repr(each) for each in names]
    return templates.get_template("matlab.m.j2" if matlab else "numpy.py.j2").render(
        name=name,
        mechanism=description.name,
        states=list(equations.starts),
        inputs=list(inputs.values()),
        outputs=list(outputs),
        parameters={part.name: repr(part.value) for part in tunable},
        speed_count=len(speeds),
        bodies=bodies,
    )


def _resolver(equations: Equations, tunable: set[str]) -> Substitution:
    """Put their expressions in the place of the leaves that only Modelica can leave to a solver."""
    description, graph = equations.description, equations.graph
    known: dict[Node, Value] = {}
    for part in description.all(p.Parameter):
        if part.name not in tunable and part.name not in equations.fixed:
            known[graph.leaf(part.name)] = Substitution(known)(
                equations.value(part.value) / factor(part)
            )
    reactions: dict[str, Value] = {}
    for sensor in filter(is_reaction, description.parts):
        reactions |= equations.variables(sensor)
    for leaf in leaves(
        [*equations.efforts.values(), *(x for f in equations.forces.values() for x in f)]
    ):
        if leaf.name in reactions or leaf.name in equations.solved:
            raise Error(
                f"A load depends on {leaf.name}, which depends on the loads. Only the Modelica "
                "model can solve that: write it, or take the dependence out."
            )
    for layer in (equations.solved, reactions):
        known |= _substituted(known, {graph.leaf(name): x for name, x in layer.items()})
    return Substitution(known)


def _substituted(known: Mapping[Node, Value], values: Mapping[Node, Value]) -> dict[Node, Value]:
    substitution = Substitution(known)
    return {leaf: substitution(value) for leaf, value in values.items()}
