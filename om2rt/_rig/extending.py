"""Extending a model with the elements of a config, of a data set, or of a call in Python."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from lxml import etree

from om2rt._config.extension_tags import DECLARING_TAGS, LOOKUP_ATTRIBUTES
from om2rt._config.reading import Known, Place, Problems, TooManyProblems
from om2rt._config.schema import xml_text
from om2rt._description import Scalar
from om2rt._errors import Error
from om2rt._extension.compiler import Source, compile_source
from om2rt._extension.declarations import is_literal
from om2rt._extension.model import ExtendedModel, Extension
from om2rt._extension.procedure import inside
from om2rt._opened import import_name
from om2rt._rig.data_sets import Files, Given
from om2rt._simulation import values
from om2rt._simulation.model import Model, StrPath
from om2rt._simulation.opening import as_meant, read_setting, settable
from om2rt._tables.elements import points_of

# By keyword of `Model.extend`: the tag, and the attribute that a plain value stands for.
_KEYWORDS = {
    "tables": ("lookup", "source"),
    "parameters": ("parameter", "value"),
    "inputs": ("input", "value"),
    "states": ("state", "der"),
    "outputs": ("output", "formula"),
    "imports": ("import", "formula"),
    "requirements": ("require", "condition"),
}


def source_of(
    given: Mapping[str, Given], reader: Files, problems: Problems
) -> tuple[Source, list[Path]]:
    """Return the elements among a module's values, and the files that they name."""
    elements, points, files, before = [], {}, [], len(problems)
    for name, element in ((name, each.element) for name, each in given.items() if each.element):
        if element.tag in ("set", "lookup"):
            element = dataclasses.replace(element, values=element.values | {"name": name})
        elements.append(element)
        if element.tag != "lookup":
            continue
        with problems.at(element.place):
            for key in sorted(element.texts.keys() - LOOKUP_ATTRIBUTES.keys()):
                raise Error(f"This table is no module of its own, so it has no {key}. Remove it.")
            if element.children:
                raise Error("This table is no module of its own. Give its values as attributes.")
            if found := points_of(element, reader.table):
                points[name] = found
            files += [element.path("source")] if element["source"] else []
    if len(problems) > before:
        raise Known("A table has no points.")
    return Source(tuple(elements), points), files


def is_added(name: str, source: Source) -> bool:
    """Tell whether a variable is one that some elements declare, and so is not the model's."""
    own = {element["name"] for element in source.elements if element.tag in DECLARING_TAGS}
    tables = {element["name"] for element in source.elements if element.tag == "lookup"}
    return name in own or name.rpartition(".")[0] in tables


def to_open(model: Model, source: Source) -> list[str]:
    """Return the variables that some elements import, and that a build would have to open."""
    elements = list(source.elements)
    imports = [*(e for e in elements if e.tag == "import"), *inside(elements, "import")]
    found = (model._module.names.find(element["name"]) for element in imports)
    variables = (each.variables[0] for each in found if each and not each.shape)
    closed = (v for v in variables if v.kind == "algebraic")
    return sorted({v.name for v in closed if import_name(v.name) not in model.variables})


def extended(
    base: Model | None, source: Source, problems: Problems, name: str = ""
) -> ExtendedModel:
    """Compile some elements for a model. One that is extended already keeps what it has."""
    earlier = base._extension if isinstance(base, ExtendedModel) else None
    if isinstance(base, ExtendedModel) and earlier:
        new = {(e.tag, e["name"]) for e in source.elements if e.tag in ("set", "lookup")}
        kept = (e for e in earlier.source.elements if (e.tag, e.values.get("name")) not in new)
        points = {k: v for k, v in earlier.source.points.items() if ("lookup", k) not in new}
        source = Source((*kept, *source.elements), {**points, **source.points})
        base, name = base._base, earlier.name
    if base and (fmu := base._description.fmu) and fmu.interface == "cs":
        raise Error(
            "An FMU for co-simulation has its own solver, so formulas cannot join it. Run it for "
            "model exchange, or put them into an <equations> beside it."
        )
    compiled = compile_source(base._module if base else None, source, problems)
    if not earlier:
        return ExtendedModel(base, Extension(source, compiled, name))
    fixed = {v.name for v in compiled.variables if v.settable == "never"}
    defaults = {key: value for key, value in earlier.defaults.items() if key not in fixed}
    return ExtendedModel(base, Extension(source, compiled, name, defaults, earlier.experiment))


def with_defaults(model: Model, defaults: Mapping[str, Scalar], **changes: Any) -> ExtendedModel:
    """Return a model that begins with other values."""
    own = model if isinstance(model, ExtendedModel) else extended(model, Source(), Problems())
    changes["defaults"] = {**own._extension.defaults, **defaults}
    return ExtendedModel(own._base, dataclasses.replace(own._extension, **changes))


