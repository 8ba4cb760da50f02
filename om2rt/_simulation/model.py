"""A built model, and the ways to get one."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Any, Unpack

from om2rt._description import FILE_NAME, Description, Experiment, Variable
from om2rt._errors import Error
from om2rt._simulation import inputs as given_inputs
from om2rt._simulation import run, settings, values
from om2rt._simulation.inputs import InputSpec
from om2rt._simulation.instance import Instance
from om2rt._simulation.module import LIBRARY_NAME, Module
from om2rt._simulation.opening import is_config
from om2rt._simulation.result import Result
from om2rt._simulation.settings import Options, Time

StrPath = str | os.PathLike[str]


class Model:
    """A built model, from `om2rt.build` or `om2rt.load`. Threads can share it."""

    def __init__(self, module: Module) -> None:
        self._module = module
        self._description: Description = module.description
        self.name: str = module.description.name
        self.description: str = module.description.description
        self.path: Path = module.folder
        self.experiment: Experiment = module.description.experiment
        self.variables: Mapping[str, Variable] = MappingProxyType(module.names)

    def __repr__(self) -> str:
        return f"<om2rt.Model {self.name} in {self.path}>"

    def __reduce__(self) -> tuple[object, ...]:
        return load, (self.path,)

    def extend(
        self,
        *configs: StrPath,
        parameters: Mapping[str, Any] | None = None,
        inputs: Mapping[str, Any] | None = None,
        states: Mapping[str, Any] | None = None,
        outputs: Mapping[str, Any] | None = None,
        imports: Mapping[str, Any] | None = None,
        tables: Mapping[str, Any] | None = None,
        requirements: Mapping[str, Any] | None = None,
    ) -> Model:
        """Return this model with formulas, tables and events around it. It needs no compiler.

        Each of `configs` is the XML of some elements, or the file of a data set. The keywords map
        names to a value, a formula or a table's points, or to the attributes of the element.
        """
        from om2rt._rig.extending import extend

        keywords = {"parameters": parameters, "inputs": inputs, "states": states}
        keywords |= {"outputs": outputs, "imports": imports, "tables": tables}
        return extend(self, configs, keywords | {"requirements": requirements})

    def instantiate(
        self,
        *,
        solver: str | None = None,
        step: Time | None = None,
        tolerance: float | None = None,
        start: Time | None = None,
        parameters: Mapping[str, Any] | None = None,
        inputs: InputSpec | None = None,
        **options: Unpack[Options],
    ) -> Instance:
        """Return an initialised instance, to be stepped by the caller.

        The keywords are those of `simulate`. Under every solver, `step` is how far one step goes.
        """
        chosen = settings.resolve(self._module, solver, start, step, tolerance, options)
        sim = Instance(self._module, chosen, given_inputs.read(self._module, inputs))
        sim._begin(sim._plan(parameters))
        return sim

    def simulate(
        self,
        *,
        start: Time | None = None,
        stop: Time | None = None,
        interval: Time | None = None,
        solver: str | None = None,
        step: Time | None = None,
        tolerance: float | None = None,
        parameters: Mapping[str, Any] | None = None,
        inputs: InputSpec | None = None,
        record: str | Iterable[str] | None = None,
        progress: Callable[[float], object] | None = None,
        **options: Unpack[Options],
    ) -> Result:
        """Run the model from `start` to `stop`, and return its variables over time.

        `inputs` maps names to constants or to pairs (times, values), or is a CSV file. `record`
        has patterns of names. `progress` is called now and then with the simulated time.

        The `options` are the caps `max_events`, `max_event_iterations` and `max_newton_iterations`,
        the implicit solvers' `jacobian_every` and `fast_states`, and the size of the `arena`.
        """
        chosen = settings.resolve(self._module, solver, start, step, tolerance, options)
        plan = run.plan(self.experiment, chosen, step is not None, stop, interval)
        checked = given_inputs.read(self._module, inputs)
        return run.simulate(self._module, plan, parameters, checked, record, progress)


def load(folder: StrPath, *, interface: str | None = None, isolate: bool = False) -> Model:
    """Load the module that a build has left in a folder, an FMU, or a config of one model.

    For an FMU, `interface` is "me" or "cs", and `isolate` gives each instance its own process.
    """
    path = _path(folder)
    if path.suffix in (".mo", ".py", ".urdf") and os.path.isfile(path):
        raise Error(f"{path} is a source, not a built module. Use om2rt.build for it.")
    if (
        interface
        or isolate
        or is_config(str(path))
        or (path.suffix.lower() == ".fmu" and not os.path.isdir(path))
    ):
        return open_model(path, interface=interface, isolate=isolate)
    return Model(Module(path.absolute()))


def build(
    model: StrPath,
    name: str | None = None,
    *,
    output: StrPath | None = None,
    libraries: Sequence[StrPath] = (),
    parameters: Mapping[str, Any] | None = None,
    freeze: bool = False,
    keep: Sequence[str] = (),
    open: Sequence[str] = (),
    interface: str | None = None,
    isolate: bool = False,
) -> Model:
    """Build a .mo file, a package folder or a library's class, or take it from the cache.

    `name` is the class, where the source has several. `parameters` are built in as modifiers.
    With `freeze`, only the parameters that match a pattern in `keep` can be set afterwards.
    Computed variables that match a pattern in `open` take imports.
    An FMU can be built too, which sets its structural parameters. `load` explains its options.
    """
    return open_model(
        model,
        name,
        output=output,
        libraries=libraries,
        parameters=parameters,
        freeze=freeze,
        keep=keep,
        open=open,
        interface=interface,
        isolate=isolate,
    )


def open_model(
    model: StrPath,
    name: str | None = None,
    *,
    output: StrPath | None = None,
    libraries: Sequence[StrPath] = (),
    parameters: Mapping[str, Any] | None = None,
    freeze: bool = False,
    keep: Sequence[str] = (),
    open: Sequence[str] = (),
    optimise: bool = True,
    without: Sequence[str] = (),
    progress: Callable[[str], None] | None = None,
    overrides: Mapping[str, Any] | None = None,
    sources: list[Path] | None = None,
    show: Sequence[str] | None = None,
    interface: str | None = None,
    isolate: bool = False,
) -> Model:
    """Build a source, or load a built module's folder.

    `overrides` are the `parameters` that the model is going to be run with. A source is built
    again with those that only a build can change, and the model then accepts them all.
    """
    folder = _path(model)
    modifiers = dict(values.check_mapping(parameters, "parameters"))
    if is_config(str(folder)):
        from om2rt._rig.extending import model_of_config

        if (
            name
            or interface
            or isolate
            or modifiers
            or freeze
            or keep
            or open
            or output is not None
        ):
            raise Error(f"{folder} is a config. Its <model> says which class is built, and how.")
        return model_of_config(folder, libraries, progress)
    if folder.suffix.lower() in (".ssp", ".ssd") and os.path.isfile(folder):
        raise Error(
            f"{folder} is an SSP system, and this takes one model. Give it to `om2rt run`, with "
            "--headless --fast for a result without the clock, or to `om2rt check`."
        )
    if all(os.path.isfile(folder / file) for file in (FILE_NAME, LIBRARY_NAME)):
        loaded = load(folder)
        if interface or isolate or modifiers or freeze or keep or open or output is not None:
            raise Error(f"{folder} is built already. To build it differently, name its source.")
        if name is not None and not f".{loaded.name}".endswith(f".{name}"):
            raise Error(f"{folder} holds {loaded.name}, not {name}. Leave the class out.")
        return loaded

    from om2rt._build.builder import build_module

    while True:
        built = load(
            build_module(
                model,
                name,
                output=output,
                libraries=[libraries] if isinstance(libraries, str | os.PathLike) else libraries,
                parameters=modifiers or None,
                freeze=freeze,
                keep=[keep] if isinstance(keep, str) else keep,
                open=open,
                optimise=optimise,
                without=without,
                progress=progress,
                sources=sources,
                show=show,
                interface=interface,
                isolate=isolate,
            )
        )
        built._module.modifiers = modifiers
        more = {
            key: value
            for key, value in (overrides or {}).items()
            if key not in modifiers and _needs_build(built._module, key, value)
        }
        if not more:
            return built
        modifiers = modifiers | more


def _needs_build(module: Module, name: str, value: object) -> bool:
    found = module.names.find(name)
    if found is None:
        return False
    shape = values.as_array(value).shape
    resized = len(shape) == len(found.shape) and shape != found.shape
    return any(
        variable._rebuild_helps or (resized and variable.kind == "parameter")
        for variable in found.variables
    )


def _path(model: object) -> Path:
    if not isinstance(model, str | os.PathLike) or "\0" in str(model):
        raise Error(f"A model is given by a path or a class name, not by {model!r:.60}.")
    return Path(os.path.expanduser(model))
