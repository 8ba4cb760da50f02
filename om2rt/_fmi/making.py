"""An FMU's module: the unpacked FMU, the adapter, its table, a description and a sample config."""

from __future__ import annotations

import dataclasses
import json
import math
import shutil
from collections.abc import Mapping
from pathlib import Path

from om2rt import _description
from om2rt._build import places
from om2rt._build.inputs import Inputs, digest
from om2rt._build.options import Options, Value
from om2rt._build.output import write_manifest
from om2rt._config import sample
from om2rt._description import BASE_UNITS, Description, Experiment, Fmu, Scalar, Variable
from om2rt._errors import Error
from om2rt._fmi import archive, binary, reading, table
from om2rt._fmi.importing import ADAPTER, PROCESS
from om2rt._fmi.layout import Layout
from om2rt._fmi.reading import Declared
from om2rt._simulation.opening import read_setting
from om2rt._toolchain.settings import Progress

_INTERVALS = 500  # in an experiment that names no step


def make_module(
    path: Path, inputs: Inputs, options: Options, scratch: Path, progress: Progress
) -> Path:
    """Return a new module's folder, inside `scratch`."""
    module, described = scratch / "module", scratch / "described"
    with archive.opened(path) as fmu:
        fmu.require(reading.FILE_NAME, "an FMU")
        fmu.unpack(described, lambda name: name in (reading.FILE_NAME, reading.BUILD_FILE_NAME))
        declared = reading.read(described, path, options.interface, progress)
        layout, presets = _lay_out(declared, path, options.parameters)
        library = binary.unpack(fmu, declared, module / "fmu", scratch / "sources", progress)

    fingerprint = digest(
        [content for _, content in inputs.files.values()],
        [declared.interface, options.parameters, table.FORMAT],
    )
    description = _describe(declared, layout, presets, fingerprint, options.isolate)
    relative = str(library.relative_to(module))
    (module / table.FILE_NAME).write_bytes(
        table.dumps(declared, layout, description, relative, presets.items())
    )
    shutil.copy(ADAPTER, module / "module.so")
    if options.isolate or declared.abilities.canBeInstantiatedOnlyOncePerProcess:
        shutil.copy(PROCESS, module)
    texts = {
        _description.FILE_NAME: _description.dumps(description),
        places.FILE_NAME: places.header(description),
        **sample.module_files(description),
    }
    for name, text in texts.items():
        (module / name).write_text(text, encoding="utf-8")
    write_manifest(module)
    return module


def _lay_out(
    declared: Declared, path: Path, parameters: Mapping[str, Value]
) -> tuple[Layout, dict[Variable, Scalar]]:
    """The structural parameters come first, since they give the other variables their sizes."""
    model = declared.model
    names = {v.name for v in model.modelVariables if v.causality == "structuralParameter"}
    try:
        layout = Layout(declared, {})
        if sizes := _presets(layout, {k: v for k, v in parameters.items() if k in names}):
            layout = Layout(declared, {variable.name: size for variable, size in sizes.items()})
    except (ValueError, TypeError, AttributeError) as error:
        raise Error(f"{reading.FILE_NAME} in {path} is not valid ({error!s:.200}).") from None
    return layout, _presets(layout, parameters)


def _presets(layout: Layout, parameters: Mapping[str, Value]) -> dict[Variable, Scalar]:
    """Check the values that are to be built in."""
    variables = {variable.name: variable for variable in layout.variables}
    presets = {}
    for name, value in parameters.items():
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        setting = read_setting(name, text, variables)
        if setting.resizes:
            raise Error(
                f"{name} has {len(setting.variables)} elements in this FMU. Give it as many, or "
                "set the structural parameters for its size too."
            )
        for variable, scalar in zip(setting.variables, setting.elements().values(), strict=True):
            if variable._storage.start_offset < 0:
                why = variable._why_not or "the FMU computes its start value"
                raise Error(f"{variable.name} cannot be set: {why}.")
            presets[variable] = scalar
    return presets


def _describe(
    declared: Declared,
    layout: Layout,
    presets: Mapping[Variable, Scalar],
    fingerprint: str,
    isolated: bool,
) -> Description:
    model, can = declared.model, declared.abilities
    starts = {variable._storage.offset: value for variable, value in presets.items()}
    units = {
        unit.name: [getattr(unit.baseUnit, key) for key in (*BASE_UNITS, "factor", "offset")]
        for unit in model.unitDefinitions
        if unit.baseUnit
    }
    experiment, step = _experiment(declared), None
    if declared.cosimulates and not can.canHandleVariableCommunicationStepSize:
        names_one = getattr(model.defaultExperiment, "stepSize", None) or can.fixedInternalStepSize
        step = experiment.interval if names_one else None
    return Description(
        name=model.modelName or declared.identifier,
        fingerprint=fingerprint,
        variables=tuple(
            dataclasses.replace(v, start=starts[at]) if (at := v._storage.offset) in starts else v
            for v in layout.variables
        ),
        description=model.description or "",
        experiment=experiment,
        generator=model.generationTool or "",
        structure={"states": len(layout.state_names), "event indicators": layout.indicator_count},
        external_functions=(f"the FMU {declared.identifier}",),
        fmu=Fmu(
            declared.version, declared.interface, isolated, can.canGetAndSetFMUstate, units, step
        ),
    )


def _experiment(declared: Declared) -> Experiment:
    def number(text: object, default: float, low: float = -math.inf) -> float:
        value = math.nan if text is None else float(str(text))
        return value if low < value < math.inf else default

    given = declared.model.defaultExperiment
    start = number(given and given.startTime, 0)
    stop = number(given and given.stopTime, start + 1, start)
    own = declared.abilities.fixedInternalStepSize if declared.cosimulates else None
    spacing = (stop - start) / _INTERVALS
    if step := number(own, 0, 0):  # a whole number of the FMU's own steps
        spacing = step * max(1, round(spacing / step))
    tolerance = number(given and given.tolerance, Experiment().tolerance, 1e-15)
    interval = number(given and given.stepSize, spacing, 0)
    return Experiment(start, stop, interval, min(tolerance, 0.1))
