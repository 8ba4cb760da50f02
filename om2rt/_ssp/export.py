"""Writing a config of models, FMUs, sources and tables as an SSP package."""

from __future__ import annotations

import functools
import itertools
import math
import re
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from om2rt._build.inputs import digest
from om2rt._build.syntax import RESERVED
from om2rt._config.reading import Node, Problems
from om2rt._description import Scalar, Type
from om2rt._errors import Error
from om2rt._export.fmu import write_fmu
from om2rt._export.subject import Subject
from om2rt._files.archives import write_zip
from om2rt._files.atomic import check_output
from om2rt._rig.plan import Module, Plan, Signal, Wire
from om2rt._simulation.model import Model, open_model
from om2rt._simulation.module import Module as BuiltModule
from om2rt._ssp import documents, stimuli
from om2rt._ssp.translation import IMPLEMENTATIONS
from om2rt._ssp.writing import Link, Member, Port, Writer

_CAPS = ("max-events", "max-event-iterations", "max-newton-iterations")
_TUNING = ("tolerance", *_CAPS, "jacobian-every", "fast-states")


@dataclass
class _Packed:
    """An FMU's file, and its description as FMPy reads it."""

    path: Path
    name: str  # in the package

    @functools.cached_property
    def declared(self) -> Any:
        from fmpy.model_description import read_model_description

        return read_model_description(self.path, validate=False)

    @functools.cached_property
    def variables(self) -> dict[str, Any]:
        return {variable.name: variable for variable in self.declared.modelVariables}


def write_ssp(plan: Plan, path: Path, version: int, note: Callable[[str], None]) -> None:
    """Write a package, with each model as an FMU of that version. `note` gets what is left out."""
    check_output(path, [".ssp"])
    problems = Problems()
    for module in plan.modules.values():
        with problems.at(module.node.place):
            _check_module(module)
    for wire in plan.wires.values():
        with problems.at(wire.node.place):
            _check_wire(wire, _type_of(wire.source, plan))
    _refuse(problems)

    with tempfile.TemporaryDirectory(prefix="om2rt-") as scratch:
        exporter = _Exporter(plan, problems, note)
        files = exporter.pack(version, Path(scratch))
        text = exporter.describe()
        _refuse(problems)
        write_zip(path, {documents.MAIN_FILE: text, **files})
    for line in _omissions(plan, exporter.names, exporter.columns):
        note(f"warning: {line}")


def _refuse(problems: Problems) -> None:
    if problems:
        raise Error(f"The config cannot be exported as an SSP system:\n{problems}")


def _check_module(module: Module) -> None:
    if stimuli.is_stimulus(module):
        stimuli.check(module)
        return
    if not module.model:
        raise Error(
            f"{module.name} is a <{module.node.tag}>, and the components of SSP are FMUs. Remove "
            "it, or put a model in its place."
        )
    if type(module.model._module) is not BuiltModule:
        raise Error(
            f"The config adds to the equations of {module.name}, which an FMU of it would lack. "
            "Move the additions into the model."
        )
    if module.model._description.fmu and module.sources[0].name == "description.json":
        raise Error(f"{module.name} is the module of an FMU. Name the .fmu file as its source.")


def _type_of(signal: Signal, plan: Plan) -> Type:
    """A table's column takes the type of the first input that it drives, if that is discrete."""
    driven = (w.target.variable.type for w in plan.wires.values() if w.source.name == signal.name)
    wanted: Type = next(driven, "Real") if signal.module.code == "table" else "Real"
    return wanted if wanted in {"Integer", "Boolean"} else signal.variable.type


def _check_wire(wire: Wire, type_: Type) -> None:
    source, target = wire.source, wire.target
    if not source.variable.output:
        raise Error(
            f"{source.name} is no output, and in SSP a connection begins at one. Declare it as an "
            "output of its model."
        )
    if type_ != target.variable.type:
        raise Error(
            f"{source.name} has the type {type_} and {target.name} has "
            f"{target.variable.type}, and in SSP they must agree. Convert it in a model."
        )


def _unused(stem: str, taken: set[str]) -> str:
    """Tools read a dot in a name as a step down the hierarchy."""
    plain = re.sub(r"[^A-Za-z0-9_]", "_", stem) or "_"
    plain = plain if plain[0].isalpha() else f"n{plain}"
    names = itertools.chain([plain], (f"{plain}_{n}" for n in itertools.count(2)))
    name = next(name for name in names if name not in taken)
    taken.add(name)
    return name


