"""Finds the parts of a model in omc's C: lists of equations, loops, clocks and state sets."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from pycparser import c_ast

from om2rt._errors import Error
from om2rt._translate import init_file
from om2rt._translate import tree as t
from om2rt._translate.c_source import Source
from om2rt._translate.concealment import drop_unused_text
from om2rt._translate.lower import Statements
from om2rt._translate.lower_expressions import Unit, c_text
from om2rt._translate.lower_types import Types, integer
from om2rt._translate.refusal import Unknown, damaged, unsupported
from om2rt._translate.request import PREFIX
from om2rt._translate.whole_pre import restore_pre

Step = t.Equation | t.System

# By area: the count in omc's setupDataStruc.
_COUNTS = {
    "crossing": "nZeroCrossings",
    "sample": "nSamples",
    "relation": "nRelations",
    "latch": "nMathEvents",
    "object": "nExtObjs",
    "delay": "nDelayExpressions",
    "transport": "nSpatialDistributions",
    "clock_fired": "nBaseClocks",
    "state_set": "nStateSets",
    "mixed": "nMixedSystems",
}
_MOST = 10_000_000  # of anything that omc counts
_SOLVE = re.compile(r"solve_(linear|nonlinear)_system\(data, threadData, (\d+)")
_HISTORY_CROSSING = re.compile(r"(delay|spatialDistribution)ZeroCrossing")


@dataclass
class SubClock:
    """A partition of equations that ticks at `shift + i * factor` ticks of its base clock."""

    base: int
    shift: tuple[int, int]
    factor: tuple[int, int]
    steps: list[Step]


@dataclass
class Clock:
    """A base clock. `interval` computes the time to its next tick, or the first interval."""

    on_event: bool
    interval: list[Step]


@dataclass
class StateSet:
    """States that are chosen at run time from some candidates."""

    states: list[int]
    candidates: list[int]
    matrix: int  # the first of the integers that say which candidate each state is
    jacobian: list[Step]  # of the constraints, times the area "jacobian_seed"


class Program:
    """All of omc's output for one model. Each part is lowered when it is first asked for."""

    def __init__(self, folder: Path, compiler: tuple[str, ...], conceals: bool = False) -> None:
        self.conceals = conceals
        self.init = init_file.read(folder)
        self.source = Source(folder, compiler)
        self.includes = _optional_text(folder / f"{PREFIX}_includes.h")
        self.types = Types(self.source)
        self.counts = self._counts()
        self.prototypes = _prototypes(folder)
        externals = frozenset(self.prototypes)
        self._unit = Unit(self.source, self.init, self.types, self.counts, externals, conceals)
        self._steps: dict[str, list[Step]] = {}
        self._functions: dict[str, t.Function] = {}
        self._tables: dict[str, dict[str, c_ast.Node]] = {}
        self._active: set[str] = set()
        if self.counts["mixed"]:
            raise unsupported("a mixed system of the old style", "the model")
        if re.search(r"\n  compiledInDAEMode = [1-9]", _optional_text(folder / f"{PREFIX}.c")):
            raise Error(
                f"{self.init.name} asks omc for --daeMode, which om2rt does not run. Take that "
                "flag out of its annotation __OpenModelica_commandLineOptions."
            )
        self.clocks: list[Clock] = []
        self.sub_clocks: list[SubClock] = []
        with _refusing(t.Site("the clocks of the model")):
            self._read_clocks()

    def section(self, name: str) -> list[Step]:
        """Return the steps of one of omc's entry points, or none if the model lacks it."""
        name = f"{PREFIX}_{name}"
        return self.steps(name) if name in self.source.functions else []

    def replace_section(self, name: str, steps: list[Step]) -> None:
        """Give one of omc's entry points other steps."""
        self._steps[f"{PREFIX}_{name}"] = steps

    def steps(self, name: str) -> list[Step]:
        """Return the equations and loops that a generated function runs, in order."""
        if (origin := self._origin(name)) and origin.twin is not None:
            return self.steps(f"{PREFIX}_eqFunction_{origin.twin}")
        if name not in self._steps:
            site = self._site(name)
            with _refusing(site):
                if name in self._active:
                    raise Unknown(f"the recursion in {name}")
                self._active.add(name)
                solve = _SOLVE.search(self.source.functions.get(name, ""))
                if solve:
                    self._steps[name] = [self._system(name, solve[1] == "linear", int(solve[2]))]
                else:
                    body = Statements(self._unit, site).body(self.source.function(name).body)
                    if origin := self._origin(name):
                        restore_pre(self.init, site, origin.text, body)
                    if self.conceals:
                        drop_unused_text(body)
                    self._steps[name] = self._pieces(name, site, body)
        return self._steps[name]

    def function(self, name: str) -> t.Function:
        """Return a Modelica function or a helper."""
        if name not in self._functions:
            plain = re.sub(r"^(omc|boxptr)_", "", name).replace("__", "\0").replace("_", ".")
            site = t.Site("the function " + plain.replace("\0", "_"))
            with _refusing(site):
                lowering = Statements(self._unit, site, is_function=True)
                self._functions[name] = lowering.function(self.source.function(name))
            if self.conceals:
                drop_unused_text(self._functions[name].body)
        return self._functions[name]

    def crossings(self) -> list[t.Equation]:
        """Return an equation for each zero crossing. It writes the area "crossing"."""
        site = t.Site("the condition of an event")
        with _refusing(site):
            node = self.source.function(f"{PREFIX}_function_ZeroCrossings")
            lowering = Statements(self._unit, site)
            groups: list[list[c_ast.Node]] = [[]]
            for item in node.body.block_items or []:
                if isinstance(item, c_ast.Assignment) and c_text(item.lvalue) == "start_index":
                    groups.append([])
                groups[-1].append(item)
            declared = _declarations(lowering.body(c_ast.Compound(groups[0])))
            found = []
            for index, group in enumerate(groups[1:]):
                if _HISTORY_CROSSING.search(c_text(c_ast.Compound(group))):
                    group = [group[0], c_ast.UnaryOp("p++", c_ast.ID("current_index"))]
                try:
                    body = lowering.body(c_ast.Compound(group))
                except Unknown as error:
                    if not str(error).startswith("the name "):
                        raise
                    raise Error(
                        f"An event in {self.init.name} depends on {error}, the index of a `for` "
                        "in an algorithm section, and omc has not unrolled that loop. Put the "
                        "relation or the rounding inside noEvent(), or move the loop into a "
                        "function."
                    ) from None
                if body:
                    found.append(t.Equation(f"crossing_{index}", site, _declaring(declared, body)))
            return found

    def destructors(self) -> dict[int, str]:
        """Return the function that destroys each external object."""
        text = self.source.functions.get(f"{PREFIX}_callExternalObjectDestructors", "")
        calls = re.findall(r"(\w+)\(threadData,\s*\(?S\$object\$(\d+)", text)
        return {int(index): name for name, index in calls}

    def state_sets(self) -> list[StateSet]:
        """Return the sets of dynamic state selection."""
        found = []
        with _refusing(t.Site("the dynamic choice of states")):
            for number in range(self.counts["state_set"]):
                entry = self._entry("initializeStateSets", f"statesetData[{number}]")

                def indices(name: str, count: str, entry: _Entry = entry) -> list[int]:
                    positions = range(integer(entry(count)))
                    return [_listed_index(entry(f"{name}[{i}]")) for i in positions]

                found.append(
                    StateSet(
                        indices("states", "nStates"),
                        indices("statescandidates", "nCandidates"),
                        _listed_index(entry("A")),
                        self._jacobian(entry("analyticalJacobianColumn").name),
                    )
                )
        return found

    def _jacobian(self, column: str) -> list[Step]:
        constant = column.removesuffix("column") + "constantEqns"
        first = self.steps(constant) if constant in self.source.functions else []
        return first + self.steps(column)

    def _counts(self) -> dict[str, int]:
        text = self.source.functions.get(f"{PREFIX}_setupDataStruc", "")
        stated = dict(re.findall(r"modelData->(n\w+) = (\d+);", text))
        missing = [name for name in _COUNTS.values() if int(stated.get(name, _MOST)) >= _MOST]
        if missing:
            raise damaged("the C", f"the count {missing[0]} is missing")
        return {area: int(stated[name]) for area, name in _COUNTS.items()}

    def _origin(self, name: str) -> init_file.Origin | None:
        found = re.search(r"(?:eqFunction_|residualFunc)(\d+)$", name)
        return self.init.origins.get(int(found[1])) if found else None

    def _site(self, name: str) -> t.Site:
        origin = self._origin(name)
        if origin is None:
            return t.Site("an equation")
        names = [_readable(defined) for defined in origin.defines]
        listed = ", ".join(names[:3]) + (f" and {len(names) - 3} more" if names[3:] else "")
        file, line = origin.file, origin.line
        if not file and names and names[0] in self.init.by_name:
            file, line = self.init.by_name[names[0]].file, self.init.by_name[names[0]].line
        if not names or names[0].startswith("$"):
            return t.Site("the equation" if file else "an equation", file, line)
        kind = "algebraic loop" if origin.is_loop else "equation"
        return t.Site(f"the {kind} for {listed}", file, line)

    def _pieces(self, name: str, site: t.Site, body: list[t.Stmt]) -> list[Step]:
        """Split a function at its calls of equations, each piece with the locals that it uses."""
        self._inline_branches(body)
        if not any(isinstance(statement, t.Run) for statement in body):
            acts = any(not isinstance(statement, t.Declare) for statement in body)
            return [t.Equation(_short(name), site, body)] if acts else []
        declared = _declarations(body)
        pieces: list[Step] = []
        pending: list[t.Stmt] = []
        taken: set[str] = set()
        for statement in [*body, None]:
            if statement is None or isinstance(statement, t.Run):
                if pending:
                    whole = _declaring(declared, pending)
                    names = {s.name for s in whole if isinstance(s, t.Declare)}
                    if names & taken:
                        raise Unknown(f"a value that passes between the equations of {name}")
                    taken |= names
                    pieces.append(t.Equation(f"{_short(name)}_{len(pieces)}", site, whole))
                pending = []
                pieces += self.steps(statement.name) if statement else []
            elif not isinstance(statement, t.Declare):
                pending.append(statement)
        return pieces

    def _inline_branches(self, body: list[t.Stmt], nested: bool = False) -> None:
        """Put in place the equations that an if-equation runs."""
        for at, statement in enumerate(body):
            if isinstance(statement, t.If):
                self._inline_branches(statement.then, True)
                self._inline_branches(statement.otherwise, True)
            elif isinstance(statement, t.Loop | t.Block):
                self._inline_branches(statement.body, True)
            elif isinstance(statement, t.Run) and nested:
                steps = self.steps(statement.name)
                inner: list[t.Stmt] = [t.Block(s.body) for s in steps if isinstance(s, t.Equation)]
                if len(inner) < len(steps):
                    raise Unknown("an algebraic loop inside a branch of an if-equation")
                body[at] = t.Block(inner)

    def _entry(self, function: str, row: str) -> _Entry:
        """Return a look-up of the fields that a function assigns to one row of a table."""
        if function not in self._tables:
            items = self.source.function(f"{PREFIX}_{function}").body.block_items or []
            assignments = [item for item in items if isinstance(item, c_ast.Assignment)]
            self._tables[function] = {c_text(a.lvalue): a.rvalue for a in assignments}
        table = self._tables[function]
        return lambda field: table[f"{row}.{field}" if field else row]

    def _system(self, name: str, linear: bool, index: int) -> t.System:
        site = self._site(name)
        lowering = Statements(self._unit, site)
        unknowns: list[t.Slot] = []
        for item in self.source.function(name).body.block_items:
            if isinstance(item, c_ast.Assignment) and c_text(item.rvalue).startswith("aux_x["):
                unknown = lowering.lower(item.lvalue)
                if not isinstance(unknown, t.Slot) or integer(item.rvalue.subscript) != len(
                    unknowns
                ):
                    raise Unknown("an unknown that is not a variable")
                unknowns.append(unknown)
        if linear:
            entry = self._entry("initialLinearSystem", f"linearSystemData[{index}]")
        else:
            entry = self._entry("initialNonLinearSystem", f"nonLinearSystemData[{index}]")
        if not unknowns or integer(entry("size")) != len(unknowns):
            raise Unknown("a loop whose unknowns differ from its size")
        system = t.System(integer(entry("equationIndex")), site, linear, unknowns)
        lowering.in_loop_equations = True
        if linear and integer(entry("method")) == 0:
            system.steps = self._untorn(system, lowering, entry("setA").name, entry("setb").name)
        else:
            residual = entry("residualFunc").name
            body = lowering.body(self.source.function(residual).body)
            system.steps = self._pieces(residual, site, body)
        return system

    def _untorn(self, system: t.System, lowering: Statements, *names: str) -> list[Step]:
        """Turn the calls that fill in A and b into the residuals A x - b."""
        body: list[t.Stmt] = []
        for index, unknown in enumerate(system.unknowns):
            body.append(t.Do(t.Assign(t.Slot("residual", index), t.Const(0.0))))
            body.append(t.Do(t.Assign(unknown, t.Slot("unknown", index))))
        for name in names:
            part: list[t.Stmt] = []
            for item in self.source.function(name).body.block_items or []:
                if not (
                    isinstance(item, c_ast.FuncCall) and isinstance(item.name, c_ast.StructRef)
                ):
                    part += lowering.body(item)
                    continue
                given = item.args.exprs
                row = t.Slot("residual", integer(given[0]))
                if item.name.field.name == "setAElement":
                    unknown = t.Slot("unknown", integer(given[1]))
                    total = t.Binary("+", row, t.Binary("*", lowering.lower(given[2]), unknown))
                else:
                    total = t.Binary("-", row, lowering.lower(given[1]))
                part.append(t.Do(t.Assign(row, total)))
            body.append(t.Block(part))
        return [t.Equation(f"residual_{system.number}", system.site, body)]

    def _read_clocks(self) -> None:
        rows = []
        for base in range(self.counts["clock_fired"]):
            row = f"data->simulationInfo->baseClocks[{base}]"
            fields = _designated(self._entry("function_initSynchronous", row)(""))
            rows.append((row, fields))
            for sub in range(integer(fields["nSubClocks"])):
                self._unit.sub_clocks[base, sub] = len(self._unit.sub_clocks)
        for base, (row, fields) in enumerate(rows):
            on_event = bool(integer(fields["isEventClock"]))
            with suppress(KeyError):  # That of a rational clock follows in a statement.
                fields["interval"] = self._entry("function_initSynchronous", row)("interval")
            self.clocks.append(Clock(on_event, [self._interval(base, fields, on_event)]))
        for base, sub in self._unit.sub_clocks:
            entry = self._entry("function_initSynchronous", rows[base][0])
            fields = _designated(entry(f"subClocks[{sub}]"))
            shift, factor = (_fraction(fields[name]) for name in ("shift", "factor"))
            steps = self.section(f"functionEquationsSynchronous_system_{base}_{sub}")
            self.sub_clocks.append(SubClock(base, shift, factor, steps))

    def _interval(self, base: int, fields: dict[str, c_ast.Node], on_event: bool) -> t.Equation:
        site = t.Site("the interval of a clock")
        lowering = Statements(self._unit, site)
        lowering.constants["base_idx"] = t.Const(base)
        first = fields["stats"].init.exprs[0] if on_event else fields["interval"]
        given = {"resolution": fields["resolution"], "counter": fields["intervalCounter"]}
        given["interval"] = first
        body: list[t.Stmt] = [
            t.Do(t.Assign(t.Slot("clock_" + name, base), lowering.lower(value)))
            for name, value in given.items()
        ]
        for item in self.source.function(f"{PREFIX}_function_updateSynchronous").body.block_items:
            if isinstance(item, c_ast.Decl):
                body += lowering.body(item)
            elif isinstance(item, c_ast.Switch) and not on_event:
                for case in item.stmt.block_items:
                    if isinstance(case, c_ast.Case) and integer(case.expr) == base:
                        body += lowering.body(c_ast.Compound(case.stmts[:-1]))
        return t.Equation(f"clock_interval_{base}", site, body)


