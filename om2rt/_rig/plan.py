"""A checked config: its modules, wires, clock and recorders, with all names resolved."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from om2rt import _patterns
from om2rt._config.reading import Known, Node, Place
from om2rt._description import Kind, Scalar, Storage, Type, Variable
from om2rt._errors import Error, nearest
from om2rt._files.display import Display
from om2rt._simulation.names import Names, Selection, UnknownName

if TYPE_CHECKING:
    from om2rt._scene.binding import Binding
    from om2rt._simulation.model import Model
    from om2rt._simulation.settings import Settings

DEFAULT_STEP = 1e-3


@dataclass
class Request:
    """A config, and what the user has asked for beside it. A recording stores this."""

    file: Path
    texts: dict[Path, str] = field(default_factory=dict)  # stand in for the files on the disk
    step: float | None = None
    stop: float | None = None
    solver: str | None = None
    tolerance: float | None = None
    settings: dict[str, str] = field(default_factory=dict)
    libraries: tuple[str, ...] = ()
    replays: bool = False  # then its recorders and addresses are of no account


def new_signal(name: str, kind: Kind, type_: Type = "Real", **attributes: Any) -> Variable:
    """Describe an input, a parameter or, as "algebraic", an output of a module that is no model."""
    is_output = kind == "algebraic"
    attributes.setdefault("start", "" if type_ == "String" else 0.0)
    settable: Any = "never" if is_output else "start" if type_ == "String" else "always"
    why_not = "it is an output" if is_output else ""
    storage = Storage("held", 0)
    return Variable(
        name, type_, kind, storage, is_output, settable=settable, _why_not=why_not, **attributes
    )


@dataclass(eq=False)
class Module:
    """One module of a rig. Its name has those of the sub-systems around it in front."""

    name: str
    node: Node
    names: Names
    code: str  # what the host calls its type, or the path of a library
    type_name: str = ""
    description: str = ""
    inputs: list[Variable] = field(default_factory=list)
    outputs: list[Variable] = field(default_factory=list)  # of a model, the variables with a wire
    parameters: list[Variable] = field(default_factory=list)  # none for a model
    input_bits: dict[str, int] = field(default_factory=dict)  # in the variables' `_follows`
    values: dict[str, Scalar] = field(default_factory=dict)  # that the config sets, by variable
    is_external: bool = False
    can_wait: bool = False
    takes_safe_values: bool = False  # it is told when the run ends
    period: int = 1
    substeps: int = 1
    texts: list[str] = field(default_factory=list)
    setup: Any = ()  # numbers for a built-in module
    held_columns: dict[str, Any] = field(default_factory=dict)  # of a table, without lines
    optional_outputs: set[str] = field(default_factory=set)  # of a can: may be "not available"
    sources: list[Path] = field(default_factory=list)
    model: Model | None = None
    settings: Settings | None = None
    python_class: Callable[[], Any] | None = None

    @classmethod
    def of(cls, name: str, node: Node, code: str, signals: list[Variable], **more: Any) -> Module:
        """Make one that is no model."""
        names = Names.of(signals)
        if len(names) < len(signals):
            twice = next(v.name for v in signals if names[v.name] is not v)
            raise Error(f"{name} has two signals named {twice}. Rename one.")
        inputs = [v for v in signals if v.kind == "input"]
        return cls(
            name,
            node,
            names,
            code,
            inputs=inputs,
            outputs=[v for v in signals if v.output],
            parameters=[v for v in signals if v.kind == "parameter"],
            input_bits={v.name: bit for bit, v in enumerate(inputs)},
            **more,
        )

    def select(self, name: str) -> Selection:
        """Return what a name stands for in it."""
        try:
            return self.names.select(name)
        except UnknownName as error:
            cause = str(error).replace("There is no", f"{self.name} has no", 1)
            if not self.model:
                offer = f"It has {', '.join([*self.names][:20]) or 'none'}"
                cause = cause.replace("`om2rt info` lists the variables", offer)
            raise UnknownName(cause) from None

    def start_of(self, variable: Variable) -> Scalar:
        """Return the value that a variable begins with."""
        default = variable.start if variable.start is not None else variable.type == "Enumeration"
        return self.values.get(variable.name, default)


@dataclass(frozen=True, eq=False)
class Signal:
    """A scalar variable of a module."""

    module: Module
    variable: Variable

    @property
    def name(self) -> str:
        return f"{self.module.name}.{self.variable.name}"

    @property
    def is_input(self) -> bool:
        return self.variable.kind == "input" and self.variable.alias_of is None


@dataclass(eq=False)
class Wire:
    """The target is `scale` times the source, plus `offset`."""

    source: Signal
    target: Signal
    node: Node
    scale: float = 1.0
    offset: float = 0.0

    @property
    def delays(self) -> bool:
        return bool(self.node["delay"])

    @property
    def extrapolates(self) -> bool:
        return bool(self.node["between"] == "extrapolate")


@dataclass
class Recorder:
    file: Path
    signals: list[Signal]
    every: int  # ticks


@dataclass
class Plan:
    """All that is needed to run a rig, and to show it."""

    request: Request
    clock: Node
    title: str = ""
    start: float = 0.0
    step: float = DEFAULT_STEP
    stop: float | None = None
    modules: dict[str, Module] = field(default_factory=dict)
    broken: dict[str, Node] = field(default_factory=dict)  # modules that could not be made
    ports: dict[str, str] = field(default_factory=dict)
    lone: dict[str, str] = field(default_factory=dict)  # by its prefix, a sub-system's only module
    threads: dict[str, Node] = field(default_factory=dict)
    trigger: Module | None = None
    wires: dict[str, Wire] = field(default_factory=dict)  # by the name of the target
    order: list[Wire | Module] = field(default_factory=list)  # a module stands for its outputs
    safe: list[tuple[Signal, float]] = field(default_factory=list)
    recorders: list[Recorder] = field(default_factory=list)
    display: Display = field(default_factory=Display)
    panel: dict[str, Any] = field(default_factory=dict)
    scene_nodes: list[tuple[str, Node]] = field(default_factory=list)  # each with its prefix
    scene: Binding | None = None  # a replay has none
    texts: dict[Path, str] = field(default_factory=dict)  # of the configs and the data sets
    configured: dict[str, Scalar] = field(default_factory=dict)  # by the config, by full name
    carried: dict[str, Any] = field(default_factory=dict)  # over from an earlier run

    @property
    def place(self) -> Place:
        return Place(self.request.file)

    def behind_ports(self, name: str) -> str:
        """Return the full name for a port, or for a variable of a sub-system's only module."""
        for _ in range(len(self.ports)):
            port, bracket, subscripts = name.partition("[")
            if port not in self.ports:
                break
            name = self.ports[port] + bracket + subscripts
        for prefix, module in self.lone.items():
            if name.startswith(prefix) and not name.startswith(f"{module}."):
                return f"{module}.{name[len(prefix) :]}"
        return name

    def split(self, name: str) -> tuple[Module, str]:
        """Return the module with which a name begins, and the rest of it."""
        name = self.behind_ports(name)
        parts = name.split(".", 64)
        for count in range(1, len(parts) + 1):
            head = ".".join(parts[:count])
            if head in self.broken:
                raise Known(f"The module {head} could not be made.")
            if head in self.modules and count < len(parts):
                return self.modules[head], ".".join(parts[count:])
        if len(self.broken) == 1 and not self.modules:
            raise Known("The only module could not be made.")
        if len(self.modules) == 1 and not self.broken:
            (only,) = self.modules.values()
            if only.names.find(name):
                return only, name
        hint = nearest(name, [*self._principal_names(), *self.ports])
        if self.modules and not hint:
            hint = f" A signal's name begins with its module's: {', '.join([*self.modules][:12])}."
        raise UnknownName(f"There is no signal {name[:200]}.{hint}")

    def _principal_names(self) -> list[str]:
        return [s.name for s in self.signals.values() if s.variable.output or s.is_input][:5000]

    def select(self, name: str) -> tuple[list[Signal], tuple[int, ...]]:
        """Return the scalar or the elements that a name stands for, and their shape."""
        module, rest = self.split(name)
        variables, shape = module.select(rest)
        if variables[0].type == "String":
            raise Error(f"{name} is a String, and a rig's signals are numbers. Use <set> for it.")
        return [Signal(module, variable) for variable in variables], shape

    def scalar(self, name: str) -> Signal:
        """Return the one signal that a name stands for."""
        signals, shape = self.select(name)
        if shape:
            raise Error(f"{name} is an array. Name one of its elements, such as {signals[0].name}.")
        return signals[0]

    def matching(self, pattern: str) -> list[Signal]:
        """Return the signals that a name or a pattern stands for."""
        if "*" not in pattern and "?" not in pattern:
            return self.select(pattern)[0]
        pattern = self.behind_ports(pattern)
        alone = f"{next(iter(self.modules))}." if len(self.modules) == 1 else ""
        pattern = pattern if pattern.startswith((alone, "*")) else alone + pattern
        names = [name for name, signal in self.signals.items() if not signal.variable.protected]
        try:
            return [self.signals[name] for name in _patterns.select([pattern], names, "signal")]
        except Error as error:
            raise (Known(str(error)) if self.broken else error) from None

    @functools.cached_property
    def signals(self) -> Mapping[str, Signal]:
        """All numeric variables, by their full names."""
        found = (Signal(m, v) for m in self.modules.values() for v in m.names.values())
        return {signal.name: signal for signal in found if signal.variable.type != "String"}

    def principal(self) -> list[Signal]:
        """Return the inputs, outputs and states."""
        return [
            signal
            for signal in self.signals.values()
            if signal.is_input
            or signal.variable.output
            or (signal.variable.kind == "state" and not signal.variable.alias_of)
        ]

    def check_settable(self, signal: Signal) -> None:
        """Refuse a signal that no write can change."""
        if wire := self.wires.get(signal.name):
            raise Error(f"{signal.name} cannot be set: it is wired to {wire.source.name}.")
        if signal.variable.settable == "never":
            why = signal.variable._why_not.rstrip(".") or "the model computes it"
            advice = " Set it in the config." if signal.variable._rebuild_helps else ""
            raise Error(f"{signal.name} cannot be set: {why}.{advice}")

    def ticks(self, time: float, what: str) -> int:
        """Return a length of time as a whole number of ticks."""
        ratio = time / self.step
        if not 0 <= ratio < 2**53 or abs(ratio - round(ratio)) > 1e-6 + 1e-14 * ratio:
            raise Error(
                f"{what} must be a whole number of the rig's steps, and {time:.9g} s is "
                f"{ratio:.9g} steps of {self.step:.9g} s."
            )
        return round(ratio)