class _Exporter:
    def __init__(self, plan: Plan, problems: Problems, note: Callable[[str], None]) -> None:
        self._plan, self._problems, self._note = plan, problems, note
        self._taken: set[str] = set()
        by_need = sorted(plan.modules.values(), key=lambda module: "." in module.name)
        self.names = {module: _unused(module.name, self._taken) for module in by_need}
        self._fmus: dict[Module, _Packed] = {}
        self.columns: dict[str, str] = {}  # what the outputs of sources and tables are called

    def pack(self, version: int, scratch: Path) -> dict[str, Any]:
        """Export the models. Modules that have all settings in common share an FMU."""
        packed: dict[object, _Packed] = {}
        stems: set[str] = set()
        for module in self._plan.modules.values():
            model, settings = module.model or self._model_for(module, scratch), module.settings
            solving = (
                (settings.solver.name, settings.step) if settings else ("euler", self._step(module))
            )
            is_fmu = bool(model._description.fmu)
            key = module.sources[0] if is_fmu else (model.path, *solving)
            if key not in packed:
                name = f"{_unused(module.type_name if module.model else model.name, stems)}.fmu"
                path = module.sources[0] if is_fmu else scratch / name
                packed[key] = _Packed(path, f"resources/{name}")
                if not is_fmu:
                    self._note(f"Exporting {model.name}")
                    subject = Subject.of(model, *solving)
                    subject.warn = lambda text: self._note(f"warning: {text}")
                    write_fmu(subject, path, version)
            self._fmus[module] = packed[key]
        return {fmu.name: fmu.path for fmu in packed.values()}

    def _step(self, module: Module) -> float:
        return self._plan.step * module.period / module.substeps

    def _model_for(self, module: Module, scratch: Path) -> Model:
        """Build a source or a table. Equal texts share a file, and so a build and an FMU."""
        taken, outputs = set(stimuli.OWN_NAMES), {}
        for signal in (Signal(module, variable) for variable in module.outputs):
            own = signal.variable.name
            self.columns[signal.name] = _unused(own + "_" * bool(RESERVED.fullmatch(own)), taken)
            outputs[own] = self.columns[signal.name], _type_of(signal, self._plan)
        text = stimuli.model_of(module, outputs, self._step(module))
        path = scratch / f"{digest(text)}.mo"
        if not path.exists():
            path.write_text(text, encoding="utf-8")
        return open_model(path, progress=self._note)

    def describe(self) -> bytes:
        plan = self._plan
        members = {module: self._member(module) for module in plan.modules.values()}
        by_node: dict[tuple[int, Module], list[Wire]] = {}
        for wire in plan.wires.values():
            by_node.setdefault((id(wire.node), wire.target.module), []).append(wire)
        links: list[Link] = []
        for wires in by_node.values():
            with self._problems.at(wires[0].node.place):
                links += self._links(wires, members)

        for link in links:
            if link.offset or (link.scale != 1 and not link.follows_from_units()):
                self._note(
                    f"warning: The value for {link.target.name}.{link.end} needs an offset or a "
                    "linear transformation. SSP has those, but OMSimulator 2 passes over them."
                )

        stops = [m.model.experiment.stop for m in plan.modules.values() if m.model]
        stop = plan.stop if plan.stop is not None else max([*stops, plan.start])
        writer = Writer(list(members.values()), links, list(self._ports(members)))
        return writer.text(
            _unused(plan.request.file.stem, set()), plan.title, plan.start, stop, plan.step
        )

    def _member(self, module: Module) -> Member:
        node, packed = module.node, self._fmus[module]
        fmu = module.model._description.fmu if module.model else None
        notes = {}
        if module.period > 1 or (fmu and module.substeps > 1):
            notes["step"] = repr(self._step(module))
        implementation = "CoSimulation"
        if fmu and module.settings:
            notes |= {key: node.texts[key] for key in ("tolerance", "isolate") if key in node.texts}
            notes |= {"interface": fmu.interface, "solver": module.settings.solver.name}
            (implementation,) = (k for k, own in IMPLEMENTATIONS.items() if own == fmu.interface)
            if fmu.interface == "me" and packed.declared.coSimulation and not node["interface"]:
                implementation = "any"
        member = Member(self.names[module], packed.name, packed.declared, implementation, notes)
        with self._problems.at(node.place):
            member.values = self._values(module) if module.model else stimuli.values_of(module)
        return member

    def _values(self, module: Module) -> dict[str, list[Scalar]]:
        """Return what the config sets, by the FMU's variables. An array there is set as a whole."""
        assert module.model
        built, declared = module.model._module, self._fmus[module].variables
        given: dict[str, Any] = {}
        for name in built.modifiers if built.description.fmu else ():
            given |= {v.name: v.start for v in built.names.select(name).variables}
        for name, value in module.values.items():
            variable = built.names[name]
            if variable.negated:
                value = not value if variable.type == "Boolean" else -float(value)
            given[built.target(variable).name] = value

        values: dict[str, list[Any]] = {}
        for name in given:
            own = self._declared_name(Signal(module, built.names[name]))
            if declared[own].initial not in ("exact", "approx") and declared[own].start is None:
                raise Error(f"{name} has no start value in the FMU, so SSP cannot set it.")
            elements = built.names.select(own).variables
            values[own] = [given.get(v.name, v.start) for v in elements]
            if None in values[own]:
                raise Error(f"In FMI 3, {own} is set as a whole. Give all of its elements.")
        return values

    def _declared_name(self, signal: Signal) -> str:
        """Return the FMU's name for a scalar, which in FMI 3 may be that of its array."""
        name = self.columns.get(signal.name, signal.variable.name)
        for own in (name, re.sub(r"\[[0-9,]+\](\)*)$", r"\1", name)):
            if own in self._fmus[signal.module].variables:
                return own
        raise Error(f"The FMU of {signal.module.name} does not show {name}. Make it public.")

    def _links(self, wires: list[Wire], members: dict[Module, Member]) -> list[Link]:
        """Return the connections for one <connect>."""
        first = wires[0]
        names = {(self._declared_name(w.source), self._declared_name(w.target)): w for w in wires}
        for (start, end), wire in names.items():
            given = wire.source.module.select(start).shape if wire.source.module.model else ()
            shapes = (given, wire.target.module.select(end).shape)
            if shapes[0] != shapes[1] or math.prod(shapes[0]) * len(names) != len(wires):
                raise Error(
                    f"{wire.source.name} and {wire.target.name} are not both whole variables of "
                    "their FMUs. Wire whole arrays, or export with --fmi 2."
                )
        ends = members[first.source.module], members[first.target.module]
        return [
            Link(ends[0], start, ends[1], end, wire.scale, wire.offset, _wire_notes(wire.node))
            for (start, end), wire in names.items()
        ]

    def _ports(self, members: dict[Module, Member]) -> Iterator[Port]:
        """The config's own ports become the system's connectors, where SSP has a kind for them."""
        for name in (name for name in self._plan.ports if "." not in name):
            signals, shape = self._plan.select(name)
            signal, member = signals[0], members[signals[0].module]
            is_free = signal.is_input and not any(s.name in self._plan.wires for s in signals)
            own = self.columns.get(signal.name, signal.variable.name)
            is_whole = not shape and own in self._fmus[signal.module].variables
            if is_whole and (is_free or signal.variable.output):
                yield Port(_unused(name, self._taken), member, own)
            else:
                self._note(f"warning: The port {name} is left out: it is no free input or output.")