def read_value(model: Model, name: str, text: str) -> dict[str, Scalar]:
    """Return the scalars that one <set> gives, checked."""
    names = model._module.names
    if found := names.find(name):
        text = as_meant(text, found.variables[0], found.shape)
    elements = settable(read_setting(name, text, names)).elements()
    values.start_values(model._module, elements)
    return elements


def extend(
    model: Model,
    configs: Iterable[StrPath],
    keywords: Mapping[str, Any],
    reopen: Callable[[list[str]], Model] | None = None,
) -> Model:
    """Do what `Model.extend` says. `reopen` builds the model again, with some variables open."""
    problems = Problems()
    texts: dict[Path, str] = {}
    paths = []
    labelled = [(str(i) * (i > 1), config) for i, config in enumerate(configs, 1)]
    for label, config in (*labelled, ("keywords", _as_elements(model, keywords))):
        if not isinstance(config, str | os.PathLike) or "\0" in str(config):
            raise Error(f"extend takes the elements of a config or a file, not {config!r:.60}.")
        if isinstance(config, str) and config.lstrip()[:1] in ("<", ""):
            paths.append(Path.cwd() / f"extend({label})")
            is_whole = config.lstrip().startswith(("<dataset", "<?xml"))
            texts[paths[-1]] = config if is_whole else f"<dataset>{config}</dataset>"
        else:
            paths.append(Path(os.path.abspath(os.path.expanduser(config))))
    try:
        files = Files(texts, problems)
        given: dict[str, Given] = {}
        for path in paths:
            given |= {each.name: each for each in files.data_set(path, ()) if not each.is_blank}
        defaults: dict[str, Scalar] = {}
        with problems.at(Place(paths[0])):
            source = source_of(given, files, problems)[0]
            if reopen and (closed := to_open(model, source)):
                model = reopen(closed)
            result = extended(model, source, problems)
            for name, each in ((name, each) for name, each in given.items() if not each.element):
                with problems.at(each.place):
                    defaults |= read_value(result, name, each.text)
    except TooManyProblems:
        pass
    if problems:
        raise Error(f"{model.name} cannot be extended:\n{problems}")
    return with_defaults(result, defaults) if defaults else result


def _as_elements(model: Model, keywords: Mapping[str, Any]) -> str:
    lines = []
    for keyword, (tag, usual) in _KEYWORDS.items():
        for name, value in values.check_mapping(keywords.get(keyword), keyword).items():
            own, key = tag, usual
            if tag == "parameter" and not isinstance(value, Mapping):
                found = model._module.names.find(name)
                own = "set" if found else tag
                takes_text = found and found.variables[0].type in ("String", "Enumeration")
                if isinstance(value, str) and not takes_text and not is_literal(value):
                    key = "formula"
            elif tag == "lookup" and not isinstance(value, str | os.PathLike):
                key = "points"
            attributes = {"name": name, **(value if isinstance(value, Mapping) else {key: value})}
            try:
                texts = {str(k).replace("_", "-"): _as_text(v) for k, v in attributes.items()}
                lines.append(etree.tostring(etree.Element(own, texts), encoding="unicode"))
            except ValueError:
                raise Error(f"{keyword}[{name!r:.60}] has a key that is no attribute.") from None
    return "\n".join(lines)


def _as_text(value: Any) -> str:
    value = value.tolist() if isinstance(value, np.generic | np.ndarray) else value
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_as_text, value))}]"
    return str(value).lower() if isinstance(value, bool) else xml_text(str(value))


def model_of_config(path: Path, libraries: Iterable[StrPath] = (), progress: Any = None) -> Model:
    """Return the one model of a config, with its values as defaults and its times."""
    from om2rt._rig import loading
    from om2rt._rig.plan import Request

    folders = tuple(os.path.abspath(os.path.expanduser(folder)) for folder in libraries)
    request = Request(Path(os.path.abspath(path)), libraries=folders, replays=True)
    plan = loading.load(request, progress)
    module, *others = plan.modules.values()
    if others or plan.wires or not module.model:
        raise Error(
            f"{path} stands for a model only if it has one <model>, and no other module or wire. "
            "`om2rt run` runs any config."
        )
    experiment = module.model.experiment
    if plan.stop is not None or plan.start:
        stop = plan.start + experiment.stop - experiment.start if plan.stop is None else plan.stop
        interval = (stop - plan.start) / 500 or experiment.interval
        experiment = dataclasses.replace(experiment, start=plan.start, stop=stop, interval=interval)
    if module.node["tolerance"]:
        experiment = dataclasses.replace(experiment, tolerance=module.node["tolerance"])
    return with_defaults(module.model, module.values, experiment=experiment)
