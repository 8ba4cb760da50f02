"""Making a module from its element, and giving it its values."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from om2rt import _solver_list
from om2rt._config.reading import Node, Problems, default_node
from om2rt._config.schema import type_name
from om2rt._description import Variable, free_inputs
from om2rt._errors import Error
from om2rt._rig import (
    built_in,
    c_module,
    can_module,
    equations,
    extending,
    junction,
    motion,
    python_module,
    udp,
)
from om2rt._rig.data_sets import Files, Given
from om2rt._rig.plan import Module, Plan, Signal
from om2rt._simulation import settings, values
from om2rt._simulation.model import Model, open_model
from om2rt._simulation.opening import (
    Setting,
    as_meant,
    is_module,
    open_for_settings,
    read_setting,
    settable,
)

_CAPS = ("max-events", "max-event-iterations", "max-newton-iterations")
_MAKERS: dict[str, Callable[[str, Node], Module]] = {
    "c-module": c_module.make,
    "motion": motion.make,
    "python-module": python_module.make,
    "source": built_in.make_source,
    "system": junction.make,
    "table": built_in.make_table,
}


class Maker:
    """Makes the modules of one plan. A model that is used several times is opened once."""

    def __init__(
        self,
        plan: Plan,
        libraries: Sequence[str],
        reader: Files,
        problems: Problems,
        progress: Callable[[str], None] | None,
    ) -> None:
        self._plan = plan
        self._libraries = libraries
        self._reader = reader
        self._problems = problems
        self._progress = progress
        self._opened: dict[str, tuple[Model, list[Path]] | Error] = {}
        self._outside: dict[str, Signal] = {}  # what the latest equations name in other modules

    def make(
        self, name: str, node: Node, given: Mapping[str, Given], period: int, substeps: int
    ) -> Module:
        """Return a module. `given` has its values by their names in it."""
        if node.tag == "model":
            module = self._make_model(name, node, given)
        elif node.tag in ("equations", "lookup"):
            module = self._make_equations(name, node, given)
        else:
            if node.tag in _MAKERS:
                module = _MAKERS[node.tag](name, node)
            elif node.tag == "can":
                step = self._plan.step * period / substeps
                module = can_module.make(name, node, self._problems, step)
            else:
                module = udp.make(name, node, self._problems, self._plan.request.replays)
            for own, value in given.items():
                with self._problems.at(value.place):
                    if value.element:
                        raise Error(f"{name} is no model, so it takes values and no formulas.")
                    variables, shape = module.select(own)
                    text = as_meant(value.text, variables[0], shape)
                    _keep(module, settable(read_setting(own, text, module.names)))
        module.period, module.substeps = period, substeps
        if module.model:
            with self._problems.at(node.place):
                solver = self._plan.request.solver or node.values.get("solver", "euler")
                module.settings = solver_settings(self._plan, module, solver, strict=True)
        elif module.python_class and substeps > 1:
            raise Error("A Python module cannot be faster than the rig. Give it a longer step.")
        return module

    def _open(
        self, node: Node, source: str, built_in: dict[str, Any], more: list[str]
    ) -> tuple[Model, list[Path]]:
        options = {"freeze": node["freeze"], "keep": (node["keep"] or "").split()}
        options |= {"open": [*(node["open"] or "").split(), *more]}
        options |= {"interface": node["interface"], "isolate": node["isolate"]}
        key = repr((source, node["class"], options, built_in))
        if key not in self._opened:
            files: list[Path] = []
            try:
                model = open_model(
                    source,
                    node["class"],
                    libraries=self._libraries,
                    parameters=built_in,
                    progress=self._progress,
                    sources=files,
                    **options,
                )
                self._opened[key] = (model, files or [model.path / "description.json"])
            except Error as error:
                self._opened[key] = error
        if isinstance(found := self._opened[key], Error):
            raise found
        return found

    def _make_model(self, name: str, node: Node, given: Mapping[str, Given]) -> Module:
        path = node.path("source")
        is_path = os.path.exists(path) or re.search(r"[/\\]|\.mo$", node["source"])
        source = str(path) if is_path else node["source"]
        formulas, tables = extending.source_of(given, self._reader, self._problems)
        is_extended = bool(formulas.elements)
        texts = {
            own: value.text
            for own, value in given.items()
            if not value.element and not extending.is_added(own, formulas)
        }
        files: list[Path] = []

        def open_with(built_in: dict[str, Any]) -> Model:
            model, files[:] = self._open(node, source, built_in, [])
            can_build = not is_module(source) and not model._description.fmu
            if can_build and (closed := extending.to_open(model, formulas)):
                model, files[:] = self._open(node, source, built_in, closed)
            return model

        def refuse(own: str, error: Error) -> None:
            if not is_extended:  # Otherwise the value is read again, for the extended model.
                self._problems.add(given[own].place, f"{name}: {error}")

        if any("," in text for text in texts.values()):
            try:
                names = open_with({})._module.names
            except Error:
                pass  # It may need the values, and they are then taken as they stand.
            else:
                for own, text in texts.items():
                    if found := names.find(own):
                        texts[own] = as_meant(text, found.variables[0], found.shape)
        opened = open_for_settings(
            open_with,
            texts,
            is_source=not is_module(source),
            note=lambda text: None,
            refuse=refuse,
        )
        if is_extended:
            model = extending.extended(opened.model, formulas, self._problems)
            left = {k: v for k, v in given.items() if "".join(k.split()) not in opened.built_in}
            return self._with_values(_module_of(name, node, model, files + tables), left)
        module = _module_of(name, node, opened.model, files)
        for setting in opened.settings:
            place = given.get(setting.name, node).place
            with self._problems.at(place):
                _keep(module, setting)
        return module

    def _make_equations(self, name: str, node: Node, given: Mapping[str, Given]) -> Module:
        formulas, files = extending.source_of(given, self._reader, self._problems)
        if node.tag == "lookup":
            if formulas.elements:
                raise Error(f"{name} is a table, so it takes values and no formulas.")
            formulas, files = (
                equations.lone_table(node, self._reader),
                [node.path("source")] if node["source"] else [],
            )
        else:
            prefix = name.removesuffix(node["name"])
            self._outside = equations.outside_signals(self._plan, prefix, formulas)
            formulas = equations.with_outside(formulas, self._outside)
        model = extending.extended(None, formulas, self._problems, node["name"])
        return self._with_values(_module_of(name, node, model, files), given)

    def connect(self, module: Module) -> None:
        """Add the wires that the module which was made last asks for."""
        if module.node.tag == "equations":
            equations.connect(self._plan, module, self._outside)

    def _with_values(self, module: Module, given: Mapping[str, Given]) -> Module:
        assert module.model
        for own, value in given.items():
            with self._problems.at(value.place):
                if not value.element:
                    module.values |= extending.read_value(module.model, own, value.text)
        return module


def _module_of(name: str, node: Node, model: Model, files: list[Path]) -> Module:
    every_input = free_inputs(model.variables.values())
    inputs = [variable for variable in every_input if variable.type != "String"]
    bounds = [
        (-sys.float_info.max, sys.float_info.max)
        if variable.type in ("Real", "Boolean")
        else tuple(max(-(2**53), min(end, 2**53)) for end in values.integer_range(variable))
        for variable in inputs
    ]
    return Module(
        name,
        node,
        model._module.names,
        "model",
        type_name(model.name),
        model.description,
        inputs,
        input_bits={variable.name: bit for bit, variable in enumerate(every_input)},
        texts=[variable.name for variable in inputs],
        setup=bounds,
        sources=files,
        model=model,
    )


def _keep(module: Module, setting: Setting) -> None:
    elements = setting.elements()
    if module.model:
        values.start_values(module.model._module, elements)
    for variable, value in zip(setting.variables, elements.values(), strict=True):
        check_bounds(module, variable, value)
    module.values |= elements


def check_bounds(module: Module, variable: Variable, value: object) -> None:
    """Refuse a parameter outside its bounds. A model checks its own."""
    if module.model or variable.kind != "parameter" or not isinstance(value, int | float):
        return
    for word, bound, sign in (("least", variable.min, -1), ("most", variable.max, 1)):
        if bound is not None and sign * value > sign * bound:
            raise Error(f"{variable.name} must be at {word} {bound:g}, and {value:g} is not.")


def solver_settings(plan: Plan, module: Module, solver: str, *, strict: bool) -> settings.Settings:
    """Return a model's settings. Unless `strict`, options that the solver lacks are left out."""
    assert module.model
    node = default_node("model", module.node.place)
    node.values |= module.node.values
    options: Any = {key.replace("-", "_"): node[key] for key in _CAPS}
    every = node["jacobian-every"]
    options["jacobian_every"] = (
        int(every) if every and re.fullmatch(r"[0-9]{1,12}", every) else every
    )
    options["fast_states"] = node["fast-states"].split() if node["fast-states"] else None
    if not strict or plan.request.solver:
        others = {key for other in _solver_list.SOLVERS.values() for key in other.options}
        for key in others - set(_solver_list.find(solver).options):
            del options[key]
    step = plan.step * module.period / module.substeps
    tolerance = plan.request.tolerance or node["tolerance"]
    return settings.resolve(module.model._module, solver, plan.start, step, tolerance, options)