_Entry = Callable[[str], c_ast.Node]


@contextmanager
def _refusing(site: t.Site) -> Iterator[None]:
    """Turn what cannot be lowered into an error that names its place in the model."""
    try:
        yield
    except Unknown as error:
        raise unsupported(str(error), str(site)) from None
    except (LookupError, AttributeError, ValueError, TypeError, AssertionError) as error:
        raise unsupported(f"C of an unknown form ({error!r})", str(site)) from None


def _optional_text(path: Path) -> str:
    return path.read_text("utf-8", "replace") if path.exists() else ""


def _prototypes(folder: Path) -> dict[str, str]:
    """Return the prototype of each external function, which omc declares or only remarks on."""
    header = _optional_text(folder / f"{PREFIX}_functions.h")
    found = re.finditer(r"^(?: \* )?extern ([\w *]+?(\w+)\(.*\));$", header, re.MULTILINE)
    return {match[2]: match[0] for match in found}


def _readable(name: str) -> str:
    if name.startswith("$DER."):
        return f"der({name[5:]})"
    return re.sub(r"^\$(START|PRE)\.", "", name)


def _short(name: str) -> str:
    name = name.removeprefix(PREFIX + "_").replace("eqFunction_", "equation_")
    return name.replace("residualFunc", "residual_")


def _declarations(body: list[t.Stmt]) -> dict[str, t.Declare]:
    return {statement.name: statement for statement in body if isinstance(statement, t.Declare)}


def _declaring(declared: dict[str, t.Declare], body: list[t.Stmt]) -> list[t.Stmt]:
    used = {item.name: None for item in t.walk(*body) if isinstance(item, t.Name)}
    return [*(declared[name] for name in used if name in declared), *body]


def _designated(node: c_ast.CompoundLiteral) -> dict[str, c_ast.Node]:
    return {item.name[0].name: item.expr for item in node.init.exprs}


def _fraction(node: c_ast.FuncCall) -> tuple[int, int]:
    above, below = map(integer, node.args.exprs)
    return above, below


def _listed_index(node: c_ast.Node) -> int:
    """Return 7 for `&data->modelData->realVarsData[7].info`."""
    return integer(node.expr.name.subscript)