def _wire_notes(node: Node) -> dict[str, str]:
    notes = {"delay": "true"} if node["delay"] else {}
    return notes | ({"between": node["between"]} if node["between"] != "hold" else {})


def _omissions(plan: Plan, names: dict[Module, str], columns: dict[str, str]) -> Iterator[str]:
    """Yield a line for each kind of thing that SSP has no word for."""
    modules, wires = plan.modules.values(), plan.wires.values()
    imported = {
        m: m.model._description.fmu for m in modules if m.model and m.model._description.fmu
    }
    only_noted = {
        "the step of": [m.name for m in modules if m.period > 1],
        "the solver of": [m.name for m, fmu in imported.items() if fmu.interface == "me"],
        "the delay of the wire to": [w.target.name for w in wires if w.delays],
        "the extrapolation of the wire to": [w.target.name for w in wires if w.extrapolates],
    }
    for what, subjects in only_noted.items():
        if subjects:
            listed = ", ".join(subjects)
            yield f"SSP cannot express {what} {listed:.300}. Only om2rt reads the note on it."
    for module in modules:
        kept = ("tolerance",) if module in imported else ()
        if lost := [key for key in _TUNING if key in module.node.texts and key not in kept]:
            yield f"{module.name} goes without its {', '.join(lost)}."
        if names[module] != module.name:
            yield f"{module.name} is named {names[module]} in the system."
    if renamed := [f"{k} as {own}" for k, own in columns.items() if not k.endswith(f".{own}")]:
        yield f"The system has {', '.join(renamed):.300}."
    tags = {
        "clock": plan.clock.texts,
        "thread": plan.threads,
        "recorder": plan.recorders,
        "scene": plan.scene_nodes,
        "dashboard": any("<dashboard" in text for text in plan.texts.values()),
    }
    if lost := [f"<{tag}>" for tag, found in tags.items() if found]:
        yield f"SSP has nothing for these, which are left out: {', '.join(lost)}."
