"""From the elements of a config to what wrappers/extension needs to run them around a model."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from om2rt import _core
from om2rt._config.extension_tags import DECLARING_TAGS
from om2rt._config.reading import Known, Problems
from om2rt._config.reading import Node as Element
from om2rt._description import Variable
from om2rt._errors import Error
from om2rt._extension.declarations import Declarations
from om2rt._extension.graph import CONTINUOUS, Graph, Node, program, reached
from om2rt._extension.imports import Imports
from om2rt._extension.lookups import Lookups, Table
from om2rt._extension.procedure import Procedure
from om2rt._extension.scope import Scope
from om2rt._simulation.module import Module
from om2rt._tables.points import Points

_HEAD = 2  # registers, as in om2rt_extension_head


@dataclass(frozen=True)
class Source:
    """What a config says of one module. It has no reference to a file that it still must read."""

    elements: tuple[Element, ...] = ()
    points: Mapping[str, Points] = field(default_factory=dict)  # by the name of a <lookup>
    outside: tuple[Variable, ...] = ()  # signals of other modules, which it takes for inputs
    lone_table: bool = False  # the parameters of its one table have no prefix


@dataclass(frozen=True)
class Compiled:
    """Plain data, which means something only beside the module that it was compiled for."""

    variables: tuple[Variable, ...]  # those that are added or changed
    tuned: frozenset[str]  # a write of these is that of a parameter
    states: tuple[str, ...]
    columns: list[list[int]]  # for each state, the derivatives that depend on it
    sizes: tuple[int, int, int, int, int]
    inputs_need_event: bool
    programs: tuple[bytes, ...]
    texts: tuple[str, ...]
    presets: dict[int, bytes]
    tables: dict[str, Table]
    points: dict[str, Points]
    can_end: bool  # a run, by itself


def compile_source(base: Module | None, source: Source, problems: Problems) -> Compiled:
    """Note all problems at their places, and raise `Known` if there was any."""
    before = len(problems)
    try:
        compiler = _Compiler(base, source, problems)
    except RecursionError:
        raise Error(
            "Too many formulas wait for each other. Put each after those that it uses."
        ) from None
    if len(problems) > before or compiler.has_failed:
        raise Known("The module's formulas have problems.")
    return compiler.result()


def _follows_parameters(node: Node) -> bool:
    """Tell whether a node holds still between events without being latched at them."""
    is_latch = node.operation == "timer" or any(arg.rate == CONTINUOUS for arg in node.args)
    return node.rate < CONTINUOUS and not is_latch and node.operation != "check"


class _Compiler:
    def __init__(self, base: Module | None, source: Source, problems: Problems) -> None:
        self._base = base
        context, self._indicators, *self._pattern = _core.Extension.measure(
            base.code if base else None
        )
        self._head = -(-context // 8) * 8
        self._g = Graph(self._head // 8 + _HEAD)
        self._inner_states = base.state_names if base else ()
        variables = base.names.values() if base else ()
        self._scope = scope = Scope(variables, len(self._inner_states), self._g, problems)
        self._declarations, self._lookups = Declarations(scope), Lookups(scope)
        self._imports = Imports(scope)
        self._procedure = Procedure(scope, self._imports, list(source.elements))
        self._declare(source)
        self._lower()

    def _declare(self, source: Source) -> None:
        scope = self._scope

        def each(*tags: str) -> Iterable[Element]:
            return (element for element in source.elements if element.tag in tags)

        for other in source.outside:
            about = {key: getattr(other, key) for key in ("unit", "literals", "description", "max")}
            start = other.start or int(other.type == "Enumeration")
            scope.stored(other.name, "input", other.type, start, **about)
        for element in each("lookup"):
            with scope.problems.at(element.place):
                points = source.points.get(element["name"])
                self._lookups.add(element, points, "" if source.lone_table else None)
        self._lookups.close()
        for tags, take in (
            (DECLARING_TAGS, self._declarations.add),
            (("set",), self._declarations.set),
            (("import",), lambda element: self._imports.add(element, None)),
        ):
            for element in each(*tags):
                with scope.problems.at(element.place):
                    take(element)
        self._procedure.declare()
        self._procedure.setter.retunes = bool(self._declarations.bound)
        self._declarations.formulas += self._procedure.formulas
        self._imports.close()
        scope.close()

    def _lower(self) -> None:
        self.has_failed = False
        self._puts: dict[str, Node] = {}
        declared = self._declarations
        for name in (*declared.bound, *declared.formulas, *self._imports.drives):
            with contextlib.suppress(Known):
                self._puts[name] = self._scope.put(name)
            self.has_failed |= name not in self._puts
        self._procedure.lower()
        self._starts, self._first_states = declared.start_nodes()

    def _programs(self) -> tuple[bytes, ...]:
        scope, g, puts, procedure = self._scope, self._g, self._puts, self._procedure

        def steady(roots: Iterable[Node], last: Sequence[Node] = (), stage: str = "") -> bytes:
            """Leave out all that has held still since the last event."""
            roots = [*roots, *(arg for node in last for arg in node.args)]
            moving = reached((node for node in roots if node.rate == CONTINUOUS), CONTINUOUS)
            return program(moving, last, stage)

        bound = [puts[name] for name in self._declarations.bound]
        drives = [puts[name] for name in self._imports.drives]
        feeds = [node for node in drives if node.feeds]
        shown = [puts[name] for name in self._declarations.formulas]
        outputs = [puts[n] for n in self._declarations.formulas if scope.names[n].output]
        rates = []
        for name in scope.states:
            rate = scope.defined(f"der({name})").node
            rates.append(scope.checked(f"der({name})", rate))
            rates.append(
                g.make(
                    "put_rate", rate, numbers=(scope.names[name]._storage.state,), rate=CONTINUOUS
                )
            )
        guards = g.indicators(self._indicators)
        acts, judges = procedure.actions.nodes(), procedure.judging.nodes()

        operands = (arg for node in (*acts, *judges) for arg in node.args)
        needed = reached([*bound, *drives, *shown, *rates, *guards, *operands])
        live = reached([*drives, *(node for node in needed if node.rate < CONTINUOUS)])
        early = [node for node in (*bound, *self._starts, *feeds) if node.is_early]
        early = [node for node in early if node.numbers[0] < self._head or node in bound]
        retuned = set(reached(bound))
        starts = [*bound, *self._starts, *procedure.starts]
        return (
            program(reached(early)),
            program(
                reached([*starts, *(n.args[0] for n in self._first_states)]), self._first_states
            ),
            program(node for node in live if node in retuned or _follows_parameters(node)),
            program(live),
            steady((), acts),
            steady((), judges),
            steady(feeds),
            steady([*feeds, *rates]),
            steady([*(feeds if self._indicators else ()), *guards]),
            steady([*feeds, *rates, *guards]),
            steady([*drives, *outputs], stage="outputs"),
            steady([*drives, *shown], stage="variables"),
        )

    def _fed(self, variable: Variable | None) -> list[Node]:
        """Return the driven inputs that a variable of the model follows; for None, all of them."""
        names = self._scope.followed(variable) if variable else self._imports.drives
        return [self._puts[name] for name in names if name in self._imports.drives]

    def _columns(self) -> list[list[int]]:
        scope, count = self._scope, len(self._inner_states)
        starts, rows = (np.frombuffer(part or b"", np.uint32).tolist() for part in self._pattern)
        columns = [
            set(rows[starts[i] : starts[i + 1]] if starts else range(count)) for i in range(count)
        ]
        columns += [set() for _ in scope.states]
        for row, name in enumerate((*self._inner_states, *scope.states)):
            rate = f"der({name})"
            nodes = self._fed(scope.inner.get(rate)) if row < count else [self._puts[rate]]
            for mask in {node.states for node in nodes}:
                for column, bit in enumerate(bin(mask)[:1:-1]):
                    if bit == "1":
                        columns[column].add(row)
        return [sorted(column) for column in columns]

    def _describe(self) -> None:
        scope, setter = self._scope, self._procedure.setter
        for name, variable in scope.inner.items():
            if variable._follows:
                mask = scope.free_mask(scope.followed(variable))
                for node in self._fed(variable):
                    mask |= node.inputs
                if mask != variable._follows:
                    scope.change(name, _follows=mask)
        for name, bit in scope.bits.items():
            if name not in scope.inner:
                scope.change(name, _follows=1 << bit)
        self._declarations.describe()
        self._imports.describe()

        # A result has a column only for what is no parameter.
        parameters = [name for name in setter.tuned if scope.names[name].kind == "parameter"]
        of_tables = tuple(table.prefix for table in self._lookups.tables.values() if table.prefix)
        changing = setter.tuned | set(self._declarations.bound if parameters else ())
        inner = (scope.inner[name] for name in changing if name in scope.inner)
        if any(v.kind == "parameter" and not v.name.startswith(of_tables) for v in inner):
            changing |= {n for n, v in scope.inner.items() if v._why_not.startswith("it is bound")}
        for name, variable in list(scope.names.items()):
            if scope.target(variable).name in changing and variable.type != "String":
                scope.change(name, kind="algebraic", discrete=True)

    def result(self) -> Compiled:
        scope, g = self._scope, self._g
        programs, columns = self._programs(), self._columns()
        self._describe()
        nominals = g.take(len(columns))
        own = nominals + 8 * len(self._inner_states)
        g.presets[own] = np.array(self._declarations.nominals, dtype=np.float64).tobytes()
        indicators = self._indicators + len(g.guards)
        lookups = self._lookups
        return Compiled(
            tuple(v for name, v in scope.names.items() if scope.inner.get(name) is not v),
            frozenset(self._procedure.setter.tuned | self._declarations.held),
            (*self._inner_states, *scope.states),
            columns,
            (8 * g.registers, self._head, nominals, len(columns), indicators),
            g.latches_inputs,
            programs,
            tuple(g.texts),
            g.presets,
            lookups.tables,
            {name: lookups.points[name] for inputs in (1, 2) for name in lookups.named(inputs)},
            any(node.operation == "stop" for node in self._procedure.actions.nodes()),
        )
