"""From MODEL and `--set` to a built model, and to the values that a run of it is given."""

from __future__ import annotations

import argparse
import contextlib
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from om2rt._cli.console import Console
from om2rt._cli.values import as_modifier, parse_array, parse_scalar, shape_of
from om2rt._description import FILE_NAME, Variable
from om2rt._errors import Error, nearest

if TYPE_CHECKING:
    from om2rt import Model


@dataclass
class Setting:
    """One `--set`, read against a model."""

    name: str
    value: Any
    variables: list[Variable]  # the scalar, or the elements of the array in order
    resizes: bool = False

    @property
    def needs_rebuild(self) -> bool:
        refused = [variable for variable in self.variables if variable.settable == "never"]
        refused += [variable for variable in self.variables if variable._rebuild_helps]
        refusal_helps = bool(refused) and all(v._rebuild_helps for v in refused)
        return self.resizes or self.names_literal or refusal_helps

    @property
    def names_literal(self) -> bool:
        """Whether it gives an enumeration by name. A module knows only the numbers."""
        is_enumeration = self.variables[0].type == "Enumeration"
        return is_enumeration and any(isinstance(value, str) for value in _scalars(self.value))

    def elements(self) -> dict[str, Any]:
        return {v.name: x for v, x in zip(self.variables, _scalars(self.value), strict=True)}


def _scalars(value: Any) -> list[Any]:
    return [x for item in value for x in _scalars(item)] if isinstance(value, list) else [value]


@dataclass
class Opened:
    """A model, what was built into it, and what is left to set when it runs."""

    model: Model
    built_in: dict[str, Any] = field(default_factory=dict)
    settings: list[Setting] = field(default_factory=list)


def is_module(path: str) -> bool:
    """Tell whether MODEL is a built module's folder."""
    return os.path.isfile(os.path.join(path, FILE_NAME))


def open_with(arguments: argparse.Namespace, console: Console, **options: Any) -> Model:
    """Build or load MODEL."""
    from om2rt._simulation.model import open_model  # with NumPy, which a build does without

    return open_model(
        arguments.model,
        arguments.name,
        libraries=arguments.libraries,
        progress=console.build_progress,
        **options,
    )


def open_and_set(arguments: argparse.Namespace, console: Console) -> Opened:
    """Open MODEL, and build it again with those settings that a module of it cannot take."""
    pending = dict(arguments.settings)
    source = not is_module(arguments.model)
    try:
        opened = Opened(open_with(arguments, console))
    except Error as error:
        if not pending or not source:
            raise
        # A model may be incomplete without them, as when the size of an array has no default.
        try:
            values = {name: as_modifier(text) for name, text in pending.items()}
            return Opened(open_with(arguments, console, parameters=values), values)
        except Error:
            raise error from None

    while True:
        # A name or a size may come right once another setting is built in.
        variables = opened.model.variables
        structural = {}
        for name, text in pending.items():
            with contextlib.suppress(Error):
                if (setting := read_setting(name, text, variables)).needs_rebuild and source:
                    structural[name] = setting
        if not structural:
            break
        console.note(f"{', '.join(structural)} can only be set by building the model anew.")
        for name, setting in structural.items():
            opened.built_in[setting.name] = setting.value
            del pending[name]
        opened.model = open_with(arguments, console, parameters=opened.built_in)

    for name, text in pending.items():
        setting = read_setting(name, text, variables)
        how = f"Give the model's source in place of the module, or build it with --set {name}=..."
        if setting.resizes:
            raise Error(f"{name} has {len(setting.variables)} elements in this module. {how}")
        if setting.names_literal:
            raise Error(f"A module takes the literal of {name} as its number, from 1. {how}")
        for variable in setting.variables:
            if variable.settable == "never":
                why = variable._why_not.rstrip(".") or "the model computes it"
                advice = f" {how}" if variable._rebuild_helps else ""
                raise Error(f"{variable.name} cannot be set: {why}.{advice}")
        opened.settings.append(setting)
    return opened


def read_setting(name: str, text: str, variables: Mapping[str, Variable]) -> Setting:
    """Read the value of a scalar or of a whole array."""
    if name not in variables and "'" not in name:
        name = "".join(name.split())
    if name in variables:
        return Setting(name, parse_scalar(name, text, variables[name]), [variables[name]])
    elements = {}
    for candidate, variable in variables.items():
        if candidate.startswith(name + "[") and candidate.count("]") == name.count("]") + 1:
            subscripts = candidate[len(name) + 1 :].removesuffix("]").split(",")
            if all(map(str.isdigit, subscripts)):
                elements[tuple(map(int, subscripts))] = variable
    if not elements:
        hint = nearest(name, variables) or " `om2rt info` lists its parameters."
        raise Error(f"The model has no parameter or variable {name}.{hint}")
    ordered = [elements[index] for index in sorted(elements)]
    value = parse_array(name, text, ordered[0])
    shape, given = max(elements), shape_of(value) or ()
    if len(given) != len(shape):
        raise Error(
            f"{name} has the size {list(shape)}, and this value has the size {list(given)}. "
            "Give it as many dimensions."
        )
    return Setting(name, value, ordered, resizes=given != shape)


def run_settings(arguments: argparse.Namespace, opened: Opened) -> dict[str, Any]:
    """Return the arguments of `Model.simulate` that do not depend on the solver."""
    variables = opened.model.variables
    values = {name: v for setting in opened.settings for name, v in setting.elements().items()}
    inputs = {name: value for name, value in values.items() if variables[name].kind == "input"}
    parameters = {name: value for name, value in values.items() if name not in inputs}
    if arguments.input:
        from om2rt._files.inputs import read_inputs

        tables = read_inputs(arguments.input, variables)
        for name in sorted(tables.keys() & inputs.keys()):
            raise Error(f"{name} is given both by --set and in {arguments.input}. Drop one.")
        inputs |= tables
    times = {key: getattr(arguments, key) for key in ("start", "stop", "interval")}
    return {**times, "parameters": parameters, "inputs": inputs}


def time_span(arguments: argparse.Namespace, model: Model) -> tuple[float, float]:
    """Return the start and the stop time of a run."""
    start = model.experiment.start if arguments.start is None else arguments.start
    return start, model.experiment.stop if arguments.stop is None else arguments.stop


def check_files(reads: Mapping[str, str | None], writes: Mapping[str, str | None]) -> None:
    """Refuse a missing file, or an output in the place of another file. The keys are options."""
    for option, path in reads.items():
        if path is not None and (not os.path.exists(path) or os.path.isdir(path)):
            raise Error(f"There is no file {path}, which {option} names.")
    seen = {os.path.realpath(path): option for option, path in reads.items() if path}
    for option, path in writes.items():
        if path and seen.setdefault(os.path.realpath(path), option) != option:
            other = seen[os.path.realpath(path)]
            raise Error(f"{option} would overwrite {path}, the file of {other}. Use another name.")
