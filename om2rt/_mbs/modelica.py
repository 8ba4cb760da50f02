"""Writing the equations of a mechanism as a Modelica model that needs no library."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from om2rt._build.syntax import RESERVED
from om2rt._mbs import parts as p
from om2rt._mbs.dynamics import POSITIONS, RUNNING, SPEEDS, STAGE, Projection
from om2rt._mbs.equations import Equations, factor
from om2rt._mbs.expressions import Scalar
from om2rt._mbs.graph import Node, Value, call, leaves, total
from om2rt._mbs.printing import Language, Printer
from om2rt._scene.mechanism import declaration, pose_names

MARK = "// Written by om2rt.mbs."

_MODELICA = Language(
    "mbs_{}",
    {
        "if": "(if noEvent({}) then {} else {})",
        "and": "({} and {})",
        "or": "({} or {})",
        "not": "(not {})",
        "pow": "(({})^({}))",
    },
)
# Keywords, and the built-in names that the model uses.
_CLASSES = {
    "mbs_Body": """record mbs_Body
    Real r[3](each unit="m") "Position of the origin in the world";
    Real R[3, 3] "From the body's axes to the world's";
  end mbs_Body;""",
    "mbs_Joint": """record mbs_Joint
    Real q "Position";
    Real v "Speed";
    Real a "Acceleration";
  end mbs_Joint;""",
    "mbs_Spring": """record mbs_Spring
    Real x "Extension";
    Real v "Rate of the extension";
    Real f "Tension";
  end mbs_Spring;""",
    "mbs_Output": "connector mbs_Output = output Real;",
}
_JOINT = """record {0}
    Real q[{1}] "Positions";
    Real v[{2}] "Speeds";
    Real a[{2}] "Accelerations";
  end {0};"""
_LOOP = """record {0}
    Real error[{1}] "How far each condition is missed";
    Real rate[{2}] "How fast each condition is being left";
  end {0};"""
_AXIS = """connector {0}Flange
    Real {1}(unit="{4}");
    flow Real {3}(unit="{6}");
  end {0}Flange;

  model {0} "One coordinate, for 1D components"
    input Real {1}(unit="{4}") "Position";
    input Real {2}(unit="{5}") "Speed";
    Real {3}(unit="{6}") = flange.{3} "Drives the coordinate up";
    {0}Flange flange;
    {0}Flange support "Stands still, for the other end of a component";
  equation
    flange.{1} = {1};
    support.{1} = 0;
  end {0};"""
_UNITS = {True: ("rad", "rad/s", "rad/s2", "N.m"), False: ("m", "m/s", "m/s2", "N")}
_MOST_PASSES = 40


def name_of(name: str) -> str:
    """Return a name as Modelica takes it: with quotes around a keyword."""
    head = re.split(r"[.\[]", name)[0]
    return f"'{head}'{name[len(head) :]}" if RESERVED.fullmatch(head) else name


def string(text: str) -> str:
    plain = "".join(c if c.isprintable() else " " for c in text)
    return '"' + plain.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _leaf(name: str) -> str:
    return f"pre({STAGE})" if name == STAGE else name_of(name)


def _pose(body: str) -> list[str]:
    return list(map(name_of, pose_names(body)))


def _inline(value: Value) -> str:
    return Printer(_MODELICA, _leaf).prepare([value], naming=False)(value)


class Writer:
    """In a `partial` model the inputs lack equations, and in a whole one they are its inputs."""

    def __init__(
        self, equations: Equations, name: str, *, partial: bool, folder: Path | None = None
    ) -> None:
        """Meshes are named from `folder`, if that is given."""
        self._folder = folder
        self.equations, self.description = equations, equations.description
        self._name, self._partial = name_of(name), partial
        self._classes: dict[str, str] = {}
        self._public: list[str] = []
        self._protected: list[str] = []
        self._values: list[Value] = []
        self._lines: list[str] = []
        self._extras: dict[Value, str] = {}

    def _later(self, value: Value) -> str:
        """Return a mark for a value, whose text is known once all shared parts are."""
        self._values.append(value)
        return f"\0{len(self._values) - 1}\0"

    def variable(self, scalar: Scalar) -> str | float:
        """Return the number of an expression, or the name of a variable that has its value."""
        value = self.equations.value(scalar)
        if not isinstance(value, Node):
            return value
        if value not in self._extras:
            self._extras[value] = name = f"mbs_value{len(self._extras) + 1}"
            if all(leaf.name in self.description.defaults for leaf in leaves([value])):
                self._protected.append(f"final parameter Real {name} = {_inline(value)};")
            else:
                self._public.append(f"Real {name};")
                self._lines.append(f"{name} = {self._later(value)};")
        return self._extras[value]

    def text(self) -> str:
        equations = self.equations
        for part in self.description.parts:
            values = equations.variables(part)
            self._declare(part, values)
            if not (self._partial and isinstance(part, p.Flange)):
                self._lines += [f"{name_of(n)} = {self._later(x)};" for n, x in values.items()]
        self._lines += [
            f"der({name_of(n)}) = {self._later(x)};" for n, x in equations.rates.items()
        ]
        checks = (check for check in equations.coordinates.checks if isinstance(check.value, Node))
        for i, check in enumerate(checks, 1):
            # As a variable the condition has a hysteresis, and solvers find where it changes.
            level = ", AssertionLevel.warning" * check.is_warning
            self._protected.append(f"Boolean mbs_within{i};")
            self._lines.append(f"mbs_within{i} = {self._later(check.value)} > 0;")
            self._lines.append(f"assert(mbs_within{i}, {string(check.message)}{level});")
        if equations.projection:
            self._project(equations.projection)
        scene = declaration(self.description, self.variable, _pose, self._folder)
        self._protected.append(scene)

        printer = Printer(_MODELICA, _leaf).prepare(self._values)
        self._protected += [f"Real {name};" for name, _ in printer.steps]
        settings = {"stop": "StopTime", "interval": "Interval", "tolerance": "Tolerance"}
        experiment = ", ".join(
            f"{settings[k]}={x!r}" for k, x in self.description.experiment.items()
        )
        text = "\n".join(
            [
                f"{MARK} Changes are lost when it is written again, so extend it.",
                f"{'partial ' * self._partial}model "
                f"{self._name}{_about(self.description.description)}",
                *(f"  {text}\n" for text in self._classes.values()),
                *_indented(self._public),
                *(["protected", *_indented(self._protected)] if self._protected else []),
                "equation",
                *_indented(f"{name} = {text};" for name, text in printer.steps),
                *_indented(self._lines),
                *_indented([f"annotation(experiment({experiment}));"] if experiment else []),
                f"end {self._name};\n",
            ]
        )
        return re.sub("\0(\\d+)\0", lambda mark: printer(self._values[int(mark[1])]), text)

    def _uses(self, name: str, pattern: str = "", *words: object) -> str:
        self._classes[name] = pattern.format(name, *words) if pattern else _CLASSES[name]
        return name

    def _declare(self, part: p.Part, values: dict[str, Value]) -> None:
        name, add = name_of(getattr(part, "name", "")), self._public.append
        if isinstance(part, p.Parameter):
            value = part.value
            if not isinstance(value, float):
                value = self.equations.value(value) / factor(part)
            final = "final " * (part.name in self.equations.fixed)
            declared = _real(name, (), part.unit)
            add(f"{final}parameter Real {declared} = {_inline(value)}{_about(part.description)};")
        elif isinstance(part, p.Input):
            declared = _real(name, (part.size,) if part.size else (), part.unit, part.nominal)
            add(f"{'input ' * (not self._partial)}Real {declared}{_about(part.description)};")
        elif isinstance(part, p.Output):
            add(f"{self._output()} {_real(name, (), part.unit)}{_about(part.description)};")
        elif isinstance(part, p.Sensor):
            unit, size = p.SENSORS[part.kind]
            add(f"{self._output() if part.is_output else 'Real'} {_real(name, size, unit)};")
        elif isinstance(part, p.Body):
            add(f"{self._uses('mbs_Body')} {name};")
        elif isinstance(part, p.Joint) and part.moves:
            self._declare_joint(part)
        elif isinstance(part, p.Spring):
            x, v, _, f = _UNITS[self.equations.turns(part.along)]
            add(f'{self._uses("mbs_Spring")} {name}(x(unit="{x}"), v(unit="{v}"), f(unit="{f}"));')
        elif isinstance(part, p.Flange):
            self._declare_flange(part, values)
        elif isinstance(part, p.Loop | p.Rolling):
            errors = sum(".error[" in each for each in values)
            sizes = errors, len(values) - errors
            add(f"{self._uses('mbs_Loop{}_{}'.format(*sizes), _LOOP, *sizes)} {name};")
        elif isinstance(part, p.Tabulation):
            fit = next(fit for fit in self.equations.coordinates.fits if fit.part is part)
            about = "Largest error of a tabulated coordinate, in m or rad"
            add(f'final parameter Real {name} = {max(fit.errors.values()):.2g} "{about}";')

    def _output(self) -> str:
        return self._uses("mbs_Output") if self._partial else "output Real"

    def _declare_joint(self, joint: p.Joint) -> None:
        starts, kinds = self.equations.starts, p.freedom_kinds(joint)
        choice = "StateSelect.always" if self.equations.projection else "StateSelect.prefer"
        modifiers = []
        for order, letter in enumerate("qva"):
            names = p.joint_names(joint, letter)
            units = [_UNITS[kind != "T"][order] for kind in kinds]
            if len(names) > len(kinds):
                units[-3:] = ["1"] * 4
            columns = {"unit": list(map(string, units))}
            if any(name in starts for name in names):
                columns["start"] = [_inline(starts.get(name, 0.0)) for name in names]
                columns["fixed"] = [str(name in starts).lower() for name in names]
                columns["stateSelect"] = [
                    choice if n in starts else "StateSelect.never" for n in names
                ]
            listed = ", ".join(f"{key}={_array(texts)}" for key, texts in columns.items())
            modifiers.append(f"{letter}({listed})")
        sizes = len(p.joint_names(joint, "q")), len(kinds)
        if len(kinds) == 1:
            kind = self._uses("mbs_Joint")
        else:
            kind = self._uses("mbs_Joint{}_{}".format(*sizes), _JOINT, *sizes)
        self._public.append(f"{kind} {name_of(joint.name)}({', '.join(modifiers)});")

    def _declare_flange(self, flange: p.Flange, values: dict[str, Value]) -> None:
        turns, names = self.equations.turns(flange.along), self.equations.flange_names(flange)
        letters = [name.rpartition(".")[2] for name in names]
        units = [_UNITS[turns][i] for i in (0, 1, 3)]
        kind, name = "mbs_Rotational" if turns else "mbs_Translational", name_of(flange.name)
        if self._partial:
            bound = (
                f"{x}={self._later(values[n])}" for x, n in zip(letters[:2], names, strict=False)
            )
            self._public.append(
                f"{self._uses(kind, _AXIS, *letters, *units)} {name}({', '.join(bound)});"
            )
            return
        # With nothing to connect to, its effort is an input.
        fields = "".join(
            f"    Real {_real(x, (), u)};\n" for x, u in zip(letters, units, strict=True)
        )
        self._uses(kind, "record {0}\n{1}  end {0};", fields)
        self._public.append(f"{kind} {name};")
        effort = effort_input(self.equations, flange)
        self._public.append(f"input Real {_real(effort, (), units[2])};")
        self._lines.append(f"{name_of(names[2])} = {effort};")

    def _project(self, projection: Projection) -> None:
        """Each pass of an event is one step of Newton's method, until the loops are closed."""
        gap = total(projection.gaps.values())
        error = self._later(call("sqrt", gap + projection.slip + 1e-60))
        self._public.append(
            'parameter Real mbs_drift_limit = 1e-9 "Relative error at which loops are closed anew";'
        )
        self._protected += [
            f"Integer {STAGE}(start={POSITIONS}, fixed=true);",
            "Integer mbs_passes(start=0, fixed=true);",
            'discrete Real mbs_left(start=0, fixed=true) "An error that could not be removed";',
            "discrete Real mbs_last(start=-1e300, fixed=true);",
            "Boolean mbs_odd(start=false, fixed=true), mbs_even(start=false, fixed=true);",
            "Boolean mbs_due, mbs_stuck(start=false, fixed=true);",
            'Real mbs_drift "om2rt looks at this after each step, and locates no event for it";',
        ]
        stage, is_small = f"pre({STAGE})", f"{self._later(projection.size)} < 1e-22"
        self._lines += [
            f"mbs_drift = {error} - mbs_drift_limit - 2*pre(mbs_left);",
            f"mbs_due = not initial() and ({stage} <> {RUNNING} or mbs_drift > 0);",
            "mbs_odd = mbs_due and not pre(mbs_odd);",
            "mbs_even = mbs_due and pre(mbs_odd);",
            "when {mbs_odd, mbs_even} then",
            "  mbs_last = time;",
            "  mbs_passes = if time > pre(mbs_last) or pre(mbs_stuck) then 1 else "
            "pre(mbs_passes) + 1;",
            f"  mbs_stuck = {is_small} or mbs_passes >= {_MOST_PASSES};",
            f"  {STAGE} = if {stage} == {POSITIONS} then (if mbs_stuck then {SPEEDS} else "
            f"{POSITIONS})"
            f" else {RUNNING};",
            f"  mbs_left = if mbs_stuck and {stage} == {RUNNING} then {error} else 0;",
            *(
                f"  assert(not mbs_stuck or {self._later(square)} < "
                f"(if {stage} == {POSITIONS} then 1e-12 else 1e-4), "
                f'"The loop {name} cannot close. Check the parameters, the starts and the step");'
                for name, square in projection.gaps.items()
            ),
            *(
                f"  reinit({name_of(name)}, {name_of(name)} + ({self._later(change)}));"
                for name, change in projection.changes.items()
                if isinstance(change, Node)
            ),
            "end when;",
        ]


def effort_input(equations: Equations, flange: p.Flange) -> str:
    """Return the name of the input that stands for a flange where nothing is connected to it."""
    name = equations.flange_names(flange)[2].replace(".", "_")
    while name in equations.description.named:
        name += "_"
    return name


def _about(text: str) -> str:
    return f" {string(text)}" if text else ""


def _array(texts: Sequence[str]) -> str:
    return texts[0] if len(texts) == 1 else f"{{{', '.join(texts)}}}"


def _real(name: str, size: Sequence[int], unit: str, nominal: float = 0) -> str:
    shape = f"[{', '.join(map(str, size))}]" if size else ""
    attributes = [f"unit={string(unit)}"] * bool(unit) + [f"nominal={nominal!r}"] * bool(nominal)
    listed = ", ".join("each " * bool(size) + attribute for attribute in attributes)
    return name + shape + (listed and f"({listed})")


def _indented(lines: Iterable[str]) -> list[str]:
    return [f"  {line}" for line in lines]
